"""How the kernels' worker threads wait. OpenMP reads this once, when torch is imported."""

from __future__ import annotations

import os
from pathlib import Path

# By default a worker spins for many milliseconds, which makes steps 100 times slower on a busy machine.
# Waking one is dear as well, so with cores to spare it spins through a step's small ops.
SPINS_WHEN_BUSY, SPINS_WHEN_IDLE = "2001", "30001"
_LOAD = Path("/proc/loadavg")


def _has_cores_to_itself() -> bool:
    if not _LOAD.exists():
        return False
    others = int(_LOAD.read_text().split()[3].partition("/")[0]) - 1
    return others + len(os.sched_getaffinity(0)) <= (os.cpu_count() or 1)


def limit_spinning() -> None:
    if "OMP_WAIT_POLICY" in os.environ:
        return
    os.environ.setdefault("KMP_BLOCKTIME", "1")
    # The odd counts tell a parent's choice, which is made anew, from the user's.
    if os.environ.get("GOMP_SPINCOUNT") in (None, SPINS_WHEN_BUSY, SPINS_WHEN_IDLE):
        os.environ["GOMP_SPINCOUNT"] = SPINS_WHEN_IDLE if _has_cores_to_itself() else SPINS_WHEN_BUSY
