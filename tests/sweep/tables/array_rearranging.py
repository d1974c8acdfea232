"""Reversing, sorting, diagonals, block moves, patches and quantization."""

import numpy as np
import tensorflow as tf

from tests.sweep import between, const, given, indices, raw, strings, sweep

FEW = ("float32", "int32", "string")
REAL = ("float32", "int64")
ANY_RANK = ("known", "partial", "unknown")


def ints(value):
    return given(value, "int32")


sweep(
    "reverse",
    tf.reverse,
    [([2, 3], const([0, -1])), ([2, 3], ints([1])), ([2], const([0, 0])), ([2], ints([1]))],
    dtypes=FEW,
)
sweep("Reverse", raw("Reverse"), [([2, 3], const([False, True]))])
sweep(
    "reverse_sequence",
    tf.reverse_sequence,
    [
        ([3, 4, 2], ints([2, 0, 4]), 1),
        ([4, 2, 3], const([2, 3, 4]), {"seq_dim": 0, "batch_dim": 2}),
        ([1, 2], ints([3]), 1),
    ],
    dtypes=REAL,
    gradients=2,
)
sweep("roll", tf.roll, [([4], 5, 0), ([2, 3], const([1, -1, 3]), const([0, 1, 1])), ([2], 1, 1)], dtypes=REAL)
for function in (tf.sort, tf.argsort):
    sweep(function.__name__, function, [[2, 5], ([4, 2, 3], 0, "DESCENDING"), ([2], 0, "UP")], dtypes=REAL)
sweep("sort unknown rank", tf.sort, [([3, 2], 0)], shapes=("unknown",), ops=False)
sweep(
    "searchsorted",
    tf.searchsorted,
    [(given([[0, 1, 1, 3]]), given([[1, 2, 5]])), (given([0, 1, 1]), given([1, -1]), "right", tf.int64)],
    dtypes=REAL,
    gradients=0,
)
sweep(
    "invert_permutation",
    tf.invert_permutation,
    [ints([2, 0, 1]), ints([0, 0]), ints([0, 2]), indices([0], 1)],
)
sweep("unravel_index", tf.unravel_index, [(ints([5, 1]), const([2, 3])), (ints(4), ints([2, 3]))])
for function in (tf.unique, tf.unique_with_counts):
    cases = [
        given([3, 1, 3, 2, 1]),
        (strings([9]), tf.int64),
        [0],
        [2, 2],
        given(np.float32([np.nan, 0, np.nan, -0.0])),
    ]
    sweep(function.__name__, function, cases, dtypes=REAL, gradients=0)
sweep("setdiff1d", tf.setdiff1d, [(ints([3, 1, 3, 2]), ints([2, 5])), (strings([6]), strings([3]), tf.int64)])

sweep("diag", tf.diag, [[3], [2, 2], []], dtypes=REAL, gradients=2)
sweep("diag_part", tf.diag_part, [[3, 3], [2, 3, 2, 3], [2, 3], [2]], dtypes=REAL)
sweep("matrix_diag", tf.matrix_diag, [[3], [2, 2], []], dtypes=("float32", "bool"), shapes=ANY_RANK)
sweep("matrix_diag_part", tf.matrix_diag_part, [[3, 3], [2, 2, 3], [2]], dtypes=REAL, shapes=ANY_RANK)
sweep("matrix_set_diag", tf.matrix_set_diag, [([2, 3, 2], [2, 2]), ([2, 2], [3])], dtypes=REAL)
sweep(
    "matrix_band_part",
    tf.matrix_band_part,
    [([2, 3, 4], -1, 0), ([3, 3], 1, ints(1)), ([3, 3], 0, -1), ([2, 2], 3, 0)],
)
sweep(
    "eye",
    tf.eye,
    [2, (2, 3, const([2])), ints(2), (ints(3), 2), (2, {"batch_shape": ints([2]), "dtype": tf.int32}), 2.0],
)
# 1.15.5 counts an unknown size as -1 in these, and fails to build their gradients: see tests/ops/array.
sweep(
    "MatrixDiagV2",
    raw("MatrixDiagV2"),
    [([2, 3], 1, -1, -1, 9.0), ([2, 3], const([-1, 0]), 3, 4, 0.0), ([2], -1, -1, 2, 0.0)],
    gradients=0,
    shapes=("known",),
)
sweep(
    "MatrixDiagPartV2",
    raw("MatrixDiagPartV2"),
    [([2, 3, 4], const([-1, 2]), 9.0), ([3, 3], 1, 0.0)],
    gradients=0,
    shapes=("known",),
)
sweep(
    "MatrixSetDiagV2",
    raw("MatrixSetDiagV2"),
    [([3, 4], [2, 3], const([0, 1])), ([3, 3], [2], -1)],
    gradients=0,
    shapes=("known",),
)

