"""tf.contrib.distribute"""

from evergraph.distribute.context import ReplicaContext
from evergraph.distribute.context import get_loss_reduction
from evergraph.distribute.context import has_strategy
from evergraph.distribute.context import has_strategy as has_distribution_strategy
from evergraph.distribute.context import in_cross_replica_context
from evergraph.distribute.local import ContribMirroredStrategy as MirroredStrategy
from evergraph.distribute.local import OneDeviceStrategy
from evergraph.distribute.multi_worker import CollectiveAllReduceStrategy
from evergraph.distribute.reduction import AllReduceCrossDeviceOps
from evergraph.distribute.reduction import CrossDeviceOps
from evergraph.distribute.strategy import Strategy as DistributionStrategy
from evergraph.distribute.strategy import get_cross_replica_context
from evergraph.distribute.strategy import get_replica_context
from evergraph.distribute.strategy import get_strategy
from evergraph.distribute.strategy import get_strategy as get_distribution_strategy
from evergraph.distribute.strategy import require_replica_context
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
