"""The ops that variables add to a graph: their names, order, inputs and placement."""

import numpy as np
import tensorflow as tf
from probe import names, raises, show


def listed(label, build):
    graph = tf.get_default_graph()
    before = len(graph.get_operations())
    result = build()
    print(label, "gives", getattr(result, "name", None))
    for op in graph.get_operations()[before:]:
        groups = [group.decode() for group in op.colocation_groups()]
        print(" ", op.name, op.type, names(op.inputs), names(op.control_inputs), groups, op.device)
    return result


def both_kinds():
    for use_resource in (False, True):
        with tf.Graph().as_default():
            tf.get_variable_scope().set_use_resource(use_resource)
            yield tf.Variable([1.0, 2.0], name="v")


def started():
    sess = tf.Session()
    sess.run(tf.global_variables_initializer())
    return sess


def case_construction():
    for _ in both_kinds():
        listed("value", lambda: tf.Variable(1.0))
        listed("function", lambda: tf.Variable(lambda: 1.0, name="f", caching_device="/cpu:1"))
        listed("absolute name", lambda: tf.Variable(1.0, name="exact/"))
        listed("shared", lambda: tf.get_variable("w", [2], regularizer=tf.abs))
        listed("constant", lambda: tf.get_variable("c", dtype=tf.float32, initializer=[1.0]))
        listed("step", tf.train.create_global_step)
        with tf.name_scope("ops"), tf.variable_scope("net"), tf.device("/job:ps"):
            listed("placed", lambda: tf.get_variable("w", [], tf.int32))
            with tf.control_dependencies([tf.no_op()]):
                listed("free of dependencies", lambda: tf.Variable(1))


def case_reads():
    for v in both_kinds():
        listed("read_value", v.read_value)
        listed("value", v.value)
        listed("converted", lambda: tf.convert_to_tensor(v, name="ignored"))
        listed("operator", lambda: 2 * v + v)
        listed("gather", lambda: tf.gather(v, [0]))
        listed("initialized", lambda: tf.is_variable_initialized(v))
        listed("initialized_value", v.initialized_value)


def case_writes():
    for v in both_kinds():
        rows = tf.IndexedSlices(tf.constant([1.0]), tf.constant([0]))
        listed("assign", lambda: v.assign([1, 2]))
        listed("named", lambda: tf.assign(v, [1, 2], name="set"))
        listed("add", lambda: tf.assign_add(v, [1, 2], name="up"))
        listed("sub", lambda: tf.assign_sub(v, [1, 2], name="down"))
        listed("unread", lambda: v.assign_sub([1, 2], name="quiet", read_value=False))
        listed("used", lambda: v.assign_add([1, 2]) + 1)
        listed("scatter", lambda: tf.scatter_add(v, [0], [1], name="rows"))
        listed("method", lambda: v.scatter_sub(rows))
        listed("nd", lambda: v.scatter_nd_update([[0]], [1]))
        listed("slice", lambda: v[0].assign(1))


def case_initial_value_from_other_variables():
    for v in both_kinds():
        listed("computed", lambda: tf.Variable(v * 2, name="twice"))
        listed("direct", lambda: tf.Variable(v, name="same"))
        listed("lazy", lambda: tf.Variable(lambda: v + 1, name="lazy"))


def case_a_chain_of_dependent_variables_initializes_in_one_run():
    first = tf.Variable([1.0, 2.0], name="first")
    second = tf.Variable(first * 2, name="second")
    third = tf.get_variable("third", initializer=first.initialized_value() + 1)
    counted = tf.Variable(tf.while_loop(lambda i: i < 3, lambda i: i + 1, [0]) * 2)
    sess = started()
    show("values", sess.run([first, second, third]))
    show("counted", sess.run(counted))
    sess.run(first.assign([5.0, 5.0]))
    sess.run(second.initializer)
    show("from the current value", sess.run(second))
    print(second.initial_value.name)


def case_partitioned_construction():
    halves = tf.fixed_size_partitioner(2)
    with tf.variable_scope("net", initializer=tf.zeros_initializer()):
        table = listed("made", lambda: tf.get_variable("t", [3], partitioner=halves))
        listed("sliced", lambda: tf.get_variable("s", initializer=tf.ones([3]), partitioner=halves))
        listed("joined", table.as_tensor)
        listed("joined again", lambda: tf.convert_to_tensor(table))
        writes = table.assign(tf.constant([1.0, 2.0, 3.0]), name="set")
    print(names(writes), names(table.assign_add([[1.0, 1.0], [1.0]])))
    sess = started()
    sess.run(writes)
    sess.run(table.assign_sub(table))
    show("emptied", sess.run(table.as_tensor()))
    raises("flat list", lambda: table.assign([1.0, 2.0, 3.0]))


