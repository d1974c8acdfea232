"""`tensorflow.python.framework.indexed_slices`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.graph import IndexedSlicesValue
    from evergraph.graph.private_functions import (
        convert_n_to_tensor_or_composite as convert_n_to_tensor_or_indexed_slices,
        convert_n_to_tensor_or_composite as internal_convert_n_to_tensor_or_indexed_slices,
        convert_to_tensor_or_composite as internal_convert_to_tensor_or_indexed_slices,
    )
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf import IndexedSlices, convert_to_tensor_or_indexed_slices
    from evergraph.tf.python.framework import dtypes, ops

__getattr__ = lazy_names(__name__)
