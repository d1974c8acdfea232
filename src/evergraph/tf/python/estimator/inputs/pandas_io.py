"""`tensorflow.python.estimator.inputs.pandas_io`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import estimator_export
    from evergraph.tf.estimator.inputs import pandas_input_fn

__getattr__ = lazy_names(__name__)
