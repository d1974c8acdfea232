"""Each row's first call gives the same on a simulated GPU. With EVERY=1, every call does, also as MPS."""

import os

import pytest

from tests.simulated_gpu import KINDS, simulated_gpu
from tests.sweep.on_gpu import differences
from tests.sweep.rows import table_names

EVERY = bool(os.environ.get("EVERY"))


@pytest.mark.parametrize("kind", KINDS if EVERY else KINDS[:1])
@pytest.mark.parametrize("table", table_names())
def test_kernels_keep_to_their_device(table, kind):
    with simulated_gpu(kind):
        faults = [fault for _, faults in differences(table, EVERY) for fault in faults]
    assert not faults, "\n".join(faults)
