"""`tensorflow.python.util.deprecation_wrapper`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.python.util import module_wrapper

__getattr__ = lazy_names(__name__)
