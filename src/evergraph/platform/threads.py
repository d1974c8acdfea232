"""How the kernels' worker threads wait. OpenMP reads this once, when torch is imported."""

from __future__ import annotations

import os

# Linux says here how long the main thread has waited for a core.
SCHEDULING = "/proc/self/schedstat"


def limit_spinning() -> None:
    """By default a worker spins for many milliseconds, which makes steps 100 times slower on a busy machine.

    Waking one is dear too, so it spins through small ops where `runtime/crowding.py` can stop that.
    """
    if "OMP_WAIT_POLICY" not in os.environ:
        os.environ.setdefault("GOMP_SPINCOUNT", "30000" if os.path.exists(SCHEDULING) else "2000")
        os.environ.setdefault("KMP_BLOCKTIME", "1")
