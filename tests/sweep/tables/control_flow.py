"""Conditionals, loops, stacks and checks."""

import tensorflow as tf

from tests.sweep import ALL, FLOATS, booleans, given, indices, raw, sweep


def power(x, count):
    return tf.while_loop(lambda i, y: i < count, lambda i, y: (i + 1, y * x), [0, x])[1]


def through_array(x, order):
    array = tf.TensorArray(x.dtype, 3, clear_after_read=False).unstack(x)
    return array.gather(order), array.read(1), array.concat(), array.size()


def split_and_close(x):
    array = tf.TensorArray(x.dtype, 2, infer_shape=False).split(x, [1, 2])
    last = array.read(1)
    with tf.control_dependencies([last]), tf.control_dependencies([array.close()]):
        return tf.identity(last)


def through_stack(x):
    stack = raw("StackV2", elem_type=x.dtype)(-1)
    with tf.control_dependencies([raw("StackPushV2")(stack, x)]):
        popped = raw("StackPopV2", elem_type=x.dtype)(stack)
    with tf.control_dependencies([popped]), tf.control_dependencies([raw("StackCloseV2")(stack)]):
        return tf.identity(popped)


def reference_in_loop(x):
    total = tf.assign(tf.Variable([0.0, 0.0]), x)
    return tf.while_loop(lambda i, t: i < 2, lambda i, t: (i + 1, tf.assign_add(t, x)), [0, total])[1] + 0


def switched_by_hand(x, chosen):
    sides = [raw("Switch")(x, tf.equal(chosen, k))[1] for k in range(3)]
    return raw("Merge")([side ** (k + 1) for k, side in enumerate(sides)])


def triggered(x):
    with tf.control_dependencies([raw("ControlTrigger")()]):
        return tf.identity(x)


def asserted(x):
    with tf.control_dependencies([tf.Assert(tf.reduce_all(x > 0), [x])]):
        return tf.identity(x)


PAIRS = [(given(True, "bool"), [2, 3]), (given(False, "bool"), [2, 3]), (booleans([]), [0])]
ROWS = [[3, 2], [1]]

sweep("cond", lambda p, x: tf.cond(p, lambda: x * x * x, lambda: -x), PAIRS, dtypes=FLOATS, gradients=2)
sweep("cond_passes", lambda p, x: tf.cond(p, lambda: x, lambda: x[::-1]), PAIRS[:2], dtypes=ALL)
sweep("Merge", switched_by_hand, [([2], given(k, "int32")) for k in range(3)], shapes=("known",))
sweep("while_loop", power, [([2], given(3, "int32")), ([], given(0, "int32"))], dtypes=FLOATS)
sweep("reference_in_loop", reference_in_loop, [[2]], gradients=0, shapes=("known",))
sweep("map_fn", lambda x: tf.map_fn(tf.square, x), ROWS, dtypes=("float32", "float64", "int32"))
sweep("map_fn_of_nothing", lambda x: tf.map_fn(tf.square, x), [[0, 2]], gradients=0)
sweep("vectorized_map", lambda x: tf.vectorized_map(lambda row: (row * x[0], row > 0), x), ROWS, ops=False)
sweep("scan", lambda x, **k: tf.scan(tf.multiply, x, **k), [*ROWS, ([3], {"reverse": True})])
sweep("foldl", lambda x: tf.foldl(lambda a, b: a * b + b, x), ROWS)
sweep("foldr", lambda x: tf.foldr(lambda a, b: a * b + b, x), ROWS)
sweep("TensorArray", through_array, [([3, 2], indices([4], 3))], dtypes=ALL)
sweep("TensorArray_split", split_and_close, [[3, 2]], gradients=0)
sweep(
    "TensorArray_split_concat",
    lambda x: tf.TensorArray(x.dtype, 2, infer_shape=False).split(x, [1, 2]).concat(),
    [[3, 2]],
)
sweep("stack", through_stack, [[2, 3], []], dtypes=("float32", "int32", "string"), gradients=0)
sweep("ControlTrigger", triggered, [[2]])
sweep("tuple", lambda a, b: tf.tuple([a, b]), [([2], [])])
sweep("Assert", asserted, [given([1, 2]), given([1, -2])])
sweep("check_numerics", lambda x: tf.check_numerics(1 / x, "m"), [[2, 3], given([0, 1])], dtypes=FLOATS)
sweep("Print", lambda x: tf.Print(x, [x], first_n=0), [[2]])
sweep("py_func", lambda x: tf.py_func(lambda v: v[::-1], [x], x.dtype), [[3, 2]], dtypes=ALL)
