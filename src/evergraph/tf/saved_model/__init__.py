"""`tf.saved_model`."""

from evergraph.saving.saved_model.constants import ASSETS_DIRECTORY
from evergraph.saving.saved_model.constants import ASSETS_KEY
from evergraph.saving.saved_model.constants import LEGACY_INIT_OP_KEY
from evergraph.saving.saved_model.constants import MAIN_OP_KEY
from evergraph.saving.saved_model.constants import SAVED_MODEL_FILENAME_PB
from evergraph.saving.saved_model.constants import SAVED_MODEL_FILENAME_PBTXT
from evergraph.saving.saved_model.constants import SAVED_MODEL_SCHEMA_VERSION
from evergraph.saving.saved_model.constants import VARIABLES_DIRECTORY
from evergraph.saving.saved_model.constants import VARIABLES_FILENAME
from evergraph.saving.saved_model.tag_constants import GPU
from evergraph.saving.saved_model.tag_constants import SERVING
from evergraph.saving.saved_model.tag_constants import TPU
from evergraph.saving.saved_model.tag_constants import TRAINING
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
from evergraph.saving.saved_model.loader import load
from evergraph.saving.saved_model.loader import maybe_saved_model_directory
from evergraph.saving.saved_model.main_op import main_op_with_restore
from evergraph.saving.saved_model.signatures import build_signature_def
from evergraph.saving.saved_model.signatures import classification_signature_def
from evergraph.saving.saved_model.signatures import is_valid_signature
from evergraph.saving.saved_model.signatures import predict_signature_def
from evergraph.saving.saved_model.signatures import regression_signature_def
from evergraph.saving.saved_model.signatures import build_tensor_info
from evergraph.saving.saved_model.signatures import get_tensor_from_tensor_info
from evergraph.saving.saved_model.builder import SavedModelBuilder as Builder
from evergraph.saving.saved_model.builder import simple_save
from evergraph.saving.saved_model.loader import maybe_saved_model_directory as contains_saved_model
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
