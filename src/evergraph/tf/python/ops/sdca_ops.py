"""`tensorflow.python.ops.sdca_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.framework.deprecation import deprecated_endpoints
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.python.framework import ops

__getattr__ = lazy_names(__name__)
