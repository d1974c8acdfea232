"""Ops that stored graphs hold, and that evergraph's own builders do not add."""

import numpy as np
import tensorflow as tf

from tests.sweep import between, const, given, raw, sweep


def longs(*values):
    return given(np.array(values, np.int64))


def ints(*values):
    return given(np.array(values, np.int32))


def row(name, function, cases, **options):
    sweep(name, function, cases, **dict({"gradients": 0}, **options))


MOVED = ("float32", "int64", "string")
OUTER, INNER = longs(0, 2, 2, 3), longs(0, 1, 4, 5)

row(
    "RaggedGather",
    lambda at, values, *splits: raw("RaggedGather", OUTPUT_RAGGED_RANK=len(splits) + at.shape.ndims - 1)(
        list(splits), values, at
    ),
    [
        (ints(2, 0, 1, 0), [5, 2], INNER),
        (ints([2, 0], [1, 0]), [5], OUTER, INNER),
        (ints(), [5], INNER),
        (ints(3), [5], INNER),
        (ints(0), [4], INNER),
    ],
    dtypes=MOVED,
)
row(
    "RaggedRange",
    raw("RaggedRange"),
    [
        (given([0, 5, 2]), given([4, 0, 2]), given([1, -2, 1])),
        (given(1), given([8, 0]), given(3)),
        (given(1), given(3), given(1)),
        (given([1]), given([3]), given([0])),
    ],
    dtypes=("int32", "float32"),
)
row(
    "RaggedTensorToSparse",
    lambda values, *splits: raw("RaggedTensorToSparse")(list(splits), values),
    [([5], INNER), ([5, 2], OUTER, INNER), ([0], longs(0, 0)), ([6], INNER)],
    dtypes=MOVED,
)


def to_tensor(shape, values, default, kinds, *partitions):
    return raw("RaggedTensorToTensor", row_partition_types=kinds.split())(
        tf.constant(shape, tf.int64), values, default, list(partitions)
    )


row(
    "RaggedTensorToTensor",
    to_tensor,
    [
        (-1, [5], [], "ROW_SPLITS", INNER),
        (const([4, 2, -1]), [5, 2], [2], "ROW_SPLITS", INNER),
        (-1, [5], [], "ROW_SPLITS ROW_SPLITS", OUTER, INNER),
        (-1, [3], [], "FIRST_DIM_SIZE VALUE_ROWIDS", given(np.int64(4)), longs(0, 0, 2)),
    ],
    dtypes=MOVED,
)

row("DeepCopy", raw("DeepCopy"), [[2, 3], []], dtypes=MOVED)
for name in ("InplaceUpdate", "InplaceAdd", "InplaceSub"):
    row(
        name,
        lambda x, i, v, name=name: raw(name)(raw("DeepCopy")(x), i, v),
        [([4, 2], ints(3, 0, 3), [3, 2]), ([4], ints(-1, 5), [2]), ([4, 2], ints(0), [1, 3])],
        dtypes=("float32", "int32"),
    )
row(
    "unicode_script",
    tf.strings.unicode_script,
    [ints(*range(-1, 0x20000, 37), 0x10FFFF, 0x110000), const(65)],
)
row(
    "DataFormatDimMap",
    raw("DataFormatDimMap"),
    [ints(*range(-4, 4)), (ints(0, 1, 2, 3), {"src_format": "NCHW", "dst_format": "HWNC"})],
)
row(
    "DataFormatVecPermute",
    raw("DataFormatVecPermute"),
    [
        ints(5, 6, 7, 8),
        (ints([1, 2], [3, 4], [5, 6], [7, 8]), {"src_format": "NCHW", "dst_format": "NHWC"}),
        ints(1),
    ],
)
sweep(
    "QuantizeAndDequantizeV3",
    raw("QuantizeAndDequantizeV3"),
    [([9], -1.0, 1.5, 4), (between(0, 2, [9]), 0.0, 0.0, 3, {"range_given": False, "signed_input": False})],
)
row(
    "BoostedTreesBucketize",
    lambda x, limits: raw("BoostedTreesBucketize")([x], [limits]),
    [(given([-9, -1, -0.5, 0, 0.3, 2, 9]), given([-1, 0, 2]))],
)
