"""A trace or an export is right for other inputs too, or is refused."""

import io
import warnings

import pytest
import tensorflow as tf
import torch

import evergraph

pytestmark = pytest.mark.filterwarnings("ignore:.*torch.jit.* is deprecated")

EXAMPLE, OTHER = torch.ones(2, 4), torch.linspace(-3, 1, 12).view(3, 4)
FEED_FORWARD = {
    "dense": lambda x: tf.layers.dense(tf.nn.dropout(tf.layers.dense(x, 3, tf.nn.relu), 0.5), 2),
    "convolution": lambda x: tf.layers.conv2d(tf.reshape(x, [-1, 2, 2, 1]), 3, 2, padding="same"),
}
DEPENDING_ON_DATA = {
    "cond": lambda x: tf.cond(tf.reduce_sum(x) > 0, lambda: x, lambda: -x),
    "loop": lambda x: tf.while_loop(lambda y: tf.reduce_sum(y) < 20, lambda y: y + 1, [x]),
    "size": lambda x: x / tf.cast(tf.shape(x)[0], tf.float32),
    "mask": lambda x: tf.boolean_mask(x, x > 0),
    "numpy": lambda x: tf.unique(tf.reshape(x, [-1]))[0],
    "index": lambda x: x[:, tf.cast(tf.abs(x[0, 0]), tf.int32)],
}
MODELS = FEED_FORWARD | DEPENDING_ON_DATA


def module_of(session, build):
    x = tf.placeholder(tf.float32, [None, 4])
    y = build(x)
    session.run(tf.global_variables_initializer())
    return evergraph.to_torch(session, x, y)


@pytest.mark.parametrize("name", MODELS)
def test_a_trace_is_right_for_other_inputs(session, name):
    module = module_of(session, MODELS[name]).eval()

    assert torch.equal(torch.jit.trace(module, EXAMPLE)(OTHER), module(OTHER))


def test_a_trace_draws_anew_and_has_the_graphs_gradients(session):
    module = module_of(session, lambda x: tf.grad_pass_through(tf.round)(x) * tf.random_normal([4]))
    traced, given = torch.jit.trace(module, EXAMPLE, check_trace=False), EXAMPLE.clone().requires_grad_()
    first, second = traced(given), traced(given)
    first.sum().backward()

    assert torch.equal(given.grad, first) and not torch.equal(first, second)


def test_a_trace_cannot_be_saved_or_turned_into_onnx(session):
    traced = torch.jit.trace(module_of(session, MODELS["cond"]), EXAMPLE)

    with pytest.raises(RuntimeError, match="EvergraphPlan"):
        torch.jit.save(traced, io.BytesIO())
    for module in traced, module_of(session, MODELS["cond"]):
        with (
            pytest.raises(NotImplementedError, match="dynamo=True"),
            warnings.catch_warnings(action="ignore"),
        ):
            torch.onnx.export(module, (EXAMPLE,), io.BytesIO(), dynamo=False)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("is_open", [False, True])
def test_an_export_is_right_for_other_inputs_or_is_refused(session, name, is_open):
    module = module_of(session, MODELS[name]).eval()
    sizes, other = ((({0: torch.export.Dim.DYNAMIC},),), OTHER) if is_open else (None, OTHER[:2])
    try:
        exported = torch.export.export(module, (EXAMPLE,), dynamic_shapes=sizes)
    except (RuntimeError, TypeError, ValueError, tf.errors.OpError):
        assert name in DEPENDING_ON_DATA or (name, is_open) == ("convolution", True)
    else:
        torch.testing.assert_close(exported.module()(other), module(other))
    assert type(module(OTHER)) is torch.Tensor


def test_an_export_that_would_fix_the_draws_is_refused(session):
    with pytest.raises(NotImplementedError, match=r"RandomUniform.*eval\(\)"):
        torch.export.export(module_of(session, MODELS["dense"]), (EXAMPLE,))


def test_a_compiled_module_is_right_for_other_inputs(session):
    module = module_of(session, MODELS["cond"])
    compiled = torch.compile(module, backend="eager")

    assert all(torch.equal(compiled(x), module(x)) for x in (EXAMPLE, OTHER))
