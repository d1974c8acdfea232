"""`tensorflow.python.distribute.distribution_strategy_context`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.contrib.distribute import get_cross_replica_context
    from evergraph.tf.distribute import (
        experimental_set_strategy,
        get_replica_context,
        get_strategy,
        get_strategy as get_distribution_strategy,
        has_strategy,
        has_strategy as has_distribution_strategy,
        in_cross_replica_context,
    )

__getattr__ = lazy_names(__name__)
