"""`tensorflow.contrib.data.python.ops.resampling`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.data import rejection_resample

__getattr__ = lazy_names(__name__)
