"""`tensorflow.python.framework.tensor_conversion_registry`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf import register_tensor_conversion_function

__getattr__ = lazy_names(__name__)
