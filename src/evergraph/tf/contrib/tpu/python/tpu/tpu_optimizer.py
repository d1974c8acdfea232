"""`tensorflow.contrib.tpu.python.tpu.tpu_optimizer`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.python.framework import ops
    from evergraph.tf.python.keras.optimizer_v2 import optimizer_v2
    from evergraph.tf.python.ops.losses import losses
    from evergraph.tf.python.platform import tf_logging as logging
    from evergraph.tf.python.tpu import tpu_function
    from evergraph.tf.python.training import optimizer

__getattr__ = lazy_names(__name__, "evergraph.tf.python.tpu.tpu_optimizer")
