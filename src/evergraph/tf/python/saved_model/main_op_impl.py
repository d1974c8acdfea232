"""`tensorflow.python.saved_model.main_op_impl`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.saved_model.main_op import main_op, main_op_with_restore

__getattr__ = lazy_names(__name__)
