"""What reads, writes and gradients of each kind of variable give."""

import copy

import numpy as np
import tensorflow as tf
from probe import names, raises, show


def both_kinds():
    for use_resource in (False, True):
        with tf.Graph().as_default():
            tf.get_variable_scope().set_use_resource(use_resource)
            yield tf.Variable([1.0, 2.0], name="v")


def started():
    sess = tf.Session()
    sess.run(tf.global_variables_initializer())
    return sess


def case_feeding_a_variable_lasts_one_run():
    for v in both_kinds():
        doubled, sess = v * 2, started()
        show("itself", sess.run(v, {v: [5.0, 6.0]}))
        show("a use", sess.run(doubled, {v: [5.0, 6.0]}))
        show("stored", sess.run(v))


def case_fetching_by_name():
    for _ in both_kinds():
        sess = started()
        sess.run("v/Assign")
        print(tf.get_default_graph().get_tensor_by_name("v:0").dtype.name)
        raises("op", lambda: sess.run("v"))


def case_gradients():
    for v in both_kinds():
        other = tf.Variable(3.0)
        sess = started()
        show("uses", sess.run(tf.gradients(v * v + v.read_value() + v[0], v)))
        print(tf.gradients(v * 2, [other]), tf.gradients(tf.stop_gradient(v), v))
        show("itself", sess.run(tf.gradients(v, v)))
        show("initialized value", sess.run(tf.gradients(v.initialized_value() * 2, v)))
        show("in a list", sess.run(tf.gradients(tf.reduce_sum([v, v]), v)))


def case_a_write_as_a_control_input_and_as_a_value():
    for v in both_kinds():
        write = v.assign_add([1.0, 1.0])
        with tf.control_dependencies([write]):
            after = v.read_value()
        with tf.control_dependencies([v]):
            waiting = tf.constant(1)
        sess = started()
        show("after", sess.run(after))
        print(names(waiting.op.control_inputs), names(tf.group(write, v).control_inputs))
        show("evaluated", write.eval(session=sess))
        show("sliced", sess.run(write[1]))
        show("in a branch", sess.run(tf.cond(tf.constant(True), lambda: v.assign([0.0, 1.0]), lambda: v)))
        show("tuple", sess.run(tf.tuple([write, tf.constant([9.0, 9.0])])))


def case_writes_in_a_loop():
    for v in both_kinds():

        def body(i):
            with tf.control_dependencies([tf.scatter_add(v, [i % 2], [1.0]), v.assign_add([10.0, 10.0])]):
                return i + 1

        sess = started()
        sess.run(tf.while_loop(lambda i: i < 3, body, [0], parallel_iterations=1))
        show("after", sess.run(v))


def case_swapping_through_snapshots():
    for v in both_kinds():
        w = tf.Variable([3.0, 4.0])
        old_v, old_w = v + 0.5, w + 0.5
        with tf.control_dependencies([old_v, old_w]):
            swap = tf.group(v.assign(old_w), w.assign(old_v))
        sess = started()
        sess.run(swap)
        show("swapped", sess.run([v, w]))
        show("reversed", sess.run(v.assign(v[::-1])))
        show("row to row", sess.run(tf.scatter_update(w, [1], w[:1])))


def case_a_cached_read_is_made_once():
    for _ in both_kinds():
        v = tf.Variable(1.0, caching_device="/cpu:0", name="cached")
        print(v.value() is v.value(), v.value().name, names(v.assign_add(1.0).op.control_inputs))


def case_sessions_and_containers_keep_values_apart():
    for v in both_kinds():
        with tf.container("other"):
            w = tf.Variable(1.0)
        first, second = started(), started()
        first.run(v.assign([0.0, 0.0]))
        show("second", second.run(v))
        print(v.op.get_attr("container"), w.op.get_attr("container"), v.op.get_attr("shared_name"))


def case_builders_follow_the_variable_into_its_graph():
    other = tf.Graph()
    for use_resource in (False, True):
        with other.as_default():
            v = tf.Variable([1.0], use_resource=use_resource)
        for build in (
            v.value,
            v.read_value,
            lambda: v.assign([2.0], read_value=False),
            lambda: v + 1,
        ):
            print(build().graph is other)
        print(tf.variables_initializer([v]).graph is other)


def case_initializers_of_sets_and_nothing():
    a, b = tf.Variable(1, name="a"), tf.Variable(2, name="b")
    print(sorted(names(tf.variables_initializer({a, b}, "both").control_inputs)))
    print(tf.variables_initializer(None).type, tf.initializers.variables([a]).name)
    print(tf.initializers.global_variables().name, tf.initializers.local_variables().name)
    raises("one variable", lambda: tf.variables_initializer(a), "not iterable")
    raises("tensor", lambda: tf.variables_initializer([tf.constant(1)]), "initializer")
    with tf.Session() as sess:
        a.initializer.run()
        show("report", sess.run(tf.report_uninitialized_variables({b})))
        show("given nothing", sess.run(tf.report_uninitialized_variables([])))


def case_initial_values_that_are_fed():
    for _ in both_kinds():
        source = tf.placeholder(tf.float32, [2])
        v = tf.Variable(source, trainable=False, collections=[])
        sess, data = started(), np.array([1.0, 2.0], np.float32)
        raises("unfed", lambda: sess.run(v.initializer), "placeholder")
        sess.run(v.initializer, {source: data})
        sess.run(v.assign_add([1.0, 1.0]))
        show("both", [data, sess.run(v)])


def case_copies_of_a_reference_variable_share_its_storage():
    v = tf.Variable(1.0, name="v")
    print(copy.copy(v).op is v.op, copy.copy(v) is v)


def case_slices_of_a_checkpoint():
    info = tf.Variable.SaveSliceInfo("whole", [4, 2], [2, 0], [2, 2])
    print(info.spec, info.to_proto(), info.to_proto("other"))
    print(tf.Variable.SaveSliceInfo(save_slice_info_def=info.to_proto(), import_scope="in").full_name)
