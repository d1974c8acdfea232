"""`tf.saved_model.signature_def_utils`."""

from evergraph.saving.saved_model.signatures import build_signature_def
from evergraph.saving.saved_model.signatures import classification_signature_def
from evergraph.saving.saved_model.signatures import is_valid_signature
from evergraph.saving.saved_model.signatures import predict_signature_def
from evergraph.saving.saved_model.signatures import regression_signature_def
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
