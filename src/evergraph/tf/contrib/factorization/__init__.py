"""`tf.contrib.factorization`."""

from evergraph.contrib.clustering import COSINE_DISTANCE, RANDOM_INIT, SQUARED_EUCLIDEAN_DISTANCE, KMeans
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
