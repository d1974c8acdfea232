"""`tensorflow.contrib.feature_column.python.feature_column.sequence_feature_column`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.feature_column import (
    sequence_categorical_column_with_hash_bucket,
    sequence_categorical_column_with_identity,
    sequence_categorical_column_with_vocabulary_file,
    sequence_categorical_column_with_vocabulary_list,
    sequence_input_layer,
    sequence_numeric_column,
)

__getattr__ = lazy_names(__name__)
