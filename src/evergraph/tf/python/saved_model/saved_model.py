"""`tensorflow.python.saved_model.saved_model`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.python.framework import ops
    from evergraph.tf.python.saved_model import constants, loader, main_op, utils
    from evergraph.tf.python.util import deprecation

__getattr__ = lazy_names(__name__, "evergraph.tf.python.saved_model.simple_save")
