"""A module's gradients are the graph's own."""

import itertools

import numpy as np
import pytest
import tensorflow as tf
import torch
from tensorflow.python.framework import function

import evergraph

POINT = np.float32([0.3, 1.6, 0.0, 1.6, -2.0])


@tf.custom_gradient
def reversed_gradient(x):
    return tf.identity(x), lambda grad: -grad


@tf.custom_gradient
def using_forward_values(x):
    e = tf.exp(x)
    return tf.log1p(e), lambda grad: grad * e * x


@tf.custom_gradient
def differentiating_inside(x):
    y = tf.sin(x)
    return y, lambda grad: 2 * tf.gradients(y, x, grad)[0]


@tf.custom_gradient
def branching_inside(x):
    is_large = tf.reduce_sum(x) > 0
    return x * 1, lambda grad: tf.cond(is_large, lambda: grad * x, lambda: grad)


@tf.custom_gradient
def calling_python(x):
    return x * 1, lambda grad: tf.py_func(np.sqrt, [grad * grad], tf.float32)


@tf.RegisterGradient("PortedGuidedRelu")
def guided(op, grad):
    return tf.where(grad > 0, grad, tf.zeros_like(grad)) * op.outputs[0]


def overridden(build, **rules):
    def layer(x):
        with tf.get_default_graph().gradient_override_map(rules):
            return build(x)

    return layer


LAYERS = {
    "reversed": reversed_gradient,
    "forward values": using_forward_values,
    "nested": differentiating_inside,
    "branching": branching_inside,
    "python": calling_python,
    "recomputed": tf.recompute_grad(tf.tanh),
    "straight through": overridden(tf.round, Round="Identity"),
    "registered": overridden(tf.nn.relu, Relu="PortedGuidedRelu"),
    "defun": function.Defun(tf.float32, python_grad_func=lambda op, grad: grad * op.inputs[0])(tf.cos),
    "fake quantization": tf.fake_quant_with_min_max_args,
    "ties": lambda x: tf.maximum(x, 0.0) + tf.reduce_max(x) + tf.clip_by_value(x, 0.0, 1.6),
    "stopped": lambda x: x * tf.stop_gradient(x),
}
PLACES = {
    "plain": lambda layer, x: layer(x),
    "cond": lambda layer, x: tf.cond(x[0] > 0, lambda: layer(x), lambda: x),
    "loop": lambda layer, x: tf.while_loop(lambda i, y: i < 2, lambda i, y: (i + 1, layer(y)), [0, x])[1],
    "map": lambda layer, x: tf.map_fn(
        lambda y: tf.cond(y[0] > 0, lambda: layer(y), lambda: y), tf.stack([x, -x])
    ),
}


def gradients_of(module, *values):
    given = torch.tensor(values[0], requires_grad=True)
    module(given, *values[1:]).sin().sum().backward()
    return [given.grad, *(parameter.grad for parameter in module.parameters())]


# In a loop, 1.15.5 finds no gradient from inside a gradient function.
CASES = [
    case for case in itertools.product(LAYERS, PLACES) if case not in [("nested", "loop"), ("nested", "map")]
]


@pytest.mark.parametrize(("layer", "place"), CASES)
def test_gradients_are_the_sessions(session, layer, place):
    x, weight = tf.placeholder(tf.float32, [None]), tf.Variable(tf.ones([5]))
    y = PLACES[place](LAYERS[layer], x * weight)
    session.run(weight.initializer)
    before = session.graph.as_graph_def()
    session.graph.finalize()

    found = gradients_of(evergraph.to_torch(session, x, y), POINT)

    assert session.graph.as_graph_def() == before
    session.graph._unsafe_unfinalize()
    np.testing.assert_allclose(
        found, session.run(tf.gradients(tf.sin(y), [x, weight]), {x: POINT}), atol=1e-5
    )


def test_a_custom_gradient_may_read_inputs_and_variables_of_its_own(session):
    x, factor = tf.placeholder(tf.float32, [1]), tf.placeholder(tf.float32, [], name="factor")
    other = tf.Variable(3.0, trainable=False, use_resource=True, name="other")
    y = tf.custom_gradient(lambda x: (x * 0, lambda grad: -grad * factor * other))(x)
    session.run(other.initializer)
    module = evergraph.to_torch(session, [x, factor], y)

    assert gradients_of(module, [1.0], 2.0)[0] == -6 and list(module.state_dict()) == ["other"]
    with pytest.raises(ValueError, match=r"factor \(Placeholder.*is not among the inputs"):
        gradients_of(evergraph.to_torch(session, x, y), [1.0])


