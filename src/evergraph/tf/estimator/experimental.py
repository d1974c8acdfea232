"""`tf.estimator.experimental`."""

from evergraph.estimator.canned.logits import call_logit_fn, dnn_logit_fn_builder, linear_logit_fn_builder
from evergraph.estimator.export.receivers import build_raw_supervised_input_receiver_fn
from evergraph.estimator.extending import InMemoryEvaluatorHook
from evergraph.estimator.stopping import (
    make_early_stopping_hook,
    make_stop_at_checkpoint_step_hook,
    stop_if_higher_hook,
    stop_if_lower_hook,
    stop_if_no_decrease_hook,
    stop_if_no_increase_hook,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
