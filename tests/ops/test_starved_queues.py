"""In processes of their own, since the warning goes by all the threads that there are."""

import subprocess
import sys

import pytest

PROGRAM = """
import sys, threading
from evergraph import tf
from evergraph.ops.queues import starvation

starvation.PATIENCE_SECS = 0
queue = tf.FIFOQueue(2, tf.int32)
put, take, session = queue.enqueue(1), queue.dequeue(), tf.Session()
has_put = threading.Event()

def dies():
    open("missing.wav")

def is_slow():
    session.run(put)
    has_put.set()
    threading.Event().wait()

for name in sys.argv[1:]:
    thread = threading.Thread(target=globals()[name], name=name, daemon=True)
    thread.start()
    thread.join() if name == "dies" else has_put.wait()
try:
    while True:
        session.run(take, options=tf.RunOptions(timeout_in_ms=500))
except tf.errors.DeadlineExceededError:
    pass
"""


@pytest.mark.parametrize(
    ("threads", "said"),
    [
        (["dies"], "The thread dies ended with FileNotFoundError"),
        ([], "call tf.train.start_queue_runners"),
        (["dies", "is_slow"], None),
    ],
)
def test_a_run_says_why_its_queue_stays_empty(threads, said, tmp_path):
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM, *threads], capture_output=True, text=True, cwd=tmp_path
    )

    assert done.returncode == 0
    assert done.stderr.count("This run waits for FIFOQueue 'fifo_queue'") == (said is not None)
    assert (said or "") in done.stderr
