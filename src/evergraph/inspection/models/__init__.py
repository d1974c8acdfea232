"""Any stored model, whatever its kind of file."""

from evergraph.inspection.models.locating import Kind
from evergraph.inspection.models.model import StoredModel, open_model
from evergraph.inspection.models.signatures import Signature
