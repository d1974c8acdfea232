"""`tf.feature_column`."""

from evergraph.estimator.columns.base import make_parse_example_spec
from evergraph.estimator.columns.categorical import (
    categorical_column_with_hash_bucket,
    categorical_column_with_identity,
    categorical_column_with_vocabulary_file,
    categorical_column_with_vocabulary_list,
)
from evergraph.estimator.columns.composed import (
    crossed_column,
    sequence_categorical_column_with_hash_bucket,
    sequence_categorical_column_with_identity,
    sequence_categorical_column_with_vocabulary_file,
    sequence_categorical_column_with_vocabulary_list,
    weighted_categorical_column,
)
from evergraph.estimator.columns.encoded import embedding_column, indicator_column, shared_embedding_columns
from evergraph.estimator.columns.models import input_layer, linear_model
from evergraph.estimator.columns.numeric import bucketized_column, numeric_column, sequence_numeric_column
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
