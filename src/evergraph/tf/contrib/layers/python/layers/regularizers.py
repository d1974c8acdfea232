"""`tensorflow.contrib.layers.python.layers.regularizers`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.slim import (
    apply_regularization,
    l1_l2_regularizer,
    l1_regularizer,
    l2_regularizer,
    sum_regularizer,
)

__getattr__ = lazy_names(__name__)
