"""`tensorflow.python.keras.optimizer_v2.optimizer_v2`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import keras_export
    from evergraph.tf.keras.optimizers import Optimizer as OptimizerV2

__getattr__ = lazy_names(__name__)
