"""`tf.contrib.tpu`."""

from evergraph.estimator.tpu import InputPipelineConfig
from evergraph.estimator.tpu import RunConfig
from evergraph.estimator.tpu import TPUConfig
from evergraph.estimator.tpu import TPUEstimator
from evergraph.estimator.tpu import TPUEstimatorSpec
from evergraph.estimator.tpu import CrossShardOptimizer
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
