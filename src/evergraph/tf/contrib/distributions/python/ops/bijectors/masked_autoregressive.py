"""`tensorflow.contrib.distributions.python.ops.bijectors.masked_autoregressive`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions.bijectors import (
    MaskedAutoregressiveFlow,
    masked_autoregressive_default_template,
    masked_dense,
)

__getattr__ = lazy_names(__name__)
