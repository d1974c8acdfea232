"""`tf.contrib.image.python.ops.distort_image_ops`."""

from evergraph.ops.image import adjust_hsv_in_yiq, random_hsv_in_yiq
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
