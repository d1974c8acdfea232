"""`tensorflow.python.estimator.inputs.inputs`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.estimator.inputs import numpy_input_fn, pandas_input_fn
    from evergraph.tf.python.estimator.inputs import inputs

__getattr__ = lazy_names(__name__)
