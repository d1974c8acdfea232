"""`tensorflow.python.ops.image_ops_impl`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.compat.v2.image import (
        ResizeMethod,
        crop_and_resize as crop_and_resize_v2,
        draw_bounding_boxes as draw_bounding_boxes_v2,
        extract_glimpse as extract_glimpse_v2,
        resize as resize_images_v2,
        resize_with_pad as resize_image_with_pad_v2,
        sample_distorted_bounding_box as sample_distorted_bounding_box_v2,
    )
    from evergraph.tf.image import (
        ResizeMethod as ResizeMethodV1,
        adjust_brightness,
        adjust_contrast,
        adjust_gamma,
        adjust_hue,
        adjust_jpeg_quality,
        adjust_saturation,
        central_crop,
        combined_non_max_suppression,
        convert_image_dtype,
        crop_and_resize as crop_and_resize_v1,
        crop_to_bounding_box,
        decode_image,
        draw_bounding_boxes,
        extract_glimpse,
        flip_left_right,
        flip_up_down,
        grayscale_to_rgb,
        image_gradients,
        is_jpeg,
        non_max_suppression,
        non_max_suppression_overlaps as non_max_suppression_with_overlaps,
        non_max_suppression_padded,
        non_max_suppression_with_scores,
        pad_to_bounding_box,
        per_image_standardization,
        psnr,
        random_brightness,
        random_contrast,
        random_flip_left_right,
        random_flip_up_down,
        random_hue,
        random_jpeg_quality,
        random_saturation,
        resize_bicubic,
        resize_bilinear,
        resize_image_with_crop_or_pad,
        resize_image_with_pad as resize_image_with_pad_v1,
        resize_images,
        resize_nearest_neighbor,
        rgb_to_grayscale,
        rgb_to_yiq,
        rgb_to_yuv,
        rot90,
        sample_distorted_bounding_box,
        sobel_edges,
        ssim,
        ssim_multiscale,
        total_variation,
        transpose,
        yiq_to_rgb,
        yuv_to_rgb,
    )

__getattr__ = lazy_names(__name__)
