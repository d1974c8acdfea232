"""Taking turns with other processes and threads that save in the same folder."""

from __future__ import annotations

import contextlib
import contextvars
import logging
import os
from collections.abc import Iterator

import filelock

from evergraph.platform.files import PathLike, local_path

_log = logging.getLogger("tensorflow")
# Many programs log at DEBUG, and would show four lines of filelock's at each save.
if (_lock_log := logging.getLogger("filelock")).level == logging.NOTSET:
    _lock_log.setLevel(logging.INFO)
_QUIET_SECONDS = 30
_POLL_SECONDS = 0.005
_keeper: contextvars.ContextVar[tuple[str, contextlib.ExitStack] | None] = contextvars.ContextVar(
    "lock_keeper", default=None
)


def _lock_path(beside: PathLike) -> str:
    return os.path.join(os.path.realpath(os.path.dirname(local_path(beside))), ".checkpoint.lock")


@contextlib.contextmanager
def locking_folder_of(path: PathLike) -> Iterator[None]:
    """Hold the lock of the folder that `path` is in. A thread may take it twice, as a signal handler does.

    The system ends a lock with its process, so the hidden file that a kill leaves blocks nobody.
    """
    name, keeper = _lock_path(path), _keeper.get()
    with contextlib.ExitStack() as stack:
        (keeper[1] if keeper and keeper[0] == name else stack).enter_context(_holding(name))
        yield


@contextlib.contextmanager
def keeping_lock_of(path: PathLike) -> Iterator[None]:
    """Once the block takes the lock of `path`'s folder, it keeps it to its end.

    To lock from the start would hang workers that save together and first sum a variable among them.
    """
    with contextlib.ExitStack() as stack:
        stack.callback(_keeper.reset, _keeper.set((_lock_path(path), stack)))
        yield


@contextlib.contextmanager
def _holding(name: str) -> Iterator[None]:
    lock = filelock.FileLock(name, is_singleton=True, fallback_to_soft=False, poll_interval=_POLL_SECONDS)
    # Where the folder is missing, read-only or without locks, the write itself succeeds or says why not.
    if not (os.path.isdir(os.path.dirname(name)) and _acquire(lock)):
        yield
        return
    try:
        yield
    finally:
        if lock.lock_counter == 1:
            # A waiter notices that its file is gone, and makes another.
            with contextlib.suppress(OSError):
                os.remove(name)
        lock.release()


def _acquire(lock: filelock.BaseFileLock) -> bool:
    while True:
        try:
            lock.acquire(_QUIET_SECONDS)
        except filelock.Timeout:
            _log.warning("Waiting for another save, which holds %s", lock.lock_file)
        except OSError:
            return False
        else:
            return True
