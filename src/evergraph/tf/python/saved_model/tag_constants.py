"""`tensorflow.python.saved_model.tag_constants`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.saving.saved_model.tag_constants import EVAL
    from evergraph.tf.saved_model import GPU, SERVING, TPU, TRAINING

__getattr__ = lazy_names(__name__)
