"""`tensorflow.python.saved_model.main_op`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.saved_model.main_op import main_op, main_op_with_restore

__getattr__ = lazy_names(__name__)
