"""`tf.compat.v2.keras.backend`."""

from evergraph.tf.compat.v2._shared import shared_names
from evergraph.v2.scopes import name_scope

__getattr__ = shared_names(__name__)
