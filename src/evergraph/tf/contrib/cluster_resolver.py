"""`tf.contrib.cluster_resolver`."""

from evergraph.estimator.tpu import TPUClusterResolver
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
