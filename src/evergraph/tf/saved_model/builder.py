"""`tf.saved_model.builder`."""

from evergraph.saving.saved_model.builder import SavedModelBuilder
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
