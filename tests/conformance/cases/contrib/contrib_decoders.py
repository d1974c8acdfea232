"""Decoding with tf.contrib.seq2seq, legacy_seq2seq and crf: helpers, attention, beams, losses."""

import itertools

import numpy as np
import tensorflow as tf
from probe import data, raises, show
from tensorflow.contrib import crf, legacy_seq2seq, rnn, seq2seq

TOLERANCE = 1e-3


def report(results, feed=None, scale=0.7):
    """Print the variables and the results under fixed weights, then start a new graph."""
    results = [r.stack() if isinstance(r, tf.TensorArray) else r for r in tf.nest.flatten(results)]
    print([(v.op.name, v.shape.as_list()) for v in tf.global_variables()])
    with tf.Session() as sess:
        for seed, variable in enumerate(tf.global_variables()):
            variable.load(scale * data(*variable.shape.as_list(), seed=seed), sess)
        for tensor, value in zip(results, sess.run(results, feed)):
            show(str(tensor.shape), value)
    tf.reset_default_graph()


def open_batch(value, axes=1):
    value = np.asarray(value)
    return tf.placeholder_with_default(value, [None] * axes + list(value.shape[axes:]))


def decode(helper, units=3, **options):
    decoder = seq2seq.BasicDecoder(rnn.GRUCell(units), helper, tf.zeros([3, units]))
    outputs = seq2seq.dynamic_decode(decoder, parallel_iterations=1, **options)
    report([outputs, tf.gradients(outputs[0].rnn_output, tf.trainable_variables()[-1])])


def steps():
    return tf.constant(data(3, 4, 3))


def case_scheduled_helpers():
    table = data(3, 3, seed=1)
    decode(seq2seq.ScheduledEmbeddingTrainingHelper(steps(), [4, 2, 3], tf.constant(table), 0.5, False, 1, 2))
    decode(seq2seq.ScheduledOutputTrainingHelper(steps(), [4, 2, 3], 0.5, seed=1), impute_finished=True)
    extra = tf.constant(data(3, 4, 1))
    decode(seq2seq.ScheduledOutputTrainingHelper(steps(), [4, 2, 3], 0.6, False, 2, tf.tanh, extra))


def case_inference_helpers():
    decode(seq2seq.SampleEmbeddingHelper(tf.constant(data(3, 2)), [0, 1, 2], 1, 2.0, seed=4), maximum_iterations=4)
    helper = seq2seq.InferenceHelper(tf.tanh, [3], tf.float32, data(3, 3), lambda x: x[:, 0] > 0, tf.negative)
    decode(helper, maximum_iterations=3, output_time_major=True)
    helper = seq2seq.CustomHelper(
        lambda: (tf.constant([False, True, False]), tf.ones([3, 3])),
        lambda time, outputs, state: tf.fill([3], time),
        lambda time, outputs, state, sample_ids: (sample_ids > 0, outputs, 2 * state),
    )
    decode(helper, impute_finished=True)


def attend(mechanisms, **options):
    cell = seq2seq.AttentionWrapper(rnn.GRUCell(3), mechanisms, **options)
    helper = seq2seq.TrainingHelper(open_batch(data(2, 2, 2), 2), open_batch(np.int32([2, 1])))
    first = cell.zero_state(helper.batch_size, tf.float32)
    first = first.clone(cell_state=first.cell_state + 1)
    outputs, state, _ = seq2seq.dynamic_decode(seq2seq.BasicDecoder(cell, helper, first), impute_finished=True)
    report([outputs, state, tf.gradients(outputs.rnn_output, tf.trainable_variables(".*gates/bias"))])


def memory():
    return open_batch(data(2, 4, 2, seed=3), 2)


def case_monotonic_attention():
    attend(seq2seq.BahdanauMonotonicAttention(2, memory(), [4, 2], True, sigmoid_noise=1.0, sigmoid_noise_seed=1))
    attend(seq2seq.LuongMonotonicAttention(3, memory(), scale=True, mode="hard"), attention_layer_size=2)
    stop, previous = tf.sigmoid(data(2, 4)), tf.nn.softmax(data(2, 4, seed=1))
    report([seq2seq.monotonic_attention(stop, previous, mode) for mode in ("recursive", "parallel")])


