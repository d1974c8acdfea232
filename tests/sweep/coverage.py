"""The ops whose results the sweep compares with 1.15.5's."""

import os
from unittest import mock

from tests.running_ops import ops_that_run
from tests.sweep.observe import calls_of
from tests.sweep.rows import read_recordings, read_table, table_names
from tests.sweep.test_sweep import first_difference


def _compared(call, recorded, ran):
    """Those of the ops that ran whose results lead to a recorded value.

    Where 1.15.5 raised an error or had no kernel, what evergraph computes is compared with nothing.
    """
    values = {name for name in call.facts if name.lstrip("d")[0] in "xy" and " " not in name}
    if "error" not in call.details and values <= recorded.keys():
        return set(ran)  # with the initializers
    return ran & call.forward_types if "y0" in recorded else set()


def _checked_by(row, recording, wanted, ran):
    """Only as many calls are made as it takes to run the ops that were recorded."""
    expected, checked = wanted & (recording.forward_types | recording.gradient_types), set()
    for label, call in calls_of(row):
        ran.clear()
        recorded = recording.calls[label]
        assert not (fault := first_difference(label, call.make(), recorded, row.tolerance)), fault
        checked |= _compared(call, recorded, ran)
        if checked and expected <= checked:
            break
    return checked


def unchecked_by_the_sweep(op_types):
    """Those of `op_types` whose own kernel runs in no call that has its values compared."""
    unchecked = set(op_types)
    rows = [
        (read_table(table)[name], recording)
        for table in table_names()
        for name, recording in read_recordings(table).items()
    ]
    with mock.patch.dict(os.environ, EVERGRAPH_REWRITES="off"), ops_that_run() as ran:
        for row, recording in rows:
            if unchecked & (recording.forward_types | recording.gradient_types):
                unchecked -= _checked_by(row, recording, unchecked, ran)
        # A row that compares no op listings may choose other ops than the recorded ones.
        for row, recording in rows:
            if unchecked and not row.ops:
                unchecked -= _checked_by(row, recording, unchecked, ran)
    return unchecked
