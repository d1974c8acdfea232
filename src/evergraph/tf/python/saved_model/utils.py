"""`tensorflow.python.saved_model.utils`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.saved_model import build_tensor_info, get_tensor_from_tensor_info

__getattr__ = lazy_names(__name__)
