"""The functions of tf.compat.v2 that are not version 1's. Arguments go by position, where the two differ."""

from functools import partial

import numpy as np
import tensorflow.compat.v2 as tf

from tests.sweep import booleans, const, given, indices, positive, raw, strings, sweep, unit

nn, image, sparse, debugging = tf.nn, tf.image, tf.sparse, tf.debugging
PLACES = [[0, 0], [0, 2], [2, 1], [2, 2]]
IMAGES = [2, 5, 6, 2]
ONES = const([1, 1, 1, 1])


def row(function, cases, name, **options):
    options.setdefault("shapes", ["known"])
    sweep(name, function, cases, **options)


def texts(value):
    return given(np.array(value, object))


def matrix(values):
    return tf.SparseTensor(PLACES, values, (3, 4))


def of_sparse(function):
    return lambda values, *rest: function(matrix(values), *rest)


row(
    tf.constant,
    [(const(value), None, const([2, 2]), "c") for value in (1.5, [7], [1, 2, 3, 4], [1, 2], [[1]], [1] * 5)],
    "constant",
)
row(
    tf.convert_to_tensor,
    [(1, None, tf.float64, "c"), (1.5, None, tf.int32), (1, tf.int64)],
    "convert_to_tensor",
)
row(tf.zeros_like, [([2], tf.int32, "n")], "zeros_like")
row(tf.ones_like, [([2], tf.int32, "n")], "ones_like")
row(tf.shape, [([2, 3], tf.int64, "n")], "shape")
row(tf.size, [([2, 3], tf.int64, "n")], "size")
row(tf.expand_dims, [([2], 1, "n")], "expand_dims")
row(tf.squeeze, [([1, 2, 1], 2, "n")], "squeeze")
row(tf.transpose, [([2, 3], None, True, "n")], "transpose", dtypes=["complex64"])
row(tf.pad, [([2], const([[1, 2]]), "CONSTANT", 7.0, "n")], "pad")
row(tf.reverse_sequence, [([2, 3], const([2, 3]), 1, 0, "n")], "reverse_sequence")
row(tf.boolean_mask, [([2, 3], booleans([3]), 1, "n")], "boolean_mask")
row(
    tf.gather,
    [([2, 3], indices([4], 3), None, 1, 0, "n"), ([2, 3], indices([2, 4], 3), None, 1, 1)],
    "gather",
)
row(tf.gather_nd, [([2, 3], indices([2, 1], 2), 0, "n")], "gather_nd")
row(tf.space_to_batch, [([1, 2, 4, 1], const([2, 2]), const([[1, 1], [0, 0]]), "n")], "space_to_batch")
row(
    tf.batch_to_space,
    [([4, 2, 2, 1], blocks, const([[1, 0], [0, 0]]), "n") for blocks in (2, const([1, 4]))],
    "batch_to_space",
)
row(nn.space_to_depth, [([1, 2, 4, 1], 2, "NHWC", "n")], "space_to_depth")
row(nn.depth_to_space, [([1, 2, 1, 4], 2, "NHWC", "n")], "depth_to_space")
row(tf.where, [(booleans([2, 1]), [3], [])], "where")

for name in ["logsumexp", "max", "mean", "min", "prod", "sum"]:
    row(getattr(tf, "reduce_" + name), [([2, 3], 1, True, "n"), [2, 3]], "reduce_" + name)
row(tf.reduce_all, [(booleans([2, 3]), 1, True, "n")], "reduce_all")
row(tf.reduce_any, [(booleans([2, 3]), 1, True, "n")], "reduce_any")
row(tf.argmax, [([2, 3], 1, tf.int32, "n"), [2, 3]], "argmax")
row(tf.argmin, [([2, 3], 1, tf.int32, "n")], "argmin")
row(tf.math.bincount, [(indices([6], 4), None, 5, 7, tf.float32, "n")], "bincount")
row(tf.math.count_nonzero, [(indices([3, 4], 2), 1, True, tf.int32, "n")], "count_nonzero")
row(
    tf.math.confusion_matrix,
    [(indices([5], 3), indices([5], 3), 3, [5], tf.float32, "n")],
    "confusion_matrix",
    ops=False,
    gradients=0,
)
row(tf.math.in_top_k, [(indices([4], 3), [4, 3], 2, "n")], "in_top_k")
row(tf.scalar_mul, [(2.0, [3]), (2.0, [3], "n")], "scalar_mul")
row(nn.softmax, [([2, 3], 0, "n")], "softmax")
row(nn.log_softmax, [([2, 3], 0, "n")], "log_softmax")
row(nn.l2_normalize, [([2, 3], 0, 0.5, "n")], "l2_normalize")
row(tf.norm, [([2, 3], 1, 0, True, "n")], "norm")

