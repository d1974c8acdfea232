"""tf.Assert and the tf.assert_* functions, with values that are known early and only in the run."""

import numpy as np
import tensorflow as tf
from probe import raises, show


def hidden(value):
    return tf.placeholder_with_default(value, None)


def run(fetch):
    with tf.Session() as sess:
        return sess.run(fetch)


def message_of(op):
    try:
        run(op)
    except tf.errors.InvalidArgumentError as error:
        return next(line for line in error.message.splitlines() if "assertion failed" in line)


def case_assert_shows_the_first_elements():
    grid, cube = tf.constant([[1.5, 2], [3, 4]]), tf.constant(np.arange(8).reshape(2, 2, 2))
    print(message_of(tf.Assert(False, [grid, "s\n", True, tf.zeros([0]), 1e-7, 1 / 3])))
    print(message_of(tf.Assert(False, [cube, grid], summarize=5)))
    print(message_of(tf.Assert(False, [cube], summarize=-1)))
    print(run(tf.Assert(True, [grid])))
    raises("vector", lambda: run(tf.Assert([False], [1])), "should be a scalar")


def case_comparisons_fail_at_once_for_constants_and_else_in_the_run():
    for name in ("equal", "none_equal", "less", "less_equal", "greater", "greater_equal"):
        check = getattr(tf, "assert_" + name)
        for y in ([1, 2], [2, 3], [0, 1]):
            raises(name, lambda: check([1, 2], y, message="mine"), "mine", "did not hold")
            print(message_of(check(hidden([1, 2]), hidden(y))))
    print(message_of(tf.assert_less(hidden(2), 1, data=["a", tf.range(4)], summarize=2, message="m")))


def case_signs():
    for name in ("negative", "non_negative", "positive", "non_positive"):
        check = getattr(tf.debugging, "assert_" + name)
        for value in (-1.0, 0.0, 1.0):
            raises(name, lambda: check(value), "did not hold")
            raises(name, lambda: run(check(hidden([value]), message="mine")), "mine")


def case_near():
    raises("close", lambda: run(tf.assert_near(1.0, 1.0 + 1e-6)))
    raises("far", lambda: run(tf.assert_near(1.0, 1.01)), "not equal to tolerance")
    raises("loose", lambda: run(tf.assert_near(1.0, 1.01, rtol=0.1)))


def case_ranks():
    for check, rank in (tf.assert_rank, 2), (tf.assert_rank_at_least, 2), (tf.assert_rank_in, (0, 2)):
        for value in (1, [1], [[1]], [[[1]]]):
            raises("static", lambda: check(value, rank), "must have rank")
            print(message_of(check(hidden(value), rank, message="m")))
    raises("vector", lambda: tf.assert_rank([1], [1]), "Rank must be a scalar")
    raises("vector in a run", lambda: run(tf.assert_rank([1], hidden([1]))), "Rank must be a scalar")
    raises("float", lambda: tf.assert_rank([1], 1.0))
    raises("scalar", lambda: tf.assert_scalar(hidden(1)), "Expected scalar shape")
    show("scalar", run(tf.assert_scalar(1)))


def case_shapes():
    grid, check = tf.zeros([1, 2]), tf.debugging.assert_shapes
    fitting = [(grid, (..., 2)), (tf.constant(1), (1,)), (grid, "*N"), (grid, (None, ".")), (hidden([1, 2]), "N")]
    raises("fitting", lambda: run(check(fitting)))
    raises("symbol", lambda: check([(grid, "NM"), (tf.zeros([1]), "M")]), "must have size 2")
    raises("symbol in a run", lambda: run(check([(grid, "NM"), (hidden([1]), "M")])), "must have size")
    raises("number", lambda: check([(grid, (1, 3))]), "Specified explicitly")
    raises("rank", lambda: check([(grid, (2,))]), "must have rank")
    raises("late ellipsis", lambda: check([(grid, (2, ...))]), "first entry")


def case_types():
    raises("integer", lambda: tf.assert_integer(1.0), "to be integer type")
    raises("type", lambda: tf.assert_type(1.0, tf.int32), "must be of type")
    print(run([tf.assert_integer(1), tf.assert_type(1.0, tf.float32)]))
    print(tf.assert_same_float_dtype().name, tf.assert_same_float_dtype([None, tf.zeros([], tf.float64)]).name)
    raises("mixed", lambda: tf.assert_same_float_dtype([tf.zeros([])], tf.float64), "same type")
    raises("not float", lambda: tf.assert_same_float_dtype([tf.constant(1)]), "floating point")
    for values in ("a", 1, [1]):
        raises("iterable", lambda: tf.assert_proper_iterable(values))
    print([tf.is_numeric_tensor(x) for x in (tf.constant(1), tf.constant(True), 1)])


def case_order():
    for values in ([1, 1], [[1, 2], [3, 4]], [2, 1], [1]):
        print(run([tf.is_non_decreasing(values), tf.is_strictly_increasing(values)]) == [True, False])
        print(bool(run(tf.math.is_strictly_increasing(values))))


def case_add_check_numerics_ops_names_the_first_bad_tensor():
    tf.exp(tf.log(hidden(-1.0), name="culprit"))
    raises("nan", lambda: run(tf.add_check_numerics_ops()), "culprit:0 : Tensor had NaN")
    tf.cond(hidden(True), lambda: 1.0, lambda: 2.0)
    raises("control flow", tf.add_check_numerics_ops, "not compatible")
