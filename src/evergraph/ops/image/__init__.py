"""Ops on images, which are [height, width, channels] or batches of those."""

from evergraph.ops.image.adjusting import (
    adjust_brightness,
    adjust_contrast,
    adjust_gamma,
    adjust_hue,
    adjust_jpeg_quality,
    adjust_saturation,
    per_image_standardization,
    random_brightness,
    random_contrast,
    random_hue,
    random_jpeg_quality,
    random_saturation,
)
from evergraph.ops.image.boxes import draw_bounding_boxes, sample_distorted_bounding_box
from evergraph.ops.image.codecs import (
    decode_and_crop_jpeg,
    decode_bmp,
    decode_gif,
    decode_image,
    decode_jpeg,
    decode_png,
    encode_jpeg,
    encode_png,
    extract_jpeg_shape,
    is_jpeg,
)
from evergraph.ops.image.colors import (
    convert_image_dtype,
    grayscale_to_rgb,
    hsv_to_rgb,
    rgb_to_grayscale,
    rgb_to_hsv,
    rgb_to_yiq,
    rgb_to_yuv,
    yiq_to_rgb,
    yuv_to_rgb,
)
from evergraph.ops.image.components import connected_components
from evergraph.ops.image.crop_and_resize import crop_and_resize, extract_glimpse
from evergraph.ops.image.cropping import (
    central_crop,
    crop_to_bounding_box,
    pad_to_bounding_box,
    resize_image_with_crop_or_pad,
)
from evergraph.ops.image.flipping import (
    flip_left_right,
    flip_up_down,
    random_flip_left_right,
    random_flip_up_down,
    rot90,
    transpose,
)
from evergraph.ops.image.matching import bipartite_match
from evergraph.ops.image.measures import (
    image_gradients,
    psnr,
    sobel_edges,
    ssim,
    ssim_multiscale,
    total_variation,
)
from evergraph.ops.image.non_max_suppression import (
    combined_non_max_suppression,
    non_max_suppression,
    non_max_suppression_overlaps,
    non_max_suppression_padded,
    non_max_suppression_with_scores,
)
from evergraph.ops.image.projective import (
    angles_to_projective_transforms,
    compose_transforms,
    flat_transforms_to_matrices,
    matrices_to_flat_transforms,
    rotate,
    transform,
    translate,
    translations_to_projective_transforms,
)
from evergraph.ops.image.resampling import resampler
from evergraph.ops.image.resizing import (
    ResizeMethod,
    resize_area,
    resize_bicubic,
    resize_bilinear,
    resize_image_with_pad,
    resize_images,
    resize_nearest_neighbor,
)
from evergraph.ops.image.splines import interpolate_spline
from evergraph.ops.image.stereograms import single_image_random_dot_stereograms
from evergraph.ops.image.warps import dense_image_warp, sparse_image_warp
from evergraph.ops.image.yiq import adjust_hsv_in_yiq, random_hsv_in_yiq
