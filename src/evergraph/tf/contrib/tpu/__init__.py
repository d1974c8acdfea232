"""`tf.contrib.tpu`."""

from evergraph.estimator.tpu import (
    CrossShardOptimizer,
    InputPipelineConfig,
    RunConfig,
    TPUConfig,
    TPUEstimator,
    TPUEstimatorSpec,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
