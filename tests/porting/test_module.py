import copy

import numpy as np
import pytest
import tensorflow as tf
import torch

import evergraph


def data(*shape):
    return np.random.RandomState(0).standard_normal(shape).astype("float32")


def convolutional():
    x = tf.placeholder(tf.float32, [None, 8, 8, 2])
    hidden = tf.layers.batch_normalization(tf.layers.conv2d(x, 4, 3, 2, "same"), training=True)
    hidden = tf.layers.max_pooling2d(tf.nn.relu(tf.layers.batch_normalization(hidden)), 2, 2)
    return {x: data(3, 8, 8, 2)}, tf.layers.dense(tf.layers.flatten(hidden), 3)


def decoder():
    """Each layer has a kernel of its own: overlapping patches, one pixel, few channels, few filters."""
    x = tf.placeholder(tf.float32, [None, 2, 2, 2])
    hidden = tf.layers.conv2d(tf.layers.conv2d_transpose(x, 4, 3, 2), 16, 1)
    hidden = tf.layers.conv2d_transpose(tf.layers.conv2d_transpose(hidden, 16, 6, 6), 2, 3)
    hidden = tf.layers.conv2d(tf.layers.conv2d(hidden, 16, 1), 1, 3)
    return {x: data(3, 2, 2, 2)}, tf.layers.dense(tf.layers.flatten(hidden), 3)


def recurrent():
    tokens, lengths = tf.placeholder(tf.int32, [None, None]), tf.placeholder(tf.int32, [None])
    with tf.variable_scope("model", use_resource=True):
        inputs = tf.nn.embedding_lookup(tf.get_variable("embedding", [5, 4]), tokens)
        outputs, _ = tf.nn.dynamic_rnn(tf.nn.rnn_cell.LSTMCell(3), inputs, lengths, dtype=tf.float32)
    return {tokens: [[1, 2, 4], [0, 1, 1], [3, 3, 3]], lengths: [3, 2, 1]}, tf.reduce_sum(outputs, 1)


def transformer():
    x = tf.placeholder(tf.float32, [None, 5, 8])
    normal = tf.contrib.layers.layer_norm(x, begin_norm_axis=-1)
    q, k, v = (
        tf.transpose(tf.reshape(tf.layers.dense(normal, 8), [-1, 5, 2, 4]), [0, 2, 1, 3]) for _ in "qkv"
    )
    mixed = tf.matmul(tf.nn.softmax(tf.matmul(q, k, transpose_b=True) / 2), v)
    hidden = x + tf.reshape(tf.transpose(mixed, [0, 2, 1, 3]), [-1, 5, 8])
    return {x: data(3, 5, 8)}, tf.layers.dense(tf.layers.dense(hidden, 16, tf.nn.elu)[:, 0], 3)


@pytest.mark.parametrize("build", [convolutional, decoder, recurrent, transformer])
def test_outputs_and_gradients_match_the_session(session, build):
    tf.set_random_seed(1)
    feed, logits = build()
    loss = tf.losses.sparse_softmax_cross_entropy([0, 2, 1], logits)
    variables = tf.trainable_variables()
    grads = [tf.convert_to_tensor(grad) for grad in tf.gradients(loss, variables)]
    session.run(tf.global_variables_initializer())

    module = evergraph.to_torch(session, list(feed), {"logits": logits, "loss": loss})
    results = module(*feed.values())
    results["loss"].backward()

    assert [name + ":0" for name, _ in module.named_parameters()] == [variable.name for variable in variables]
    np.testing.assert_allclose(results["logits"].detach(), session.run(logits, feed), atol=1e-5)
    for parameter, grad in zip(module.parameters(), session.run(grads, feed)):
        np.testing.assert_allclose(parameter.grad, grad, atol=1e-5)


def test_the_module_has_its_own_weights_and_moves_to_a_device(session):
    x = tf.placeholder(tf.float32, [None, 2])
    y = tf.layers.dense(x, 1, kernel_initializer=tf.ones_initializer()) + 1
    session.run(tf.global_variables_initializer())
    module = evergraph.to_torch(session, x, y)
    twin = copy.deepcopy(module)

    torch.nn.init.zeros_(module.get_parameter("dense/kernel"))

    assert [module([[1, 2]]).item(), twin([[1, 2]]).item(), session.run(y, {x: [[1, 2]]}).item()] == [1, 4, 4]
    assert module.to("meta")([[1, 2]]).device.type == "meta"


def test_all_that_cannot_go_along_is_named(session):
    x, forgotten = tf.placeholder(tf.float32, [2]), tf.placeholder(tf.float32, [], name="forgotten")
    y = tf.py_func(np.sin, [x], tf.float32, name="callback") + tf.Variable(0.0).assign_add(forgotten)
    with pytest.raises(ValueError) as raised:
        evergraph.to_torch(session, x, y)
    assert all(
        name in str(raised.value) for name in ("callback (PyFunc", "forgotten (Placeholder", "AssignAdd")
    )


def test_stop_gradient_holds(session):
    x, weight = tf.placeholder(tf.float32, []), tf.Variable(3.0, name="w")
    session.run(weight.initializer)
    module = evergraph.to_torch(session, x, x * weight * tf.stop_gradient(weight))
    module(2.0).backward()
    assert module.get_parameter("w").grad == 6


def test_variables_with_like_names_stay_apart(session):
    x = tf.placeholder(tf.float32, [])
    y = x * tf.Variable(2.0, name="a.b") + tf.Variable(3.0, name="a_b")
    session.run(tf.global_variables_initializer())
    module = evergraph.to_torch(session, x, y)

    assert (module(10).item(), list(module.state_dict())) == (23, ["a_b", "a_b_"])


def test_an_inner_tensor_can_be_an_input(session):
    hidden = tf.py_func(np.sin, [tf.placeholder(tf.float32)], tf.float32)
    given = torch.tensor(3.0, requires_grad=True)
    evergraph.to_torch(session, hidden, hidden**2)(given).backward()

    assert given.grad == 6


def test_an_imported_loop_has_its_gradients(session):
    with tf.Graph().as_default():
        x = tf.placeholder(tf.float32, [], name="x")
        tf.identity(tf.while_loop(lambda y: y < 10, lambda y: y * x, [x]), name="y")
        stored = tf.train.export_meta_graph()
    tf.train.import_meta_graph(stored)
    given = torch.tensor(2.0, requires_grad=True)
    evergraph.to_torch(session, "x:0", "y:0")(given).backward()

    assert given.grad == 4 * 2**3


def test_a_result_shares_no_memory_and_weights_keep_their_dtype(session):
    weight = tf.Variable([1.0])
    session.run(weight.initializer)
    module = evergraph.to_torch(session, [], [tf.identity(weight), tf.constant([1.0])])
    for result in module():
        result.detach().zero_()

    assert module() == [1, 1]
    with pytest.raises(TypeError, match=r"Variable is float32, and cannot be torch\.float64"):
        module.double()()
