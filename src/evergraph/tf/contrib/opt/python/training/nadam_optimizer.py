"""`tensorflow.contrib.opt.python.training.nadam_optimizer`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.opt import NadamOptimizer

__getattr__ = lazy_names(__name__)
