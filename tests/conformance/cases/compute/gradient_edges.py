"""Gradients in and around control flow, and the less common arguments of tf.gradients."""

import tensorflow as tf
from probe import data, raises, show


def hidden(value):
    return tf.placeholder_with_default(value, tf.constant(value).shape)


def report(**tensors):
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        for label, tensor in tensors.items():
            show(label, sess.run(tf.convert_to_tensor(tensor)))


def case_lookups_in_a_loop_give_slices():
    for use_resource in (False, True):
        table = tf.Variable(data(4, 2), use_resource=use_resource)
        body = lambda i, h: (i + 1, tf.tanh(h + tf.gather(table, [i, 3])))
        _, h = tf.while_loop(lambda i, h: i < 3, body, [1, tf.ones([2, 2])])
        (grad,) = tf.gradients(h, table)
        report(indices=grad.indices, values=grad.values, dense=grad)


def case_a_lookup_in_one_branch_gives_slices():
    table = tf.Variable(data(3, 2))
    for taken in (True, False):
        y = tf.cond(hidden(taken), lambda: tf.gather(table, [1]) ** 2, lambda: tf.ones([1, 2]))
        (grad,) = tf.gradients(y, table)
        report(indices=grad.indices, dense=grad)


def case_gradient_taken_in_a_branch_reaches_outer_variables():
    w = tf.Variable([1.0, 2.0])
    outside = tf.reduce_sum(w**3)
    for taken in (True, False):
        slope = lambda: tf.gradients(outside * tf.reduce_sum(w * w), w)[0]
        report(slope=tf.cond(hidden(taken), slope, lambda: -w))


def case_gradient_of_an_inner_loop_taken_in_an_outer_one():
    w = tf.constant(0.9)

    def descend(i, x):
        _, y = tf.while_loop(lambda j, y: j <= i, lambda j, y: (j + 1, tf.sin(y * w)), [0, x])
        return i + 1, x - tf.gradients(y, x)[0]

    report(x=tf.while_loop(lambda i, x: i < 3, descend, [0, 2.0])[1])


def case_two_gradients_of_one_loop_in_one_run():
    x = tf.constant([0.5, 2.0])
    y = tf.scan(lambda a, b: a * b * x[0], x)
    report(both=tf.stack([tf.gradients(y, x)[0], tf.gradients(y * y, x)[0]]))


def case_what_loops_cannot_differentiate():
    x = tf.constant(1.5)
    y = tf.while_loop(lambda v: v < 3, lambda v: v * x, [x])
    raises("second order", lambda: tf.gradients(tf.gradients(y, x), x), "Second-order gradient for while loops")
    through_start = lambda: tf.while_loop(lambda v: v < 3, lambda v: tf.gradients(v * x, x), [x])
    raises("initial value", through_start, "Cannot compute gradient inside while loop")


def case_hessians():
    x, grid = tf.constant([1.0, 2.0]), tf.Variable(data(2, 1))
    y = tf.reduce_sum(tf.matmul(x[None] ** 3, grid**2)) * x[0]
    for_x, for_grid = tf.hessians(y, [x, grid])
    report(for_x=for_x, for_grid=for_grid)


def case_options_leave_the_values_alone():
    x = tf.constant([1.0, 2.0])
    y = x * x * tf.sin(x)
    method = tf.AggregationMethod.EXPERIMENTAL_TREE
    report(dx=tf.gradients(y, x, None, "g", True, True, method)[0])
    unused = tf.Variable([1.0], use_resource=True)
    zero = tf.gradients(y, tf.convert_to_tensor(unused), unconnected_gradients=tf.UnconnectedGradients.ZERO)
    report(zero=zero[0])
    raises("method", lambda: tf.gradients(y, x, aggregation_method=7), "Invalid aggregation_method")
    raises("unconnected", lambda: tf.gradients(y, x, unconnected_gradients="a"), "Unknown value")
    raises("complex", lambda: tf.gradients(tf.complex(x, x), x), "must set grad_ys")


def case_custom_gradient_in_a_loop_and_its_mistakes():
    @tf.custom_gradient
    def square(x):
        return x * x, lambda dy: dy * x * 10

    x = tf.constant(1.1)
    report(dx=tf.gradients(tf.while_loop(lambda v: v < 2, square, [x]), x)[0])
    raises("keyword", lambda: square(x=x))
    w = tf.Variable(2.0, use_resource=True)
    raises("variables", lambda: tf.custom_gradient(lambda v: (v * w, lambda dy: dy))(x), "'variables'")


def case_grad_pass_through():
    x = tf.constant([0.4, 1.6])
    with tf.variable_scope("scope", use_resource=True):
        y = tf.grad_pass_through(tf.round)(x)
    report(y=y, dx=tf.gradients(y * y, x)[0])
