"""`tf.lookup`."""

from evergraph.ops.lookup import (
    KeyValueTensorInitializer,
    StaticHashTable,
    StaticVocabularyTable,
    TextFileIndex,
    TextFileInitializer,
)
from evergraph.tf._lazy import lazy_names
from evergraph.tf.lookup import experimental

__getattr__ = lazy_names(__name__)
