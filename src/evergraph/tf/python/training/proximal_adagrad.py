"""`tensorflow.python.training.proximal_adagrad`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.train import ProximalAdagradOptimizer

__getattr__ = lazy_names(__name__)
