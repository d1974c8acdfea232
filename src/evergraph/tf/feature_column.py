"""`tf.feature_column`."""

from evergraph.estimator.columns.base import make_parse_example_spec
from evergraph.estimator.columns.categorical import categorical_column_with_hash_bucket
from evergraph.estimator.columns.categorical import categorical_column_with_identity
from evergraph.estimator.columns.categorical import categorical_column_with_vocabulary_file
from evergraph.estimator.columns.categorical import categorical_column_with_vocabulary_list
from evergraph.estimator.columns.composed import crossed_column
from evergraph.estimator.columns.composed import weighted_categorical_column
from evergraph.estimator.columns.composed import sequence_categorical_column_with_hash_bucket
from evergraph.estimator.columns.composed import sequence_categorical_column_with_identity
from evergraph.estimator.columns.composed import sequence_categorical_column_with_vocabulary_file
from evergraph.estimator.columns.composed import sequence_categorical_column_with_vocabulary_list
from evergraph.estimator.columns.encoded import embedding_column
from evergraph.estimator.columns.encoded import indicator_column
from evergraph.estimator.columns.encoded import shared_embedding_columns
from evergraph.estimator.columns.models import input_layer
from evergraph.estimator.columns.models import linear_model
from evergraph.estimator.columns.numeric import bucketized_column
from evergraph.estimator.columns.numeric import numeric_column
from evergraph.estimator.columns.numeric import sequence_numeric_column
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
