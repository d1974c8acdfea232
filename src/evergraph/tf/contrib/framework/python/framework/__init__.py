"""`tensorflow.contrib.framework.python.framework`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.framework.deprecation import deprecated_arg_values, deprecated_args
    from evergraph.tf.python.util import nest

__getattr__ = lazy_names(
    __name__,
    "evergraph.tf.contrib.framework.python.framework.checkpoint_utils",
    "evergraph.tf.contrib.framework.python.framework.graph_util",
    "evergraph.tf.contrib.framework.python.framework.tensor_util",
)
