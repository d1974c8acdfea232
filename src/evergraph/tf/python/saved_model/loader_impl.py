"""`tensorflow.python.saved_model.loader_impl`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.compat.v2.saved_model import contains_saved_model
    from evergraph.tf.python.saved_model import constants, signature_def_utils
    from evergraph.tf.saved_model import load, maybe_saved_model_directory

__getattr__ = lazy_names(__name__)
