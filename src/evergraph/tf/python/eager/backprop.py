"""`tensorflow.python.eager.backprop`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf import GradientTape, UnconnectedGradients, ones as _ones, zeros as _zeros
    from evergraph.tf.contrib.eager import (
        gradients_function,
        implicit_gradients as implicit_grad,
        implicit_value_and_gradients as implicit_val_and_grad,
        value_and_gradients_function as val_and_grad_function,
    )
    from evergraph.tf.python.eager import function
    from evergraph.tf.python.framework import dtypes
    from evergraph.tf.python.platform import tf_logging as logging
    from evergraph.tf.python.util import nest

__getattr__ = lazy_names(__name__)
