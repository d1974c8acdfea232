"""`tf.contrib.feature_column`."""

from evergraph.estimator.columns.composed import (
    sequence_categorical_column_with_hash_bucket,
    sequence_categorical_column_with_identity,
    sequence_categorical_column_with_vocabulary_file,
    sequence_categorical_column_with_vocabulary_list,
)
from evergraph.estimator.columns.models import sequence_input_layer
from evergraph.estimator.columns.numeric import sequence_numeric_column
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
