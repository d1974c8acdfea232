"""Settings of the whole process that kernels depend on."""

from __future__ import annotations

import ctypes
import functools
import os
import platform

import torch

from evergraph.runtime.crowding import watch_for_crowding

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def _start_workers() -> None:
    """A worker keeps the denormal mode of the thread that starts it, and runs need denormals flushed."""
    torch.set_flush_denormal(True)
    torch.ones(1 << 17)
    torch.set_flush_denormal(False)


@functools.cache
def prepare() -> None:
    """Done once, for the first session."""
    if platform.libc_ver()[0] == "glibc":
        # Otherwise each step maps its large temporaries anew and faults every page in again.
        # Blocks of 128 MB or more are mostly initial values, which are needed once.
        for option, size in (_M_TRIM_THRESHOLD, 1 << 30), (_M_MMAP_THRESHOLD, 1 << 27):
            ctypes.CDLL(None).mallopt(option, size)
    _start_workers()
    watch_for_crowding()
    if hasattr(os, "register_at_fork"):
        # OpenMP's workers do not survive a fork, and a child that waits for them hangs.
        os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))
