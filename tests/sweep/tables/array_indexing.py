"""Slicing, gathering, scattering, selecting, padding and tiling."""

import numpy as np
import tensorflow as tf

from tests.sweep import booleans, const, given, indices, raw, sweep

MOVED = ("float32", "float16", "int64", "uint8", "complex64", "bool", "string")
FEW = ("float32", "int32", "string")
ANY_RANK = ("known", "partial", "unknown")


def ints(value):
    return given(value, "int32")


def subscript(x, key):
    return x[key]


KEYS = [
    np.s_[1],
    np.s_[-1, 1:, ::2],
    np.s_[::-1, 2:0:-1, -9:9:3],
    np.s_[None, ..., 3:-9:-2, None],
    np.s_[0, None, ::-2, ..., 1],
    np.s_[:, 2:1],
    np.s_[()],
    np.s_[2],
    np.s_[:, -4],
    np.s_[0, 0, 0, 0],
    np.s_[::0],
    np.s_[..., 0, ...],
    np.s_[1.0],
]
sweep("getitem", subscript, [([2, 3, 4], const(key)) for key in KEYS], gradients=2)
sweep("getitem dtypes", subscript, [([2, 3], const(np.s_[1, ::-1]))], dtypes=MOVED, shapes=ANY_RANK)
sweep(
    "getitem tensors",
    lambda x, i: [x[i], x[:, i:], x[1:, :i], x[::i]],
    [([3, 4], ints(2)), ([3, 4], given(-1, "int64")), ([3, 4], ints(3)), ([3, 4], ints([1]))],
)
sweep("getitem mask", subscript, [([3, 2], booleans([3]))])
sweep(
    "strided_slice",
    tf.strided_slice,
    [([3, 4], const([0, 1]), const([2, -1])), ([3], ints([2]), ints([0]), ints([-1]))],
)
sweep(
    "slice",
    tf.slice,
    [
        ([3, 4], const([1, 1]), const([-1, 2])),
        ([3, 4], ints([3, 0]), const([0, -1])),
        ([3, 4], const([0, 0]), ints([1, 2])),
        ([3], const([2]), const([2])),
        ([3], ints([-1]), const([1])),
    ],
    dtypes=FEW,
    gradients=2,
    shapes=ANY_RANK,
)

sweep("gather", tf.gather, [([4, 3], indices([5], 4))], dtypes=MOVED, shapes=ANY_RANK)
sweep(
    "gather edges",
    tf.gather,
    [
        ([4, 3], ints(1)),
        ([4], indices([2, 2], 4, "int64")),
        ([4, 3], indices([0], 4)),
        ([2, 4, 3], indices([2, 2], 4), {"axis": 1}),
        ([2, 3], ints(2), {"axis": -1}),
        ([2, 3], ints([1, 1]), {"axis": ints(1)}),
        ([2, 3, 2], indices([2, 4], 3), {"batch_dims": 1}),
        ([4], ints([4])),
        ([4, 2], ints([-1])),
        ([4, 2], ints([2]), {"axis": 1}),
    ],
)
# 1.15.5's gradient is wrong here, so tests/ops/array checks ours.
sweep(
    "gather after batches",
    tf.gather,
    [([2, 3, 4], indices([2, 2], 4), {"batch_dims": 1, "axis": 2})],
    gradients=0,
)
sweep("Gather", raw("Gather"), [([4, 3], indices([2, 2], 4))])
sweep("batch_gather", tf.batch_gather, [([2, 3, 2], indices([2, 4], 3))], ops=False)
sweep(
    "gather_nd",
    tf.gather_nd,
    [
        ([3, 4], indices([5, 2], 3)),
        ([3, 4], indices([2, 1], 3)),
        ([3, 4, 2], indices([2, 2, 2], 3, "int64")),
        ([3, 4], indices([0, 2], 3)),
        ([3, 4], ints([[0, 4]])),
        ([3], ints([[-1]])),
        ([3], ints([[0, 0]])),
    ],
    dtypes=FEW,
)
sweep(
    "gather_nd batches",
    tf.gather_nd,
    [
        ([2, 3, 4], indices([2, 5, 1], 3), {"batch_dims": 1}),
        ([2, 3, 4], indices([2, 3, 1], 4), {"batch_dims": 2}),
    ],
    ops=False,
    shapes=("known",),
)
sweep(
    "scatter_nd",
    tf.scatter_nd,
    [
        (ints([[1], [3], [1]]), [3, 2], const([4, 2])),
        (indices([2, 2, 2], 3), [2, 2], ints([3, 3])),
        (ints([[4]]), [1], const([4])),
        (ints([[0]]), [2], const([4])),
    ],
    dtypes=("float32", "int64"),
    gradients=2,
)
for name, function in {
    "tensor_scatter_add": tf.tensor_scatter_add,
    "tensor_scatter_sub": tf.tensor_scatter_sub,
    "tensor_scatter_update": tf.tensor_scatter_update,
    "ScatterNdNonAliasingAdd": raw("ScatterNdNonAliasingAdd"),
}.items():
    sweep(
        name,
        function,
        [([3, 2], ints([[2], [0]]), [2, 2]), ([3, 2], ints([[0, 2]]), [1])],
        dtypes=("float32", "int32"),
    )

