"""A frozen graph's constants as a module's weights."""

import numpy as np
import pytest
import tensorflow as tf
import torch

import evergraph

IMAGES = np.linspace(-1, 1, 36, dtype=np.float32).reshape(2, 3, 3, 2)


@pytest.fixture
def gradients(session):
    """Imports a frozen network, and gives the gradients that its variables had."""
    with tf.Graph().as_default() as graph, tf.Session() as training:
        x = tf.placeholder(tf.float32, [None, 3, 3, 2], "x")
        y = tf.layers.batch_normalization(tf.layers.conv2d(x, 2, 2, name="conv"), name="norm")
        y = tf.identity(tf.layers.dense(tf.layers.flatten(y) * 0.5, 1, name="head"), "y")
        training.run(tf.global_variables_initializer())
        found = dict(
            zip((v.op.name for v in tf.trainable_variables()), tf.gradients(y, tf.trainable_variables()))
        )
        frozen = tf.graph_util.convert_variables_to_constants(training, graph.as_graph_def(), ["y"])
        values = training.run(found, {x: IMAGES})
    tf.import_graph_def(frozen, name="")
    return values


def test_the_weights_are_the_parameters_that_the_variables_would_be(session, gradients):
    module = evergraph.to_torch(session, "x:0", "y:0", frozen_weights=True)
    module(IMAGES).sum().backward()

    assert dict(module.named_buffers()).keys() == {"norm/moving_mean", "norm/moving_variance"}
    assert dict(module.named_parameters()).keys() == gradients.keys()
    for name, parameter in module.named_parameters():
        np.testing.assert_allclose(parameter.grad, gradients[name], rtol=1e-4, atol=1e-6)


def test_training_changes_the_module_and_not_the_graph(session, gradients):
    before = session.run("y:0", {"x:0": IMAGES})
    module = evergraph.to_torch(session, "x:0", "y:0", frozen_weights=["head/bias"])
    with torch.no_grad():
        module.get_parameter("head/bias").add_(1)

    assert list(module.state_dict()) == ["head/bias"]
    np.testing.assert_allclose(module(IMAGES).detach(), before + 1, rtol=1e-5)
    np.testing.assert_allclose(evergraph.to_torch(session, "x:0", "y:0")(IMAGES), before, rtol=1e-5)


def test_only_real_constants_can_be_named(session, gradients):
    with pytest.raises(ValueError, match=r"head/MatMul:0.* are not real constants"):
        evergraph.to_torch(session, "x:0", "y:0", frozen_weights=["head/MatMul"])
