"""`tensorflow.python.training.tracking.util`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.compat.v2.train import Checkpoint
    from evergraph.tf.train import Checkpoint as CheckpointV1

__getattr__ = lazy_names(__name__)
