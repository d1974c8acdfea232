"""`tensorflow.python.ops.losses.loss_reduction`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.compat.v2.losses import Reduction as ReductionV2

__getattr__ = lazy_names(__name__)
