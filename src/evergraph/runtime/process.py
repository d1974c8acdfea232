"""Settings of the whole process that kernels depend on."""

from __future__ import annotations

import ctypes
import functools
import os
import platform

import torch

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


@functools.cache
def prepare() -> None:
    """Done once, for the first session."""
    if platform.libc_ver()[0] == "glibc":
        # Otherwise each step maps its large temporaries anew and faults every page in again.
        for option in (_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(option, 1 << 30)
    if hasattr(os, "register_at_fork"):
        # OpenMP's workers do not survive a fork, and a child that waits for them hangs.
        os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))
