"""All that evergraph does to the whole process. `EVERGRAPH_TUNING=off` leaves out what is only for speed.

Nothing here imports torch before `prepare`, since OpenMP reads its settings once, when torch loads.
"""

from __future__ import annotations

import _thread
import atexit
import ctypes
import functools
import gc
import os
import platform
import threading
import time
from collections.abc import Callable
from pathlib import Path

from evergraph.platform.switches import switch

# Linux says here how long the main thread has waited for a core.
SCHEDULING = "/proc/self/schedstat"
_HUGE_PAGES = "/sys/kernel/mm/transparent_hugepage"
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_SECONDS_BETWEEN_LOOKS = 0.2
# The share of its time that the main thread may wait for a core, and the quiet looks that end a spell.
_CROWDED, _PATIENCE = 0.1, 10
_in_torch = threading.Lock()


def _is_tuning() -> bool:
    return switch("EVERGRAPH_TUNING", True)


def limit_spinning() -> None:
    """By default a worker spins for many milliseconds, which makes steps 100 times slower on a busy machine.

    Waking one is dear too, so it spins through small ops where a `Watch` can stop that.
    """
    if _is_tuning() and "OMP_WAIT_POLICY" not in os.environ:
        os.environ.setdefault("GOMP_SPINCOUNT", "30000" if os.path.exists(SCHEDULING) else "2000")
        os.environ.setdefault("KMP_BLOCKTIME", "1")


def wants_huge_pages() -> bool:
    """For compiled plans' large blocks. They go back to the system, and small pages are slow to refill."""
    return _is_tuning() and os.path.exists(_HUGE_PAGES)


def spare_the_collector() -> None:
    """What exists now lives for ever, so the cycle collector need never walk it."""
    if _is_tuning():
        gc.freeze()


def _start(function: Callable[..., None], *arguments: object) -> None:
    """These threads are not `threading`'s, so that programs which join all their threads do not find them."""
    _thread.start_new_thread(function, arguments)


def _start_workers() -> None:
    import torch

    torch.ones(1 << 17)


def _hold_team(released: threading.Event) -> None:
    with _in_torch:
        _start_workers()
    released.wait()


class Watch:
    """Stops the kernels' workers from spinning while other programs want the cores.

    GNU OpenMP's spin count is fixed when it loads, but it hardly spins while it manages more threads than
    cores. So while this process is kept waiting for a core, idle threads each hold a team of their own.
    """

    def __init__(self, thread_count: Callable[[], int]) -> None:
        self._thread_count, self._quiet_looks = thread_count, 0
        self._released: threading.Event | None = None

    def look(self, share_waited: float) -> None:
        self._quiet_looks = 0 if share_waited > _CROWDED else self._quiet_looks + 1
        if self._released is None and not self._quiet_looks and (workers := self._thread_count() - 1):
            self._released = threading.Event()
            for _ in range((len(os.sched_getaffinity(0)) - 1) // workers):
                _start(_hold_team, self._released)
        elif self._released is not None and self._quiet_looks >= _PATIENCE:
            self._released.set()
            self._released = None

    def run(self) -> None:
        statistics = Path(SCHEDULING)

        def seconds_waited() -> float:
            return int(statistics.read_text().split()[1]) / 1e9

        before = seconds_waited()
        while True:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            now = seconds_waited()
            self.look((now - before) / _SECONDS_BETWEEN_LOOKS)
            before = now


@functools.cache
def prepare() -> None:
    """Done once, for the first session."""
    import torch

    if _is_tuning() and platform.libc_ver()[0] == "glibc":
        # Otherwise each step maps its large temporaries anew and faults every page in again.
        # Blocks of 128 MB or more are mostly initial values, which are needed once.
        for option, size in (_M_TRIM_THRESHOLD, 1 << 30), (_M_MMAP_THRESHOLD, 1 << 27):
            ctypes.CDLL(None).mallopt(option, size)
        # Each arena keeps its own freed blocks, and no more threads than cores can be using them.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, len(os.sched_getaffinity(0)))
    # A worker keeps the denormal mode of the thread that starts it, and runs need denormals flushed.
    torch.set_flush_denormal(True)
    _start_workers()
    torch.set_flush_denormal(False)
    if _is_tuning() and os.path.exists(SCHEDULING) and "OMP_WAIT_POLICY" not in os.environ:
        # A thread that is inside torch when Python ends aborts the process.
        atexit.register(_in_torch.acquire, timeout=1)
        _start(Watch(torch.get_num_threads).run)
    if hasattr(os, "register_at_fork"):
        # OpenMP's workers do not survive a fork, and a child that waits for them hangs.
        os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))
