"""`tf.compat.v2.image`."""

from evergraph.tf.compat.v2._shared import shared_names
from evergraph.v2.image import (
    ResizeMethod,
    crop_and_resize,
    draw_bounding_boxes,
    extract_glimpse,
    resize,
    resize_with_pad,
    sample_distorted_bounding_box,
)

__getattr__ = shared_names(__name__)
