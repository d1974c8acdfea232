"""How the kernels' worker threads wait. OpenMP reads this once, when torch is imported."""

from __future__ import annotations

import os


def limit_spinning() -> None:
    """By default a worker spins for milliseconds, which makes steps 100 times slower on a busy machine."""
    if "OMP_WAIT_POLICY" not in os.environ:
        os.environ.setdefault("GOMP_SPINCOUNT", "2000")
        os.environ.setdefault("KMP_BLOCKTIME", "1")
