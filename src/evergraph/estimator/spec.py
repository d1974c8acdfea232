"""What a model function returns."""

from __future__ import annotations

from collections import namedtuple
from collections.abc import Iterable
from typing import Any, Self

from evergraph import ops
from evergraph.estimator.export.outputs import with_default_output
from evergraph.graph import (
    GraphKeys,
    Operation,
    SparseTensor,
    get_collection_ref,
    get_default_graph,
    is_tensor,
    nest,
)
from evergraph.keras.metrics.base import Metric
from evergraph.training.hooks.base import SessionRunHook
from evergraph.training.sessions.scaffold import Scaffold

LOSS_METRIC_KEY = "loss"


class ModeKeys:
    """What a model function is asked to build."""

    TRAIN = "train"
    EVAL = "eval"
    PREDICT = "infer"


_REQUIRED = {
    ModeKeys.TRAIN: ("train_op", "loss"),
    ModeKeys.EVAL: ("loss",),
    ModeKeys.PREDICT: ("predictions",),
}


def checked_hooks(hooks: Iterable[SessionRunHook] | None) -> tuple[SessionRunHook, ...]:
    hooks = tuple(hooks or ())
    for hook in hooks:
        if not isinstance(hook, SessionRunHook):
            raise TypeError(f"All hooks must be SessionRunHook instances, given: {hook!r}")
    return hooks


def _check_element(role: str, value: Any, may_be_op: bool = False) -> None:
    if not (
        is_tensor(value) or isinstance(value, SparseTensor) or (may_be_op and isinstance(value, Operation))
    ):
        raise TypeError(f"{role} must be {'Operation or ' * may_be_op}Tensor, given: {value!r}")
    if getattr(value, "graph", None) is not get_default_graph():
        raise ValueError(
            f"{role} must be from the default graph, and {value!r} is not. Each call of train, evaluate or "
            "predict has a new graph, so make every tensor inside the input_fn or the model_fn."
        )


def _check_prediction(role: str, value: object) -> None:
    if isinstance(value, SparseTensor):
        raise TypeError(f"{role} must be Tensor, given: {value!r}. Use tf.sparse.to_dense.")
    _check_element(role, value)


def scalar_loss(loss: Any) -> Any:
    _check_element("loss", loss)
    if loss.shape.num_elements() not in (None, 1):
        raise ValueError(f"Loss must be scalar, given: {loss}")
    return loss if loss.shape.is_compatible_with([]) else ops.reshape(loss, [])


def _value_and_update(metric: Metric) -> tuple[Any, Any]:
    if not metric.updates:
        raise ValueError(f'Please call update_state(...) on the "{metric.name}" metric.')
    for key in (GraphKeys.LOCAL_VARIABLES, GraphKeys.METRIC_VARIABLES):
        listed = get_collection_ref(key)
        listed += [variable for variable in metric.variables if all(variable is not each for each in listed)]
    return metric.result(), metric.updates[0]


def _checked_metrics(metrics: Any) -> dict[str, tuple[Any, Any]]:
    if not isinstance(metrics, dict):
        raise TypeError(f"eval_metric_ops must be a dict, given: {metrics!r}")
    pairs = {
        key: _value_and_update(each) if isinstance(each, Metric) else each for key, each in metrics.items()
    }
    for key, pair in pairs.items():
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise TypeError(
                "Values of eval_metric_ops must be (metric_value, update_op) tuples, as tf.metrics returns, "
                f"or Keras metrics. '{key}' is {pair!r}."
            )
        for part in nest.flatten(pair):
            _check_element(f"eval_metric_ops[{key}]", part, may_be_op=True)
    return pairs


_SpecFields = namedtuple(
    "_SpecFields",
    "mode predictions loss train_op eval_metric_ops export_outputs training_chief_hooks training_hooks "
    "scaffold evaluation_hooks prediction_hooks",
)


class EstimatorSpec(_SpecFields):
    """A model. Training needs `loss` and `train_op`, evaluation `loss`, and prediction `predictions`."""

    __slots__ = ()

    def __new__(
        cls,
        mode: str,
        predictions: Any = None,
        loss: Any = None,
        train_op: Any = None,
        eval_metric_ops: dict[str, Any] | None = None,
        export_outputs: dict[str, Any] | None = None,
        training_chief_hooks: Iterable[SessionRunHook] | None = None,
        training_hooks: Iterable[SessionRunHook] | None = None,
        scaffold: Scaffold | None = None,
        evaluation_hooks: Iterable[SessionRunHook] | None = None,
        prediction_hooks: Iterable[SessionRunHook] | None = None,
    ) -> Self:
        given = {"train_op": train_op, "loss": loss, "predictions": predictions}
        for field in _REQUIRED.get(mode, ()):
            if given[field] is None:
                raise ValueError(f"Missing {field}. An EstimatorSpec needs it in mode '{mode}'.")
        if train_op is not None:
            _check_element("train_op", train_op, may_be_op=True)
        if isinstance(predictions, dict):
            for key, value in predictions.items():
                _check_prediction(f"predictions[{key}]", value)
        elif predictions is not None:
            _check_prediction("predictions", predictions)
        if eval_metric_ops is not None:
            eval_metric_ops = _checked_metrics(eval_metric_ops)
        if not isinstance(scaffold, Scaffold | None):
            raise TypeError(f"scaffold must be tf.train.Scaffold. Given: {scaffold!r}")
        return super().__new__(
            cls,
            mode,
            {} if predictions is None else predictions,
            None if loss is None else scalar_loss(loss),
            train_op,
            eval_metric_ops or {},
            with_default_output(export_outputs, predictions) if mode == ModeKeys.PREDICT else export_outputs,
            checked_hooks(training_chief_hooks),
            checked_hooks(training_hooks),
            scaffold or Scaffold(),
            checked_hooks(evaluation_hooks),
            checked_hooks(prediction_hooks),
        )

    def _replace(self, /, **changes: Any) -> Self:
        if changes.get("mode", self.mode) != self.mode:
            raise ValueError("mode of EstimatorSpec cannot be changed.")
        return type(self)(**{**self._asdict(), **changes})
