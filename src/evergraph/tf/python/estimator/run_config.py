"""`tensorflow.python.estimator.run_config`."""

import copy
import os
from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.estimator.run_config import TaskType
    from evergraph.platform.tf_export import estimator_export
    from evergraph.tf.estimator import RunConfig
    from evergraph.tf.python.platform import tf_logging as logging

__getattr__ = lazy_names(__name__)
