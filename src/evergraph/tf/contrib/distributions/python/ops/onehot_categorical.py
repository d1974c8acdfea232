"""`tensorflow.contrib.distributions.python.ops.onehot_categorical`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions import OneHotCategorical

__getattr__ = lazy_names(__name__)
