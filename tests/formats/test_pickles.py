import argparse
import collections
import datetime
import io
import os
import pickle
import types
from pathlib import Path

import numpy as np
import pytest

from evergraph.formats import pickles

PYTHON_2 = Path(__file__).with_name("python2")
VALUES = [
    [None, True, 2**70, 1.5, 2j, "é", b"\xff", b"", bytearray(b"a")],
    {(1, np.int8(2)): {3}, frozenset([4]): (np.float16(5), np.str_("é"), np.str_(""), np.bool_(True))},
    np.asfortranarray(np.arange(6, dtype="f4").reshape(2, 3)),
    np.arange(6).reshape(2, 3)[:, ::2],
    np.array(1 + 2j),
    np.zeros((0, 2)),
    np.array(["a", "bé"]),
    np.asfortranarray(np.array([[[1], np.ones(2)], [None, {"a": np.uint8(1)}]], object)),
    collections.OrderedDict(b=np.ones(1), a=2),
    collections.Counter("aab"),
    collections.defaultdict(list, a=[1]),
    collections.defaultdict(int),
    argparse.Namespace(rate=np.float32(0.5)),
    types.SimpleNamespace(a=1),
    [
        datetime.date(2017, 3, 1),
        datetime.datetime(2017, 12, 1, 2, 3, 4, 999999),
        datetime.timedelta(-1, 2, 3),
    ],
]


def load(content):
    return pickles.load(io.BytesIO(content))


class Call:
    def __init__(self, *reduced):
        self.reduced = reduced

    def __reduce__(self):
        return self.reduced


@pytest.mark.parametrize("protocol", range(6))
def test_plain_data_comes_back(protocol):
    for value in VALUES:
        assert repr(load(pickle.dumps(value, protocol))) == repr(value)


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
@pytest.mark.parametrize("protocol", range(6))
def test_structured_arrays_dates_and_numpys_subclasses_come_back(protocol):
    layers = np.array(
        [("conv", [np.ones((2, 1)), np.zeros(2)]), ("relu", [])], [("type", "U16"), ("data", "O")]
    )
    nested = [("box", "f4", (2, 2)), (("a title", "inner"), [("id", "i2"), ("name", "S3")])]
    boxes = np.array([([[1, 2], [3, 4]], (5, b"abc"))] * 2, nested)
    values = [
        *(layers, layers[0], boxes, boxes[1], boxes[:0]),
        np.asfortranarray(np.array([[(1, "a"), (2, "b")], [(3, None), (4, [5])]], "i4,O")),
        np.array([(1, 2.5)], np.dtype("u1,f8", align=True)),
        np.array([(1, 2.5, 3)], "u1,f8,i4")[["f2", "f0"]],
        np.array([b"ab"], "V2"),
        np.rec.array([(1, 2.5)], names="a,b"),
        np.matrix([[1, 2]]),
        np.array(["2017-03-01", "NaT"], "M8[D]"),
        np.array([3], "m8[15m]"),
        np.datetime64("NaT"),
        np.array([("2017-03-01T02:03:04", 5, None), ("NaT", 6, "a")], "M8[s],m8[h],O"),
    ]
    for value in values:
        result = load(pickle.dumps(value, protocol))
        assert (type(result), result.dtype, repr(result)) == (type(value), value.dtype, repr(value))


def test_bytes_in_a_file_never_become_an_objects_address():
    rows = np.array([(None, 1)], "O,i8")
    maker, arguments, state = rows.dtype.__reduce__()
    overlapping = {"f0": (np.dtype("O"), 0), "f1": (np.dtype("i8"), 0)}
    with pytest.raises(ValueError, match="overlapping"):
        load(pickle.dumps(Call(maker, arguments, (*state[:4], overlapping, *state[5:]))))
    maker, arguments, state = rows.__reduce__()
    for call in (
        Call(maker, arguments, (*state[:-1], b"\x01" * 16)),
        Call(rows[0].__reduce__()[0], (rows.dtype, b"\x01" * 16)),
    ):
        with pytest.raises(ValueError, match="memory addresses"):
            load(pickle.dumps(call))


def test_arrays_can_be_written_and_have_this_machines_byte_order():
    array = load(pickle.dumps(np.array([1, 256], ">i2")))
    array += 1
    assert (array.tolist(), array.dtype) == ([2, 257], np.int16)


def test_shared_values_and_cycles_stay():
    cycle = [np.ones(1)] * 2
    cycle.append(cycle)
    first, second, itself = result = load(pickle.dumps(cycle))
    assert first is second and itself is result


@pytest.mark.parametrize("protocol", [0, 2])
def test_python_2s_pickles(protocol):
    with open(PYTHON_2 / f"protocol{protocol}.pkl", "rb") as file:
        values = pickles.load(file)
    assert values.pop("weights").tolist() == [[250, 251], [252, 253]]
    assert values == {"rate": 1.5, "order": {"b": 2**70, "a": {1}}, "options": argparse.Namespace(size=3)}


def test_python_2s_object_arrays():
    arrays = pickles.load_npz(PYTHON_2 / "texts.npz")
    assert {name: each.tolist() for name, each in arrays.items()} == {"x": [[1], [2, 300]], "y": [0, 1]}


def test_other_classes_are_refused_by_name_and_nothing_runs(tmp_path):
    refused = {
        "mkdir": Call(os.mkdir, (str(tmp_path / "made"),)),
        "builtins.float": float,
        "numpy.ndarray": Call(np.ndarray, ((1,), "O", b"\x01" * 8)),
        "builtins.print": collections.defaultdict(print),
    }
    if hasattr(np.dtypes, "StringDType"):  # since NumPy 2
        refused["_convert_to_stringdtype_kwargs"] = np.array(["a"], np.dtypes.StringDType())
    for name, value in refused.items():
        with pytest.raises(ValueError, match=name):
            load(pickle.dumps([value]))
    assert list(tmp_path.iterdir()) == []


def test_a_damaged_pickle_gives_a_value_error():
    content = pickle.dumps(VALUES[:8], 4)
    for end in range(0, len(content), 7):
        with pytest.raises(ValueError, match="Cannot read the pickle"):
            load(content[:end])
    maker, arguments, (version, _, *rest) = np.zeros(2).__reduce__()
    with pytest.raises(ValueError, match="reshape"):
        load(pickle.dumps(Call(maker, arguments, (version, (10**12,), *rest))))
