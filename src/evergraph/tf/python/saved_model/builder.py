"""`tensorflow.python.saved_model.builder`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.saved_model.builder import SavedModelBuilder

__getattr__ = lazy_names(__name__)
