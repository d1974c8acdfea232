"""`tf.contrib.image.python.ops.interpolate_spline`."""

from evergraph.ops.image.splines import EPSILON, interpolate_spline
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
