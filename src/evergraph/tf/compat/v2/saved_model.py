"""`tf.compat.v2.saved_model`."""

from typing import TYPE_CHECKING

from evergraph.tf.compat.v2._shared import shared_names

if TYPE_CHECKING:
    from evergraph.saving.saved_model.loader import maybe_saved_model_directory as contains_saved_model

__getattr__ = shared_names(__name__)
