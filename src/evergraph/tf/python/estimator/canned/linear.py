"""`tensorflow.python.estimator.canned.linear`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import estimator_export
    from evergraph.tf.estimator import LinearClassifier, LinearEstimator, LinearRegressor, ModeKeys
    from evergraph.tf.estimator.experimental import linear_logit_fn_builder

__getattr__ = lazy_names(__name__)
