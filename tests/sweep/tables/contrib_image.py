"""tf.contrib.resampler, the warps and the rest of tf.contrib.image, and orthogonal kernels."""

import numpy as np
import tensorflow as tf
from tensorflow.contrib import framework, image
from tensorflow.contrib.image.python.ops import distort_image_ops
from tensorflow.contrib.image.python.ops.dense_image_warp import _interpolate_bilinear

from tests.sweep import DTYPE, FLOATS, between, booleans, const, given, indices, sweep, unit

WIDE = ["float32", "float64"]
EDGES = [[[-1, 0], [-0.5, -0.5], [0, 0], [1, 1], [3, 2], [3.5, 2.5], [4, 1], [1, 3], [6e4, 1], [np.nan, 1]]]

sweep(
    "resampler",
    tf.contrib.resampler.resampler,
    [
        ([2, 3, 4, 2], between(-2, 5, [2, 3, 5, 2])),
        ([2, 3, 4, 1], between(0, 2, [2, 2])),
        ([1, 3, 4, 2], given(EDGES)),
        ([2, 3, 4, 2], [3, 5, 2]),
        ([2, 3, 4, 2], [2, 5, 3]),
        ([2, 3, 4], [2, 5, 2]),
    ],
    dtypes=FLOATS,
    shapes=("known", "partial", "unknown"),
)
sweep(
    "dense_image_warp",
    image.dense_image_warp,
    [
        ([2, 3, 4, 2], [2, 3, 4, 2]),
        ([1, 2, 2, 1], between(-9, 9, [1, 2, 2, 2])),
        ([1, 3, 3, 1], given(np.zeros([1, 3, 3, 2]).tolist())),
        ([1, 3, 3, 1], given(np.ones([1, 3, 3, 2]).tolist())),
        ([2, 3, 4, 2], [1, 3, 4, 2]),
    ],
    dtypes=WIDE,
    ops=False,
    shapes=("known",),
)
# With an unknown batch size 1.15.5 forgets the other sizes too, so this compares only values.
sweep(
    "dense_image_warp of any batch",
    lambda x, flow: tf.reshape(image.dense_image_warp(x, flow), [-1]),
    [([2, 3, 4, 2], [2, 3, 4, 2])],
    ops=False,
    shapes=("partial",),
)
sweep(
    "interpolate_bilinear",
    _interpolate_bilinear,
    [([2, 4, 4, 2], between(-1, 5, [2, 6, 2]), {"indexing": order}) for order in ("ij", "xy", "yx")],
    shapes=("known",),
    ops=False,
)
sweep(
    "interpolate_spline",
    image.interpolate_spline,
    [([2, 6, 2], [2, 6, 3], [2, 4, 2], order, weight) for order in range(1, 7) for weight in (0.0, 0.1)],
    dtypes=["float64"],
    ops=False,
    tolerance=1e-5,
)
sweep(
    "sparse_image_warp",
    image.sparse_image_warp,
    [
        ([2, 5, 6, 2], between(0, 4, [2, 4, 2]), between(0, 4, [2, 4, 2]), options)
        for options in (
            {},
            {"interpolation_order": 1, "num_boundary_points": 1, "regularization_weight": 0.1},
            {"interpolation_order": 3, "num_boundary_points": 3, "regularization_weight": 0.1},
        )
    ],
    dtypes=["float64"],
    ops=False,
    shapes=("known",),
    tolerance=1e-5,
)
sweep(
    "connected_components",
    image.connected_components,
    [
        booleans([6, 7]),
        indices([3, 5, 4], 3),
        given([[0.5, 0.5, 0], [np.nan, np.nan, 0.5]]),
        given([["a", "", "a"], ["a", "b", "b"]]),
        given([[1.0, 2.0]]),
        indices([0, 2, 2], 2),
        [4],
    ],
    gradients=0,
    ops=False,
)
sweep(
    "bipartite_match",
    image.bipartite_match,
    [([4, 6], -1), ([6, 3], 4), ([4, 4], 0), ([5, 5], -1, 2), ([5, 5], 3, 0), ([0, 3], -1), ([3], -1)],
    gradients=0,
)
sweep(
    "adjust_hsv_in_yiq",
    distort_image_ops.adjust_hsv_in_yiq,
    [(unit([2, 3, 3]), 0.7, 1.3, 0.8), unit([2, 2, 2, 3]), unit([2, 2, 4]), unit([2, 3])],
)
sweep(
    "random_hsv_in_yiq",
    distort_image_ops.random_hsv_in_yiq,
    [
        (unit([2, 3, 3]), *limits)
        for limits in ([1.0, 0.5, 1.5, 0.7, 0.9], [0, 1, 1, 0.5, 2], [-1], [0, 2, 1])
    ],
    gradients=0,
)


