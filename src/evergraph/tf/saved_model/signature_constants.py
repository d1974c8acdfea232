"""`tf.saved_model.signature_constants`."""

from evergraph.saving.saved_model.signature_constants import DEFAULT_SERVING_SIGNATURE_DEF_KEY
from evergraph.saving.saved_model.signature_constants import CLASSIFY_INPUTS
from evergraph.saving.saved_model.signature_constants import CLASSIFY_METHOD_NAME
from evergraph.saving.saved_model.signature_constants import CLASSIFY_OUTPUT_CLASSES
from evergraph.saving.saved_model.signature_constants import CLASSIFY_OUTPUT_SCORES
from evergraph.saving.saved_model.signature_constants import PREDICT_INPUTS
from evergraph.saving.saved_model.signature_constants import PREDICT_METHOD_NAME
from evergraph.saving.saved_model.signature_constants import PREDICT_OUTPUTS
from evergraph.saving.saved_model.signature_constants import REGRESS_INPUTS
from evergraph.saving.saved_model.signature_constants import REGRESS_METHOD_NAME
from evergraph.saving.saved_model.signature_constants import REGRESS_OUTPUTS
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
