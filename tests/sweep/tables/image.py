"""Image ops."""

import functools

import numpy as np
import tensorflow as tf

from tests.sweep import between, const, given, raw, sweep, unit

image = tf.image
values = functools.partial(sweep, gradients=0)
ONE, BATCH = [4, 5, 3], [2, 3, 4, 3]
LEVELS = given((np.arange(60).reshape(ONE) * 37 % 256).astype(np.uint8))
PLACEMENTS = [{}, {"align_corners": True}, {"half_pixel_centers": True}]
SIZES = [const([7, 3]), const([1, 9])]

for name in ["bilinear", "bicubic", "nearest_neighbor"]:
    cases = [([1, 3, 5, 2], size, placement) for size in SIZES for placement in PLACEMENTS]
    sweep("resize_" + name, getattr(image, "resize_" + name), [*cases, (BATCH, const([0, 1]))])
values("resize_area", image.resize_area, [(BATCH, size, p) for size in SIZES for p in PLACEMENTS[:2]])
values(
    "resize_images",
    image.resize_images,
    [(LEVELS, SIZES[0], method) for method in range(5)],
    shapes=["known"],
)
values("keep_aspect", image.resize_images, [(BATCH, const([9, 7]), {"preserve_aspect_ratio": True})])
sweep("resize_with_pad", image.resize_image_with_pad, [(ONE, 7, 4), (BATCH, 2, 9)], ops="count")
values(
    "pad_to_a_rounded_size",
    image.resize_image_with_pad,
    [([7, 3, 1], 5, 7), ([41, 41, 1], 13, 7), ([7, 3, 1], 10, 33)],
    ops="count",
)
STEPS = given((np.arange(12 * 13).reshape(1, 12, 13, 1) // 3 * 50 % 250).astype(np.uint8))
values("resize_to_levels", lambda x: tf.cast(image.resize_bilinear(x, [31, 50]), tf.uint8), [STEPS])
values(
    "crop_to_levels",
    lambda x: tf.cast(image.crop_and_resize(x, [[0.1, 0, 0.8, 0.9]], [0], [36, 51]), tf.uint8),
    [STEPS],
)
HOLE = np.where(np.arange(30).reshape(1, 5, 6, 1) == 10, np.inf, 1).astype(np.float32)
for name in ["area", "bilinear"]:
    values(
        name + "_around_infinity",
        lambda x, size, name=name: tf.is_finite(getattr(image, "resize_" + name)(x, size)),
        [(given(HOLE), const(size)) for size in ([5, 6], [10, 3], [3, 4])],
        ops=False,
    )
sweep("crop", image.crop_to_bounding_box, [(ONE, 1, 2, 2, 3), (BATCH, 0, 0, 3, 1), (ONE, 0, 4, 1, 2)])
sweep("pad", image.pad_to_bounding_box, [(ONE, 1, 2, 6, 7), (BATCH, 0, 0, 3, 5), (ONE, 0, 4, 4, 5)])
sweep("crop_or_pad", image.resize_with_crop_or_pad, [(ONE, 7, 2), (BATCH, 2, 7)], shapes=["known"])
sweep(
    "fed_crop_or_pad", lambda x: image.resize_with_crop_or_pad(x, tf.shape(x)[0] - 1, 8), [ONE], ops="count"
)
sweep("central_crop", image.central_crop, [(ONE, 0.5), (BATCH, 0.4), (ONE, 0)])
for name in ["flip_left_right", "flip_up_down", "transpose", "random_flip_left_right", "random_flip_up_down"]:
    sweep(name, getattr(image, name), [ONE, BATCH, [2, 2]])
sweep("rot90", image.rot90, [ONE, (BATCH, -1)], shapes=["known"])
values(
    "convert",
    image.convert_image_dtype,
    [(LEVELS, t) for t in (tf.float64, tf.int16, tf.int8)] + [(unit(ONE), tf.uint8, True)],
)
for name in ["rgb_to_grayscale", "rgb_to_yiq", "yiq_to_rgb", "rgb_to_yuv", "yuv_to_rgb"]:
    sweep(name, getattr(image, name), [ONE])
sweep("grayscale_to_rgb", image.grayscale_to_rgb, [[2, 3, 1], ONE], shapes=["known"])
values("rgb_to_hsv", image.rgb_to_hsv, [ONE, [2, 2]], dtypes=["float32", "float64"])
values("hsv_to_rgb", image.hsv_to_rgb, [between(0, 1, ONE)])
COLOURED = between(0, 1, BATCH)
for name, amounts in [
    ("adjust_brightness", [0.3]),
    ("adjust_contrast", [1.7]),
    ("adjust_gamma", [0.6, 1.2]),
    ("adjust_hue", [-0.31]),
    ("adjust_saturation", [1.37]),
    ("random_brightness", [0.3]),
    ("random_contrast", [0.5, 2]),
    ("random_hue", [0.4]),
    ("random_saturation", [0.2, 2]),
    ("per_image_standardization", []),
]:
    values(name, getattr(image, name), [(COLOURED, *amounts), (LEVELS, *amounts)])
sweep("total_variation", image.total_variation, [ONE, BATCH])
sweep("image_gradients", image.image_gradients, [BATCH, ONE])
sweep("sobel_edges", image.sobel_edges, [BATCH], ops="count")
sweep("psnr", image.psnr, [(ONE, ONE, 2.0), (BATCH, BATCH, 1), (ONE, BATCH, 1)], ops="count")
LARGE = between(0, 1, [2, 13, 12, 2])
sweep("ssim", lambda a, b: image.ssim(a, a + b / 4, 1.0), [(LARGE, LARGE)], ops="count")
sweep(
    "ms_ssim",
    lambda a, b: image.ssim_multiscale(a, a + b / 4, 1.0, (0.3, 0.7), 4),
    [(LARGE, LARGE)],
    ops=False,
)

BOXES = between(-0.1, 1.1, [3, 4])
sweep(
    "crop_and_resize",
    image.crop_and_resize,
    [
        (BATCH, BOXES, const([1, 0, 1]), const(size), method, 9)
        for size in ([3, 2], [1, 1])
        for method in ("bilinear", "nearest")
    ]
    + [(BATCH, BOXES, const([1, 0, 2]), const([2, 2]))],
)
values(
    "extract_glimpse",
    image.extract_glimpse,
    [
        ([1, 7, 8, 1], const([3, 2]), const([point]), centered, normalized)
        for point, centered, normalized in [
            ([0.1, -0.3], True, True),
            ([0.5, 0.4], False, True),
            ([1.0, -2.0], True, False),
            ([3.0, 2.0], False, False),
        ]
    ],
)
values(
    "draw_bounding_boxes",
    image.draw_bounding_boxes,
    [([1, 6, 7, depth], const([[[0.2, 0.2, 0.7, 0.9], [-0.5, 0.4, 0.5, 1.5]]])) for depth in (1, 3, 2)]
    + [([1, 4, 4, depth], const([[[0.0, 0, 1, 1]]]), {"colors": [[0.1, 0.2, 0.3, 1]]}) for depth in (3, 1)],
)
OBJECTS = const([[[0.1, 0.2, 0.5, 0.9], [0.6, 0.0, 0.9, 0.3]]])
values(
    "sample_distorted_bounding_box",
    image.sample_distorted_bounding_box,
    [(const([50, 70, 3]), OBJECTS, {"seed": seed, "min_object_covered": 0.7}) for seed in range(1, 7)]
    + [
        (
            const([9, 9, 3]),
            const(np.zeros((1, 0, 4), np.float32)),
            {"seed": 1, "use_image_if_no_bounding_boxes": x},
        )
        for x in (True, False)
    ],
)
values(
    "SampleDistortedBoundingBox", raw("SampleDistortedBoundingBox", seed=1), [(const([50, 70, 3]), OBJECTS)]
)

CROWD = (between(0, 1, [12, 4]), between(0, 1, [12]))
values(
    "non_max_suppression",
    image.non_max_suppression,
    [(*CROWD, 9, 0.1), (*CROWD, 9, 0.2, 0.5), (*CROWD, 9, 0.0), (*CROWD, 1, 2.0)],
)
values(
    "suppression_padded",
    image.non_max_suppression_padded,
    [(*CROWD, 11, 0.1, 0.3, pad) for pad in (True, False)],
)
values(
    "suppression_scores",
    image.non_max_suppression_with_scores,
    [(*CROWD, 11, 0.4, 0.2, s) for s in (0.0, 0.1)],
)
values(
    "suppression_overlaps",
    lambda x, *rest: image.non_max_suppression_overlaps(tf.maximum(x, np.eye(12)), *rest),
    [(between(0, 1, [12, 12]), CROWD[1], 9, 0.7)],
)
values("NonMaxSuppression", raw("NonMaxSuppression", iou_threshold=0.1), [(*CROWD, 9)])
values("NonMaxSuppressionV2", raw("NonMaxSuppressionV2"), [(*CROWD, 9, 0.1)])
values(
    "combined_suppression",
    image.combined_non_max_suppression,
    [(between(0, 1.2, [2, 6, q, 4]), between(0, 1, [2, 6, 2]), 3, 7, 0.2, 0.3, q == 2) for q in (1, 2)],
)
MANY = between(0, 1, [90, 4])
TIED = (np.arange(90) ** 2 % 7 / 8).astype(np.float32)
values("suppression_ties", image.non_max_suppression, [(MANY, given(TIED), limit) for limit in (30, -1)])
values(
    "soft_suppression_ties",
    image.non_max_suppression_with_scores,
    [(MANY, given(TIED - shift), 30, 0.9, -9.0, 0.3) for shift in (0, 1)],
)
values(
    "combined_suppression_ties",
    image.combined_non_max_suppression,
    [
        (between(0, 1, [1, 45, 1, 4]), given(TIED.reshape(1, 45, 2)), 20, 30, threshold)
        for threshold in (0.5, 0.0)
    ],
)

WARP = const([[0.9, 0.3, -0.4, -0.2, 1.1, 0.3, 0.01, 0.02]])
sweep(
    "transform",
    tf.contrib.image.transform,
    [(BATCH, WARP), (ONE, WARP, "BILINEAR", const([4, 5])), (ONE, const([1, 0, 0.49999997, 0, 1, 0, 0, 0]))],
    ops="count",
)
sweep(
    "rotate",
    tf.contrib.image.rotate,
    [(ONE, 0.4), (BATCH, const([1.0, -0.3]), "BILINEAR"), ([3, 4], 2.0)],
    ops="count",
)
sweep(
    "translate",
    tf.contrib.image.translate,
    [(ONE, const([1.0, -1])), (LEVELS, const([0.5, 0.25]), "BILINEAR")],
    ops="count",
)
sweep("compose_transforms", tf.contrib.image.compose_transforms, [(WARP, unit([1, 8]))], ops="count")
