"""The ops that control flow adds: their names, order, edges, and whether they can be fetched."""

import tensorflow as tf
from probe import raises


def inputs():
    return tf.placeholder(tf.float32, [None], "x"), tf.placeholder(tf.bool, [], "p")


def print_graph(start=2):
    graph = tf.get_default_graph()
    for op in graph.get_operations()[start:]:
        edges = [tensor.name for tensor in op.inputs] + ["^" + other.name for other in op.control_inputs]
        print(op.name, op.type, *edges, "" if graph.is_fetchable(op) or "Enter" in op.type else "hidden")


def print_names():
    print(*[op.name for op in tf.get_default_graph().get_operations()])


def case_group_and_tuple():
    x, p = inputs()
    with tf.device("/cpu:0"):
        placed = x + x
    tf.group(x, [p, x.op]), tf.group(), tf.group(placed, x, name="apart")
    tf.tuple([x, None, x.op, 1.0], control_inputs=[p])
    print_graph()
    raises("a number", lambda: tf.group(1))
    raises("keyword", lambda: tf.group(x, nam="a"))
    raises("nothing", lambda: tf.tuple([]))


def case_nested_cond():
    x, p = inputs()
    inner = lambda: tf.cond(x[0] > 0, lambda: x + 1, lambda: x)
    tf.cond(p, lambda: (inner(), 3, tf.no_op()), lambda: (x, 4, tf.no_op()))
    print_graph()


def case_variables_in_cond_and_while():
    x, p = inputs()
    v, r = tf.Variable(1.0), tf.Variable(1.0, use_resource=True)
    start = len(tf.get_default_graph().get_operations())
    tf.cond(p, lambda: (tf.assign(v, x[0]), v * r), lambda: (r, v))
    tf.while_loop(lambda a, b: p, lambda a, b: (tf.assign_add(v, r), b + v), [v, r])
    print_graph(start)


def case_loops_in_branches_and_loops():
    x, p = inputs()
    loop = lambda: tf.while_loop(lambda h: p, lambda h: h + x * x, [x], maximum_iterations=3)
    tf.cond(p, loop, lambda: x)
    tf.while_loop(lambda h: p, lambda h: tf.cond(p, loop, lambda: h), [x])
    print_graph()


def case_control_dependencies_across_frames():
    x, p = inputs()

    def body(i, h):
        with tf.control_dependencies([x]):
            return i + 1, tf.identity(h)

    with tf.control_dependencies([p]):
        tf.while_loop(lambda i, h: i < 3, body, [0, x])
    print_names()


def case_map_scan_and_folds():
    x, _ = inputs()
    for rows in (x, tf.ones([2, 3])):
        tf.map_fn(tf.negative, rows)
        tf.scan(tf.add, rows), tf.scan(tf.add, rows, rows[0], reverse=True)
        tf.foldl(tf.add, rows), tf.foldr(tf.add, rows), tf.foldr(tf.add, rows, rows[0])
    print_names()


def case_assertions_and_case():
    x, p = inputs()
    tf.Assert(p, [x, "a"]), tf.Assert(p, ["a", 1])
    tf.assert_equal(x, x), tf.assert_equal(x, 1.0), tf.assert_positive(x, message="m"), tf.assert_rank(x, 1)
    tf.case([(p, lambda: x), (x[0] > 0, lambda: -x)], lambda: x, exclusive=True)
    tf.verify_tensor_all_finite(x, "m")
    print_names()
