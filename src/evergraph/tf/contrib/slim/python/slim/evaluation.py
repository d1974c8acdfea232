"""`tensorflow.contrib.slim.python.slim.evaluation`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.slim.evaluation import evaluate_once, evaluation_loop
    from evergraph.tf.contrib.training import wait_for_new_checkpoint
    from evergraph.tf.contrib.training.python.training import evaluation
    from evergraph.training.evaluation import checkpoints_iterator

__getattr__ = lazy_names(__name__)
