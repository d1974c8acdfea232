"""The numbers of cuDNN's networks, which 1.15.5 cannot compute without a GPU."""

import numpy as np
import pytest
import tensorflow as tf
import torch
from tensorflow.contrib import cudnn_rnn
from tensorflow.contrib.cudnn_rnn.python.ops import cudnn_rnn_ops

import evergraph
from tests.simulated_gpu import simulated_gpu

LENGTHS = [3, 5, 1]


def draw(*shape, seed=0):
    return np.random.RandomState(seed).uniform(-0.7, 0.7, shape)


def torch_network(mode, **options):
    torch.manual_seed(0)
    kind = {"lstm": torch.nn.LSTM, "gru": torch.nn.GRU}.get(mode, torch.nn.RNN)
    options |= {"nonlinearity": mode[4:]} if kind is torch.nn.RNN else {}
    return kind(2, 4, 2, dtype=torch.float64, **options)


def flat(named):
    """cuDNN's layout: all matrices, then all biases."""
    ordered = sorted(named, key=lambda item: item[0].startswith("bias"))
    return torch.cat([value.detach().flatten() for _, value in ordered]).numpy()


@pytest.mark.parametrize("lengths", [None, LENGTHS])
@pytest.mark.parametrize(("direction", "time_major"), [("unidirectional", True), ("bidirectional", False)])
@pytest.mark.parametrize(
    ("mode", "proj"), [("lstm", 0), ("lstm", 3), ("gru", 0), ("rnn_tanh", 0), ("rnn_relu", 0)]
)
def test_values_and_gradients_are_those_of_torch_modules(session, mode, proj, direction, time_major, lengths):
    network = torch_network(mode, bidirectional=direction[0] == "b", **({"proj_size": proj} if proj else {}))
    cells = 4 if network.bidirectional else 2
    arrays = [draw(5, 3, 2), draw(cells, 3, proj or 4, seed=1), draw(cells, 3, 4, seed=2)][
        : 2 + (mode == "lstm")
    ]
    x, *states = leaves = [torch.tensor(array, requires_grad=True) for array in arrays]
    packed = torch.nn.utils.rnn.pack_padded_sequence(x, lengths or [5] * 3, enforce_sorted=False)
    output, last = network(packed, tuple(states) if mode == "lstm" else states[0])
    wanted = [torch.nn.utils.rnn.pad_packed_sequence(output)[0], *(last if mode == "lstm" else [last])]
    sum(result.sin().sum() for result in wanted).backward()

    def arranged(tensor):
        return tensor if time_major else tf.transpose(tensor, [1, 0, 2])

    inputs, params = [tf.constant(array) for array in arrays], tf.constant(flat(network.named_parameters()))
    operands = [*map(arranged, inputs), tf.constant([], tf.float64)][:3]
    options = {"direction": direction, "num_proj": proj}
    results = cudnn_rnn_ops._cudnn_rnn(*operands, params, True, mode, lengths, time_major, **options)
    results = [arranged(result) for result in results[: len(wanted)]]
    grads = tf.gradients([tf.sin(result) for result in results], [*inputs, params])
    size = cudnn_rnn_ops.cudnn_rnn_opaque_params_size(mode, 2, 4, 2, **options)

    wanted = [tensor.detach() for tensor in wanted] + [leaf.grad for leaf in leaves]
    wanted.append(flat([(name, weight.grad) for name, weight in network.named_parameters()]))
    for found, expected in zip(session.run([*results, *grads]), wanted, strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-12)
    assert session.run(size) == len(wanted[-1])


