"""Math along axes: reductions, scans, segments, counts, sequences, clipping and products."""

import numpy as np
import tensorflow as tf

from tests.sweep import booleans, const, given, indices, nonzero, positive, raw, sweep

DOUBLE = ["float64", "float32"]
MIXED = ["float32", "int32"]
EVERY_SHAPE = ["known", "partial", "unknown"]


def ids(*values):
    return given(np.array(values, np.int32))


AXES = [
    [2, 3],
    ([2, 3, 2], const([0, -1])),
    ([2, 3, 2], {"axis": 1, "keepdims": True}),
    ([2, 3, 2], ids(2, 1)),
    ([2, 3], const([])),
    ([2, 3], 2),
]
for name in ["sum", "mean", "prod", "max", "min"]:
    reduce = getattr(tf, "reduce_" + name)
    sweep("reduce_" + name, reduce, AXES, dtypes=MIXED, shapes=EVERY_SHAPE)
    sweep(
        "reduce_" + name + "_twice",
        reduce,
        [([2, 3], 1)],
        dtypes=["float64", "float16"],
        domain=nonzero,
        gradients=2,
    )
    sweep("reduce_" + name + "_empty", reduce, [([0, 2], 0), ([0, 2], 1)], dtypes=MIXED, gradients=0)
for name in ["reduce_max", "reduce_min"]:
    sweep(name + "_nan", getattr(tf, name), [(given([[1, np.nan], [np.nan, 2]]), 1)], gradients=0)
for name in ["sum", "mean", "prod"]:
    sweep("reduce_" + name + "_complex", getattr(tf, "reduce_" + name), [([2, 3], 0)], dtypes=["complex64"])
for name in ["reduce_all", "reduce_any"]:
    sweep(name, getattr(tf, name), [booleans([2, 3]), (booleans([3, 2]), 1), (booleans([0, 2]), 0)])
for name in ["reduce_logsumexp", "reduce_std", "reduce_variance", "reduce_euclidean_norm"]:
    sweep(name, getattr(tf.math, name), AXES[:3], shapes=EVERY_SHAPE)
sweep(
    "count_nonzero",
    tf.count_nonzero,
    [given([[0, 1], [2, 3]]), (given(["", "a"]), {"dtype": tf.int32})],
    dtypes=MIXED,
)
for name in ["argmax", "argmin"]:
    cases = [[3, 2], ([2, 3], {"axis": -1, "output_type": tf.int32}), given([1, 3, 3, 1]), [0], ([2, 3], 2)]
    sweep(name, getattr(tf, name), cases, dtypes=MIXED)
    sweep(name + "_nan", getattr(tf, name), [given([1, np.nan, 2, 0])])

SCANS = [[3, 2], ([2, 3], -1, True), ([2, 3], 1, True, True), ([3], {"reverse": True}), ([2], 1)]
sweep("cumsum", tf.cumsum, SCANS + [([0], 0, True)], dtypes=MIXED)
sweep("cumprod", tf.cumprod, SCANS, dtypes=["float64", "int32"], domain=nonzero, gradients=2)
sweep("cumulative_logsumexp", tf.math.cumulative_logsumexp, SCANS[:4], dtypes=["float64"])

for kind in ["sum", "mean", "prod", "max", "min"]:
    cases = [([4, 2], ids(0, 0, 2, 2)), (given([1, 1, 2]), ids(1, 1, 3)), ([2], ids(1, 0)), ([2], ids(0))]
    sweep("segment_" + kind, getattr(tf, "segment_" + kind), cases, dtypes=MIXED)
for kind in ["sum", "prod", "max", "min", "mean", "sqrt_n"]:
    cases = [
        ([4, 2], ids(2, -1, 0, 2), 4),
        (given([0, 2, 0, 0, 3, 3]), ids(0, 0, 1, 1, 2, 2), 3),
        ([2], ids(0, 3), 3),
    ]
    sweep("unsorted_segment_" + kind, getattr(tf, "unsorted_segment_" + kind), cases, dtypes=MIXED)
sweep(
    "unsorted_segment_sum_ranks",
    tf.unsorted_segment_sum,
    [([2, 3, 2], indices([2, 3], 4), 4), ([0, 2], ids(), 2)],
)
for kind in ["sum", "mean", "sqrt_n"]:
    cases = [
        ([4, 2], ids(3, 0, 3), ids(0, 0, 2)),
        ([4, 2], ids(3, 0, 3), ids(1, 1, 1), {"num_segments": 3}),
        ([4], ids(4), ids(0)),
        ([4], ids(1), ids(2), {"num_segments": 2}),
    ]
    sweep("sparse_segment_" + kind, getattr(tf, "sparse_segment_" + kind), cases)
for name in ["SparseSegmentMeanGrad", "SparseSegmentSqrtNGrad"]:
    sweep(name, raw(name), [([2, 2], ids(3, 0, 3), ids(0, 0, 1), 4)], gradients=0)

