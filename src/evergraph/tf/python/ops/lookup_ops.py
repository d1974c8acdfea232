"""`tensorflow.python.ops.lookup_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.framework.deprecation import deprecated_endpoints
    from evergraph.ops.lookup.vocabularies import (
        index_table_from_list as index_table_from_tensor,
        index_to_string_table_from_list as index_to_string_table_from_tensor,
    )
    from evergraph.tf import initialize_all_tables, tables_initializer
    from evergraph.tf.compat.v2.lookup import StaticHashTable, StaticVocabularyTable
    from evergraph.tf.contrib.lookup import (
        FastHashSpec,
        HasherSpec,
        IdTableWithHashBuckets,
        InitializableLookupTableBase,
        LookupInterface,
        MutableHashTable,
        StrongHashSpec,
        TableInitializerBase,
        TextFileIdTableInitializer,
        TextFileStringTableInitializer,
        index_table_from_file,
        index_to_string_table_from_file,
    )
    from evergraph.tf.lookup import (
        KeyValueTensorInitializer,
        StaticHashTable as HashTable,
        StaticHashTable as StaticHashTableV1,
        StaticVocabularyTable as StaticVocabularyTableV1,
        TextFileIndex,
        TextFileInitializer,
    )
    from evergraph.tf.lookup.experimental import DenseHashTable
    from evergraph.tf.python.framework import dtypes
    from evergraph.tf.python.util import compat

__getattr__ = lazy_names(__name__, "evergraph.tf.python.ops.gen_lookup_ops")
