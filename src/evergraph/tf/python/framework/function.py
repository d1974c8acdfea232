"""`tensorflow.python.framework.function`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.eager.typed_function import Defun
    from evergraph.tf.python.framework import dtypes, ops

__getattr__ = lazy_names(__name__)
