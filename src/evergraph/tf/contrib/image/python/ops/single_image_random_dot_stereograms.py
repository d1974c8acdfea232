"""`tf.contrib.image.python.ops.single_image_random_dot_stereograms`."""

from evergraph.ops.image import single_image_random_dot_stereograms
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
