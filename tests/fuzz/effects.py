"""Steps that give a random graph state, checks and misleading details. Each is used as a layer is.

The graph orders everything that they do, or else any order gives the same result.
"""

import numpy as np
import tensorflow as tf

from tests.fuzz.layers import LAYERS, WIDTH

SCOPES = ["gradients", "policy_grad", "clip_grad/tuple", "average_gradients", "read", "Adam", "while"]


def _effect(g, a):
    """An op whose running shows afterwards: in a counter, or as an error for one of the feeds."""
    if g.chance(0.75):
        return g.counter().assign_add(1, read_value=False)
    holds = g.flag if g.chance(0.3) else tf.size(a) >= 0
    return (
        tf.Assert(holds, ["refused"])
        if g.chance(0.7)
        else tf.check_numerics(1 / tf.cast(holds, a.dtype), "").op
    )


def _after_an_effect(g, a, b):
    with tf.control_dependencies([_effect(g, a)]):
        return g.pick(LAYERS)(g, a, b)


def _effect_on_any_op(g, a, b):
    effect, graph = _effect(g, a), a.graph
    first = len(graph.get_operations())
    result = g.pick(LAYERS)(g, a, b)
    inner = [
        op
        for op in graph.get_operations()[first:]
        if op._control_flow_context is effect._control_flow_context
    ]
    inner = [op for op in inner if "Enter" not in op.type and "Switch" not in op.type]
    inner[g.integer(1000) % len(inner)]._add_control_input(effect)
    return result


def _effect_behind_a_shape(g, a, b):
    with tf.control_dependencies([_effect(g, a)]):
        model = tf.identity(a)
    return tf.reshape(b, tf.shape(model, "sizes")) * g.pick([1, 0.5])


def _in_a_misleading_scope(g, a, b):
    # Under such a name in a loop, 1.15.5 loses the gradients of TensorArrays.
    with tf.name_scope(("loop_" if g.loop_depth else "") + g.pick(SCOPES)):
        if g.chance(0.5):
            return g.pick(LAYERS)(g, a, b)
        return tf.tuple([tf.sin(a), b * 2], control_inputs=[_effect(g, a)])[0]


def _after_plain_work(g, a, b):
    with tf.control_dependencies([_after_an_effect(g, b, a)]):
        return tf.identity(a)


def _with_its_true_shape(g, a, b):
    hidden = tf.placeholder_with_default(a, None)
    hidden.set_shape([None, WIDTH])
    return tf.reshape(hidden, tf.shape(b)) + b * 0.1


def _write(g, variable, value):
    kind = g.integer(4)
    if kind == 3:
        return tf.scatter_add(variable, [g.integer(WIDTH)], value[:1])
    return [variable.assign, variable.assign_add, variable.assign_sub][kind](value)


def _remembered(g, a, b):
    """A value read before a write, and one read after it, in one formula."""
    memory = g.memory()
    before = g.pick([tf.sin, lambda v: v * 0.5, lambda v: tf.reverse(v, [0])])(memory)
    with tf.control_dependencies([before]):
        write = _write(g, memory, tf.tanh(tf.reduce_sum(b, 0)))
    with tf.control_dependencies([write]):
        after = g.pick(
            [lambda: memory.read_value() * 0.5, lambda: tf.cos(write), lambda: tf.cos(memory.read_value())]
        )()
    return tf.tanh(a * tf.stop_gradient(before * after + before))


def _remembered_in_a_loop(g, a, b):
    memory = g.memory()

    def turn(count, total):
        with tf.control_dependencies([total]):
            before = tf.sin(memory.read_value())
        with tf.control_dependencies([before]):
            write = _write(g, memory, before * 0.5 + 0.25)
        with tf.control_dependencies([write]):
            return count + 1, total + before * tf.cos(memory.read_value())

    start = 0, tf.zeros([WIDTH], a.dtype)
    total = tf.while_loop(
        lambda count, _: count < g.trips, turn, start, parallel_iterations=1, back_prop=False
    )[1]
    return a + tf.stop_gradient(tf.tanh(total))


def _recurrent(g, a, b):
    g.has_loop = True
    kind = g.pick([tf.nn.rnn_cell.GRUCell, tf.nn.rnn_cell.LSTMCell, tf.nn.rnn_cell.BasicRNNCell])
    lengths = tf.range(tf.shape(a)[0]) % 4 if g.chance(0.5) else None
    sequence = tf.stack([a, b, a * 0.5], 1)
    seed = g.integer(1000)

    def fixed_values(getter, name, shape, **options):
        value = np.random.RandomState(seed).uniform(-1, 1, tf.TensorShape(shape).as_list())
        return getter(name, initializer=value.astype(g.dtype), dtype=g.dtype)

    scope = tf.variable_scope(None, "recurrent", custom_getter=fixed_values)
    with scope, tf.control_dependencies([_effect(g, a)] if g.chance(0.5) else []):
        outputs, _ = tf.nn.dynamic_rnn(kind(WIDTH), sequence, lengths, dtype=a.dtype)
    return outputs[:, g.integer(3)] + a * 0.1


def _grown(g, a, b):
    g.has_loop = True

    def extend(count, columns):
        piece = tf.sin(columns[:, -2:])
        with tf.control_dependencies([_effect(g, piece)] if g.chance(0.5) else []):
            return count + 1, tf.concat([columns, piece], 1)

    shapes = [tf.TensorShape([]), tf.TensorShape([None, None])]
    columns = tf.while_loop(lambda count, _: count < g.trips, extend, [0, a], shapes)[1]
    return tf.reshape(columns[:, -WIDTH:], [-1, WIDTH])


def untrue_shape(g, a):
    """A result behind a `set_shape` that does not hold. It has no gradient, which would be built on it."""
    hidden = tf.py_func(lambda value: value.sum(0), [a], a.dtype, stateful=False)
    claimed = g.pick([[WIDTH, 1], [2, 2], [1, WIDTH]])
    hidden.set_shape(claimed)
    return tf.reshape(hidden * g.pick([1, 2]), claimed) - np.arange(claimed[0])[:, None]


ANYWHERE = [
    *[_after_an_effect, _effect_on_any_op] * 3,
    _effect_behind_a_shape,
    _in_a_misleading_scope,
    _in_a_misleading_scope,
    _after_plain_work,
    _with_its_true_shape,
]
# In a loop whose turns overlap, their reads and writes would race.
OUTSIDE_LOOPS = [_remembered] * 3 + [_remembered_in_a_loop]
AT_TOP_LEVEL = [_recurrent] * 4 + [_grown]
