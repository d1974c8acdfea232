"""`tensorflow.contrib.opt.python.training.external_optimizer`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.opt import ExternalOptimizerInterface, ScipyOptimizerInterface

__getattr__ = lazy_names(__name__)
