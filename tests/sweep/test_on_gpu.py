"""Each row's first call gives the same on a simulated GPU. SWEEP_ALL_ON_GPU=1 tries every call."""

import os

import pytest

from tests.simulated_gpu import simulated_gpu
from tests.sweep.observe import make_calls
from tests.sweep.rows import read_recordings, read_table, table_names
from tests.sweep.test_sweep import first_difference


@pytest.mark.parametrize("table", table_names())
def test_kernels_keep_to_their_device(table):
    faults = []
    for name, row in read_table(table).items():
        count = None if os.environ.get("SWEEP_ALL_ON_GPU") else 1
        with simulated_gpu():
            calls = make_calls(
                row._replace(cases=row.cases[:count], dtypes=row.dtypes[:1], shapes=row.shapes[:1])
            )
        recorded = read_recordings(table)[name].calls
        compared = (
            first_difference(label, call, recorded[label], row.tolerance) for label, call in calls.items()
        )
        faults += [f"{name}: {fault}" for fault in compared if fault]
    assert not faults, "\n".join(faults)
