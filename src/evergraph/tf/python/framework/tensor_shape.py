"""`tensorflow.python.framework.tensor_shape`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.graph.dimension import as_dimension
    from evergraph.graph.shapes import (
        TensorShape,
        as_shape,
        dimension_at_index,
        disable_v2_tensorshape,
        enable_v2_tensorshape,
        unknown_shape,
    )
    from evergraph.graph.tensor_util import matrix, scalar, vector
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf import Dimension, dimension_value
    from evergraph.tf.python.framework import dtypes
    from evergraph.tf.python.util import compat

__getattr__ = lazy_names(__name__)
