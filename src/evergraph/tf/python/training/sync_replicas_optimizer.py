"""`tensorflow.python.training.sync_replicas_optimizer`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.python.training import queue_runner
    from evergraph.tf.train import SyncReplicasOptimizer

__getattr__ = lazy_names(__name__)
