"""`tf.contrib.training`."""

from evergraph.contrib.training.hparams import HParams
from evergraph.contrib.training.hparams import parse_values
from evergraph.contrib.training.bucketing import bucket
from evergraph.contrib.training.bucketing import bucket_by_sequence_length
from evergraph.contrib.training.loop import add_gradients_summaries
from evergraph.contrib.training.loop import clip_gradient_norms
from evergraph.contrib.training.loop import clip_gradient_norms_fn
from evergraph.contrib.training.loop import create_train_op
from evergraph.contrib.training.loop import multiply_gradients
from evergraph.contrib.training.loop import train
from evergraph.training.evaluation import StopAfterNEvalsHook
from evergraph.training.evaluation import SummaryAtEndHook
from evergraph.training.evaluation import evaluate_once
from evergraph.training.evaluation import evaluate_repeatedly
from evergraph.training.evaluation import get_or_create_eval_step
from evergraph.saving.checkpoint_state import checkpoints_iterator
from evergraph.saving.checkpoint_state import wait_for_new_checkpoint
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
