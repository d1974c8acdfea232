"""Measuring, making, reshaping, joining, splitting and passing through."""

import numpy as np
import tensorflow as tf

from tests.sweep import DTYPE, booleans, const, given, indices, normal, raw, strings, sweep

MOVED = ("float32", "float16", "int64", "uint8", "uint16", "complex64", "bool", "string")
FEW = ("float32", "int32", "string")
ANY_RANK = ("known", "partial", "unknown")


def ints(value):
    return given(value, "int32")


def on_host(function):
    """Apply a function to a shape vector, which stays outside torch."""
    return lambda x: function(tf.shape(x))


for measure in (tf.shape, tf.size):
    sweep(
        measure.__name__, measure, [[2, 3], [], ([0, 2], {"out_type": tf.int64})], dtypes=FEW, shapes=ANY_RANK
    )
sweep("rank", tf.rank, [[2, 3], []], dtypes=FEW, shapes=ANY_RANK)
sweep("shape_n", lambda a, b: tf.shape_n([a, b]), [([2, 3], [])], dtypes=FEW, shapes=ANY_RANK)
sweep("ensure_shape", tf.ensure_shape, [([2, 3], const([None, 3])), ([2, 3], const([4, 3]))], shapes=ANY_RANK)
sweep(
    "broadcast_dynamic_shape",
    tf.broadcast_dynamic_shape,
    [(ints([2, 1]), ints([4, 1, 0])), (ints([2]), ints([3]))],
)

sweep("reshape", tf.reshape, [([2, 3], const([3, -1]))], dtypes=MOVED, gradients=2, shapes=ANY_RANK)
sweep(
    "reshape edges",
    tf.reshape,
    [
        ([1], const([])),
        ([0, 3], const([-1, 3])),
        ([0, 3], ints([0, -1])),
        ([2, 3], ints([6])),
        ([2, 3], const([4, -1])),
        ([2, 3], const([5])),
        ([2, 3], const([-1, -1])),
    ],
)
sweep("expand_dims", tf.expand_dims, [([2, 3], -1), ([], {"dim": 0}), ([2], ints(1)), ([2], 2)], dtypes=FEW)
sweep(
    "squeeze", tf.squeeze, [[1, 2, 1], ([2, 1], -1), ([1, 1], {"squeeze_dims": [0]}), ([2, 1], 0)], dtypes=FEW
)
sweep("transpose", tf.transpose, [[2, 3, 4]], dtypes=MOVED, gradients=2, shapes=ANY_RANK)
sweep(
    "transpose perm",
    tf.transpose,
    [([2, 3, 4], const([1, 2, 0])), ([2, 3], ints([1, 0])), [], ([2, 3], const([0])), ([2, 3], ints([0, 0]))],
)
sweep("transpose conjugate", tf.transpose, [([2, 3], {"conjugate": True})], dtypes=("complex64", "float32"))
sweep("matrix_transpose", tf.matrix_transpose, [[2, 3, 4], [3]], shapes=ANY_RANK)

SIZES = [
    (const([2, 3]), DTYPE),
    (const([40, 25]), DTYPE),
    (3, DTYPE),
    (ints([2, 0]), DTYPE),
    (ints(2), DTYPE),
]
sweep("zeros", tf.zeros, SIZES, dtypes=("float32", "bool", "string"))
sweep("ones", tf.ones, SIZES, dtypes=("float32", "bool", "int64"))
sweep("zeros of a list", lambda n: tf.zeros([2, n, 3]), [ints(2), given(2, "int64"), ints(-1)])
sweep(
    "fill", tf.fill, [(const([2, 3]), []), (ints([2]), []), (ints([-1]), []), (const([2]), [1])], dtypes=FEW
)
for like in (tf.zeros_like, tf.ones_like):
    cases = [[2, 3], ([2], tf.int64), ([2], {"optimize": False})]
    sweep(like.__name__, like, cases, dtypes=("float32", "bool"), shapes=ANY_RANK)
sweep("zeros_like strings", tf.zeros_like, [strings([2])])
sweep("OnesLike", raw("OnesLike"), [[2, 3]])
sweep("Empty", raw("Empty", dtype=tf.float32, init=True), [ints([2, 3])])
sweep(
    "one_hot",
    tf.one_hot,
    [
        (ints([0, 2, -1, 3]), 3),
        (indices([2, 2], 3, "uint8"), ints(3), {"axis": 1, "dtype": tf.int32}),
        (ints(1), 2, "on", "off"),
        (ints([1]), 0),
        (ints([1]), 2, [], []),
        (ints([1]), 2, 1, 0.0),
    ],
    shapes=ANY_RANK,
)


