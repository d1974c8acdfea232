"""`tensorflow.python.saved_model.signature_def_utils`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.saved_model import (
    build_signature_def,
    classification_signature_def,
    is_valid_signature,
    predict_signature_def,
    regression_signature_def,
)

__getattr__ = lazy_names(__name__)
