"""tf.contrib.distribute"""

from evergraph.distribute.context import (
    ReplicaContext,
    get_loss_reduction,
    has_strategy,
    has_strategy as has_distribution_strategy,
    in_cross_replica_context,
)
from evergraph.distribute.local import ContribMirroredStrategy as MirroredStrategy, OneDeviceStrategy
from evergraph.distribute.multi_worker import CollectiveAllReduceStrategy
from evergraph.distribute.reduction import AllReduceCrossDeviceOps, CrossDeviceOps
from evergraph.distribute.strategy import (
    Strategy as DistributionStrategy,
    get_cross_replica_context,
    get_replica_context,
    get_strategy,
    get_strategy as get_distribution_strategy,
    require_replica_context,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
