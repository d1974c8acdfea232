"""`tensorflow.python.training.distribution_strategy_context`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import LazyLoader
    from evergraph.tf.python.distribute import distribute_lib
    from evergraph.tf.python.framework import ops

__getattr__ = lazy_names(__name__, "evergraph.tf.python.distribute.distribution_strategy_context")