def case_several_mechanisms():
    both = [seq2seq.LuongAttention(3, memory(), [1, 4]), seq2seq.BahdanauAttention(2, memory(), [3, 4])]
    attend(both, attention_layer_size=[1, 2], alignment_history=True)
    hard = seq2seq.LuongAttention(3, memory(), probability_fn=seq2seq.hardmax)
    attend([hard], attention_layer=tf.layers.Dense(2, tf.tanh), cell_input_fn=tf.add)


def search(width=3, history=False, **options):
    tiled, lengths = seq2seq.tile_batch([memory(), open_batch(np.int32([4, 2]))], width)
    mechanism = seq2seq.BahdanauAttention(2, tiled, lengths)
    cell = seq2seq.AttentionWrapper(rnn.LSTMCell(3), mechanism, 3, alignment_history=history)
    starts = open_batch(np.int32([0, 3]))
    first = cell.zero_state(tf.size(starts) * width, tf.float32)
    table, layer = tf.get_variable("embedding", [5, 2]), tf.layers.Dense(5, name="logits")
    decoder = seq2seq.BeamSearchDecoder(cell, table, starts, 2, first, width, layer, **options)
    report(seq2seq.dynamic_decode(decoder, maximum_iterations=5), scale=0.6)


def case_beam_search():
    search(history=True)


def case_beam_search_with_penalties():
    search(length_penalty_weight=0.9)
    search(width=4, length_penalty_weight=0.5, coverage_penalty_weight=0.3)


def case_beams_wider_than_the_vocabulary():
    cell = rnn.GRUCell(3)
    decoder = seq2seq.BeamSearchDecoder(cell, tf.constant(data(3, 2)), [0, 1], 1, tf.zeros([8, 3]), 4)
    report(seq2seq.dynamic_decode(decoder, maximum_iterations=3))


def case_gather_tree():
    ids, parents = (np.random.RandomState(0).randint(0, limit, [4, 3, 3]).astype("int32") for limit in (5, 3))
    report(seq2seq.gather_tree(ids, parents, [4, 2, 0], 3))
    raises("parent", lambda: report(seq2seq.gather_tree(ids, parents - 1, [4, 2, 0], 3)), "invalid parent id")


def case_sequence_loss_reductions():
    weights = tf.constant([[1.0, 0.5, 0.0], [0.0, 2.0, 0.0]])
    arguments = tf.constant(data(2, 3, 4)), tf.constant([[0, 1, 2], [3, 2, 1]]), weights
    with tf.Session() as sess:
        for flags in itertools.product([False, True], repeat=4):
            label = str(flags)
            raises(label, lambda: show(label, sess.run(seq2seq.sequence_loss(*arguments, *flags))))


def case_errors():
    cell = seq2seq.AttentionWrapper(rnn.GRUCell(2), seq2seq.LuongAttention(3, tf.ones([2, 4, 2])))
    raises("batch", lambda: cell.zero_state(6, tf.float32), "Non-matching batch sizes")
    raises("state", lambda: cell(tf.ones([2, 1]), tf.ones([2, 2])), "AttentionWrapperState")
    raises("units", lambda: cell(tf.ones([2, 1]), cell.zero_state(2, tf.float32)), "inner dimensions")
    raises("helper", lambda: seq2seq.BasicDecoder(cell, None, None), "must be a Helper")
    raises("tokens", lambda: seq2seq.GreedyEmbeddingHelper(tf.ones([2, 2]), 0, 1), "must be a vector")
    raises("scalar", lambda: seq2seq.tile_batch(tf.constant(1), 2), "rank")


def symbols():
    return tf.unstack([[1, 2], [0, 1]]), tf.unstack([[0, 0], [1, 2], [2, 1]])


