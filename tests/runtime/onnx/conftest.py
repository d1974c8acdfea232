import numpy as np
import onnx
import onnxruntime
import pytest
import tensorflow as tf

import evergraph


class Converted:
    """A model, which `agrees` compares with the session on inputs that the conversion never saw."""

    def __init__(self, session, inputs, outputs, **options):
        self.session, self.inputs, self.outputs = session, inputs, outputs
        self.fixed = options.get("fixed", {})
        self.model = evergraph.to_onnx(session, inputs, outputs, **options)
        onnx.checker.check_model(self.model, full_check=True)
        self.runtime = onnxruntime.InferenceSession(self.model.SerializeToString())

    def kinds(self, graph=None):
        """The types of its nodes, at any depth."""
        found = []
        for node in (graph or self.model.graph).node:
            found.append(node.op_type)
            found += [kind for each in node.attribute if each.HasField("g") for kind in self.kinds(each.g)]
        return found

    def run(self, *values):
        feeds = {x.name: np.asarray(value, x.dtype.as_numpy_dtype) for x, value in zip(self.inputs, values)}
        return self.runtime.run(None, feeds)

    def agrees(self, *values):
        wanted = self.session.run(self.outputs, {**dict(zip(self.inputs, values)), **self.fixed})
        for got, value in zip(self.run(*values), wanted, strict=True):
            np.testing.assert_allclose(got, value, rtol=1e-4, atol=1e-5, strict=True)


@pytest.fixture
def convert(session):
    def convert(inputs, outputs, **options):
        session.run([tf.global_variables_initializer(), tf.tables_initializer()])
        return Converted(session, inputs, outputs, **options)

    return convert


@pytest.fixture
def normal():
    random = np.random.default_rng(0)
    return lambda *shape: random.normal(size=shape).astype(np.float32)
