"""`tf.contrib.factorization`."""

from evergraph.contrib.clustering import COSINE_DISTANCE
from evergraph.contrib.clustering import RANDOM_INIT
from evergraph.contrib.clustering import SQUARED_EUCLIDEAN_DISTANCE
from evergraph.contrib.clustering import KMeans
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