def case_legacy_models_on_vectors():
    for model in (legacy_seq2seq.basic_rnn_seq2seq, legacy_seq2seq.tied_rnn_seq2seq):
        report(model(tf.unstack(data(2, 1, 2)), tf.unstack(data(2, 1, 2, seed=1)), rnn.LSTMCell(2)))
    first = (rnn.LSTMStateTuple(tf.ones([2, 2]), tf.ones([2, 2])),)
    arguments = tf.unstack(data(2, 2, 1)), first, memory(), rnn.MultiRNNCell([rnn.LSTMCell(2)])
    report(legacy_seq2seq.attention_decoder(*arguments, 3, num_heads=2, initial_state_attention=True))


def case_legacy_models_on_symbols():
    for greedy in (lambda: True, lambda: tf.constant(False)):
        report(legacy_seq2seq.embedding_rnn_seq2seq(*symbols(), rnn.LSTMCell(2), 3, 4, 2, None, greedy()))
        projection = data(2, 3), data(3)
        report(legacy_seq2seq.embedding_tied_rnn_seq2seq(*symbols(), rnn.GRUCell(2), 3, 2, 3, projection, greedy()))
        source, target = symbols()
        decoders = {"a": rnn.GRUCell(2), "b": rnn.GRUCell(2)}
        arguments = source, {"a": target, "b": target[:2]}, rnn.GRUCell(2), decoders, 3, {"a": 3, "b": 4}
        report(legacy_seq2seq.one2many_rnn_seq2seq(*arguments, 2, greedy()))


def case_legacy_buckets_share_their_variables():
    def model(source, target):
        return legacy_seq2seq.embedding_attention_seq2seq(source, target, rnn.GRUCell(2), 3, 3, 2)

    for by_example in (False, True):
        source, target = symbols()
        weights = tf.unstack([[1.0, 1.0], [0.5, 0.0], [1.0, 0.0]])
        arguments = source, target, target[::-1], weights, [(1, 2), (2, 3)], model
        report(legacy_seq2seq.model_with_buckets(*arguments, per_example_loss=by_example)[1])


def case_crf_on_short_and_empty_sequences():
    for length in (1, 3):
        scores, lengths = open_batch(data(3, length, 2), 2), open_batch(np.int64([length, 1, 0]))
        tags, transitions = open_batch(np.int32([[1, 0, 1]] * 3)[:, :length], 2), tf.constant(data(2, 2, seed=1))
        likelihood, _ = crf.crf_log_likelihood(scores, tags, lengths, transitions)
        allowed = tf.logical_or(scores > 0, tf.equal(tf.range(2), 1))
        several = crf.crf_multitag_sequence_score(scores, allowed, lengths, transitions)
        with tf.Session() as sess:
            decoded = crf.crf_decode(scores, transitions, tf.to_int32(lengths))
            for value in sess.run([likelihood, tf.gradients(likelihood, scores)[0], several[:2], *decoded]):
                show("length {}".format(length), value)


def case_cloned_state_checks_shapes_and_keeps_later_seeds():
    tf.set_random_seed(3)
    cell = seq2seq.AttentionWrapper(rnn.GRUCell(3), seq2seq.LuongAttention(3, memory()))
    given = tf.placeholder(tf.float32, [None, 3])
    state = cell.zero_state(tf.shape(memory())[0], tf.float32).clone(cell_state=given)
    noise = tf.random_uniform([3])
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        show("state", session.run(state.cell_state, {given: data(2, 3)}))
        show("noise", session.run(noise))
        raises("other batch", lambda: session.run(state.cell_state, {given: data(5, 3)}), "Wrong shape")


def case_beam_search_leaves_a_history_of_known_sizes_as_an_array():
    seq2seq = tf.contrib.seq2seq
    for steps in (4, None):
        with tf.Graph().as_default():
            attention = seq2seq.LuongAttention(2, tf.placeholder(tf.float32, [6, steps, 2]))
            cell = seq2seq.AttentionWrapper(tf.nn.rnn_cell.GRUCell(2), attention, alignment_history=True)
            start = cell.zero_state(6, tf.float32)
            decoder = seq2seq.BeamSearchDecoder(cell, tf.ones([2, 2]), [0, 1], 1, start, 3)
            state = seq2seq.dynamic_decode(decoder, maximum_iterations=2)[1]
            print(steps, isinstance(state.cell_state.alignment_history, tf.TensorArray))
