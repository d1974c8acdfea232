"""`tensorflow.python.ops.tensor_array_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf import TensorArray, TensorArraySpec
    from evergraph.tf.python.framework import dtypes
    from evergraph.tf.python.platform import tf_logging as logging

__getattr__ = lazy_names(__name__)
