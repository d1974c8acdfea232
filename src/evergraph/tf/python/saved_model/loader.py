"""`tensorflow.python.saved_model.loader`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.saved_model import load, maybe_saved_model_directory

__getattr__ = lazy_names(__name__)
