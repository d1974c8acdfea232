"""`tf.contrib.training`."""

from evergraph.contrib.training.bucketing import bucket, bucket_by_sequence_length
from evergraph.contrib.training.hparams import HParams, parse_values
from evergraph.contrib.training.loop import (
    add_gradients_summaries,
    clip_gradient_norms,
    clip_gradient_norms_fn,
    create_train_op,
    multiply_gradients,
    train,
)
from evergraph.saving.checkpoint_state import checkpoints_iterator, wait_for_new_checkpoint
from evergraph.tf._lazy import lazy_names
from evergraph.training.evaluation import (
    StopAfterNEvalsHook,
    SummaryAtEndHook,
    evaluate_once,
    evaluate_repeatedly,
    get_or_create_eval_step,
)

__getattr__ = lazy_names(__name__)
