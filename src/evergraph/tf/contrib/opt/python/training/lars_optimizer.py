"""`tensorflow.contrib.opt.python.training.lars_optimizer`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.opt import LARSOptimizer

__getattr__ = lazy_names(__name__)