def concat(axis, *values):
    return tf.concat(list(values), axis)


sweep("concat", concat, [(-1, [2, 1], [2, 3])], dtypes=MOVED, gradients=2, shapes=ANY_RANK)
sweep(
    "concat edges",
    concat,
    [
        (0, [2, 3], [0, 3], [1, 3]),
        (ints(1), [2, 1], [2, 2]),
        (0, [2]),
        (0, [], []),
        (1, [2, 1], [3, 1]),
        (2, [2], [2]),
    ],
)
sweep(
    "concat keeps slices",
    lambda axis, a, b: tf.gather(tf.concat([a, b], axis), [1, 0, 1, a.shape[1].value if axis == 0 else 0]),
    [(0, [2, 3], [2, 3]), (1, [2, 3], [2, 1])],
)
sweep("Concat", lambda a, b: raw("Concat")(0, [a, b]), [([1, 2], [3, 2])])
sweep(
    "ConcatOffset",
    lambda *shapes: raw("ConcatOffset")(1, list(shapes)),
    [(ints([2, 3]), ints([2, 4]), ints([2, 1]))],
)
sweep(
    "stack",
    lambda axis, *xs: tf.stack(list(xs), axis),
    [(0, [], []), (-1, [2, 3], [2, 3]), (0, [2], [3])],
    dtypes=FEW,
)
sweep("parallel_stack", lambda a, b: tf.parallel_stack([a, b]), [([2], [2])], shapes=("known",))
sweep(
    "unstack", tf.unstack, [[2, 3], ([2, 3], {"axis": -1}), ([2], 2), ([2], 3)], dtypes=FEW, shapes=ANY_RANK
)
sweep(
    "split",
    tf.split,
    [
        ([4, 3], 2),
        ([2, 6], const([1, -1, 0]), -1),
        ([3], ints([1, 2])),
        ([2, 2], 2, ints(1)),
        ([3], 2),
        ([3], const([1, 1])),
    ],
    dtypes=FEW,
    gradients=2,
)

for function in (tf.stop_gradient, tf.guarantee_const):
    sweep(function.__name__, function, [[2, 3]], dtypes=FEW)
sweep("PreventGradient", raw("PreventGradient", message="no"), [[2]])
sweep("Snapshot", raw("Snapshot"), [[2]])
sweep("identity_n", lambda *xs: tf.identity_n(list(xs)), [([2], strings([1]), booleans([]))])
sweep(
    "bitcast",
    tf.bitcast,
    [([2, 3], tf.uint8), ([2, 2], tf.int64), ([], tf.int32), ([3], tf.int64)],
    gradients=0,
)
sweep("fingerprint", tf.fingerprint, [normal([2, 3], "int32"), strings([3]), strings([2, 2])])

for name, function in {
    "index": lambda s: [
        s[0],
        s[::-1],
        s[None, 1:],
        tf.slice(s, [1], [-1]),
        tf.gather(s, [2, 0]),
        tf.gather(s, 1),
    ],
    "join": lambda s: [tf.concat([s, [7]], 0), tf.stack([s, s], 1), tf.stack([s[0], 2]), tf.unstack(s)],
    "reshape": lambda s: [tf.reshape(s, [-1, 1]), tf.squeeze(tf.expand_dims(s, 0)), tf.transpose([s, s])],
    "repeat": lambda s: [
        tf.tile(s, [2]),
        tf.fill([2], s[0]),
        tf.reverse(s, [0]),
        tf.shape(s),
        tf.size(s[: s[0]]),
    ],
    "choose": lambda s: [
        tf.where(s > 2, s, -s),
        tf.where_v2(s > 2, s, 0),
        tf.dynamic_stitch([[0, 1, 2], 1], [s, 9]),
    ],
}.items():
    sweep("host " + name, on_host(function), [[2, 3, 4]], shapes=("partial",))
sweep(
    "host strings",
    lambda s: [s[0], tf.stack([s[1], s[0]]), tf.gather(s, 1)],
    [given(np.array([b"a\0", b""], object))],
)
sweep(
    "host errors",
    lambda x, function: function(tf.shape(x)),
    [
        (shape, function)
        for shape in ([1, 0], [2, 3])
        for function in (
            lambda s: s[s[1]],
            lambda s: tf.gather(s, 1 - s),
            lambda s: tf.concat([[s], [s[s[1] :]]], 0),
        )
    ],
    shapes=("partial",),
)
