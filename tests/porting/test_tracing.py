"""A trace or an export is right for other inputs too, or is refused."""

import io
import warnings

import onnxruntime
import pytest
import tensorflow as tf
import torch

import evergraph

pytestmark = pytest.mark.filterwarnings("ignore:.*torch.jit.* is deprecated")

EXAMPLE, OTHER = torch.ones(2, 4), torch.linspace(-3, 1, 12).view(3, 4)


def images(x):
    return tf.reshape(tf.tile(x, [1, 6]), [-1, 4, 3, 2])


def convolutions(x):
    y = tf.nn.relu(tf.layers.batch_normalization(tf.layers.conv2d(images(x), 3, 2, 2, "same")))
    y = tf.layers.max_pooling2d(tf.layers.conv2d_transpose(y, 2, 3, 2, "same"), 2, 1, "same")
    return tf.layers.flatten(tf.image.resize_bilinear(y, [5, 3]))


def attention(x):
    rows = tf.reshape(tf.layers.dense(x, 6), [tf.shape(x)[0], 3, 2])
    mixed = tf.matmul(tf.nn.softmax(tf.matmul(rows, rows, transpose_b=True)), rows)
    return tf.contrib.layers.layer_norm(tf.reshape(mixed, [tf.shape(x)[0] * 3, 2]))


def masked_embedding(x):
    ids = tf.cast(tf.abs(x), tf.int32)
    mask = tf.cast(tf.not_equal(ids, 0), tf.float32)[..., None]
    return tf.nn.embedding_lookup(tf.get_variable("rows", [9, 3]), ids) * mask


def sequences_with_lengths(x):
    lengths = tf.cast(tf.abs(x[:, 0]), tf.int32)
    outputs, state = tf.nn.dynamic_rnn(tf.nn.rnn_cell.GRUCell(2), x[..., None], lengths, dtype=tf.float32)
    return outputs + state[:, None]


EXPORTED = {
    "dense": lambda x: tf.layers.dense(tf.nn.dropout(tf.layers.dense(x, 3, tf.nn.relu), 0.5), 2),
    "convolutions": convolutions,
    "attention": attention,
    "masked_embedding": masked_embedding,
    "sequences_with_lengths": sequences_with_lengths,
    "cond": lambda x: tf.cond(tf.reduce_sum(x) > 0, lambda: x, lambda: -x),
    "size": lambda x: x / tf.cast(tf.shape(x)[0], tf.float32),
}
DEPENDING_ON_DATA = {
    "loop": lambda x: tf.while_loop(lambda y: tf.reduce_sum(y) < 20, lambda y: y + 1, [x]),
    "shapes": lambda x: tf.cond(x[0, 0] > 0, lambda: x, lambda: x[:, :1]),
    "mask": lambda x: tf.boolean_mask(x, x > 0),
    "numpy": lambda x: tf.unique(tf.reshape(x, [-1]))[0],
    "index": lambda x: x[:, tf.cast(tf.abs(x[0, 0]), tf.int32)],
}
MODELS = EXPORTED | DEPENDING_ON_DATA
OPEN_BATCH = (({0: torch.export.Dim.DYNAMIC},),)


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


@pytest.mark.parametrize("name", EXPORTED)
def test_an_export_is_right_for_other_batch_sizes(session, name):
    module = module_of(session, MODELS[name]).eval()
    exported = torch.export.export(module, (EXAMPLE,), dynamic_shapes=OPEN_BATCH).module()

    for x in OTHER, OTHER[:1], OTHER.repeat(700, 1):
        torch.testing.assert_close(exported(x), module(x), rtol=1e-4, atol=1e-4)
    assert type(module(OTHER)) is torch.Tensor


@pytest.mark.parametrize("name", DEPENDING_ON_DATA)
@pytest.mark.parametrize("is_open", [False, True])
def test_an_export_is_right_for_other_inputs_or_is_refused(session, name, is_open):
    module = module_of(session, MODELS[name]).eval()
    sizes, other = (OPEN_BATCH, OTHER) if is_open else (None, OTHER[:2])
    try:
        exported = torch.export.export(module, (EXAMPLE,), dynamic_shapes=sizes)
    except NotImplementedError as error:
        assert "torch.export cannot record" in str(error) and "test_tracing.py" in str(error)
    else:
        torch.testing.assert_close(exported.module()(other), module(other))


@pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::DeprecationWarning")
def test_a_module_goes_through_torchs_onnx_exporter(session):
    def network(x):
        best = tf.cast(tf.nn.top_k(tf.sign(x), 2).indices, tf.float32)
        parts = convolutions(x), masked_embedding(x), best
        return tf.concat([tf.layers.flatten(part) for part in parts], 1)

    module = module_of(session, network).eval()
    model = torch.onnx.export(module, (EXAMPLE,), dynamic_shapes=OPEN_BATCH, verbose=False).model_proto
    runner = onnxruntime.InferenceSession(model.SerializeToString())

    (result,) = runner.run(None, {runner.get_inputs()[0].name: OTHER.numpy()})
    torch.testing.assert_close(torch.tensor(result), module(OTHER), rtol=1e-4, atol=1e-4)


def test_an_export_draws_anew(session):
    module = module_of(session, lambda x: tf.nn.dropout(tf.tile(x, [1, 50]), 0.5))
    exported = torch.export.export(module, (EXAMPLE,)).module()
    first, second = exported(EXAMPLE), exported(EXAMPLE)

    assert first.unique().tolist() == [0, 2] and not torch.equal(first, second)


def test_an_export_that_would_fix_the_draws_is_refused(session):
    with pytest.raises(NotImplementedError, match=r"RandomShuffle.*would fix its results"):
        torch.export.export(module_of(session, tf.random_shuffle), (EXAMPLE,))


def test_a_compiled_module_is_right_for_other_inputs(session):
    module = module_of(session, MODELS["cond"])
    compiled = torch.compile(module, backend="eager")

    assert all(torch.equal(compiled(x), module(x)) for x in (EXAMPLE, OTHER))
