"""`tensorflow.contrib.opt.python.training.moving_average_optimizer`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.opt import MovingAverageOptimizer

__getattr__ = lazy_names(__name__)
