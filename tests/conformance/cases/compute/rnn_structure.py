"""The ops that cells and RNN functions add, which graph-level seeds count, and their edges and errors.

Loops with dropout run one iteration at a time: otherwise 1.15.5 hands out the masks in varying order.
"""

import copy
import hashlib

import tensorflow as tf
from probe import data, names, raises, show

cells = tf.nn.rnn_cell


class DenseCell(cells.RNNCell):
    state_size = output_size = 3

    def call(self, inputs, state):
        output = tf.layers.dense(inputs, 3) + tf.get_variable("shift", [3])
        return output, output + state


def mixed_stack():
    return cells.MultiRNNCell(
        [
            cells.DropoutWrapper(cells.BasicLSTMCell(3), 0.5, 0.6, 0.7),
            cells.ResidualWrapper(cells.GRUCell(3)),
            cells.DeviceWrapper(DenseCell(), "/cpu:0"),
            cells.LSTMCell(4, True, 1.0, num_proj=2, proj_clip=1.0),
        ]
    )


def inputs(*shape):
    tf.set_random_seed(5)
    return tf.placeholder_with_default(data(*shape), (None,) + shape[1:])


def report(results):
    """Print a digest of the ops' names and types, and the results under seeded weights and masks."""
    listing = [(op.name, op.type) for op in tf.get_default_graph().get_operations()]
    print(len(listing), hashlib.sha256(repr(listing).encode()).hexdigest()[:12])
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        for tensor, value in zip(tf.nest.flatten(results), sess.run(tf.nest.flatten(results))):
            show("{} {}".format(tensor.name, tensor.shape), value)


def case_dynamic_rnn_over_a_mixed_stack():
    cell = mixed_stack()
    report(tf.nn.dynamic_rnn(cell, inputs(2, 4, 3), [3, 0], dtype=tf.float32, parallel_iterations=1))
    print(names(cell.variables))


def case_static_rnn_skips_steps_past_the_longest_row():
    steps = tf.unstack(inputs(2, 3, 3), axis=1)
    report(tf.nn.static_rnn(mixed_stack(), steps, dtype=tf.float32, sequence_length=[1, 2]))


def case_bidirectional_forms():
    x = inputs(2, 2, 3)
    report(tf.nn.bidirectional_dynamic_rnn(DenseCell(), cells.GRUCell(2), x, dtype=tf.float32, time_major=True))
    steps = tf.unstack(x, axis=1)
    report(tf.nn.static_bidirectional_rnn(DenseCell(), DenseCell(), steps, dtype=tf.float32, scope="static"))


def case_all_lengths_zero():
    report(tf.nn.dynamic_rnn(cells.BasicRNNCell(2), inputs(2, 3, 2), [0, 0], tf.ones([2, 2])))


def case_dropout_with_a_seed_of_its_own():
    x = inputs(2, 3, 3)
    for variational in (False, True):
        cell = cells.DropoutWrapper(cells.LSTMCell(3, num_unit_shards=2), 0.5, 0.6, 0.7, variational, 3, tf.float32, seed=3)
        report(tf.nn.dynamic_rnn(cell, x, dtype=tf.float32, scope=str(variational), parallel_iterations=1))


def case_concatenated_states_and_resource_variables():
    layers = [cells.LSTMCell(2, num_proj=1, state_is_tuple=False), cells.GRUCell(2)]
    with tf.variable_scope("model", use_resource=True):
        report(tf.nn.dynamic_rnn(cells.MultiRNNCell(layers, False), inputs(2, 2, 3), dtype=tf.float32))


def case_raw_rnn_with_its_own_emissions_and_loop_state():
    x, cell = inputs(2, 3), cells.GRUCell(3)

    def loop(time, output, state, count):
        finished = time >= tf.constant([1, 3])
        if output is None:
            return finished, x, cell.zero_state(2, tf.float32), {"id": tf.constant(0, tf.int64)}, tf.constant(0)
        return finished, output, state, {"id": tf.argmax(output, 1) + 1}, count + 2

    emitted, state, count = tf.nn.raw_rnn(cell, loop)
    report([emitted["id"].stack(), state, count])


def case_state_saving_rnn_carries_its_state_between_runs():
    class Saver:
        def state(self, name):
            return tf.identity(stored[name])

        def save_state(self, name, value):
            return stored[name].assign(value)

    steps = tf.unstack(inputs(2, 2, 3), axis=1)
    stored = {name: tf.Variable(tf.zeros([2, 2])) for name in "ch"}
    outputs, _ = tf.nn.static_state_saving_rnn(cells.LSTMCell(2), steps, Saver(), ("c", "h"))
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        for _ in range(2):
            show("last output", sess.run(outputs[-1]))
    raises("one name", lambda: tf.nn.static_state_saving_rnn(cells.LSTMCell(2), steps, Saver(), "c"), "state_name")


def case_configs_copies_and_zero_states():
    cell = cells.LSTMCell(2, activation="relu", num_proj=1, name="mine")
    print(sorted(cells.LSTMCell.from_config(cell.get_config()).get_config().items()))
    print(cell.zero_state(2, tf.float32) is cell.zero_state(2, tf.float32), cell.get_initial_state(tf.ones([3, 1])).h)
    dropped = cells.DropoutWrapper(cell, tf.placeholder_with_default(1.0, []))
    x = inputs(2, 2, 3)
    for scope, each in (("copy", copy.deepcopy(dropped)), ("original", dropped)):
        tf.nn.dynamic_rnn(each, x, dtype=tf.float32, scope=scope)
    print(names(tf.global_variables()))


def case_errors():
    def run(x, **options):
        return tf.nn.dynamic_rnn(cells.GRUCell(2), x, dtype=x.dtype, **options)

    raises("open depth", lambda: run(tf.placeholder(tf.float32, [2, 3, None])), "Input size (depth of inputs)")
    raises("matrix", lambda: run(tf.ones([2, 3])), "rank")
    raises("integers", lambda: run(tf.ones([2, 3, 1], tf.int32)), "floating point")
    raises("lengths", lambda: run(tf.ones([2, 3, 1]), sequence_length=[[1], [2]]), "must be a vector")
    raises("tensor", lambda: tf.nn.static_rnn(cells.GRUCell(2), tf.ones([2, 3, 1])), "must be a sequence")
    raises("no cells", lambda: cells.MultiRNNCell([]), "at least one cell")
    raises("probability", lambda: cells.DropoutWrapper(cells.GRUCell(2), 1.5), "between 0 and 1")
    raises("residual", lambda: cells.ResidualWrapper(cells.GRUCell(2))(tf.ones([1, 1]), tf.ones([1, 2])), "incompatible")
    lengths = tf.placeholder(tf.int32, [None])
    outputs, _ = run(tf.ones([2, 3, 1]), sequence_length=lengths, scope="fed")
    raises("twice", lambda: run(tf.ones([2, 3, 1]), scope="fed"), "already exists")
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        raises("three lengths", lambda: sess.run(outputs, {lengths: [1, 2, 3]}), "Expected shape")