def test_a_custom_gradient_gives_that_of_its_variables(session):
    x, weight = tf.placeholder(tf.float32, [1]), tf.Variable([0.0], use_resource=True)
    y = tf.custom_gradient(lambda x: (x * weight, lambda grad, variables: (grad, [grad * 7])))(x)
    session.run(weight.initializer)

    assert gradients_of(evergraph.to_torch(session, x, y), [1.0]) == [1, 7]


def test_an_op_without_a_gradient_matters_only_on_a_path_that_is_wanted(session):
    x, weight = tf.placeholder(tf.float32, []), tf.Variable(2.0)
    y = tf.raw_ops.PreventGradient(input=x) * weight
    session.run(weight.initializer)
    module = evergraph.to_torch(session, x, [y, tf.raw_ops.PreventGradient(input=y), tf.sqrt(weight - 2)])
    module(3.0)[0].backward()

    assert module.get_parameter("Variable").grad == 3
    with pytest.raises(LookupError, match="explicitly disabled"):
        module(torch.tensor(3.0, requires_grad=True))[0].backward()


@pytest.mark.parametrize("seed", [None, 1])
@pytest.mark.parametrize("place", PLACES)
def test_gradients_see_the_draws_of_their_own_call(session, place, seed):
    x = tf.placeholder(tf.float32, [200])
    y = PLACES[place](lambda x: tf.nn.dropout(x, 0.5, seed=seed) * tf.random_normal([200], seed=seed), x)
    module, ones = evergraph.to_torch(session, x, y), torch.ones(200, requires_grad=True)
    results = [module(ones).view(-1, 200)[0] for _ in range(2)]

    assert not torch.equal(*results)
    for result in results * 2:
        torch.testing.assert_close(torch.autograd.grad(result.sum(), ones, retain_graph=True)[0], result)


def test_a_print_happens_once(session, capfd):
    x = tf.placeholder(tf.float32, [1])
    gradients_of(evergraph.to_torch(session, x, tf.Print(x, [x], "seen") ** 2), [1.0])

    assert capfd.readouterr().err.count("seen") == 1


def recurrent(x):
    cell = tf.nn.rnn_cell.GRUCell(2)
    return tf.nn.dynamic_rnn(cell, tf.reshape(x, [2, 3, 1]), [3, 2], dtype=tf.float64)[1]


def classifying(x):
    logits = tf.layers.dense(tf.reshape(x, [2, 3]), 4, tf.tanh)
    return tf.nn.sparse_softmax_cross_entropy_with_logits(labels=[1, 3], logits=logits)


@pytest.mark.parametrize("build", [tf.tanh, recurrent, classifying])
def test_second_gradients_are_right_also_where_tensorflow_has_none(session, build):
    x = tf.placeholder(tf.float64, [6])
    y = build(x)
    session.run(tf.global_variables_initializer())
    module = evergraph.to_torch(session, x, y)
    names = [name for name, _ in module.named_parameters()]

    def call(given, *weights):
        return torch.func.functional_call(module, dict(zip(names, weights)), given)

    given = torch.linspace(-1, 1, 6, dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradgradcheck(call, (given, *module.parameters()), fast_mode=True)


def test_a_second_gradient_through_a_loop_with_a_custom_one_is_refused(session):
    x = tf.placeholder(tf.float32, [5])
    module = evergraph.to_torch(session, x, PLACES["loop"](using_forward_values, x))
    given = torch.tensor(POINT, requires_grad=True)
    (slope,) = torch.autograd.grad(module(given).sum(), given, create_graph=True)

    with pytest.raises(TypeError, match="Second-order gradient for while loops"):
        slope.sum().backward()


def test_function_transforms_use_the_same_gradients(session):
    x = tf.placeholder(tf.float32, [2])
    module = evergraph.to_torch(session, x, tf.reduce_sum(reversed_gradient(x) ** 2))
    rows = torch.arange(6.0).view(3, 2)

    assert torch.equal(torch.vmap(torch.func.grad(module))(rows), -2 * rows)
