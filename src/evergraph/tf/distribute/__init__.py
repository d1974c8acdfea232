"""tf.distribute"""

from evergraph.distribute.servers.server import Server
from evergraph.distribute.context import ReplicaContext
from evergraph.distribute.context import get_loss_reduction
from evergraph.distribute.context import has_strategy
from evergraph.distribute.context import in_cross_replica_context
from evergraph.distribute.extended import StrategyExtended
from evergraph.distribute.inputs import InputContext
from evergraph.distribute.inputs import InputReplicationMode
from evergraph.distribute.local import MirroredStrategy
from evergraph.distribute.local import OneDeviceStrategy
from evergraph.distribute.reduction import CrossDeviceOps
from evergraph.distribute.reduction import HierarchicalCopyAllReduce
from evergraph.distribute.reduction import NcclAllReduce
from evergraph.distribute.reduction import ReduceOp
from evergraph.distribute.reduction import ReductionToOneDevice
from evergraph.distribute.strategy import Strategy
from evergraph.distribute.strategy import experimental_set_strategy
from evergraph.distribute.strategy import get_replica_context
from evergraph.distribute.strategy import get_strategy
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
