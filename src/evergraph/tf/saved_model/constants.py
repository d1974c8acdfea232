"""`tf.saved_model.constants`."""

from evergraph.saving.saved_model.constants import ASSETS_DIRECTORY
from evergraph.saving.saved_model.constants import ASSETS_KEY
from evergraph.saving.saved_model.constants import LEGACY_INIT_OP_KEY
from evergraph.saving.saved_model.constants import MAIN_OP_KEY
from evergraph.saving.saved_model.constants import SAVED_MODEL_FILENAME_PB
from evergraph.saving.saved_model.constants import SAVED_MODEL_FILENAME_PBTXT
from evergraph.saving.saved_model.constants import SAVED_MODEL_SCHEMA_VERSION
from evergraph.saving.saved_model.constants import VARIABLES_DIRECTORY
from evergraph.saving.saved_model.constants import VARIABLES_FILENAME
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
