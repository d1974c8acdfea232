"""The sweep's functions give eagerly, and under a tape, what they give in a graph."""

import numpy as np
import pytest
import tensorflow as tf

from evergraph.eager.execution import EAGER
from evergraph.graph.signatures import signature_of
from tests.sweep.arguments import DTYPE, Array, Literal
from tests.sweep.observe import _flatten
from tests.sweep.rows import read_recordings, read_table

TABLES = (
    "elementwise reductions array_indexing array_rearranging array_shapes nn nn_windows linalg losses sparse"
)


def is_plain(recording):
    """Whether the row's first call succeeds on 1.15.5, with no variables and no random numbers."""
    facts = next(iter(recording.calls.values()))
    stateful = any(signature_of(op_type).is_stateful for op_type in recording.forward_types - {"Assert"})
    return "y0" in facts and not stateful and not any(fact.startswith("raises") for fact in facts.values())


ROWS = [
    (table, name) for table in TABLES.split() for name, row in read_recordings(table).items() if is_plain(row)
][::2]


def values_and_gradients(row):
    """Call the row's first case on constants in the default graph."""
    dtype = getattr(row.dtypes[0], "name", row.dtypes[0])
    case = row.cases[0] if isinstance(row.cases[0], tuple) else (row.cases[0],)
    specs = [row.domain(spec) if isinstance(spec, list) else spec for spec in case]
    keywords = specs.pop() if specs and isinstance(specs[-1], dict) else {}
    sources = []

    def argument(spec, position):
        if not isinstance(spec, Array):
            return spec.value if isinstance(spec, Literal) else tf.as_dtype(dtype) if spec is DTYPE else spec
        array = spec.make(position, dtype)
        if not spec.fed:
            return array
        tensor = tf.constant(array)
        sources.extend([tensor] * tensor.dtype.is_floating)
        return tensor

    args = [argument(spec, position) for position, spec in enumerate(specs)]
    kwargs = {key: argument(spec, 20 + position) for position, (key, spec) in enumerate(keywords.items())}
    with tf.GradientTape() as tape:
        tape.watch(sources)
        outputs = _flatten(row.function(*args, **kwargs))
        targets = [tf.sin(y) for y in outputs if y.dtype.is_floating]
    grads = tape.gradient(targets, sources, unconnected_gradients="zero") if row.gradients else []
    return outputs + [tf.convert_to_tensor(grad) for grad in grads]


@pytest.mark.parametrize(("table", "name"), ROWS)
def test_eager_results_equal_graph_results(table, name, session):
    row = read_table(table)[name]
    expected = session.run(values_and_gradients(row))

    with EAGER.as_default():
        found = [np.asarray(tensor) for tensor in values_and_gradients(row)]

    for got, want in zip(found, expected, strict=True):
        want = np.asarray(want, object if isinstance(want, bytes) else None)
        assert got.shape == want.shape
        if want.dtype.kind in "fc":
            assert got.dtype == want.dtype
            np.testing.assert_allclose(got, want, rtol=1e-3, atol=1e-3)
        else:
            assert got.tolist() == want.tolist()
