"""`tf.saved_model.utils`."""

from evergraph.saving.saved_model.signatures import build_tensor_info, get_tensor_from_tensor_info
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
