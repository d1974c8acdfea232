"""`tf.saved_model.main_op`."""

from evergraph.saving.saved_model.main_op import main_op
from evergraph.saving.saved_model.main_op import main_op_with_restore