row(lambda p, x: tf.cond(p, lambda: [x], lambda: [-x], "n")[0], [(booleans([]), [2, 2])], "cond")
row(lambda p, x: tf.case([(p, lambda: x)], lambda: -x, True), [(booleans([]), [2])], "case")
row(
    lambda x: tf.while_loop(lambda y: True, lambda y: [y * x], [x], None, 1, True, False, 2, "n")[0],
    [[2, 2]],
    "while_loop",
)
row(lambda x, y: tf.tuple([x], [y], "n"), [([2], [3])], "tuple")
row(
    lambda x, y: tf.gradients(x * x * y, [x, y], None, "n", False, None, [x]),
    [([2], [2])],
    "gradients",
    ops=False,
)
row(lambda x: tf.hessians(tf.reduce_prod(x), x, False, None, "n"), [[3]], "hessians", ops=False, gradients=0)


def checked(name, x, *others):
    return tf.tuple([x], [getattr(debugging, name)(x, *others, message="m")])


SIGNS = [given([value]) for value in (-1, 0, 1)]
for name in ("negative", "non_negative", "non_positive", "positive"):
    row(partial(checked, "assert_" + name), SIGNS, "assert_" + name, ops=False)
for name in ("equal", "greater", "greater_equal", "less", "less_equal", "near", "none_equal"):
    row(partial(checked, "assert_" + name), [(x, 0.0) for x in SIGNS], "assert_" + name, ops=False)
row(debugging.assert_all_finite, [([2], "m", "n"), (given([np.inf]), "m")], "assert_all_finite")

row(nn.conv1d, [([2, 5, 2], [2, 2, 3], 2, "SAME", "NWC", None, "n")], "conv1d")
row(
    nn.conv2d,
    [(IMAGES, [2, 2, 2, 3], 2, "SAME"), (IMAGES, [2, 2, 2, 3], 1, "VALID", "NHWC", 1, "n")],
    "conv2d",
)
row(nn.conv3d, [([1, 3, 3, 3, 1], [2, 2, 2, 1, 2], const([1] * 5), "SAME", "NDHWC", None, "n")], "conv3d")
row(
    nn.conv2d_transpose,
    [([1, 2, 2, 3], [2, 2, 1, 3], const([1, 4, 4, 1]), 2, "SAME", "NHWC", None, "n")],
    "conv2d_transpose",
)
row(
    nn.conv3d_transpose,
    [([1, 1, 2, 2, 3], [2, 2, 2, 1, 3], const([1, 2, 4, 4, 1]), 2, "SAME", "NDHWC", None, "n")],
    "conv3d_transpose",
)
row(
    nn.convolution,
    [(IMAGES, [2, 2, 2, 3], 2), (IMAGES, [2, 2, 2, 3], None, "SAME", "NHWC", const([2, 1]), "n")],
    "convolution",
)
row(
    nn.depthwise_conv2d,
    [(IMAGES, [2, 2, 2, 2], ONES, "SAME", "NHWC", const([2, 2]), "n")],
    "depthwise_conv2d",
)
row(
    nn.separable_conv2d,
    [(IMAGES, [2, 2, 2, 2], [1, 1, 4, 3], ONES, "SAME", "NHWC", const([2, 2]), "n")],
    "separable_conv2d",
)
for name in ("dilation2d", "erosion2d"):
    row(
        getattr(nn, name),
        [(IMAGES, [2, 2, 2], ONES, "SAME", layout, const([1, 2, 1, 1]), "n") for layout in ("NHWC", "NCHW")],
        name,
    )
