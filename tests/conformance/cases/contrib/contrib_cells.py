"""The cells of tf.contrib.rnn: variables, seeded initial weights, outputs and gradients."""

import tensorflow as tf
from probe import data, raises, show
from tensorflow.contrib import cudnn_rnn, rnn

TOLERANCE = 1e-3


def report(label, build):
    with tf.Graph().as_default(), tf.Session() as sess:
        tf.set_random_seed(2)
        results = tf.nest.flatten(build())
        variables = tf.trainable_variables()
        print(label, [(v.op.name, v.shape.as_list()) for v in variables], [str(r.shape) for r in results])
        sess.run(tf.global_variables_initializer())
        show("initial", [value.sum() for value in sess.run(variables)])
        for seed, variable in enumerate(variables):
            variable.load(0.5 * data(*variable.shape.as_list(), seed=seed), sess)
        gradients = tf.gradients([tf.nn.l2_loss(result) for result in results], variables)
        values, slopes = sess.run([results, [tf.convert_to_tensor(g) for g in gradients if g is not None]])
        for value in values:
            show("result", value)
        show("gradients", [(slope * data(*slope.shape)).sum() for slope in slopes])


def check(make_cell, make_inputs=lambda: tf.constant(data(2, 3, 4))):
    report("cell", lambda: tf.nn.dynamic_rnn(make_cell(), make_inputs(), [3, 2], None, tf.float32, 1))


def case_block_cells():
    check(lambda: rnn.LSTMBlockCell(2, forget_bias=0.5, cell_clip=0.3, use_peephole=True))
    check(lambda: rnn.GRUBlockCell(cell_size=2))
    check(lambda: cudnn_rnn.CudnnCompatibleLSTMCell(2))
    check(lambda: cudnn_rnn.CudnnCompatibleGRUCell(2))


def case_fused_cells():
    def run(make_cell, as_list=False, **options):
        def build():
            x = tf.get_variable("x", [3, 2, 2])
            return make_cell()(tf.unstack(x) if as_list else x, dtype=tf.float32, **options)

        report("fused", build)

    run(lambda: rnn.LSTMBlockFusedCell(2, use_peephole=True), sequence_length=[2, 0])
    run(lambda: rnn.TimeReversedFusedRNN(rnn.LSTMBlockFusedCell(2, cell_clip=0.2)))
    run(lambda: rnn.FusedRNNCellAdaptor(rnn.GRUCell(2)))
    run(lambda: rnn.TimeReversedFusedRNN(rnn.FusedRNNCellAdaptor(rnn.GRUCell(1), True)), sequence_length=[1, 3])
    run(lambda: rnn.FusedRNNCellAdaptor(rnn.GRUCell(1), True), as_list=True)


def case_lstm_variants():
    check(lambda: rnn.LayerNormBasicLSTMCell(3, norm_gain=2.0, dropout_keep_prob=0.7))
    check(lambda: rnn.LayerNormBasicLSTMCell(2, layer_norm=False))
    check(lambda: rnn.CoupledInputForgetGateLSTMCell(3, True, tf.ones_initializer(), 2, 0.2, state_is_tuple=False))
    check(lambda: rnn.CoupledInputForgetGateLSTMCell(3, layer_norm=True, num_unit_shards=2))
    check(lambda: rnn.GLSTMCell(4, num_proj=2, number_of_groups=2, activation=tf.nn.softsign))


def case_phased_lstm():
    def build():
        with tf.variable_scope("model"):
            inputs = [(tf.constant([[time], [time + 0.3]]), tf.constant(data(2, 2))) for time in (0.1, 0.7)]
            return tf.nn.static_rnn(rnn.PhasedLSTMCell(4, True, leak=0.1), inputs, dtype=tf.float32)

    report("phased", build)


def case_independent_cells():
    for kind in (rnn.SRUCell, rnn.IndRNNCell, rnn.IndyGRUCell, rnn.IndyLSTMCell):
        check(lambda kind=kind: kind(2))


def case_searched_cells():
    check(lambda: rnn.NASCell(3, 2, True))
    check(lambda: rnn.UGRNNCell(2, tf.ones_initializer()))
    check(lambda: rnn.IntersectionRNNCell(2, 2))
    raises("no projection", lambda: check(lambda: rnn.IntersectionRNNCell(2)), "input size == output size")


def case_convolutional_cells():
    for kind, space in ((rnn.Conv1DLSTMCell, [3]), (rnn.Conv2DLSTMCell, [2, 3]), (rnn.Conv3DLSTMCell, [2, 2, 2])):
        options = {"input_shape": space + [1], "output_channels": 2, "kernel_shape": [2] * len(space)}
        check(lambda: kind(**options), lambda: tf.constant(data(2, 3, *space, 1)))


def case_wrappers():
    check(lambda: rnn.AttentionCellWrapper(rnn.LSTMCell(2), 2, attn_vec_size=3))
    check(lambda: rnn.HighwayWrapper(rnn.CompiledWrapper(rnn.GRUCell(4)), False))
    check(lambda: rnn.OutputProjectionWrapper(rnn.InputProjectionWrapper(rnn.GRUCell(2), 3, tf.tanh), 1))
    check(lambda: rnn.EmbeddingWrapper(rnn.GRUCell(2), 3, 2), lambda: tf.constant([[[0], [2], [1]]] * 2))


def case_static_stack_of_bidirectional_layers():
    def build():
        layers = [[rnn.GRUCell(2), rnn.GRUCell(1)] for _ in range(2)]
        first = [tf.ones([2, 2]), tf.ones([2, 1])]
        steps = tf.unstack(tf.constant(data(2, 2, 2)))
        return rnn.stack_bidirectional_rnn(*layers, steps, first, dtype=tf.float32, sequence_length=[2, 1])

    report("stack", build)
    raises("depths", lambda: rnn.stack_bidirectional_rnn([rnn.GRUCell(1)], [], []), "at least one bw cell")


def case_cells_along_frequency():
    def step():
        cell = rnn.TimeFreqLSTMCell(2, True, 0.5, feature_size=2, frequency_skip=2)
        return cell(tf.constant(data(2, 4)), tf.constant(data(2, 8)))

    report("windows", step)
    windows = {"feature_size": 2, "frequency_skip": 2, "num_frequency_blocks": [2]}
    check(lambda: rnn.GridLSTMCell(1, True, **windows))
    check(lambda: rnn.BidirectionalGridLSTMCell(1, backward_slice_offset=-1, **windows))
    check(lambda: rnn.GridLSTMCell(1, True, True, 0.3, None, 1, 1.0, 2, 1, [1, 2], [0, 1], [2, 4], True))
