"""`tf.estimator.inputs`."""

from evergraph.estimator.inputs import numpy_input_fn, pandas_input_fn
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
