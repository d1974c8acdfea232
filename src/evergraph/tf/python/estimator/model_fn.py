"""`tensorflow.python.estimator.model_fn`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.estimator.estimator import LOSS_METRIC_KEY
    from evergraph.estimator.tpu import TPUEstimatorSpec as _TPUEstimatorSpec
    from evergraph.platform.tf_export import estimator_export
    from evergraph.tf.estimator import EstimatorSpec, ModeKeys
    from evergraph.tf.estimator.experimental import call_logit_fn
    from evergraph.tf.python.framework import ops
    from evergraph.tf.python.platform import tf_logging as logging
    from evergraph.tf.python.util import nest

__getattr__ = lazy_names(__name__)
