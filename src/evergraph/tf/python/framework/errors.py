"""`tensorflow.python.framework.errors`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.python import pywrap_tensorflow as c_api
    from evergraph.tf.python.util import compat, deprecation, tf_inspect

__getattr__ = lazy_names(__name__, "evergraph.tf.python.framework.errors_impl")
