"""`tf.contrib.image.python.ops.dense_image_warp`."""

from evergraph.ops.image.warps import dense_image_warp, interpolate_bilinear as _interpolate_bilinear
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
