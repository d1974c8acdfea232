"""Less common arguments and mistakes in conditionals, loops and higher-order functions."""

import numpy as np
import tensorflow as tf
from probe import raises, show


def hidden(value, shape=None):
    """A tensor whose value is not known while the graph is built."""
    return tf.placeholder_with_default(value, shape)


def run(fetch):
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        return sess.run(fetch)


def case_cond_rejects_bad_branches_and_predicates():
    p = hidden(True)
    raises("no result", lambda: tf.cond(p, lambda: None, lambda: None), "must have a return value")
    raises("empty", lambda: tf.cond(p, list, list), "at least one result")
    raises("list and tuple", lambda: tf.cond(p, lambda: [1, 2], lambda: (1, 2)))
    raises("one function", lambda: tf.cond(p, lambda: 1), "false_fn argument required")
    raises("vector", lambda: tf.cond(tf.constant([True]), lambda: 1, lambda: 2), "rank 0")
    raises("vector in a run", lambda: run(tf.cond(hidden([True]), lambda: 1, lambda: 2)), "must be a scalar")
    raises("integer", lambda: tf.cond(tf.constant(1), lambda: 1, lambda: 2))


def case_sparse_values_pass_through_cond_and_while():
    sparse = tf.SparseTensor([[0, 1]], [1.0], [3, 3])
    slices = tf.IndexedSlices(tf.constant([[1.0, 2.0]]), tf.constant([0]), tf.constant([3, 2]))

    def body(i, a, b):
        doubled = tf.SparseTensor(tf.concat([a.indices] * 2, 0), tf.concat([a.values] * 2, 0), a.dense_shape)
        return i + 1, doubled, tf.IndexedSlices(b.values * 2, b.indices + 1, b.dense_shape)

    _, a, b = tf.while_loop(lambda i, a, b: i < 2, body, [0, sparse, slices])
    a, b = tf.cond(hidden(True), lambda: (a, b), lambda: (sparse, slices))
    for value, fetched in zip((a, b), run((a, b))):
        print(type(value).__name__, value.values.shape.as_list(), [part.tolist() for part in fetched])


def case_while_loop_rejects_bad_arguments():
    going, same = lambda i: i < 1, lambda i: i
    raises("no variables", lambda: tf.while_loop(going, same, []), "No loop variables")
    raises("parallel", lambda: tf.while_loop(going, same, [0], parallel_iterations=0))
    raises("limit", lambda: tf.while_loop(going, same, [0], maximum_iterations=[1]), "must be a scalar")
    raises("vector", lambda: tf.while_loop(going, same, [tf.constant([1])]), "rank 0")
    raises("invariant", lambda: tf.while_loop(going, same, [0], [tf.TensorShape([2])]), "shape invariant")
    inside = []
    tf.while_loop(going, lambda i: inside.append(i + 1) or inside[0], [0])
    raises("another loop's tensor", lambda: tf.while_loop(going, lambda i: i + inside[0], [0]), "while loop")


def case_a_loop_variable_cannot_change_its_dtype():
    result = tf.while_loop(lambda i, x: i < 1, lambda i, x: (i + 1, 0.5), [0, 0])
    raises("in the run", lambda: run(result), "incompatible with expected int32")


def case_reference_variable_is_updated_in_a_branch_in_a_loop():
    total = tf.Variable(0)

    def body(i):
        added = tf.cond(tf.equal(i % 2, 0), lambda: tf.assign_add(total, i), lambda: tf.constant(0))
        with tf.control_dependencies([added]):
            return i + 1

    with tf.control_dependencies([tf.while_loop(lambda i: i < 7, body, [0])]):
        after = total.read_value()
    show("total", run(after))


def case_case_without_a_default_and_with_bad_pairs():
    one, two = lambda: tf.constant(1), lambda: tf.constant(2)
    show("last", run(tf.case([(hidden(False), one), (hidden(True), two)])))
    show("dict", run(tf.case({hidden(False): one}, two)))
    raises("none", lambda: run(tf.case([(hidden(False), one), (hidden(False), two)])), "None of conditions")
    raises("Python bool", lambda: tf.case([(True, one)], two))
    raises("list as pair", lambda: tf.case([[hidden(True), one]], two), "2-tuple")
    raises("no pairs", lambda: tf.case([], two))


def case_switch_case_checks_its_branches():
    one, two = lambda: tf.constant(1), lambda: tf.constant(2)
    show("past the end", run(tf.switch_case(hidden(5), [one, two])))
    show("dict", run(tf.switch_case(hidden(0), {1: one, 0: two})))
    raises("gap", lambda: tf.switch_case(hidden(0), {1: one, 2: two}), "contiguous range")
    raises("Python index", lambda: tf.switch_case(0, [one]))
    raises("dtypes", lambda: tf.switch_case(hidden(0), [one, lambda: tf.constant(1.0)]))


def case_map_fn_with_structures_strings_and_no_rows():
    pair = tf.constant([1, 2]), tf.constant([b"a", b"b"])
    swapped = tf.map_fn(lambda row: {"s": row[1], "n": row[0] * 2}, pair, {"s": tf.string, "n": tf.int32})
    for key in "ns":
        show(key, run(swapped[key]))
    show("no rows", run(tf.map_fn(tf.negative, tf.zeros([0, 2]))))
    raises("scalar", lambda: tf.map_fn(tf.negative, tf.constant(1)), "1+ dimensional")
    raises("lengths", lambda: tf.map_fn(lambda row: row[0], (pair[0], tf.ones([3])), tf.int32))
    raises("structure", lambda: tf.map_fn(lambda row: row[0], pair))
    raises("dtype", lambda: run(tf.map_fn(lambda row: row > 0, pair[0])), "TensorArray dtype is int32")


def case_py_func_converts_results_and_copies_arguments():
    def scribble(array):
        array += 1
        return array

    v = tf.Variable([1.0])
    changed = tf.py_func(scribble, [v * 1], tf.float32, stateful=False)
    show("changed", run(changed))
    show("text", run(tf.numpy_function(lambda: [["é", "b"]], [], tf.string)))
    show("types", run(tf.py_func(lambda a, b: type(a).__name__ + type(b).__name__, [1.0, "s"], tf.string)))
    print(run(tf.py_func(lambda: None, [], [])))
    raises("a list is several", lambda: run(tf.py_func(lambda: [1, 2], [], tf.int64)), "returns 2 values")
    raises("a dict", lambda: run(tf.py_func(dict, [], tf.int64)), "Unsupported object type")
    raises("int64", lambda: run(tf.py_func(lambda: np.int64(1), [], tf.int32)), "is int64, but expects int32")


def case_print_formats_tensors_and_structures():
    c = tf.constant
    values = [c(np.arange(98).reshape(7, 2, 7)), c(["s\n"]), c([True]), c(1 / 3), c(1e10), c([]), "{}", None]
    run(tf.print(*values, {"k": c(1), "j": [2, "x", c([1, 2])]}, sep="|", end="$\n", output_stream="file://out"))
    run(tf.print(c("bare"), output_stream="file://out"))
    run(tf.print(tf.range(9), summarize=-1, output_stream="file://out"))
    with open("out") as printed:
        print(printed.read())
    raises("keyword", lambda: tf.print(1, file="out"))


def case_timestamp_is_taken_in_the_run():
    first = tf.timestamp()
    with tf.control_dependencies([first]):
        earlier, later = run([first, tf.timestamp()])
    print(first.dtype.name, first.shape.as_list(), 1.5e9 < earlier <= later)