row(nn.pool, [(IMAGES, const([2, 2]), "MAX", const([2, 1]), "SAME", "NHWC", None, "n")], "pool")
row(nn.avg_pool2d, [(IMAGES, 2, 2, "SAME"), (IMAGES, 2, 1, "VALID", "NHWC", "n")], "avg_pool2d")
row(nn.max_pool_with_argmax, [(IMAGES, 2, 2, "SAME", "NHWC", tf.int64, True, "n")], "max_pool_with_argmax")
row(nn.fractional_avg_pool, [(IMAGES, const([1, 1.4, 1.7, 1]), True, True, 3, "n")], "fractional_avg_pool")
row(nn.fractional_max_pool, [(IMAGES, 1.4, True, True, 3, "n")], "fractional_max_pool")

row(nn.crelu, [([2, 3], 0, "n")], "crelu")
row(nn.dropout, [([4, 5], 0.25, None, 3, "n")], "dropout", gradients=0)
row(nn.moments, [([2, 3], const([0]), None, True, "n")], "moments")
row(nn.weighted_moments, [([2, 3], const([0]), positive([2, 3]), True, "n")], "weighted_moments")
row(nn.sufficient_statistics, [([2, 3], const([0]), [], True, "n")], "sufficient_statistics")
row(
    nn.batch_norm_with_global_normalization,
    [(IMAGES, [2], positive([2]), [2], [2], 0.1, True, "n")],
    "batch_norm_with_global_normalization",
)
row(
    lambda a, b, ids: nn.embedding_lookup([a, b], ids, 1.0, "n"),
    [([3, 2], [2, 2], indices([6], 5))],
    "embedding",
)


def looked_up(name, a, b, ids):
    return getattr(nn, name)([a, b], matrix(ids), None, "sqrtn")


def sampled(name, a, b, biases, x):
    drawn = np.int64([1, 2]), [[0.5], [0.2]], [0.5, 0.1]
    return getattr(nn, name)([a, b], biases, tf.constant([[1], [3]], tf.int64), x, 2, 5, 1, drawn, True)


for name in ("embedding_lookup_sparse", "safe_embedding_lookup_sparse"):
    row(partial(looked_up, name), [([3, 2], [2, 2], given([1, 2, 3, 4], "int64"))], name, ops=False)
for name in ("nce_loss", "sampled_softmax_loss"):
    row(partial(sampled, name), [([3, 2], [2, 2], [5], [2, 2])], name, ops=False)
row(nn.sigmoid_cross_entropy_with_logits, [(unit([3]), [3], "n")], "sigmoid_cross_entropy")
row(nn.softmax_cross_entropy_with_logits, [(unit([2, 3]), [2, 3], 0, "n")], "softmax_cross_entropy")
row(nn.sparse_softmax_cross_entropy_with_logits, [(indices([2], 3), [2, 3], "n")], "sparse_cross_entropy")
row(nn.weighted_cross_entropy_with_logits, [(unit([3]), [3], 2.0, "n")], "weighted_cross_entropy")
row(tf.random.poisson, [(const([3]), const([2.0, 20.0]), tf.int32, 3, "n")], "poisson")

row(lambda a, b: sparse.add(matrix(a), matrix(b), 0.5), [([4], [4])], "sparse_add")
row(
    lambda a: sparse.concat(0, [matrix(a), sparse.transpose(matrix(a))], True, "n"),
    [[4]],
    "sparse_concat",
    ops=False,
)
row(of_sparse(sparse.split), [([4], 2, 1, "n")], "sparse_split")
for name in ("reduce_max", "reduce_sum"):
    row(
        of_sparse(getattr(sparse, name)),
        [([4], 1, True, flag, "n") for flag in (False, True)],
        "sparse_" + name,
    )
for name in ("segment_mean", "segment_sqrt_n", "segment_sum"):
    row(getattr(sparse, name), [([4, 2], indices([3], 4), const([0, 0, 2]), 4, "n")], "sparse_" + name)

row(tf.strings.length, [(texts(["é".encode()]), "UTF8_CHAR", "n")], "length")
row(tf.strings.substr, [(texts(["éab".encode()]), 1, 1, "UTF8_CHAR", "n")], "substr")
row(tf.strings.reduce_join, [(strings([2, 3]), 1, True, "-", "n")], "reduce_join")
row(tf.strings.to_hash_bucket, [(strings([3]), 100, "n")], "to_hash_bucket")
row(tf.strings.to_number, [(texts([b"12"]), tf.int64, "n")], "to_number")

