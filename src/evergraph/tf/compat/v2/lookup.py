"""`tf.compat.v2.lookup`."""

from evergraph.tf.compat.v2._shared import shared_names
from evergraph.tf.lookup import StaticHashTable, StaticVocabularyTable

__getattr__ = shared_names(__name__)
