"""`tensorflow.contrib.tpu.python.ops.tpu_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.framework.deprecation import deprecated_endpoints
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.python.framework import dtypes, ops
    from evergraph.tf.python.ops import array_ops
    from evergraph.tf.python.platform import tf_logging as logging
    from evergraph.tf.python.tpu import tpu_function

__getattr__ = lazy_names(__name__)