sweep("where", tf.where, [booleans([2, 3]), given([0, 2, 0]), booleans([0])], shapes=ANY_RANK)
sweep(
    "where select",
    tf.where,
    [
        (booleans([3, 2]), [3, 2], [3, 2]),
        (booleans([3]), [3, 3], [3, 3]),
        (booleans([]), [2], [2]),
        (booleans([3]), [3], [1]),
        (booleans([2]), [3, 2], [3, 2]),
    ],
    dtypes=FEW,
    gradients=2,
    shapes=ANY_RANK,
)
sweep(
    "where_v2",
    tf.where_v2,
    [(booleans([3]), [2, 1], []), (booleans([2, 2]), [2, 2], [2]), booleans([3])],
    dtypes=FEW,
)
sweep(
    "boolean_mask",
    tf.boolean_mask,
    [
        ([3, 2], booleans([3])),
        ([3, 2], booleans([3, 2])),
        ([2, 3, 2], booleans([3]), {"axis": 1}),
        ([3], booleans([])),
    ],
    dtypes=FEW,
)
sweep(
    "sequence_mask", tf.sequence_mask, [ints([1, 3, 0]), (ints([[1], [5]]), 3, tf.float32), indices([0], 1)]
)
sweep(
    "dynamic_partition",
    tf.dynamic_partition,
    [([5, 2], indices([5], 2), 3), ([2, 2], indices([2, 2], 2), 2), ([2], ints(1), 2), ([1], ints([2]), 2)],
    dtypes=FEW,
)
for name, function in {
    "dynamic_stitch": tf.dynamic_stitch,
    "ParallelDynamicStitch": raw("ParallelDynamicStitch"),
}.items():
    sweep(
        name,
        lambda i, j, a, b, stitch=function: stitch([i, j], [a, b]),
        [
            (const([2, 0]), const(1), [2, 3], [3]),
            (ints([[0, 3]]), ints([1, 2]), [1, 2], [2]),
            (ints([-1]), ints([0]), [1], [1]),
        ],
        dtypes=FEW,
    )

for mode in ("CONSTANT", "REFLECT", "SYMMETRIC"):
    amounts = [const([[1, 0], [2, 2]]), ints([[0, 0], [3, 1]]), ints([[0, -1], [0, 0]]), const([[1, 1]])]
    sweep("pad " + mode, tf.pad, [([2, 3], paddings, mode) for paddings in amounts], dtypes=FEW, gradients=2)
sweep(
    "pad value", tf.pad, [([2], const([[1, 2]]), {"constant_values": given(7)})], dtypes=("float32", "int64")
)
sweep("pad empty", tf.pad, [([0, 2], const([[0, 0], [1, 0]])), ([0], const([[1, 1]]))], shapes=ANY_RANK)
sweep("pad partly known", lambda x, n: tf.pad(x, [[1, 1], [0, n]]), [([2, 3], ints(2))])
sweep(
    "tile",
    tf.tile,
    [
        ([2, 3], const([2, 2])),
        ([1, 3], ints([4, 1])),
        ([2], const([0])),
        ([2, 3], const([2])),
        ([2], ints([-1])),
    ],
    dtypes=FEW,
    gradients=2,
    shapes=ANY_RANK,
)
sweep(
    "broadcast_to",
    tf.broadcast_to,
    [([3, 1], const([2, 3, 2])), ([], ints([2])), ([2], const([3]))],
    dtypes=FEW,
)
sweep(
    "repeat",
    tf.repeat,
    [([2, 3], 2), ([2, 3], const([1, 0, 2]), 1), ([2, 3], ints([2, 1]), 0), ([2, 3], 2, -1)],
    shapes=("known",),
)
sweep(
    "repeat_ops",
    tf.repeat,
    [
        ([2, 3], 2),
        ([2, 3], ints([2, 1]), 0),
        ([2, 3], 2, -1),
        ([], ints([3]), 0),
        ([2], given([1, 2], "int64")),
    ],
)
sweep(
    "meshgrid",
    tf.meshgrid,
    [([2], [3]), ([2], [3], [1], {"indexing": "ij"}), [2]],
    dtypes=("float32", "int32"),
)


def without_static_shapes(build):
    """Those that 1.15.5 gives the unique slices of a matrix are wrong."""
    return lambda *inputs: [tf.placeholder_with_default(each, None) for each in build(*inputs)]


for op_type in ("UniqueV2", "UniqueWithCountsV2"):
    sweep(
        op_type,
        without_static_shapes(raw(op_type)),
        [(given([[1, 2, 1], [0, 3, 0], [1, 2, 1]]), const(np.int32(axis))) for axis in ([0], [-1], [])]
        + [(given([3, 1, 3]), const(np.int32(axis))) for axis in ([0], [])],
        gradients=0,
    )
