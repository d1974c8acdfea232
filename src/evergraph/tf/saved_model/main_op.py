"""`tf.saved_model.main_op`."""

from evergraph.saving.saved_model.main_op import main_op, main_op_with_restore
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
