"""`tensorflow.python.distribute.distribute_lib`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.compat.v2.distribute import Strategy, StrategyExtended as StrategyExtendedV2
    from evergraph.tf.contrib.distribute import require_replica_context
    from evergraph.tf.distribute import (
        InputContext,
        InputReplicationMode,
        ReplicaContext,
        Strategy as StrategyV1,
        StrategyExtended as StrategyExtendedV1,
        get_loss_reduction,
    )
    from evergraph.variables.resource_variable import from_proto_fn as _from_proto_fn

__getattr__ = lazy_names(__name__)
