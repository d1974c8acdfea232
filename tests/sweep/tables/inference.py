import numpy as np
import tensorflow as tf

from tests.sweep import FLOATS, between, const, given, raw, sweep

# One image each: 1.15.5 computes the later ones of a batch wrongly.
PADS = const([[0, 0], [1, 2], [2, 1], [0, 0]])
for mode, strides, padding in [("REFLECT", [1, 1, 1, 1], "VALID"), ("SYMMETRIC", [1, 2, 2, 1], "SAME")]:
    window = {"mode": mode, "strides": strides, "padding": padding}
    sweep(
        "FusedPadConv2D_" + mode,
        raw("FusedPadConv2D", **window),
        [([1, 4, 5, 2], PADS, [3, 3, 2, 3])],
        dtypes=FLOATS,
    )
    sweep(
        "FusedResizeAndPadConv2D_" + mode,
        raw("FusedResizeAndPadConv2D", **window),
        [
            ([1, 3, 4, 2], const([5, 7]), PADS, [3, 3, 2, 3]),
            ([1, 3, 4, 2], const([6, 3]), PADS, [2, 3, 2, 1], {"resize_align_corners": True}),
        ],
    )


def drawn(dtype, shape, limit, seed):
    values = np.random.RandomState(seed).randint(*limit, size=shape)
    return given(np.asarray(values, dtype))


def bytes_(*shape, seed=0):
    return drawn(np.uint8, shape, (0, 256), seed)


def words(*shape):
    return drawn(np.int32, shape, (-90000, 130000), 0)


def quantized(op_type, **attrs):
    """The op, on integers that are taken as levels."""

    def as_levels(x):
        kinds = {tf.uint8: tf.quint8, tf.int32: tf.qint32}
        return tf.bitcast(x, kinds[x.dtype]) if isinstance(x, tf.Tensor) and x.dtype in kinds else x

    return lambda *inputs, **more: raw(op_type, **attrs)(*map(as_levels, inputs), **more)


def row(op_type, cases, **attrs):
    sweep(op_type, quantized(op_type, **attrs), cases, gradients=0, tolerance=1e-6)


RANGES = [(-1.3, 2.9, -0.4, 0.77), (0.0, 6.0, -5.1, 0.0), (-2.0, 2.0, 0.5, 3.0)]
WIDE = (-31234.5, 31234.5)

row(
    "RequantizationRange",
    [(words(40, 9), *WIDE), (words(2), -5.0, 900.0), (given(np.int32([7, 900000])), *WIDE)],
)
row("QuantizeDownAndShrinkRange", [(words(40, 9), *WIDE), (words(3), -70000.0, 70000.0)], out_type=tf.quint8)
row(
    "Requantize",
    [
        (words(40, 9), *WIDE, low, high)
        for low, high in [(-1.4, 1.9), (0.0, 0.6), (0.0, 0.0), (0.1, 1.0), (0.0, -1.0)]
    ],
    out_type=tf.quint8,
)
row(
    "QuantizedMatMul",
    [(bytes_(4, 30), bytes_(30, 5, seed=1), *ranges) for ranges in RANGES]
    + [(bytes_(3, 4), bytes_(2, 3, seed=1), *RANGES[0], {"transpose_a": True, "transpose_b": True})]
    + [(bytes_(3, 4), bytes_(3, 4), *RANGES[0])],
)
for name in ("QuantizedAdd", "QuantizedMul"):
    row(
        name,
        [(bytes_(20, 3), bytes_(20, 3, seed=1), *ranges) for ranges in RANGES]
        + [(bytes_(4, 5, 3), bytes_(3, seed=1), *RANGES[0]), (bytes_(9), bytes_(seed=1), *RANGES[0])]
        + [(bytes_(1), bytes_(2, 4, seed=1), *RANGES[0])],
    )
row(
    "QuantizedBiasAdd",
    [(bytes_(2, 20, 3), bytes_(3, seed=1), *ranges) for ranges in RANGES]
    + [(bytes_(2, 3), bytes_(2), *RANGES[0])],
    out_type=tf.qint32,
)
for name in ("QuantizedRelu", "QuantizedRelu6"):
    row(
        name,
        [(bytes_(5, 9), -3.3, 9.1), (bytes_(9), 1.0, 2.0), (words(9), -9e5, 9e5, {"out_type": tf.qint32})],
    )
row("QuantizedReshape", [(bytes_(4, 3), const([2, -1]), -1.0, 2.0), (bytes_(4, 3), const([5]), -1.0, 2.0)])
row(
    "QuantizedResizeBilinear",
    [
        (bytes_(2, 4, 5, 3), const([7, 8]), -1.0, 2.0),
        (bytes_(2, 7, 5, 2), const([3, 9]), -1.0, 2.0, {"align_corners": True}),
        (bytes_(1, 3, 4, 1), const([5, 6]), -1.0, 2.0, {"half_pixel_centers": True}),
        (words(1, 3, 4, 1), const([5, 6]), -1.0, 2.0),
        (between(-1, 2, [1, 3, 4, 1]), const([5, 6]), -1.0, 2.0),
    ],
)
row(
    "QuantizedInstanceNorm",
    [
        (bytes_(2, 4, 5, 3), -1.3, 2.9),
        (bytes_(1, 4, 5, 2), 0.0, 6.0, {"output_range_given": True, "given_y_min": -1.0, "given_y_max": 1.5}),
        (bytes_(1, 1, 1, 2), 0.0, 6.0),
        (bytes_(1, 2, 2, 2), 1.0, 1.0),
    ],
)
STATISTICS = [
    part for seed, low in enumerate([-1.0, 0.5, -2.0, -0.5]) for part in (bytes_(3, seed=seed), low, 2.0)
]
row(
    "QuantizedBatchNormWithGlobalNormalization",
    [
        (bytes_(2, 3, 4, 3), -3.0, 5.0, *STATISTICS, {"scale_after_normalization": scales})
        for scales in (False, True)
    ],
    out_type=tf.qint32,
    variance_epsilon=0.001,
)
