"""tf.image"""

from evergraph.ops import extract_image_patches
from evergraph.ops import extract_patches
from evergraph.ops.image import adjust_brightness
from evergraph.ops.image import adjust_contrast
from evergraph.ops.image import adjust_gamma
from evergraph.ops.image import adjust_hue
from evergraph.ops.image import adjust_saturation
from evergraph.ops.image import adjust_jpeg_quality
from evergraph.ops.image import random_brightness
from evergraph.ops.image import random_contrast
from evergraph.ops.image import random_hue
from evergraph.ops.image import random_saturation
from evergraph.ops.image import random_jpeg_quality
from evergraph.ops.image import per_image_standardization
from evergraph.ops.image import draw_bounding_boxes
from evergraph.ops.image import sample_distorted_bounding_box
from evergraph.ops.image import decode_jpeg
from evergraph.ops.image import decode_and_crop_jpeg
from evergraph.ops.image import extract_jpeg_shape
from evergraph.ops.image import decode_png
from evergraph.ops.image import decode_gif
from evergraph.ops.image import decode_bmp
from evergraph.ops.image import is_jpeg
from evergraph.ops.image import decode_image
from evergraph.ops.image import encode_jpeg
from evergraph.ops.image import encode_png
from evergraph.ops.image import convert_image_dtype
from evergraph.ops.image import rgb_to_grayscale
from evergraph.ops.image import grayscale_to_rgb
from evergraph.ops.image import rgb_to_hsv
from evergraph.ops.image import hsv_to_rgb
from evergraph.ops.image import rgb_to_yiq
from evergraph.ops.image import yiq_to_rgb
from evergraph.ops.image import rgb_to_yuv
from evergraph.ops.image import yuv_to_rgb
from evergraph.ops.image import crop_to_bounding_box
from evergraph.ops.image import pad_to_bounding_box
from evergraph.ops.image import resize_image_with_crop_or_pad
from evergraph.ops.image import central_crop
from evergraph.ops.image import flip_left_right
from evergraph.ops.image import flip_up_down
from evergraph.ops.image import random_flip_left_right
from evergraph.ops.image import random_flip_up_down
from evergraph.ops.image import transpose
from evergraph.ops.image import rot90
from evergraph.ops.image import total_variation
from evergraph.ops.image import image_gradients
from evergraph.ops.image import sobel_edges
from evergraph.ops.image import psnr
from evergraph.ops.image import ssim
from evergraph.ops.image import ssim_multiscale
from evergraph.ops.image import crop_and_resize
from evergraph.ops.image import extract_glimpse
from evergraph.ops.image import ResizeMethod
from evergraph.ops.image import resize_area
from evergraph.ops.image import resize_images
from evergraph.ops.image import resize_image_with_pad
from evergraph.ops.image import resize_bilinear
from evergraph.ops.image import resize_bicubic
from evergraph.ops.image import resize_nearest_neighbor
from evergraph.ops.image import non_max_suppression
from evergraph.ops.image import non_max_suppression_padded
from evergraph.ops.image import non_max_suppression_with_scores
from evergraph.ops.image import non_max_suppression_overlaps
from evergraph.ops.image import combined_non_max_suppression
from evergraph.ops.image import resize_images as resize
from evergraph.ops.image import resize_image_with_crop_or_pad as resize_with_crop_or_pad
from evergraph.ops.image import transpose as transpose_image
from evergraph.ops import random_crop
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
