import threading
import time

import tensorflow as tf

from evergraph.training import coordinator as coordinating
from tests.waiting import PATIENCE, as_soon_as, entered, eventually


def test_join_waits_for_a_thread_that_starts_after_another_has_ended(monkeypatch):
    """TFLearn joins its feeding threads while it is still starting them, and 1.15.5 lets that pass."""
    monkeypatch.setattr(coordinating, "_LATE_START_SECS", PATIENCE)
    done, join = [], tf.train.Coordinator.join
    first = threading.Thread(target=eventually, args=[entered(join, threading.Thread.join)])
    second = threading.Thread(target=lambda: (time.sleep(0.1), done.append(True)))
    first.start()
    as_soon_as(entered(join, tf.train.Coordinator.wait_for_stop), second.start)

    tf.train.Coordinator().join([first, second])

    assert done


def test_join_passes_over_a_thread_that_never_starts():
    coordinator, first = tf.train.Coordinator(), threading.Thread(target=time.sleep, args=[0.05])
    first.start()

    coordinator.join([first, threading.Thread()])

    assert coordinator.joined and not first.is_alive()
