"""tf.distribute"""

from evergraph.distribute.context import (
    ReplicaContext,
    get_loss_reduction,
    has_strategy,
    in_cross_replica_context,
)
from evergraph.distribute.extended import StrategyExtended
from evergraph.distribute.inputs import InputContext, InputReplicationMode
from evergraph.distribute.local import MirroredStrategy, OneDeviceStrategy
from evergraph.distribute.reduction import (
    CrossDeviceOps,
    HierarchicalCopyAllReduce,
    NcclAllReduce,
    ReduceOp,
    ReductionToOneDevice,
)
from evergraph.distribute.servers.server import Server
from evergraph.distribute.strategy import (
    Strategy,
    experimental_set_strategy,
    get_replica_context,
    get_strategy,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
