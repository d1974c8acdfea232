"""`tf.saved_model.tag_constants`."""

from evergraph.saving.saved_model.tag_constants import GPU
from evergraph.saving.saved_model.tag_constants import SERVING
from evergraph.saving.saved_model.tag_constants import TPU
from evergraph.saving.saved_model.tag_constants import TRAINING
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
