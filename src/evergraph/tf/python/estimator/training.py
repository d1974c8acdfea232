"""`tensorflow.python.estimator.training`."""

import os
from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import estimator_export
    from evergraph.tf.estimator import EvalSpec, TrainSpec, train_and_evaluate
    from evergraph.tf.python.framework import ops
    from evergraph.tf.python.platform import tf_logging as logging

__getattr__ = lazy_names(__name__)
