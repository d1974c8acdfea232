"""Rarer corners of sessions, operations, shared buffers and op counts."""

import numpy as np
import tensorflow as tf
from probe import names, raises, show


def case_timeout_ends_a_long_loop():
    total = tf.while_loop(lambda i: i < 200000, lambda i: i + 1, [0])
    options = tf.RunOptions(timeout_in_ms=1)
    raises("loop", lambda: tf.Session().run(total, options=options), "Timed out")


def case_fetching_a_fed_tensor_gives_the_fed_array():
    number, text = tf.placeholder(tf.float32), tf.placeholder(tf.string)
    values = tf.Session().run([number + 0, number, text, tf.identity(text)], {number: 1, text: ["a"]})
    print([(type(value).__name__, value.tolist()) for value in values])


def case_wrong_feeds():
    x, sess = tf.placeholder(tf.int32), tf.Session()
    raises("pairs", lambda: sess.run(x, [(x, 1)]), "must be a dictionary")
    raises("tensors in a list", lambda: sess.run(x, {x: [tf.constant(1)]}), "setting an array element")
    raises("too large", lambda: sess.run(x, {x: 2**31}), "Type of feed value")
    raises("no feed list", lambda: sess.make_callable(tf.constant(1))(3))
    raises("other graph", lambda: x.eval(session=tf.Session(graph=tf.Graph())), "the given session")


def case_partial_run_says_what_was_misused():
    x = tf.placeholder(tf.float32)
    first, second, sess = x + 1, x * 2, tf.Session()

    def after_a_stage(fetch, feeds):
        handle = sess.partial_run_setup([first, second], [x])
        sess.partial_run(handle, first, {x: 1})
        sess.partial_run(handle, fetch, feeds)

    undeclared = -x
    raises("fed twice", lambda: after_a_stage(second, {x: 2}), "has already been fed")
    raises("fetched twice", lambda: after_a_stage(first, {}), "has already been fetched")
    raises("undeclared", lambda: after_a_stage(undeclared, {}), "was not specified in partial_run_setup")


def case_operations_and_tensors_describe_themselves():
    x = tf.placeholder(tf.float32, [2], name="x")
    described = (x + x).op.op_def
    print(x.op, names(described.input_arg), names(described.output_arg), names(described.attr))
    print(x.experimental_ref() == x.experimental_ref(), x.experimental_ref().deref() is x)
    print(x._rank(), x._shape_tuple())
    raises("in", lambda: 1 in x)
    raises("no index", lambda: x.graph.get_tensor_by_name("y"), "(invalid) Operation name", "of the form")
    with tf.device(lambda op: "/cpu:0"):
        print(tf.no_op().device)


def case_conflicting_shapes_name_the_axis_or_the_ranks():
    v = tf.Variable([1.0])
    raises("size", lambda: v.assign([1.0, 2.0]), "Dimension 0 in both shapes must be equal, but are 1 and 2")
    raises("rank", lambda: v.assign(1.0), "Shapes must be equal rank, but are 1 and 0")


def case_aligned_rows_of_a_reference_variable_see_a_later_write():
    for width in 16, 3:
        v = tf.Variable(np.ones([2, width], "float32"))
        views = [v[1], v[:], v[:, 1:], v[0, :2], tf.split(v, 2)[0], tf.split(v, [1, 1])[1], tf.unstack(v)[1]]
        views += [tf.slice(v, [0, 0], [1, width]), tf.check_numerics(v, "")]
        with tf.control_dependencies(views):
            update = v.assign_add(tf.ones([2, width]))
        with tf.control_dependencies([update]):
            late = [tf.reduce_max(view + tf.placeholder_with_default(0.0, [])) for view in views]
        with tf.Session() as sess:
            sess.run(v.initializer)
            show(width, sess.run(late))


def case_row_fetched_with_an_update_is_the_new_one():
    v = tf.Variable(np.ones([2, 16], "float32"))
    with tf.Session() as sess:
        sess.run(v.initializer)
        show("row", sess.run([v[1], v.assign_add(tf.ones([2, 16]))])[0].max())


def case_seeds_after_a_schedule_and_metrics():
    tf.set_random_seed(1)
    step, x = tf.train.get_or_create_global_step(), tf.placeholder(tf.float32, [None, 2])
    print(tf.train.piecewise_constant(step, [2, 4], [0.1, 0.2, 0.3]).name)
    tf.metrics.mean(x)
    tf.metrics.accuracy(x, x)
    show("drawn", tf.Session().run(tf.random_uniform([2])))
    print(len(tf.losses.Reduction.all()))


def case_layer_that_unpacks_a_tensor():
    cell, x = tf.nn.rnn_cell.LSTMCell(2), tf.zeros([1, 4])
    raises("flat state", lambda: cell(x, x), "Python control flow")
