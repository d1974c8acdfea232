"""`tensorflow.python.lib.io.python_io`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.python import pywrap_tensorflow
    from evergraph.tf.python.framework import errors
    from evergraph.tf.python.util import compat, deprecation

__getattr__ = lazy_names(__name__, "evergraph.tf.python.lib.io.tf_record")
