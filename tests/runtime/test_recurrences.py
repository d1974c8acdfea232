"""Loops of recurrent cells run layer by layer, with the results and gradients of the loop itself."""

import numpy as np
import pytest
import tensorflow as tf

from evergraph.runtime.rewrites.recurrence import layers

cells = tf.nn.rnn_cell
nest = tf.contrib.framework.nest


def data(*shape, seed=0):
    return np.random.RandomState(seed).standard_normal(shape)


def dropped(cell, **options):
    return cells.DropoutWrapper(cell, input_keep_prob=0.9, output_keep_prob=0.7, **options)


CELLS = {
    "lstm": lambda: cells.LSTMCell(3, forget_bias=0.5),
    "basic_lstm": lambda: cells.BasicLSTMCell(3),
    "gru": lambda: cells.GRUCell(3),
    "tanh": lambda: cells.BasicRNNCell(3),
    "stack": lambda: cells.MultiRNNCell([dropped(cells.GRUCell(5)), dropped(cells.LSTMCell(3))]),
    "residual": lambda: cells.ResidualWrapper(cells.GRUCell(4)),
    "variational": lambda: dropped(
        cells.LSTMCell(3), variational_recurrent=True, input_size=4, dtype=tf.float64
    ),
}
UNKNOWN_CELLS = {
    "peepholes": lambda: cells.LSTMCell(3, use_peepholes=True),
    "projection": lambda: cells.LSTMCell(3, num_proj=2),
    "clipped": lambda: cells.LSTMCell(3, cell_clip=0.1),
    "relu": lambda: cells.GRUCell(3, activation=tf.nn.relu),
    "state_dropout": lambda: cells.DropoutWrapper(cells.GRUCell(3), state_keep_prob=0.5),
}


@pytest.fixture(autouse=True)
def short_spans(monkeypatch):
    monkeypatch.setattr(layers, "_ROWS", 8)
    tf.set_random_seed(3)


class Model:
    def __init__(self, cell, lengths=None, batch=None, turns=5):
        self.x = tf.placeholder(tf.float64, [batch, None, 4])
        self.feed = {self.x: data(3, turns, 4)}
        first = nest.map_structure(lambda size: tf.constant(data(3, size, seed=size)), cell.state_size)
        self.outputs, last = tf.nn.dynamic_rnn(cell, self.x, lengths, first)
        self.last = nest.flatten(last)
        self.sources = [self.x, *nest.flatten(first), *tf.trainable_variables()]

    def gradients(self, *results, **options):
        grads = tf.gradients([tf.sin(result) for result in results], self.sources, **options)
        return [grad for grad in grads if grad is not None]


def is_fused(types):
    return "_RecurrentLayer" in types and "Enter" not in types


@pytest.mark.parametrize("lengths", [None, [5, 0, 3], [2, 1, 3]])
@pytest.mark.parametrize("kind", CELLS)
def test_results_and_gradients_are_the_loops(rewritten, kind, lengths):
    model = Model(CELLS[kind](), lengths)
    results = [model.outputs, *model.last]
    assert is_fused(rewritten(results + model.gradients(*results), model.feed, 1e-10))


@pytest.mark.parametrize("use_resource", [False, True])
@pytest.mark.parametrize("batch", [None, 3])
def test_any_part_can_be_fetched_or_differentiated(rewritten, use_resource, batch):
    with tf.variable_scope("model", use_resource=use_resource):
        model = Model(CELLS["stack"](), [4, 2, 5], batch)
    of_outputs, of_memory = model.gradients(model.outputs), tf.gradients(model.last[1], model.sources)
    gated = model.gradients(model.last[0], gate_gradients=True)
    for fetches in [model.outputs], model.last[:1], of_outputs[-1:], of_memory, gated, of_outputs + of_memory:
        assert is_fused(rewritten(fetches, model.feed, 1e-10))


