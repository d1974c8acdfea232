"""`tf.compat.v2.estimator`."""

from evergraph.tf.compat.v2._shared import shared_names
from evergraph.tf.estimator import Estimator, classifier_parse_example_spec, regressor_parse_example_spec

__getattr__ = shared_names(__name__)
