"""`tensorflow.python.ops.gradients`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf import (
        AggregationMethod,
        GradientTape,
        UnconnectedGradients,
        custom_gradient,
        gradients,
        hessians,
    )
    from evergraph.tf.python.eager import function

__getattr__ = lazy_names(__name__)
