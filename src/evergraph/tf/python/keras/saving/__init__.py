"""`tensorflow.python.keras.saving`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.keras.models import model_from_config, model_from_json

__getattr__ = lazy_names(__name__)
