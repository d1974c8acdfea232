"""`tensorflow.contrib.learn.python.learn.estimators.model_fn`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.learn import ModeKeys

__getattr__ = lazy_names(__name__)
