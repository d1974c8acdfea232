"""`tf.saved_model.loader`."""

from evergraph.saving.saved_model.loader import load, maybe_saved_model_directory
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