@pytest.mark.parametrize("kind", UNKNOWN_CELLS)
def test_other_cells_run_turn_by_turn(rewritten, kind):
    model = Model(UNKNOWN_CELLS[kind](), [4, 2, 5])
    assert "_RecurrentLayer" not in rewritten([model.outputs, *model.gradients(model.outputs)], model.feed)


def test_both_directions_with_a_fed_dropout_rate(rewritten):
    x, keep = tf.placeholder(tf.float32, [None, None, 4]), tf.placeholder(tf.float32)
    pair = [cells.DropoutWrapper(cells.GRUCell(3), output_keep_prob=keep) for _ in range(2)]
    outputs, _ = tf.nn.bidirectional_dynamic_rnn(*pair, x, [5, 2], dtype=tf.float32)
    grads = tf.gradients(tf.square(outputs), tf.trainable_variables())
    feed = {x: data(2, 6, 4), keep: 0.6}
    assert is_fused(rewritten([*outputs, *grads], feed))
    assert not is_fused(rewritten(tf.gradients(outputs, keep), feed))


def test_a_sequence_without_turns_leaves_the_state(rewritten):
    model = Model(CELLS["stack"](), turns=0)
    assert is_fused(rewritten(model.last + model.gradients(*model.last)[1:], model.feed))


@pytest.mark.parametrize("side", [True, False])
def test_a_loop_stays_in_its_branch(rewritten, side):
    x, flag = tf.constant(data(2, 5, 4)), tf.placeholder(tf.bool, [])
    result = tf.cond(flag, lambda: tf.nn.dynamic_rnn(cells.GRUCell(4), x, dtype=x.dtype)[0], lambda: x * 2)
    assert is_fused(rewritten([result, *tf.gradients(result, [x, *tf.trainable_variables()])], {flag: side}))


class Altered(cells.GRUCell):
    def __init__(self, alter):
        super().__init__(3)
        self._alter = alter

    def call(self, inputs, state):
        return super().call(inputs, self._alter(state))


def test_a_stopped_gradient_stays_stopped(rewritten):
    model = Model(Altered(tf.stop_gradient))
    assert not is_fused(rewritten(model.gradients(model.outputs), model.feed))


def test_an_overridden_gradient_is_kept(rewritten):
    with tf.get_default_graph().gradient_override_map({"Tanh": "Identity"}):
        model = Model(CELLS["lstm"]())
    assert not is_fused(rewritten(model.gradients(model.outputs), model.feed))


def test_effects_in_and_before_the_body_still_happen(session):
    inside, before = tf.Variable(0), tf.Variable(0)
    once = before.assign_add(1)

    def after(update):
        def alter(state):
            with tf.control_dependencies([update()]):
                return tf.identity(state)

        return alter

    models = []
    for name, update in ("a", lambda: inside.assign_add(1)), ("b", lambda: once):
        with tf.variable_scope(name):
            models.append(Model(Altered(after(update))))
    session.run(tf.global_variables_initializer())
    session.run([model.outputs for model in models], models[0].feed | models[1].feed)
    assert session.run([inside, before]) == [5, 1]


def test_an_imported_gradient_keeps_its_loop_and_inference_does_not(rewritten):
    model = Model(CELLS["lstm"]())
    names = [tensor.name for tensor in (model.x, model.outputs, *model.gradients(model.outputs))]
    exported = tf.train.export_meta_graph()
    with tf.Graph().as_default() as graph:
        tf.train.import_meta_graph(exported)
        x, outputs, *grads = map(graph.get_tensor_by_name, names)
        assert is_fused(rewritten([outputs], {x: data(3, 5, 4)}))
        assert not is_fused(rewritten(grads, {x: data(3, 5, 4)}))


def test_a_state_for_another_batch_is_refused(session):
    model = Model(CELLS["gru"]())
    session.run(tf.global_variables_initializer())
    with pytest.raises(tf.errors.InvalidArgumentError, match="Dimensions of inputs should match"):
        session.run(model.outputs, {model.x: data(2, 5, 4)})
