"""`tensorflow.python.ops.script_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf import numpy_function, py_func, py_function as eager_py_func
    from evergraph.tf.python.framework import function
    from evergraph.tf.python.util import compat, nest

__getattr__ = lazy_names(__name__)
