"""`tensorflow.python.eager.function`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.contrib.eager import defun
    from evergraph.tf.python.framework import dtypes, errors
    from evergraph.tf.python.ops import custom_gradient
    from evergraph.tf.python.platform import tf_logging as logging
    from evergraph.tf.python.util import compat, nest

__getattr__ = lazy_names(__name__)
