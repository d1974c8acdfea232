"""`tensorflow.contrib.training.python.training.evaluation`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.contrib.training import wait_for_new_checkpoint
    from evergraph.training.evaluation import (
        StopAfterNEvalsHook,
        SummaryAtEndHook,
        checkpoints_iterator,
        evaluate_once,
        evaluate_repeatedly,
        get_or_create_eval_step,
    )

__getattr__ = lazy_names(__name__)
