"""Whole models, run at other sizes than those that the conversion checked."""

import numpy as np
import pytest
import tensorflow as tf


def test_a_convolutional_network_keeps_its_sizes_open(convert, normal):
    images = tf.placeholder(tf.float32, [None, None, None, 3])
    x = tf.layers.conv2d(images, 4, 3, strides=2, padding="same", activation=tf.nn.relu6)
    x = tf.layers.batch_normalization(tf.layers.separable_conv2d(x, 4, 3, dilation_rate=2, padding="same"))
    x = tf.layers.average_pooling2d(tf.layers.max_pooling2d(x, 2, 3, "same"), 2, 3, "same")
    x = tf.layers.conv2d_transpose(x, 2, 3, strides=2, padding="same")
    x = tf.image.resize_bilinear(x, tf.shape(images)[1:3])
    model = convert([images], [x, tf.reduce_mean(x, [1, 2])])

    for shape in [(1, 9, 31), (3, 20, 21), (2, 1, 1)]:
        model.agrees(normal(*shape, 3))
    sizes = model.model.graph.input[0].type.tensor_type.shape.dim
    assert len({size.dim_param for size in sizes[:3]}) == 3 and sizes[3].dim_value == 3


def test_a_recurrent_model_with_lengths_is_a_loop_that_stacks_its_outputs(convert, normal):
    x, lengths = tf.placeholder(tf.float32, [None, None, 3]), tf.placeholder(tf.int32, [None])
    cells = tf.nn.rnn_cell.LSTMCell(4), tf.nn.rnn_cell.GRUCell(2)
    outputs, (state, _) = tf.nn.bidirectional_dynamic_rnn(*cells, x, lengths, dtype=tf.float32)
    model = convert([x, lengths], [tf.concat(outputs, 2), state.c])

    model.agrees(normal(4, 9, 3), [9, 0, 4, 1])
    model.agrees(normal(1, 1, 3), [1])
    assert model.kinds().count("Loop") == 2
    assert not [kind for kind in model.kinds() if "Sequence" in kind]


def test_a_beam_search(convert, normal):
    seq2seq, state = tf.contrib.seq2seq, tf.placeholder(tf.float32, [None, 4])
    decoder = seq2seq.BeamSearchDecoder(
        *(tf.nn.rnn_cell.GRUCell(4), tf.get_variable("words", [6, 3]), tf.ones_like(state[:, 0], tf.int32)),
        *(0, seq2seq.tile_batch(state, 2), 2, tf.layers.Dense(6)),
    )
    outputs, _, lengths = seq2seq.dynamic_decode(decoder, maximum_iterations=5)

    convert([state], [outputs.predicted_ids, lengths]).agrees(normal(5, 4))


def test_a_detector_s_post_processing(convert, normal):
    boxes, scores = tf.placeholder(tf.float32, [None, None, 4]), tf.placeholder(tf.float32, [None, None])
    images = tf.placeholder(tf.float32, [None, 8, 8, 1])

    def best(parts):
        kept = tf.image.non_max_suppression(parts[0], parts[1], 3, 0.3, score_threshold=0.5)
        chosen = tf.gather(parts[0], kept)
        crops = tf.image.crop_and_resize(parts[2][None], chosen, tf.zeros_like(kept), [2, 2])
        missing = 3 - tf.size(kept)
        padded = tf.cond(missing > 0, lambda: tf.pad(chosen, [[0, missing], [0, 0]]), lambda: chosen)
        return padded, tf.size(kept), tf.reduce_sum(crops)

    results = tf.map_fn(best, (boxes, scores, images), (tf.float32, tf.int32, tf.float32))
    model = convert([boxes, scores, images], list(results))

    for shift in (0, -9):
        model.agrees(abs(normal(3, 20, 4)) / 2, normal(3, 20) + shift, normal(3, 8, 8, 1))


def test_an_overlap_that_equals_the_threshold_is_suppressed(convert):
    boxes = tf.placeholder(tf.float32, [2, 4])
    model = convert([boxes], [tf.image.non_max_suppression(boxes, [0.9, 0.8], 2, 0.5)])

    assert model.run([[0, 0, 1, 2], [0, 0, 1, 1]])[0].tolist() == [0]


def test_only_the_branch_that_is_taken_runs(convert):
    x, index = tf.placeholder(tf.float32, [None]), tf.placeholder(tf.int32, [])
    results = tf.cond(index < tf.size(x), lambda: (x[index], x * 2), lambda: (-1.0, x[:1]))
    model = convert([x, index], list(results))

    model.agrees([1, 2], 1)
    model.agrees([1, 2], 7)
    assert model.kinds().count("If") == 1


def test_a_loop_variable_may_grow_and_a_loop_may_not_run(convert):
    count = tf.placeholder(tf.int32, [])
    invariants = [count.shape, tf.TensorShape([None])]
    _, grown = tf.while_loop(
        lambda i, _: i < count,
        lambda i, x: (i + 1, tf.concat([x, [tf.size(x) * i]], 0)),
        [0, tf.constant([7])],
        invariants,
    )
    model = convert([count], [grown])

    assert model.run(4)[0].tolist() == [7, 0, 2, 6, 12]
    assert model.run(0)[0].tolist() == [7]


