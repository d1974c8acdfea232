"""`tensorflow.python.saved_model.simple_save`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.python.saved_model import (
        builder,
        signature_constants,
        signature_def_utils,
        tag_constants,
    )
    from evergraph.tf.saved_model import simple_save

__getattr__ = lazy_names(__name__)
