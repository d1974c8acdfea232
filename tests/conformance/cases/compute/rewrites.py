"""Graphs whose results must not depend on how a run is optimized, nor on what their scopes are called."""

import numpy as np
import tensorflow as tf
from probe import data, raises, show


def started():
    session = tf.Session()
    session.run(tf.global_variables_initializer())
    return session


def leaky(x):
    return tf.maximum(x, 0.2 * x)


def tanh_gelu(x):
    return 0.5 * x * (1 + tf.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * tf.pow(x, 3))))


def erf_gelu(x):
    return x * 0.5 * (1.0 + tf.erf(x / tf.sqrt(2.0)))


def normalized(x):
    mean = tf.reduce_mean(x, -1, keepdims=True)
    return (x - mean) * tf.rsqrt(tf.reduce_mean(tf.square(x - mean), -1, keepdims=True) + 1e-5)


FORMULAS = [leaky, tanh_gelu, erf_gelu, normalized]


def case_update_before_a_formula_runs():
    for formula in FORMULAS + [tf.contrib.layers.layer_norm]:
        tf.reset_default_graph()
        x, count = tf.placeholder(tf.float32, [None, 4]), tf.Variable(0)
        with tf.control_dependencies([count.assign_add(1)]):
            y = formula(x)
        session = started()
        session.run(y, {x: data(2, 4)})
        print(formula.__name__, session.run(count))


def case_moving_averages_attached_to_an_activation():
    x = tf.placeholder(tf.float32, [None, 2])
    hidden = tf.layers.batch_normalization(x, training=True, momentum=0.5)
    with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
        hidden = leaky(hidden)
    train = tf.train.GradientDescentOptimizer(0.1).minimize(tf.reduce_mean(tf.square(hidden - 1)))
    session = started()
    for _ in range(3):
        session.run(train, {x: data(4, 2) + 3})
    show("moving mean", session.run("batch_normalization/moving_mean:0"))


def case_update_before_a_concat_in_a_loop_runs():
    count, row = tf.Variable(0), tf.placeholder(tf.float32, [1, 2])

    def body(turn, rows):
        with tf.control_dependencies([count.assign_add(1)]):
            rows = tf.concat([rows, row], 0)
        return turn + 1, rows

    shapes = [tf.TensorShape([]), tf.TensorShape([None, 2])]
    _, rows = tf.while_loop(lambda turn, _: turn < 3, body, [0, tf.zeros([0, 2])], shapes)
    session = started()
    print(session.run(rows, {row: [[1, 2]]}).shape, session.run(count))


def case_tuple_in_a_scope_whose_name_ends_in_grad():
    count, x = tf.Variable(0), tf.placeholder(tf.float32, [])
    update = count.assign_add(1)
    with tf.name_scope("policy_grad"):
        (y,) = tf.tuple([x * 2], control_inputs=[update])
    session = started()
    print(session.run(y, {x: 1}), session.run(count))


def case_cell_scales_a_weight_that_was_just_written():
    x = tf.placeholder(tf.float32, [3, 4, 2])
    weights, bias = tf.Variable(0.5 * data(4, 2)), tf.Variable(data(2, seed=1))

    class Cell(tf.nn.rnn_cell.RNNCell):
        state_size = output_size = 2

        def call(self, inputs, state):
            state = tf.tanh(tf.matmul(tf.concat([inputs, state], 1), weights * 0.5) + bias)
            return state, state

    with tf.control_dependencies([weights.assign_add(tf.ones([4, 2]))]):
        _, last = tf.nn.dynamic_rnn(Cell(), x, dtype=tf.float32)
    show("last", started().run(last, {x: data(3, 4, 2)}))


def case_reshape_after_a_set_shape_that_is_not_yet_true():
    column = tf.py_func(lambda: np.arange(3, dtype=np.float32), [], tf.float32)
    column.set_shape([3, 1])
    show("difference", tf.Session().run(tf.reshape(column, [3, 1]) - [[0.0], [1.0], [2.0]]))


def case_arithmetic_on_a_size_wraps_around():
    x = tf.placeholder(tf.float32, [None])
    size = tf.shape(x)[0]
    show("remainder", tf.Session().run(size * size % 1000, {x: np.zeros(70000)}))
    show("square", tf.Session().run(size * size, {x: np.zeros(70000)}))


def case_gradient_of_gelu_at_huge_values():
    x = tf.placeholder(tf.float32, [None])
    show("gradient", tf.Session().run(tf.gradients(tanh_gelu(x), x)[0], {x: [1e19]}))


def case_bias_that_depends_on_the_size_of_its_product():
    x = tf.placeholder(tf.float32, [None, 3])
    product = tf.matmul(x, tf.Variable(data(3, 2)))
    y = product + tf.Variable([1.0, 2.0]) / tf.cast(tf.shape(product)[0], tf.float32)
    show("y", started().run(y, {x: data(2, 3)}))


def case_recurrent_loop_with_lengths_of_other_ranks():
    x = tf.placeholder(tf.float32, [4, 3, 2])
    cell = tf.nn.rnn_cell.GRUCell(2, kernel_initializer=tf.constant_initializer(0.3))
    cell.build(tf.TensorShape([3, 2]))
    for value in 2, [[1, 2], [3, 4], [0, 2]]:
        lengths = tf.placeholder(tf.int32, np.shape(value))
        steps = tf.TensorArray(tf.float32, 4).unstack(x)

        def body(turn, state):
            return turn + 1, tf.where(turn >= lengths, state, cell(steps.read(turn), state)[1])

        _, last = tf.while_loop(lambda turn, _: turn < 4, body, [0, tf.zeros([3, 2])])
        show("last", started().run(last, {x: data(4, 3, 2), lengths: value}))


