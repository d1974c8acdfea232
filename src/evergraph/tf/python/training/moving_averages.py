"""`tensorflow.python.training.moving_averages`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.python.framework import dtypes, ops
    from evergraph.tf.python.ops import variable_scope
    from evergraph.tf.train import ExponentialMovingAverage
    from evergraph.training.moving_averages import assign_moving_average, weighted_moving_average

__getattr__ = lazy_names(__name__)
