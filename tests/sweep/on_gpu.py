"""Comparing a table of the sweep, run on a GPU, with what 1.15.5 did on a CPU."""

import os
import re
from unittest import mock

from tests.sweep.observe import make_calls
from tests.sweep.rows import read_recordings, read_table
from tests.sweep.test_sweep import first_difference

# The CPU's errors for the indices that TensorFlow's GPU kernels let pass.
BAD_INDEX = re.compile(
    r"indices\S* = -?\d+ is not in|does not index into|outside the valid range|segment_ids\S* = \d+ is out"
)


def _has_bad_index(row, label):
    with mock.patch.dict(os.environ, EVERGRAPH_DEVICE="cpu"):
        return BAD_INDEX.search(make_calls(row)[label].details.get("error", ""))


def differences(table, every, rows=slice(None)):
    """Each row's name, with what differs in its first call or in `every` one."""
    for name, row in list(read_table(table).items())[rows]:
        count = None if every else 1
        row = row._replace(cases=row.cases[:count], dtypes=row.dtypes[:count], shapes=row.shapes[:1])
        recorded, faults = read_recordings(table)[name].calls, []
        for label, call in make_calls(row).items():
            fault = first_difference(label, call, recorded[label], row.tolerance)
            has_run = "run" in recorded[label] and "run" not in call.facts
            if fault and not (has_run and _has_bad_index(row, label)):
                faults.append(f"{name}: {fault}")
        yield name, faults
