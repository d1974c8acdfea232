"""Each row of the sweep does what it did on TensorFlow 1.15.5."""

import pytest

from tests.sweep.observe import make_calls
from tests.sweep.rows import read_recordings, read_table, table_names
from tests.sweep.summaries import agree

ROWS = [(table, name) for table in table_names() for name in read_recordings(table)]
MOST_SHOWN = 3
# The gradient rules that add other ops than 1.15.5's. docs/seeds.md lists them for users.
OTHER_OPS = {"GatherV2 past its batch_dims", "SelfAdjointEigV2", "Svd", "TensorListScatterIntoExistingList"}


def first_difference(label, call, recorded, tolerance):
    for name, want in recorded.items():
        if name in ("dops", "ddops") and call.rules & OTHER_OPS:
            continue
        got = call.facts.get(name, "nothing")
        if not agree(got, want, label, tolerance):
            detail = call.details.get(name, call.details.get("error", ""))
            return f"case {label}, {name}\n  got:  {got}\n  want: {want}\n  {str(detail)[-1200:]}"
    return None


@pytest.mark.parametrize(("table", "name"), ROWS)
def test_row(table, name):
    row, recorded = read_table(table)[name], read_recordings(table)[name].calls
    calls = make_calls(row)
    assert list(calls) == list(recorded), "The row has changed: record it again."
    compared = (
        first_difference(label, call, recorded[label], row.tolerance) for label, call in calls.items()
    )
    faults = list(filter(None, compared))
    if faults:
        pytest.fail("\n".join([f"{len(faults)} calls differ"] + faults[:MOST_SHOWN]), pytrace=False)


@pytest.mark.parametrize("table", table_names())
def test_every_row_is_recorded(table):
    assert set(read_table(table)) == set(read_recordings(table))
