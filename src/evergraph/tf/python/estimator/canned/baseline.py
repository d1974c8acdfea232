"""`tensorflow.python.estimator.canned.baseline`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import estimator_export
    from evergraph.tf.estimator import BaselineClassifier, BaselineEstimator, BaselineRegressor, ModeKeys

__getattr__ = lazy_names(__name__)