sweep(
    "bincount",
    tf.bincount,
    [indices([9], 4), ids(), ids(-1), (ids(1, 5, 1), {"maxlength": 3}), (ids(1, 0, 1), [3], 4)],
)
sweep(
    "Bucketize",
    raw("Bucketize", boundaries=[0.0, 1.5, 2.0]),
    [given([[-1, 0], [2, 1]])],
    dtypes=MIXED,
    gradients=0,
)
HISTOGRAMS = [(given([[-1, 0, 3], [4, 7, 9]]), given([0, 7]), 3)]
sweep("histogram_fixed_width", tf.histogram_fixed_width, HISTOGRAMS + [([3], given([1, 0]))], dtypes=MIXED)
sweep("histogram_fixed_width_bins", tf.histogram_fixed_width_bins, HISTOGRAMS)
sweep(
    "confusion_matrix",
    tf.confusion_matrix,
    [
        (indices([6], 3), indices([6, 1], 3)),
        (indices([6], 3), indices([6], 3), {"num_classes": 4, "dtype": tf.float32, "weights": positive([6])}),
        (ids(-1), ids(0)),
        (ids(0), ids(2), 2),
    ],
    gradients=0,
)

sweep(
    "range",
    tf.range,
    [given(4), (given(5), 0, -2), (0, 1, 0.1), (3, {"dtype": tf.int64}), (given(5), 2)],
    dtypes=MIXED,
)
sweep("linspace", tf.linspace, [([], [], 5), ([], [], 1), ([], [], 0)], dtypes=DOUBLE)
sweep("add_n", lambda *terms: tf.add_n(terms), [[2], ([2, 3], [2, 3], [2, 3]), ([2], [1])], dtypes=MIXED)
sweep("accumulate_n", lambda *terms: tf.accumulate_n(terms), [[2], ([2, 3], [2, 3])])

sweep("clip_by_value", tf.clip_by_value, [([2, 3], -1, 1), ([2, 3], [3], 2), ([3], [2, 3], 1)], dtypes=MIXED)
sweep("ClipByValue", raw("ClipByValue"), [([4], -0.5, 0.5), ([4], [4], [4])], gradients=0)
sweep("clip_by_norm", tf.clip_by_norm, [([2, 3], 1.0), ([2, 3], 1.5, const([1])), (given([0, 0]), 1)])
sweep("clip_by_average_norm", tf.clip_by_average_norm, [([2, 3], 0.1)])
sweep("global_norm", lambda a, b: tf.global_norm([a, None, b]), [([2, 3], [2])], dtypes=DOUBLE)
sweep(
    "clip_by_global_norm",
    lambda a, b, limit: tf.clip_by_global_norm([a, tf.IndexedSlices(b, tf.constant([0, 2]))], limit),
    [([2, 3], [2], 1.0), ([2], [2], 100)],
)

PRODUCTS = ["float64", "int32", "complex64"]
for flags in [{}, {"transpose_a": True}, {"adjoint_b": True}, {"adjoint_a": True, "transpose_b": True}]:
    cases = [([3, 3], [3, 3], flags), ([2, 3, 3], [3, 3], flags), ([2, 1, 3, 3], [2, 3, 3], flags)]
    sweep("_".join(["matmul", *sorted(flags)]), tf.matmul, cases, dtypes=PRODUCTS, gradients=2)
sweep(
    "matmul_edges",
    tf.matmul,
    [([2, 0], [0, 3]), ([2, 3], [2, 3]), ([2, 3], [3]), ([2, 3], [3, 1])],
    shapes=EVERY_SHAPE,
)
sweep("matmul_sparse", tf.matmul, [([3, 2], [3, 4], {"transpose_a": True, "b_is_sparse": True})])
sweep("BatchMatMul", raw("BatchMatMul", adj_y=True), [([2, 3, 4], [2, 1, 4]), ([1, 2, 2], [3, 2, 2])])
sweep("matvec", tf.linalg.matvec, [([2, 3, 4], [4]), ([3, 2], [3], True)])
sweep("cross", tf.cross, [([2, 3], [2, 3]), ([2], [2])], dtypes=MIXED)
sweep(
    "tensordot",
    tf.tensordot,
    [
        ([2, 3, 4], [4, 2], 1),
        ([2], [3], 0),
        ([2, 3, 4], [4, 2, 2], const([[0, -1], [1, 0]])),
        ([2, 3], [2, 4], const([0, 0])),
        ([2, 3], [3, 2], given(np.array([[1], [0]], np.int32))),
        ([2], [2], 2),
    ],
    shapes=EVERY_SHAPE,
)
sweep(
    "einsum",
    tf.einsum,
    [
        ("ij,jk->ik", [2, 3], [3, 4]),
        ("bij,bkj->bki", [2, 3, 4], [2, 2, 4]),
        ("btd,dhk->bhtk", [2, 3, 4], [4, 2, 2]),
        ("...j,jk", [2, 2, 3], [3, 2]),
        ("...ij,...jk->...ik", [2, 2, 3], [2, 3, 2]),
        ("ij,jk,kl->li", [2, 3], [3, 2], [2, 4]),
        ("i,j->ij", [2], [3]),
        ("i,i", [3], [3]),
        ("ijk->ki", [2, 3, 4]),
        ("ii", [3, 3]),
        ("ii->i", [3, 3]),
        ("ij->k", [2, 3]),
    ],
)
sweep("einsum_shared_axis", tf.einsum, [("ij,jk,jl->il", [2, 3], [3, 2], [3, 4])], ops=False)
sweep("Einsum", lambda a, b: raw("Einsum", equation="ij,kj->ki")([a, b]), [([2, 3], [4, 3])], gradients=0)
