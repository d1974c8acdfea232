"""`tensorflow.python.saved_model.utils_impl`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.python.saved_model import constants
    from evergraph.tf.saved_model import build_tensor_info, get_tensor_from_tensor_info

__getattr__ = lazy_names(__name__)
