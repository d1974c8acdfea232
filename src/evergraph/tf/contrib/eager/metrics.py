"""`tf.contrib.eager.metrics`."""

from evergraph.contrib.eager.metrics import Accuracy
from evergraph.contrib.eager.metrics import BinaryAccuracy
from evergraph.contrib.eager.metrics import CategoricalAccuracy
from evergraph.contrib.eager.metrics import Mean
from evergraph.contrib.eager.metrics import Metric
from evergraph.contrib.eager.metrics import SparseAccuracy
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