def case_loops_nested_22_deep():
    def nested(depth, value):
        if not depth:
            return value + 1
        return tf.while_loop(lambda i, _: i < 1, lambda i, v: (i + 1, nested(depth - 1, v)), [0, value])[1]

    show("value", tf.Session().run(nested(22, tf.constant(0.0))))


def case_adam_with_a_second_decay_of_one():
    v = tf.Variable([1.0, 2.0])
    train = tf.train.AdamOptimizer(0.1, beta2=1.0).minimize(v * v)
    session = started()
    session.run(train)
    show("v", session.run(v))


def case_tuple_runs_its_control_inputs_in_any_name_scope():
    for scope in ["clip", "clip_grad"]:
        with tf.Graph().as_default(), tf.Session() as sess:
            count = tf.Variable(0)
            with tf.name_scope(scope):
                bump = tf.assign_add(count, 1)
                results = tf.tuple([tf.constant(1.0), tf.constant(2.0)], control_inputs=[bump.op])
            sess.run(count.initializer)
            sess.run(results)
            show(scope, sess.run(count))


def case_tuple_runs_a_check_in_any_name_scope():
    for scope in ["apply", "apply_grad"]:
        with tf.Graph().as_default(), tf.Session() as sess:
            x = tf.placeholder(tf.float32, [])
            with tf.name_scope(scope):
                doubled, _ = tf.tuple([x * 2.0, tf.check_numerics(x, "not finite")])
            try:
                show(scope, sess.run(doubled, {x: np.inf}))
            except tf.errors.InvalidArgumentError:
                print(scope, "InvalidArgumentError")


def case_add_n_refuses_unequal_shapes_in_any_name_scope():
    for scope in ["average", "average_gradients"]:
        with tf.Graph().as_default(), tf.Session() as sess:
            a, b = tf.placeholder(tf.float32, [None]), tf.placeholder(tf.float32, [None])
            with tf.name_scope(scope):
                total = tf.add_n([tf.exp(a), tf.exp(b)])
            try:
                show(scope, sess.run(total, {a: [1.0, 2.0, 3.0], b: [1.0]}))
            except tf.errors.InvalidArgumentError:
                print(scope, "InvalidArgumentError")


def case_reshape_after_a_dense_product_keeps_its_own_shape():
    x = tf.placeholder(tf.float32, [None, None, 2])
    flat = tf.nn.bias_add(tf.matmul(tf.reshape(x, [-1, 2]), tf.ones([2, 3])), tf.ones([3]))
    rows, steps = tf.shape(x)[0], tf.shape(x)[1]
    result = tf.reshape(flat, [tf.minimum(rows, steps), tf.maximum(rows, steps), 3])
    with tf.Session() as sess:
        for shape in [(2, 4, 2), (4, 2, 2)]:
            print(sess.run(result, {x: np.ones(shape)}).shape)


def case_a_fed_constant_decides_a_shape():
    x, sizes = tf.placeholder(tf.float32, [6]), tf.constant([2, 3])
    again = tf.reshape(tf.reshape(x, sizes) * 2, [2, 3])
    show("again", tf.Session().run(again, {x: np.arange(6), sizes: [3, 2]}))


def case_an_untrue_batch_size_changes_nothing():
    x = tf.placeholder(tf.float32, [None, 2])
    claimed = tf.py_func(lambda value: value, [x], tf.float32)
    claimed.set_shape([4, 2])
    session, feed = tf.Session(), {x: data(3, 2)}
    show("rows", session.run(tf.reshape(tf.tanh(claimed), [-1, 2]), feed))
    raises("reshape", lambda: session.run(tf.reshape(claimed, [4, 2]) + 1, feed))


def case_an_untrue_rank_changes_no_size():
    claimed = tf.py_func(lambda: np.ones((2, 3, 4), "float32"), [], tf.float32)
    claimed.set_shape([None, None])
    show("size", tf.Session().run(tf.size(claimed) + 1))


def case_an_update_behind_a_shape_runs():
    count, x = tf.Variable(0), tf.placeholder(tf.float32, [None, 2])
    with tf.control_dependencies([count.assign_add(1)]):
        model = tf.identity(x)
    session = started()
    session.run(tf.reshape(x * 2, tf.shape(model)), {x: data(3, 2)})
    show("count", session.run(count))


def case_gradient_of_a_quotient_that_is_fed():
    x, y = tf.placeholder_with_default(3.0, []), tf.placeholder_with_default(2.0, [])
    quotient = x / y
    show("gradients", tf.Session().run(tf.gradients(tf.square(quotient), [x, y]), {quotient: 5}))


def case_gradient_of_a_leaky_unit_at_infinity():
    x = tf.placeholder(tf.float32, [None])
    for y in tf.maximum(x, 0.25 * x), tf.maximum(0.25 * x, x):
        show("gradient", tf.Session().run(tf.gradients(y, x)[0], {x: [-np.inf, -1, 0, 1, np.inf]}))
