"""`tf.lookup`."""

from evergraph.ops.lookup import KeyValueTensorInitializer
from evergraph.ops.lookup import StaticHashTable
from evergraph.ops.lookup import StaticVocabularyTable
from evergraph.ops.lookup import TextFileIndex
from evergraph.ops.lookup import TextFileInitializer
from evergraph.tf.lookup import experimental
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
