"""`tensorflow.contrib.opt.python.training.addsign`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.opt import AddSignOptimizer

__getattr__ = lazy_names(__name__)
