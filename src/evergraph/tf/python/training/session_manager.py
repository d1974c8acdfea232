"""`tensorflow.python.training.session_manager`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.train import SessionManager

__getattr__ = lazy_names(__name__)
