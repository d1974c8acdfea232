"""`tensorflow.python.framework.sparse_tensor`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.graph.tensor_util import is_sparse
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf import (
        SparseTensor,
        SparseTensorSpec,
        SparseTensorValue,
        convert_to_tensor_or_sparse_tensor,
    )
    from evergraph.tf.python.framework import dtypes, ops

__getattr__ = lazy_names(__name__)
