"""Waiting for what other threads do, however slow the machine is."""

import sys
import threading
import time

# Only a test that fails waits this long.
PATIENCE = 120


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (holds := condition()) and time.monotonic() < deadline:
        time.sleep(0.005)
    return holds


def as_soon_as(condition, action):
    """Act in another thread. It acts late if it must, so that the test does not hang."""
    threading.Thread(target=lambda: (eventually(condition), action()), daemon=True).start()


def _calls(function, callee):
    found = set()
    for frame in sys._current_frames().values():
        inner = None
        while frame:
            if frame.f_code is function.__code__ and (callee is None or inner is callee.__code__):
                found.add(frame)
            inner, frame = frame.f_code, frame.f_back
    return found


def entered(function, callee=None):
    """The condition that a thread is in a new call of `function`, and there in `callee` if one is given."""
    earlier = _calls(function, None)
    return lambda: bool(_calls(function, callee) - earlier)