sweep(
    "space_to_depth", tf.space_to_depth, [([2, 4, 2, 3], 2), ([1, 3, 2, 1], 2)], dtypes=REAL, shapes=ANY_RANK
)
sweep(
    "depth_to_space", tf.depth_to_space, [([2, 1, 2, 12], 2), ([1, 1, 1, 3], 2)], dtypes=REAL, shapes=ANY_RANK
)
MARGINS = const([[1, 1], [0, 1]])
sweep("space_to_batch", tf.space_to_batch, [([2, 2, 3, 2], MARGINS, 2)], shapes=ANY_RANK)
sweep("batch_to_space", tf.batch_to_space, [([8, 2, 2, 2], MARGINS, 2)], shapes=ANY_RANK)
sweep("SpaceToBatch", raw("SpaceToBatch", block_size=2), [([2, 2, 3, 2], MARGINS)])
sweep("BatchToSpace", raw("BatchToSpace", block_size=2), [([8, 2, 2, 2], MARGINS)])
sweep(
    "space_to_batch_nd",
    tf.space_to_batch_nd,
    [
        ([2, 4, 3, 2], const([3, 2]), MARGINS),
        ([2, 3], const([2]), ints([[1, 0]])),
        ([1, 3], const([2]), const([[0, 0]])),
    ],
    dtypes=REAL,
)
sweep(
    "batch_to_space_nd",
    tf.batch_to_space_nd,
    [
        ([12, 2, 2, 2], const([3, 2]), MARGINS),
        ([4, 2], ints([2]), ints([[1, 0]])),
        ([3, 2], const([2]), const([[0, 0]])),
    ],
    dtypes=REAL,
)
sweep(
    "required_space_to_batch_paddings",
    tf.required_space_to_batch_paddings,
    [(const([5, 6]), const([2, 4])), (ints([5, 6]), const([3, 4]), MARGINS)],
)
sweep(
    "extract_image_patches",
    tf.extract_image_patches,
    [
        ([2, 5, 4, 2], const([1, 2, 3, 1]), const([1, 2, 1, 1]), const([1, rate, 1, 1]), padding)
        for rate in (1, 2)
        for padding in ("SAME", "VALID")
    ],
    dtypes=REAL,
)
sweep(
    "extract_volume_patches",
    tf.extract_volume_patches,
    [
        ([1, 3, 4, 3, 2], const([1, 2, 2, 2, 1]), const([1, 1, 2, 2, 1]), padding)
        for padding in ("SAME", "VALID")
    ],
)

sweep(
    "fake_quant_with_min_max_args",
    tf.fake_quant_with_min_max_args,
    [[2, 3], ([9], -0.7, 1.1, 3), ([9], 0.2, 1.1, 4, True), ([2], 1, 0)],
)
sweep(
    "fake_quant_with_min_max_vars",
    tf.fake_quant_with_min_max_vars,
    [([3, 3], given(-0.7), given(0.6), 3), ([3], given(0), given(0))],
)
sweep(
    "fake_quant_with_min_max_vars_per_channel",
    tf.fake_quant_with_min_max_vars_per_channel,
    [([5, 2], between(-1, 0, [2]), between(0.1, 1, [2]), 4)],
    shapes=("known",),
)
sweep(
    "fake_quant args gradient", tf.fake_quant_with_min_max_args_gradient, [([9], [9], -0.5, 0.5)], gradients=0
)
sweep(
    "fake_quant vars gradient", tf.fake_quant_with_min_max_vars_gradient, [([9], [9], -0.5, 0.5)], gradients=0
)
sweep(
    "fake_quant per_channel gradient",
    tf.fake_quant_with_min_max_vars_per_channel_gradient,
    [([5, 2], [5, 2], const([-0.5, -1.0]), const([0.5, 0.2]))],
    gradients=0,
)
sweep(
    "quantize_and_dequantize",
    tf.quantization.quantize_and_dequantize,
    [
        ([9], 0.0, 0.0, {"num_bits": 3}),
        ([9], -0.5, 1.0, {"num_bits": 3, "range_given": True, "narrow_range": True}),
        ([9], 0.0, 1.0, {"signed_input": False, "range_given": True, "round_mode": "HALF_UP"}),
    ],
)


def through_levels(x, dtype, mode):
    levels, low, high = tf.quantize(x, -0.7, 1.3, dtype, mode)
    return tf.dequantize(levels, low, high, mode), low, high


sweep(
    "quantize",
    through_levels,
    [
        ([9], dtype, mode)
        for dtype in (tf.qint8, tf.quint8)
        for mode in ("MIN_COMBINED", "MIN_FIRST", "SCALED")
    ],
    gradients=0,
)


def joined_levels(a, b):
    parts = zip(tf.quantize(a, -0.7, 1.3, tf.quint8), tf.quantize(b, -2.0, 0.9, tf.quint8))
    levels, low, high = tf.quantized_concat(0, *map(list, parts))
    return tf.dequantize(levels, low, high), low, high


sweep("quantized_concat", joined_levels, [([4], [5])], gradients=0)
