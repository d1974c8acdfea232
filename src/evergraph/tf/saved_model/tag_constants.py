"""`tf.saved_model.tag_constants`."""

from evergraph.saving.saved_model.tag_constants import GPU, SERVING, TPU, TRAINING
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
