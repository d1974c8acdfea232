"""The rearranged kernels: convolutions of few channels, and large selections."""

import tensorflow as tf

from tests.sweep import booleans, const, sweep

WIDE = [([2, 6, 5, 1], [3, 5, 1, 4], 1, "VALID"), ([2, 7, 3, 2], [2, 3, 2, 3], const([1, 2, 3, 1]), "VALID")]
sweep("full_width", tf.nn.conv2d, WIDE, gradients=2)
STRIDED = [
    ([2, height, width, depth], [*window, depth, 4], {"strides": [1, *strides, 1], "padding": padding})
    for height, width, depth in ((7, 8, 1), (10, 9, 3))
    for window, strides in (((5, 5), (2, 2)), ((4, 3), (3, 1)), ((1, 2), (2, 4)))
    for padding in ("SAME", "VALID", [[0, 0], [2, 0], [0, 1], [0, 0]])
]
sweep("long_window", tf.nn.conv2d, [([1, 3, 30, 1], [2, 20, 1, 2], 1, "SAME")])
sweep("strided", tf.nn.conv2d, STRIDED, shapes=["known"])
LARGE = [128, 130]
sweep("where", tf.where, [(booleans(LARGE), LARGE, LARGE)])
sweep("where_v2", tf.where_v2, [(booleans(LARGE), [], [130]), (booleans(LARGE), [2, 1, 1], LARGE)])
