"""`tensorflow.python.training.training_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.framework.deprecation import deprecated_endpoints
    from evergraph.tf.python.training import gen_training_ops

__getattr__ = lazy_names(__name__, "evergraph.tf.python.training.gen_training_ops")
