"""`tensorflow.python.util.object_identity`."""

from evergraph.platform.object_identity import ObjectIdentityDictionary, ObjectIdentitySet
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
