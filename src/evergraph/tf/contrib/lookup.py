"""`tf.contrib.lookup`."""

from evergraph.ops.lookup import DenseHashTable as MutableDenseHashTable
from evergraph.ops.lookup import StaticHashTable as InitializableLookupTableBase
from evergraph.ops.lookup import TextFileIndex
from evergraph.ops.lookup import TableInitializerBase
from evergraph.ops.lookup import KeyValueTensorInitializer
from evergraph.ops.lookup import TextFileInitializer
from evergraph.ops.lookup import TextFileIdTableInitializer
from evergraph.ops.lookup import TextFileStringTableInitializer
from evergraph.ops.lookup import LookupInterface
from evergraph.ops.lookup import HashTable
from evergraph.ops.lookup import MutableHashTable
from evergraph.ops.lookup import HasherSpec
from evergraph.ops.lookup import StrongHashSpec
from evergraph.ops.lookup import IdTableWithHashBuckets
from evergraph.ops.lookup import index_table_from_file
from evergraph.ops.lookup import index_table_from_tensor
from evergraph.ops.lookup import index_to_string_table_from_file
from evergraph.ops.lookup import index_to_string_table_from_tensor
from evergraph.ops.lookup import string_to_index_table_from_file
from evergraph.ops.lookup import string_to_index_table_from_tensor
from evergraph.ops.lookup import string_to_index
from evergraph.ops.lookup import index_to_string
from evergraph.ops.lookup import FastHashSpec
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
