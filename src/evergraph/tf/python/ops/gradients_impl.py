"""`tensorflow.python.ops.gradients_impl`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.autodiff.named_gradients import hessian_vector_product as _hessian_vector_product
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf import UnconnectedGradients, gradients, hessians
    from evergraph.tf.compat.v2 import gradients as gradients_v2, hessians as HessiansV2
    from evergraph.tf.python.framework import dtypes

__getattr__ = lazy_names(__name__)