def case_checks_of_initialization():
    print(tf.assert_variables_initialized())
    listed("nothing to report", tf.report_uninitialized_variables)
    listed("nothing to initialize", tf.global_variables_initializer)
    tf.Variable(1.0, name="a")
    tf.get_local_variable("b", [], use_resource=True)
    listed("initializer", tf.initialize_all_variables)
    listed("local", tf.initialize_local_variables)
    listed("assert", tf.assert_variables_initialized)
    print(tf.report_uninitialized_variables().name, names(tf.all_variables()))


def case_protos():
    for v in both_kinds():
        with tf.variable_scope("net"):
            part = next(iter(tf.get_variable("t", [4, 2], partitioner=tf.fixed_size_partitioner(2))))
            cached = tf.get_variable("c", [], trainable=False, caching_device="/cpu:0")
        print(v.to_proto(), part.to_proto("net"), cached.to_proto(), v.to_proto("net"))
        again = type(part).from_proto(part.to_proto("net"), import_scope="net")
        print(again, again is part, again.trainable, again.initializer.name, again.initial_value.name)
        print(again._save_slice_info.spec, again._save_slice_info.full_name, len(tf.global_variables()))
        copy = tf.Variable(variable_def=cached.to_proto())
        print(copy, copy.value().name, copy.trainable, copy.synchronization, copy.aggregation)
        show("same storage", started().run(tf.Variable(variable_def=v.to_proto()).assign_add([1.0, 1.0])))
        raises("both", lambda: tf.Variable(1.0, variable_def=v.to_proto()), "mutually exclusive")


def case_counting_and_loading():
    for v in both_kinds():
        counter = tf.Variable(1, name="counter")
        count = counter.count_up_to(3)
        raises("vector", lambda: tf.count_up_to(tf.Variable([1]), 3))
        with started() as sess:
            show("counts", [sess.run(count), sess.run(count), counter.eval()])
            raises("limit", count.eval, "Reached limit of 3")
            v.load([7, 8])
            show("loaded", v.eval(sess))
            raises("wrong shape", lambda: v.load([1.0]))
        raises("no session", lambda: v.load([1.0, 2.0]))


def case_writes_to_an_uninitialized_variable():
    for v in both_kinds():
        sess = tf.Session()
        raises("scatter", lambda: sess.run(tf.scatter_add(v, [0], [1.0])))
        raises("nd", lambda: sess.run(tf.scatter_nd_add(v, [[0]], [1.0])))
        raises("gather", lambda: sess.run(tf.gather(v, [0])))
        raises("slice", lambda: sess.run(v[0].assign(1.0)))


def case_writes_with_unusual_operands():
    for v in both_kinds():
        words = tf.Variable(["a", "b", "c"])
        small = tf.Variable(np.array([1, 2], np.uint16))
        sess = started()
        show("strings", sess.run(tf.scatter_update(words, [2, 0], ["z", "y"])))
        show("string slice", sess.run(words[1:].assign(["p", "q"])))
        show("string gather", sess.run(tf.gather(words, [[2], [0]])))
        show("unsigned", sess.run(small.assign_sub([2, 1])))
        show("itself", sess.run(v.assign_add(v)))
        show("last one wins", sess.run(tf.scatter_update(v, [0, 0, 0], [5.0, 6.0, 7.0])))
        show("no rows", sess.run(tf.scatter_mul(v, np.zeros(0, np.int32), np.zeros(0))))
        raises("not slices", lambda: v.scatter_add([1.0]), "IndexedSlices")
        raises("row shape", lambda: tf.scatter_add(v, [0], [[1.0]]))
        raises("nd shape", lambda: tf.scatter_nd_add(v, [[0], [1]], [1.0]))
        raises("nd range", lambda: sess.run(tf.scatter_nd_add(v, [[2]], [1.0])), "does not index into")


def case_gathering_from_a_resource_has_a_sparse_gradient():
    table = tf.Variable(np.arange(6.0).reshape(3, 2), use_resource=True)
    loose = tf.Variable(np.ones([3, 2]), use_resource=True, shape=[None, 2])
    sess = started()
    for picked, source in ((table.sparse_read([[2], [2]]), table), (loose.sparse_read([1]), loose)):
        (gradient,) = tf.gradients(picked * picked, source)
        print(type(gradient).__name__, picked.shape)
        show("dense", sess.run(tf.convert_to_tensor(gradient)))
    show("nd", sess.run(tf.gradients(table.gather_nd([[0, 1], [2, 0]]), table)[0]))
