"""`tf.saved_model.signature_def_utils`."""

from evergraph.saving.saved_model.signatures import (
    build_signature_def,
    classification_signature_def,
    is_valid_signature,
    predict_signature_def,
    regression_signature_def,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
