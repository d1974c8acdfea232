"""contrib.graph_editor, as programs use it to recompute activations and to swap inputs."""

import tensorflow as tf
from probe import data, names, raises, show
from tensorflow.contrib import graph_editor as ge


def chain():
    x = tf.constant(data(2, 2), name="x")
    a = tf.tanh(x, name="a")
    b = tf.matmul(a, x, name="b")
    with tf.control_dependencies([tf.no_op(name="wait")]):
        return x, a, b, tf.reduce_sum(b * b, name="y")


def case_selecting():
    x, a, b, y = chain()
    graph = x.graph
    print(
        sorted(names(ge.get_backward_walk_ops(y.op))),
        sorted(names(ge.get_backward_walk_ops([y], control_inputs=True, stop_at_ts=[b]))),
    )
    print(
        sorted(names(ge.get_forward_walk_ops([a]))),
        sorted(names(ge.get_forward_walk_ops(x.op, inclusive=False, within_ops=[x.op, a.op]))),
    )
    print(sorted(names(ge.get_walks_intersection_ops([a.op], [b.op]))))
    print(
        names(ge.filter_ts([b.op], True)),
        names(ge.filter_ts_from_regex(graph, "^[ab]")),
        names(ge.select_ops("^m", a.op, graph=graph)),
    )
    print(
        names(ge.select_ts("^y", graph=graph)),
        names(ge.get_consuming_ops(a)),
        names(ge.filter_ops(graph, lambda op: op.type == "Tanh")),
    )
    view = ge.sgv(b.op, a.op)
    print(names(view.ops), names(view.inputs), names(view.outputs))
    raises("no graph", lambda: ge.select_ops("a"))
    raises("not an op", lambda: ge.make_list_of_op([a]))


def case_recomputing_for_gradients():
    x, a, b, y = chain()
    stopped = tf.stop_gradient(a)
    copied, info = ge.copy_with_input_replacements(ge.sgv(ge.get_forward_walk_ops([a])), {})
    print(names(copied.ops), info.original(info.transformed(y)).name, info.transformed(x))
    print(ge.reroute_ts([stopped], [a], can_modify=[info._transformed_ops[b.op]]))
    ge.add_control_inputs(info.transformed(b.op), [y.op])
    raises("twice", lambda: ge.add_control_inputs(info.transformed(b.op), [y.op]))
    with tf.Session() as session:
        for value in session.run(tf.gradients(info.transformed(y), [stopped, x])):
            show("gradient", value)
    ge.remove_control_inputs(info.transformed(b.op), [y.op])
    raises("gone", lambda: ge.remove_control_inputs(info.transformed(b.op), [y.op]))


def case_replacing_and_swapping():
    x, a, b, y = chain()
    replaced = ge.graph_replace({"y": y, "x": x}, {a: tf.ones([2, 2])}, dst_scope="new")
    print(replaced["y"].name, replaced["x"].name)
    first, second = tf.constant(1.0), tf.constant(5.0)
    difference = -first - tf.square(second)
    print(ge.swap_ts([first], [second]))
    raises("types", lambda: ge.reroute_ts([tf.constant(1)], [first]))
    raises("apart", lambda: ge.graph_replace(a, {first: second}))
    with tf.Session() as session:
        show("values", session.run([replaced["y"], y, difference]))


def case_copying_to_another_graph():
    x, a, b, y = chain()
    other = tf.Graph()
    copied, info = ge.copy(ge.sgv(a.op), other)
    print(names(other.get_operations()))
    with tf.Session(graph=other) as session:
        show("a", session.run(info.transformed(a), {info.transformed(a.op).inputs[0]: data(2, 2)}))


def case_memory_statistics():
    stats = tf.contrib.memory_stats
    print(stats.BytesInUse(), stats.MaxBytesInUse(), stats.BytesLimit())


def case_copies_join_collections():
    x = tf.constant(2.0, name="x")
    loss = tf.multiply(x, 3.0, name="loss")
    tf.losses.add_loss(loss)
    tf.add_to_collection("mine", loss)
    tf.contrib.graph_editor.graph_replace(loss, {x: tf.constant(4.0)})
    tf.contrib.graph_editor.graph_replace(loss, {x: tf.constant(5.0)}, dst_scope="other")
    for key in ("losses", "mine", "other/mine"):
        print(key, tf.Session().run(tf.stack(tf.get_collection(key))))