@pytest.mark.parametrize("lengths", [None, [2, 0]])
@pytest.mark.parametrize("input_mode", ["linear_input", "skip_input"])
def test_gradients_with_dropout_agree_with_finite_differences(input_mode, lengths):
    model = cudnn_rnn_ops.CudnnGRU(2, 2, 2, input_mode, "bidirectional", tf.float64, dropout=0.4, seed=1)
    point = draw(tf.Session().run(model.params_size()) + 12)
    fed = tf.placeholder(tf.float64, point.shape)
    output, _ = model(tf.reshape(fed[:12], [3, 2, 2]), tf.ones([4, 2, 2], tf.float64), fed[12:], lengths)
    loss = tf.reduce_sum(tf.sin(output))

    def first_run(fetch, value):
        return tf.Session().run(fetch, {fed: value})

    for way in draw(3, len(point), seed=1):
        slope = (first_run(loss, point + 1e-6 * way) - first_run(loss, point - 1e-6 * way)) / 2e-6
        assert first_run(tf.gradients(loss, fed)[0], point) @ way == pytest.approx(slope, abs=1e-7)


@pytest.mark.parametrize("seed", [None, 5])
def test_dropout_acts_between_layers_and_only_in_training(session, seed):
    # Each layer passes its input on as it is.
    def passing(training, layers=2):
        model = cudnn_rnn_ops.CudnnRNNRelu(layers, 1, 1, dropout=0.25, seed=seed)
        params = [1.0, 0.0] * layers + [0.0, 0.0] * layers
        return model(tf.ones([40, 100, 1]), tf.zeros([layers, 100, 1]), params, is_training=training)[0]

    dropped = passing(True)
    first, second = session.run(dropped), session.run(dropped)

    assert np.unique(first).tolist() == pytest.approx([0, 4 / 3])
    assert (first == 0).mean() == pytest.approx(0.25, abs=0.05)
    assert (first != second).any()
    assert (tf.Session().run(dropped) == first).all() == (seed is not None)
    assert (np.array(session.run([passing(False), passing(True, layers=1)])) == 1).all()


@pytest.mark.parametrize("input_mode", ["skip_input", "auto_select"])
def test_a_skipped_input_is_added_as_it_is(session, input_mode):
    x = draw(1, 2, 3).astype("f4")
    layer = cudnn_rnn.CudnnRNNTanh(1, 3, input_mode)
    output, _ = layer(tf.constant(x))
    session.run(layer.kernel.initializer)

    np.testing.assert_allclose(session.run(output), np.tanh(x), atol=1e-6)
    assert session.run(layer.kernel).shape == (3 * 3 + 2 * 3,)


@pytest.mark.parametrize("use_resource", [False, True])
@pytest.mark.parametrize("dtype", [tf.float16, tf.float32])
def test_a_batch_major_layer_trains(session, use_resource, dtype):
    x = tf.constant(draw(3, 5, 2), dtype)
    with tf.variable_scope("model", use_resource=use_resource):
        layer = cudnn_rnn.CudnnLSTM(2, 4, direction="bidirectional", dtype=dtype, seed=1)
        output, (h, _) = layer(x, sequence_lengths=LENGTHS, time_major=False)
    loss = tf.reduce_mean(tf.square(h - 0.5))
    step = tf.train.AdamOptimizer(0.05, epsilon=1e-3).minimize(loss)
    session.run(tf.global_variables_initializer())
    losses = [session.run([loss, step])[0] for _ in range(120)]

    assert losses[-1] < losses[0] / 10
    assert session.run(h).shape == (3, 4, 4)
    assert (session.run(output) != 0).any(axis=2).sum(axis=1).tolist() == LENGTHS


def test_a_converter_with_projections_gives_the_weights_of_lstm_cell(session):
    converter = cudnn_rnn.CudnnParamsFormatConverterLSTM(1, 4, 2, num_proj=3)
    x, params = tf.constant(draw(5, 3, 2), tf.float32), tf.constant(draw(124), tf.float32)
    output = cudnn_rnn_ops.cudnn_lstm(x, tf.zeros([1, 3, 3]), tf.zeros([1, 3, 4]), params, False, num_proj=3)[
        0
    ]
    cell = tf.nn.rnn_cell.LSTMCell(4, num_proj=3, forget_bias=0.0)
    wanted, _ = tf.nn.dynamic_rnn(cell, x, dtype=tf.float32, time_major=True)
    kernels, biases, projections = converter.opaque_to_tf_canonical(params)
    session.run(list(map(tf.assign, cell.weights, kernels + biases + projections)))
    again = converter.tf_canonical_to_opaque(kernels + biases, projections)

    np.testing.assert_allclose(session.run(output), session.run(wanted), atol=1e-6)
    np.testing.assert_allclose(
        session.run(output, {params: session.run(again)}), session.run(wanted), atol=1e-6
    )


