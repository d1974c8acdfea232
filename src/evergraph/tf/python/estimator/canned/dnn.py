"""`tensorflow.python.estimator.canned.dnn`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import estimator_export
    from evergraph.tf.estimator import DNNClassifier, DNNEstimator, DNNRegressor, ModeKeys
    from evergraph.tf.estimator.experimental import dnn_logit_fn_builder

__getattr__ = lazy_names(__name__)
