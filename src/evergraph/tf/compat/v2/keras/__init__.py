"""`tf.compat.v2.keras`."""

from evergraph.tf.compat.v2._shared import shared_names
from evergraph.tf.keras import __version__

__getattr__ = shared_names(__name__)
