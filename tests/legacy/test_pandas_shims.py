"""What pandas did before the release that `libraries_of_the_day` records, or does only on a sign of one."""

import io
import json

import pandas as pd
import pytest

from evergraph.legacy import era
from evergraph.legacy.shims import pandas_columns
from evergraph.legacy.shims.reporting import ShimWarning
from tests.legacy.test_shims import run

PROGRAM = """
import pandas as pd

frame = pd.DataFrame({"id": [2, 1, 1], "size": [10, 20, 30]}, pd.Index([7, 9, 8], name="id"))
ordered = frame.sort_values("id")
print(list(ordered.index), ordered.index.name, frame.groupby("id")["size"].sum().to_dict())
print(list(pd.merge(frame, pd.DataFrame({"id": [2], "kind": ["a"]}), on="id")["size"]))
frame.sort_values(["id", "size"], ascending=[True, False], inplace=True)
print(list(frame.index), frame.index.name)
try:
    frame.sort_values("id", ascending=[True, False])
except ValueError:
    print("refused", frame.index.name)
frame.to_stata(fname=__file__ + ".dta", write_index=False)
print(list(pd.read_stata(__file__ + ".dta")["size"]))
"""


def test_a_column_wins_over_an_index_of_its_name_and_fname_is_the_path(tmp_path):
    done = run(tmp_path, PROGRAM, "-m", "evergraph", "run")

    expected = ["[9, 8, 7] id {1: 50, 2: 10}", "[10]", "[8, 9, 7] id", "refused id", "[30, 20, 10]"]
    assert done.stdout.splitlines() == expected, done.stderr


# The old orders are what pandas 0.23.4 printed on Python 3.7, and 0.24.2 on Python 2.7.
COLUMNS = """
import collections, io, sys
import pandas as pd

def show(frame):
    sys.stdout.write("".join(frame.columns) + " ")

show(pd.DataFrame({"b": [1], "a": [2]}))
show(pd.DataFrame([{"b": 1}, {"a": 2}]))
show(pd.read_json(io.StringIO(u'[{"d": 1, "c": 2}]')))
show(pd.concat([pd.DataFrame([1], columns=["b"]), pd.DataFrame([1], columns=["a"])]))
show(pd.DataFrame(collections.OrderedDict([("b", [1]), ("a", [2])])))
show(pd.concat([pd.DataFrame({"a": [1], "b": [2]}, columns=["b", "a"])] * 2))
assert pd.DataFrame([{"b": 1, "a": 2}])["b"][0] == 1
"""


@pytest.mark.parametrize(
    ("listed", "options", "expected"),
    [
        ("pandas>=0.20\ngeopandas==0.3", [], "ba ba dc ba ba ba "),
        ("pandas==0.23.4", [], "ba ab cd ab ba ba "),
        ("", ["--python", "2"], "ab ab cd ab ba ba "),
    ],
)
def test_columns_are_sorted_only_where_the_programs_pandas_sorted_them(tmp_path, listed, options, expected):
    (tmp_path / "requirements.txt").write_text(listed)
    done = run(tmp_path, COLUMNS, "-m", "evergraph", "run", *options)
    assert done.stdout == expected, done.stderr


def test_a_notebooks_saved_table_shows_the_order_of_its_columns(tmp_path, monkeypatch):
    table = ["<table><thead>\n", "<tr><th></th>\n", "<th>c</th>\n", "<th>d</th>\n", "</tr></thead></table>"]
    cell = {"cell_type": "code", "source": "", "outputs": [{"data": {"text/html": table}}]}
    (tmp_path / "old.ipynb").write_text(json.dumps({"cells": [cell]}))
    monkeypatch.setattr(era._Process, "era", era.Era(tmp_path / "old.ipynb"))

    with pytest.warns(ShimWarning, match="saved output"):
        shown = pandas_columns.read_json(pd.read_json, io.StringIO('[{"d": 1, "c": 2}]'))
    other = pandas_columns.read_json(pd.read_json, io.StringIO('[{"b": 1, "a": 2}]'))

    assert (list(shown), shown.values.tolist(), list(other)) == (["c", "d"], [[2, 1]], ["b", "a"])
