"""`tf.keras.optimizers`."""

from evergraph.tf._lazy import lazy_names
from evergraph.training.optimizers.keras import Optimizer

__getattr__ = lazy_names(__name__)
