"""`tensorflow.python.ops.functional_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.ops.control_flow.functional_ops import For, If, While
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf import foldl, foldr, scan
    from evergraph.tf.python.framework import dtypes, function
    from evergraph.tf.python.util import compat, nest

__getattr__ = lazy_names(__name__)
