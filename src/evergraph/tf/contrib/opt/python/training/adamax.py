"""`tensorflow.contrib.opt.python.training.adamax`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.opt import AdaMaxOptimizer

__getattr__ = lazy_names(__name__)
