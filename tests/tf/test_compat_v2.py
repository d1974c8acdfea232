"""`tf.compat.v2` against the names and signatures that `tools/record_compat_v2.py` recorded from 1.15.5."""

import functools
import re
import types
from pathlib import Path

import pytest
import tensorflow as tf
import tensorflow.compat.v2 as v2

from tests.tf.parameters import parameters
from tests.tf.signatures import difference

_HERE = Path(__file__).parent
RECORDED = [line.split("\t") for line in (_HERE / "compat_v2.tsv").read_text().splitlines()]
SHARED = {path: path if twin == "=" else twin for path, twin, _ in RECORDED if twin}
OWN = {path: signature for path, twin, signature in RECORDED if not twin}
# Version 1's classes stand in for these, and take more arguments after the first.
WIDER = {"data.Dataset", "distribute.StrategyExtended"}
MADE_BY_THE_LIBRARY = {"Operation", "RaggedTensor", "data.experimental.Optional"}
MISSING = object()


def find(namespace, path):
    return functools.reduce(lambda found, name: getattr(found, name, MISSING), path.split("."), namespace)


def documented_as_absent():
    page = (_HERE.parents[1] / "docs/compat-v2.md").read_text()
    return set(re.findall(r"`([\w.]+)`", page.partition("## Absent")[2].partition("|")[2]))


def test_a_shared_name_is_version_1s_own_object():
    assert [path for path, twin in SHARED.items() if find(v2, path) is not find(tf, twin)] == []


def test_version_2s_own_names_have_its_parameters():
    ours = {path: parameters(find(v2, path)) for path in OWN if find(v2, path) is not MISSING}
    ours |= {path: ours[path].split()[0] + ")" for path in WIDER}
    assert ours == {path: OWN[path] for path in ours}


def test_shared_names_take_1_15s_arguments():
    def differs(path, signature):
        recorded = ",".join(re.sub("=.*", "=", word) for word in signature[1:-1].split())
        return difference(find(v2, path), recorded)

    present = [row for row in RECORDED if row[1] and row[2] != "-" and find(v2, row[0]) is not MISSING]
    # tests/tf/test_internal_modules.py lists the functions of Keras whose parameters have other names.
    unlike = {
        path for path, twin, signature in present if differs(path, signature) and "keras." not in path + twin
    }
    assert unlike == MADE_BY_THE_LIBRARY


def test_the_docs_list_what_is_absent():
    assert {path for path in OWN if find(v2, path) is MISSING} == documented_as_absent()


def test_there_is_no_name_that_1_15_lacks():
    def paths(namespace, prefix):
        for name in namespace.__all__:
            value = getattr(namespace, name)
            if not isinstance(value, types.ModuleType):
                yield prefix + name
            elif prefix + name not in ("compat.v1", "raw_ops"):
                yield from paths(value, f"{prefix}{name}.")

    assert set(paths(v2, "")) == {path for path in {*SHARED, *OWN} if find(v2, path) is not MISSING}


@pytest.mark.parametrize(
    "path", ["Session", "math.to_float", "bitwise.nothing", "lite", "estimator.DNNClassifier"]
)
def test_an_absent_name_is_named(path):
    with pytest.raises(AttributeError, match=f"evergraph does not have tf.compat.v2.{path}"):
        functools.reduce(getattr, path.split("."), v2)


def test_every_way_to_import_works():
    import tensorflow.compat.v2.io.gfile as gfile
    from tensorflow.compat.v2.bitwise import invert
    from tensorflow.compat.v2.compat.v1 import Session
    from tensorflow.compat.v2.keras.layers import Dense
    from tensorflow.compat.v2.nn import dropout

    assert (gfile.GFile, invert, Session, Dense) == (
        tf.io.gfile.GFile,
        tf.bitwise.invert,
        tf.Session,
        tf.keras.layers.Dense,
    )
    assert dropout is tf.compat.v1.compat.v2.nn.dropout is not tf.nn.dropout
    assert v2.__version__ == tf.__version__
    assert v2.raw_ops is tf.raw_ops
