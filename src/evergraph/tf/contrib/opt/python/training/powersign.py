"""`tensorflow.contrib.opt.python.training.powersign`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.opt import PowerSignOptimizer

__getattr__ = lazy_names(__name__)
