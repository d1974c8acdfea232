"""`tensorflow.contrib.opt.python.training.lazy_adam_optimizer`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.opt import LazyAdamOptimizer

__getattr__ = lazy_names(__name__)
