"""For program.py: notes when each session call of this process begins and ends. Runs on Python 2.7 too.

TensorFlow stops after so many seconds in calls, and evergraph after so many calls.
"""

import atexit
import json
import os
import sys
import threading
from timeit import default_timer as now

START, MAIN = now(), threading.current_thread()
RUNTIME, LIMIT, OUTPUT = json.loads(os.environ["PROGRAM_TIMER"])
calls, spent = [], [0.0]


def write():
    with open(OUTPUT, "w") as file:
        json.dump(calls, file)


def timed(function):
    def call(*arguments, **keywords):
        if threading.current_thread() is not MAIN:
            return function(*arguments, **keywords)
        start = now()
        result = function(*arguments, **keywords)
        end = now()
        calls.append((start - START, end - START))
        spent[0] += end - start
        # The first call alone may take longer than the limit.
        if len(calls) > 1 and (len(calls) if RUNTIME == "evergraph" else spent[0]) >= LIMIT:
            write()
            os._exit(0)
        return result

    return call


def start_timing():
    """Whether the session class has loaded, so that it could be wrapped."""
    if RUNTIME == "evergraph":
        session = getattr(sys.modules.get("evergraph.runtime.session"), "BaseSession", None)
    else:
        session = getattr(sys.modules.get("tensorflow.python.client.session"), "BaseSession", None)
    if session is not None:
        session.run = timed(session.run)
        if RUNTIME == "tensorflow":  # Keras calls these.
            session._Callable.__call__ = timed(session._Callable.__call__)
        atexit.register(write)
    return session is not None


class Watcher:
    """An import hook that finds nothing. Some module is always imported after the session's."""

    is_timing = False

    def find_spec(self, *_):
        self.is_timing = self.is_timing or start_timing()

    find_module = find_spec


sys.meta_path.insert(0, Watcher())
