"""`tf.config.optimizer`."""

from evergraph.runtime.config import get_experimental_options, get_jit, set_experimental_options, set_jit
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
