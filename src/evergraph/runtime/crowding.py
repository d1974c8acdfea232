"""Stopping the kernels' workers from spinning while other programs want the cores.

GNU OpenMP's spin count is fixed when it loads, but it hardly spins while it manages more threads than
cores. So while this process is kept waiting for a core, idle threads each hold a team of their own.
"""

from __future__ import annotations

import _thread
import atexit
import os
import threading
import time
from collections.abc import Callable
from pathlib import Path

import torch

from evergraph.platform.threads import SCHEDULING

_SECONDS_BETWEEN_LOOKS = 0.2
# The share of its time that the main thread may wait for a core, and the quiet looks that end a spell.
_CROWDED, _PATIENCE = 0.1, 10
_in_torch = threading.Lock()


def _seconds_waited() -> float:
    return int(Path(SCHEDULING).read_text().split()[1]) / 1e9


def _start(function: Callable[..., None], *arguments: object) -> None:
    """These threads are not `threading`'s, so that programs which join all their threads do not find them."""
    _thread.start_new_thread(function, arguments)


def _hold_team(released: threading.Event) -> None:
    with _in_torch:
        torch.ones(1 << 17)
    released.wait()


class Watch:
    def __init__(self) -> None:
        self._released: threading.Event | None = None
        self._quiet_looks = 0

    def look(self, share_waited: float) -> None:
        self._quiet_looks = 0 if share_waited > _CROWDED else self._quiet_looks + 1
        if self._released is None and not self._quiet_looks and (workers := torch.get_num_threads() - 1):
            self._released = threading.Event()
            for _ in range((len(os.sched_getaffinity(0)) - 1) // workers):
                _start(_hold_team, self._released)
        elif self._released is not None and self._quiet_looks >= _PATIENCE:
            self._released.set()
            self._released = None

    def run(self) -> None:
        before = _seconds_waited()
        while True:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            now = _seconds_waited()
            self.look((now - before) / _SECONDS_BETWEEN_LOOKS)
            before = now


def watch_for_crowding() -> None:
    if os.path.exists(SCHEDULING) and "OMP_WAIT_POLICY" not in os.environ:
        # A thread that is inside torch when Python ends aborts the process.
        atexit.register(_in_torch.acquire, timeout=1)
        _start(Watch().run)
