"""The rearranged kernels: convolutions of few channels, and large comparisons and selections."""

import tensorflow as tf

from tests.sweep import booleans, const, indices, sweep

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
SHORTCUTS = [
    # Windows that do not overlap, then few places for many filters.
    ([2, 9, 8, 3], [1, 1, 3, 4], 1, "SAME"),
    ([2, 9, 8, 3], [1, 1, 3, 4], 2, "SAME"),
    ([2, 9, 8, 3], [2, 3, 3, 4], 3, "SAME"),
    ([2, 9, 8, 3], [1, 1, 3, 4], 1, const([[0, 0], [1, 0], [0, 2], [0, 0]])),
    ([1, 4, 5, 3], [3, 4, 3, 16], 1, "SAME"),
    ([1, 8, 7, 3], [3, 4, 3, 16], 2, "VALID"),
    # Few channels, then few filters.
    ([2, 9, 8, 2], [3, 2, 2, 8], 1, "SAME"),
    ([2, 30, 29, 16], [3, 2, 16, 2], 1, "SAME"),
    ([2, 30, 29, 16], [3, 2, 16, 1], 1, "VALID"),
    # As wide as the images, and too large for any shortcut.
    ([8, 300, 20, 2], [5, 20, 2, 4], 2, "VALID"),
    ([8, 30, 30, 12], [3, 3, 12, 4], 2, "SAME"),
]
sweep("shortcuts", tf.nn.conv2d, SHORTCUTS, dtypes=["float32", "float64"], shapes=["known"], tolerance=1e-3)
DEPTHWISE = [
    ([2, *sizes, 3], [*window, 3, times], const([1, stride, stride, 1]), "SAME")
    for sizes, window, stride in (
        ((8, 6), (3, 3), 2),
        ((8, 7), (5, 4), 2),
        ((9, 6), (4, 6), 3),
        ((7, 7), (2, 2), 2),
    )
    for times in (1, 2)
]
sweep("strided_depthwise", tf.nn.depthwise_conv2d, DEPTHWISE)
LARGE = [128, 130]
sweep("where_zero", lambda c, x: (tf.where_v2(c, x, 0.0), tf.where_v2(c, 0.0, x)), [(booleans(LARGE), LARGE)])
PAIRS = [(LARGE, LARGE), (LARGE, []), (LARGE, [128, 1]), (LARGE, [3, 130])]
for compare in (tf.less, tf.less_equal, tf.greater, tf.greater_equal, tf.equal, tf.not_equal):
    sweep(compare.__name__, compare, PAIRS, dtypes=["float32", "int64"], gradients=0)
sweep("one_hot", tf.one_hot, [(indices([70, 2], 25), 20)], gradients=0)
sweep("l2_loss_of_a_view", lambda x: tf.nn.l2_loss(tf.transpose(x)), [[3, 4]])
sweep("whole_slice", lambda x: (x[..., None], x[None, ::-1], x[:, 0]), [[3, 1], [3, 2]])
sweep("where", tf.where, [(booleans(LARGE), LARGE, LARGE)])
sweep("where_v2", tf.where_v2, [(booleans(LARGE), [], [130]), (booleans(LARGE), [2, 1, 1], LARGE)])
