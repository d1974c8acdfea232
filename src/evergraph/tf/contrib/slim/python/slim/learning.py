"""`tensorflow.contrib.slim.python.slim.learning`."""

import os
import time
from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.slim.learning import (
        add_gradients_summaries,
        clip_gradient_norms,
        create_train_op,
        multiply_gradients,
        train,
        train_step,
    )
    from evergraph.tf.python.framework import errors, ops
    from evergraph.tf.python.platform import tf_logging as logging

__getattr__ = lazy_names(__name__)
