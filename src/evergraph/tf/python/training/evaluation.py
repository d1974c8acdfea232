"""`tensorflow.python.training.evaluation`."""

import time
from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.python.framework import dtypes, ops
    from evergraph.tf.python.platform import tf_logging as logging
    from evergraph.training.evaluation import (
        StopAfterNEvalsHook as _StopAfterNEvalsHook,
        evaluate_once as _evaluate_once,
        get_or_create_eval_step as _get_or_create_eval_step,
    )

__getattr__ = lazy_names(__name__)
