"""`tensorflow.python.training.warm_starting_util`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.train import VocabInfo, warm_start

__getattr__ = lazy_names(__name__)