def first_projective_op(x, interpolation):
    """Only stored graphs hold this op."""
    stored = tf.GraphDef()
    for name in ("x", "transforms"):
        stored.node.add(name=name, op="Placeholder").attr["dtype"].type = tf.float32.as_datatype_enum
    node = stored.node.add(name="y", op="ImageProjectiveTransform", input=["x", "transforms"])
    node.attr["dtype"].type, node.attr["interpolation"].s = tf.float32.as_datatype_enum, interpolation
    inputs = {"x:0": x, "transforms:0": tf.constant([[1, 0.2, 0.3, -0.1, 1, 0.4, 0, 0]])}
    return tf.import_graph_def(stored, inputs, ["y:0"])[0]


sweep(
    "ImageProjectiveTransform",
    first_projective_op,
    [([2, 4, 5, 2], b"NEAREST"), ([2, 4, 5, 2], b"BILINEAR")],
    ops=False,
)


def stereogram_pattern(depths, **options):
    """The colours are unseeded, so this gives which pixels of each row are equal, and the black ones."""
    sizes = {"output_image_shape": [60, 14, 1], "output_data_window": [50, 7], "convergence_dots_size": 2}
    picture = image.single_image_random_dot_stereograms(
        depths, **{"dots_per_inch": 11, "mu": 0.5, "number_colors": 1000, **sizes, **options}
    )
    # Two pictures, so that no pixels are equal by chance.
    again = image.single_image_random_dot_stereograms(
        depths + 0, **{"dots_per_inch": 11, "mu": 0.5, "number_colors": 1001, **sizes, **options}
    )
    both = tf.cast(tf.concat([picture, again], 2), tf.int32)
    equal = tf.reduce_all(tf.equal(both[:, :, None], both[:, None]), 3)
    return tf.reduce_sum(tf.cast(equal, tf.int32) * tf.range(60), 2), tf.equal(tf.reduce_max(both, 2), 0)


sweep(
    "single_image_random_dot_stereograms",
    stereogram_pattern,
    [
        [5, 9],
        ([5, 9], {"hidden_surface_removal": False, "convergence_dots_size": 0}),
        ([3, 4], {"normalize": False, "border_level": 0.5, "convergence_dots_size": 3}),
        ([3, 4], {"normalize_min": -1.0, "normalize_max": 2.0, "output_data_window": [60, 14]}),
    ],
    gradients=0,
    ops=False,
    shapes=("known",),
)


def initialized(kind, shape, dtype, **options):
    initializer = getattr(framework, kind)(dtype=dtype, **options)
    return initializer(shape), initializer(shape)


sweep(
    "convolutional_delta_orthogonal",
    lambda shape, dtype, **options: initialized("convolutional_delta_orthogonal", shape, dtype, **options),
    [
        (const(shape), DTYPE, options)
        for shape in ([3, 2, 4], [2, 3, 3, 3], [3, 1, 4, 2, 2], [3, 4, 2], [2, 2])
        for options in ({}, {"gain": 2.0, "seed": 7})
    ],
    dtypes=WIDE,
)
sweep(
    "convolutional_orthogonal",
    lambda rank, shape, dtype: initialized(
        f"convolutional_orthogonal_{rank}d", shape, dtype, gain=2.0, seed=7
    ),
    [(rank, const([size] * rank + [3, 5]), DTYPE) for rank in (1, 2, 3) for size in (1, 2, 3)]
    + [(2, const(shape), DTYPE) for shape in ([2, 3, 4, 4], [3, 3, 4, 2], [3, 4, 4])],
    dtypes=WIDE,
    ops=False,
    tolerance=1e-5,
)
