"""`tensorflow.contrib.estimator.python.estimator.head`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.estimator import (
    binary_classification_head,
    logistic_regression_head,
    multi_class_head,
    multi_label_head,
    poisson_regression_head,
    regression_head,
)

__getattr__ = lazy_names(__name__)
