"""`tf.compat.v2.feature_column`."""

from evergraph.tf.compat.v2._shared import shared_names
from evergraph.tf.feature_column import make_parse_example_spec
from evergraph.v2.feature_column import categorical_column_with_vocabulary_file

__getattr__ = shared_names(__name__)
