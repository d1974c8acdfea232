"""`tensorflow.contrib.eager.python.metrics_impl`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.eager.metrics import (
    Accuracy,
    BinaryAccuracy,
    CategoricalAccuracy,
    Mean,
    Metric,
    SparseAccuracy,
)

__getattr__ = lazy_names(__name__)