def test_a_longer_buffer_is_accepted_and_an_empty_batch_runs(session):
    x, params = tf.placeholder(tf.float32, [None, None, 1]), tf.ones([6])
    output, _ = cudnn_rnn_ops.cudnn_rnn_relu(x, tf.zeros([1, tf.shape(x)[1], 1]), params, True)
    fetches = output, tf.gradients(output, params)[0]

    assert [value.tolist() for value in session.run(fetches, {x: [[[3]]]})] == [[[[5]]], [3, 0, 1, 1, 0, 0]]
    assert [value.tolist() for value in session.run(fetches, {x: np.ones([1, 0, 1])})] == [[[]], [0] * 6]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"params": [1.0] * 5}, "params has 5 values"),
        ({"input_h": np.ones([1, 3, 4], "f4")}, "Invalid input_h shape"),
        ({"sequence_lengths": [6, 1]}, r"must be in \[0, 5\]"),
        ({"sequence_lengths": [1]}, "for a batch of 2"),
        ({"input_mode": "skip_input"}, "input_size to equal num_units"),
        ({"dropout": 1.5}, "dropout must be"),
    ],
)
def test_arguments_that_do_not_fit_are_named(session, change, words):
    fitting = {"inputs": tf.ones([5, 2, 3]), "input_h": tf.ones([1, 2, 4]), "params": tf.ones([108])}
    with pytest.raises(tf.errors.InvalidArgumentError, match=words):
        session.run(cudnn_rnn_ops.cudnn_gru(**fitting | change, is_training=True))


def test_a_layer_becomes_a_torch_module_with_gradients(session):
    x, value = tf.placeholder(tf.float32, [5, 3, 2]), draw(5, 3, 2).astype("f4")
    output, _ = cudnn_rnn.CudnnLSTM(2, 4)(x)
    session.run(tf.global_variables_initializer())
    leaf = torch.tensor(value, requires_grad=True)
    evergraph.to_torch(session, x, output)(leaf).sum().backward()

    np.testing.assert_allclose(leaf.grad, session.run(tf.gradients(output, x)[0], {x: value}), atol=1e-6)


@pytest.mark.filterwarnings("error")
def test_eval_turns_off_the_dropout_within_a_layer(session):
    x, value = tf.placeholder(tf.float32, [5, 3, 2]), draw(5, 3, 2).astype("f4")
    layer = cudnn_rnn.CudnnGRU(2, 4, dropout=0.5)
    training, inferring = layer(x)[0], layer(x, training=False)[0]
    session.run(tf.global_variables_initializer())
    module, wanted = evergraph.to_torch(session, x, training), session.run(inferring, {x: value})

    assert not np.allclose(module(torch.tensor(value)).detach(), wanted)
    np.testing.assert_allclose(module.eval()(torch.tensor(value)).detach(), wanted, atol=1e-6)


@pytest.mark.parametrize("lengths", [None, LENGTHS])
def test_kernels_keep_to_a_simulated_device(lengths):
    model = cudnn_rnn_ops.CudnnGRU(2, 4, 2, dropout=0.5)
    x = tf.placeholder(tf.float32, [5, 3, 2])
    params = tf.random_uniform([model.params_size()], seed=1)
    params = model.canonical_to_params(*model.params_to_canonical(params))
    output, _ = model(x, tf.zeros([2, 3, 4]), params, lengths)
    run = [output, *tf.gradients(output, [x, params])], {x: draw(5, 3, 2)}
    with simulated_gpu():
        found = tf.Session().run(*run)

    for value, wanted in zip(found, tf.Session().run(*run)):
        np.testing.assert_allclose(value, wanted, atol=1e-5)