def test_a_tensor_array_with_gaps_and_one_with_pieces_of_different_sizes(convert):
    count = tf.placeholder(tf.int32, [])
    gaps = tf.TensorArray(tf.int32, 0, dynamic_size=True, element_shape=[2])
    pieces = tf.TensorArray(tf.int32, count, infer_shape=False, element_shape=[None])

    def step(i, gaps, pieces):
        return i + 1, gaps.write(2 * i, [i, 1]), pieces.write(count - 1 - i, tf.range(i + 1))

    _, gaps, pieces = tf.while_loop(lambda i, *_: i < count, step, [0, gaps, pieces])
    model = convert([count], [gaps.stack(), pieces.concat()])

    assert [each.tolist() for each in model.run(2)] == [[[0, 1], [0, 0], [1, 1]], [0, 1, 0]]


def test_an_untrue_set_shape_fixes_no_size(convert):
    x = tf.placeholder(tf.float32, [None])
    positive = tf.boolean_mask(x, x > 0)
    positive.set_shape([2])

    assert convert([x], [tf.reduce_sum(tf.ones_like(positive, optimize=False))]).run([1, 2, 3])[0] == 3


@pytest.mark.parametrize(
    "keep", [lambda x, p: tf.nn.dropout(x, p), lambda x, p: x * tf.floor(p + tf.random_uniform([3]))]
)
def test_fixing_inputs_leaves_out_training(convert, normal, keep):
    x, training = tf.placeholder(tf.float32, [None, 3]), tf.placeholder(tf.bool, name="training")
    keep_prob = tf.placeholder(tf.float32)
    y = keep(tf.contrib.layers.batch_norm(x, is_training=training, updates_collections=None), keep_prob)
    model = convert([x], [y], fixed={training: False, keep_prob: 1})

    model.agrees(normal(5, 3))
    assert not {"If", "RandomUniformLike"} & set(model.kinds())


def test_random_ops_keep_their_distributions(convert):
    count = tf.placeholder(tf.int32, [])
    draws = [
        tf.random_uniform([count]),
        tf.truncated_normal([count]),
        tf.multinomial(tf.log([[1.0, 3]]), count),
    ]
    model = convert([count], draws, samples={count: 50})

    uniform, truncated, classes = model.run(20000)
    assert 0 <= uniform.min() < uniform.max() < 1 and abs(truncated).max() < 2
    np.testing.assert_allclose(
        [uniform.mean(), truncated.std(), classes.mean()], [0.5, 0.88, 0.75], atol=0.03
    )
    assert model.model.metadata_props[-1].value == ", ".join(x.name for x in draws)


def test_a_spectrogram_and_its_inverse(convert, normal):
    audio = tf.placeholder(tf.float32, [None, 100])
    spectra = tf.signal.stft(audio, 20, 10, 24)
    model = convert([audio], [tf.abs(spectra), tf.signal.inverse_stft(spectra * 1j, 20, 10, 24)])

    model.agrees(normal(2, 100))


def test_a_vocabulary(convert):
    words = tf.placeholder(tf.string, [None])
    ids = tf.contrib.lookup.index_table_from_tensor(["a", "é"], default_value=2).lookup(words)
    model = convert([words], [ids, tf.gather(["A", "É", "?"], ids)])

    assert [each.tolist() for each in model.run(["é", "b", "a"])] == [[1, 2, 0], ["É", "?", "A"]]


def test_a_stateful_layer_takes_and_gives_its_state(session, convert, normal):
    x = tf.placeholder(tf.float32, [1, 2, 3], name="x")
    layer = tf.keras.layers.GRU(4, stateful=True, name="gru")
    y = layer(x)
    with tf.control_dependencies([session.graph.as_graph_element(each) for each in layer.updates]):
        y = tf.identity(y)
    model, name = convert([x], [y]), layer.states[0].op.name

    state = session.run(layer.states[0])
    assert not state.any()
    for step in normal(3, 1, 2, 3):
        got, state = model.runtime.run([y.name, name + "_next"], {"x:0": step, name: state})
        np.testing.assert_allclose(got, session.run(y, {x: step}), atol=1e-5)


def test_updates_that_the_outputs_never_see_are_dropped_and_not_made(session, convert, normal):
    x = tf.placeholder(tf.float32, [None, 3])
    model = convert([x], [tf.contrib.layers.batch_norm(x, is_training=True, updates_collections=None)])

    assert not session.run("BatchNorm/moving_mean:0").any()
    assert len(model.model.graph.input) == 1
    model.agrees(normal(6, 3))


def test_feature_columns(convert):
    ids, columns = tf.placeholder(tf.int64, [None, 3]), tf.feature_column
    embedded = columns.embedding_column(columns.categorical_column_with_identity("ids", 9), 2)

    convert([ids], [columns.input_layer({"ids": ids}, [embedded])]).agrees(
        [[8, -1, 2], [-1, -1, -1], [-1, 5, -1]]
    )


@pytest.mark.parametrize("kind", ["CudnnLSTM", "CudnnGRU", "CudnnRNNRelu"])
@pytest.mark.parametrize("time_major", [True, False])
def test_a_cudnn_network(convert, normal, kind, time_major):
    x, lengths = tf.placeholder(tf.float32, [4, 4, 3]), tf.placeholder(tf.int32, [4])
    layer = getattr(tf.contrib.cudnn_rnn, kind)(
        2, 5, direction="bidirectional", bias_initializer=tf.initializers.random_normal()
    )
    first = layer(x, training=False, time_major=time_major)[1]
    y, states = layer(x, first, lengths, time_major, training=False)

    convert([x, lengths], [y, *states]).agrees(normal(4, 4, 3), [4, 0, 2, 1])
