"""`tensorflow.python.saved_model.constants`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.saved_model import (
        ASSETS_DIRECTORY,
        ASSETS_KEY,
        LEGACY_INIT_OP_KEY,
        MAIN_OP_KEY,
        SAVED_MODEL_FILENAME_PB,
        SAVED_MODEL_FILENAME_PBTXT,
        SAVED_MODEL_SCHEMA_VERSION,
        VARIABLES_DIRECTORY,
        VARIABLES_FILENAME,
    )

__getattr__ = lazy_names(__name__)
