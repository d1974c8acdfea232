"""`tensorflow.python.ops.custom_gradient`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.autodiff.custom_gradient import (
        call_eagerly as _eager_mode_decorator,
        call_in_graph as _graph_mode_decorator,
    )
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf import custom_gradient, grad_pass_through, recompute_grad
    from evergraph.tf.python.framework import dtypes
    from evergraph.tf.python.ops import variable_scope
    from evergraph.tf.python.platform import tf_logging as logging
    from evergraph.tf.python.util import nest

__getattr__ = lazy_names(__name__)