FEATURES = {"a": tf.io.FixedLenFeature([], tf.int64, 7)}
row(
    tf.io.decode_csv,
    [(texts([b"1;x;3"]), const([[0], [5]]), ";", True, "x", const([0, 1]), "n")],
    "decode_csv",
)
# 1.15.5 writes out of bounds for several strings of a type wider than a byte.
row(
    tf.io.decode_raw,
    [
        (texts([b"abcd"]), tf.int16, False, None, "n"),
        (texts([[b"ab", b""], [b"abcde", b"abc"]]), tf.uint8, True, 4),
    ]
    + [(texts([b"abc"]), kind, True, 4) for kind in (tf.int16, tf.int64)],
    "decode_raw",
)
row(tf.io.parse_example, [(texts([b""]), const(FEATURES), const(["e"]), "n")], "parse_example")
row(tf.io.parse_single_example, [(texts(b""), const(FEATURES), None, "n")], "parse_single_example")
row(of_sparse(tf.io.serialize_sparse), [(indices([4], 9), tf.string, "n")], "serialize_sparse")
row(of_sparse(tf.io.serialize_many_sparse), [(indices([4], 9), tf.string, "n")], "serialize_many_sparse")

for method in ["area", "bicubic", "bilinear", "gaussian", "lanczos3", "lanczos5", "mitchellcubic", "nearest"]:
    row(
        image.resize,
        [
            (IMAGES, const(size), method, False, smooth, "n")
            for size in ([2, 9], [5, 6])
            for smooth in (False, True)
        ],
        "resize_" + method,
        ops=False,
    )
row(
    image.resize,
    [([5, 6, 1], const([3, 9]), "bilinear", True), (IMAGES, const([2, 2]), 0)],
    "resize",
    ops=False,
)
row(lambda x: image.resize(x, [5, 6]), [IMAGES], "resize_bytes", dtypes=["uint8"], ops=False)
row(image.resize_with_pad, [(IMAGES, 3, 8, "lanczos3", True)], "resize_with_pad", ops=False)
for kernel in ["box", "gaussian", "keyscubic", "lanczos1", "triangle"]:
    row(
        raw("ScaleAndTranslate", kernel_type=kernel),
        [(IMAGES, const([4, 9]), const([0.5, 2.0]), const([1.0, -0.75]))],
        "ScaleAndTranslate_" + kernel,
    )
row(
    image.crop_and_resize,
    [(IMAGES, const([[0.1, 0.2, 0.9, 1.3]]), const([1]), const([2, 3]), "bilinear", 4.0, "n")],
    "crop_and_resize",
)
row(
    image.draw_bounding_boxes,
    [([1, 5, 6, 3], const([[[0.1, 0.2, 0.9, 0.8]]]), const([[1.0, 0.5, 0.0, 1.0]]), "n")],
    "draw_bounding_boxes",
    gradients=0,
)
row(
    image.extract_glimpse,
    [(IMAGES, const([3, 3]), const([[0.0, 0.0], [2.0, 3.0]]), False, False, "zero", "n")],
    "extract_glimpse",
    gradients=0,
)
row(
    image.sample_distorted_bounding_box,
    [(const([40, 50, 3]), const([[[0.1, 0.2, 0.9, 0.8]]]), 3, 0.5)],
    "sample_distorted_bounding_box",
)


def initialized(name, settings, kind, *seed):
    return getattr(tf.initializers, name)(*settings, *seed)([3, 4], kind)


for name, settings in {
    "Zeros": (),
    "Ones": (),
    "Constant": (2.5,),
    "Identity": (2.0,),
    "RandomUniform": (1, 9),
    "RandomNormal": (1.0, 2.0),
    "TruncatedNormal": (1.0, 2.0),
    "Orthogonal": (2.0,),
    "VarianceScaling": (2.0, "fan_out", "untruncated_normal"),
    **dict.fromkeys(
        ["GlorotNormal", "GlorotUniform", "he_normal", "he_uniform", "lecun_normal", "lecun_uniform"], ()
    ),
}.items():
    seeds = [()] if name in ("Zeros", "Ones", "Constant", "Identity") else [(), (0,), (3,)]
    row(
        partial(initialized, name, settings),
        [(kind, *seed) for kind in (tf.float32, tf.float64, tf.int32) for seed in seeds],
        name,
    )
