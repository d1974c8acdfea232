"""`tf.contrib.eager.metrics`."""

from evergraph.contrib.eager.metrics import (
    Accuracy,
    BinaryAccuracy,
    CategoricalAccuracy,
    Mean,
    Metric,
    SparseAccuracy,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
