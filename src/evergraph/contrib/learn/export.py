"""Exporting a `contrib.learn` model: its serving inputs, its signatures, and an experiment's strategies."""

from __future__ import annotations

import os
from collections import namedtuple
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from evergraph.contrib.layers.feature_column import create_feature_spec_for_parsing
from evergraph.contrib.learn.keys import ModeKeys, PredictionKey, ProblemType
from evergraph.contrib.learn.model_fn import Tensors, export_output
from evergraph.estimator import estimator as core
from evergraph.estimator.columns.base import FeatureColumn
from evergraph.estimator.export import outputs, receivers
from evergraph.estimator.export_saved_model import delete_old_exports
from evergraph.estimator.spec import EstimatorSpec
from evergraph.graph import Tensor
from evergraph.platform.arguments import fn_args
from evergraph.platform.files import PathLike

if TYPE_CHECKING:
    from evergraph.contrib.learn.estimator import Estimator

# What a serving input function returns. `default_inputs` are the placeholders that a server feeds.
InputFnOps = namedtuple("InputFnOps", "features labels default_inputs")


def _input_fn(receive: Callable[[], receivers.ServingInputReceiver]) -> Callable[[], InputFnOps]:
    def serving_input_fn() -> InputFnOps:
        features, inputs, _ = receive()
        return InputFnOps(features, None, inputs)

    return serving_input_fn


def build_parsing_serving_input_fn(
    feature_spec: Mapping[str, object], default_batch_size: int | None = None
) -> Callable[[], InputFnOps]:
    """A serving input function for batches of serialized `Example` messages."""
    return _input_fn(receivers.build_parsing_serving_input_receiver_fn(feature_spec, default_batch_size))


def build_default_serving_input_fn(
    features: dict[str, Tensor], default_batch_size: int | None = None
) -> Callable[[], InputFnOps]:
    """A serving input function with placeholders like `features`."""
    return _input_fn(receivers.build_raw_serving_input_receiver_fn(features, default_batch_size))


def receiver(inputs: InputFnOps) -> receivers.ServingInputReceiver:
    if not isinstance(inputs, InputFnOps) or not inputs.default_inputs:
        raise ValueError(f"serving_input_fn must return InputFnOps with default_inputs, not {inputs!r}.")
    return receivers.ServingInputReceiver(inputs.features, inputs.default_inputs)


class _Alternative(outputs.ExportOutput):
    """The signature of its kind of problem, or a general one where the inputs do not suit that."""

    def __init__(self, problem_type: int, tensors: dict[str, Tensor]) -> None:
        self._problem_type, self._tensors = problem_type, tensors

    def as_signature_def(self, receiver_tensors: Mapping[str, Tensor]) -> Any:
        try:
            return export_output(self._problem_type, self._tensors).as_signature_def(receiver_tensors)
        except ValueError:
            return outputs.PredictOutput(self._tensors).as_signature_def(receiver_tensors)


def serving_estimator(estimator: Estimator, default_key: str | None) -> core.Estimator:
    """A `tf.estimator.Estimator` whose export has the signatures of `contrib.learn`."""

    def model_fn(features: Tensors) -> EstimatorSpec:
        model = estimator.model_fn(features, None, ModeKeys.INFER, None)
        named = model.predictions
        if not isinstance(named, dict):
            named = {PredictionKey.GENERIC: named}
        choices = model.output_alternatives or {
            "default_output_alternative": (ProblemType.UNSPECIFIED, named)
        }
        key = next(iter(choices)) if len(choices) == 1 and not default_key else default_key
        if key not in choices:
            raise ValueError(f"default_output_alternative_key must be among {list(choices)}, not {key}.")
        served = {f"default_input_alternative:{name}": _Alternative(*each) for name, each in choices.items()}
        served[outputs.DEFAULT_KEY] = _Alternative(*choices[key])
        return EstimatorSpec(ModeKeys.INFER, named, export_outputs=served, scaffold=model.scaffold)

    return core.Estimator(model_fn, config=estimator.config)


class ExportStrategy(NamedTuple):
    """How an experiment exports, into `export/<name>` in the model's folder."""

    name: str
    export_fn: Callable[..., bytes]
    strip_default_attrs: bool | None = None

    def export(
        self,
        estimator: Estimator | core.Estimator,
        export_path: PathLike,
        checkpoint_path: str | None = None,
        eval_result: Mapping[str, object] | None = None,
    ) -> bytes:
        """Call `export_fn` with the estimator, the path, and whichever of the rest it names."""
        offered = {
            "checkpoint_path": checkpoint_path,
            "eval_result": eval_result,
            "strip_default_attrs": self.strip_default_attrs,
        }
        named = {name: offered[name] for name in fn_args(self.export_fn) if name in offered}
        return self.export_fn(estimator, export_path, **named)


def make_export_strategy(
    serving_input_fn: Callable[[], Any],
    default_output_alternative_key: str | None = None,
    assets_extra: Mapping[str, PathLike] | None = None,
    as_text: bool = False,
    exports_to_keep: int | None = 5,
    strip_default_attrs: bool | None = None,
) -> ExportStrategy:
    """Exports a SavedModel of either kind of estimator under the name "Servo", and keeps the newest."""
    if exports_to_keep is not None and exports_to_keep <= 0:
        raise ValueError(f"exports_to_keep must be positive, or None for all. Got {exports_to_keep}.")

    def export_fn(
        estimator: Estimator | core.Estimator, base: PathLike, checkpoint_path: str | None = None
    ) -> bytes:
        options: dict[str, Any] = {
            "assets_extra": assets_extra,
            "as_text": as_text,
            "checkpoint_path": checkpoint_path,
            "strip_default_attrs": bool(strip_default_attrs),
        }
        if default_output_alternative_key is not None:
            if isinstance(estimator, core.Estimator):
                raise ValueError("A tf.estimator.Estimator takes no default_output_alternative_key.")
            options["default_output_alternative_key"] = default_output_alternative_key
        folder = estimator.export_savedmodel(base, serving_input_fn, **options)
        delete_old_exports(os.fsdecode(base), exports_to_keep)
        return folder

    return ExportStrategy("Servo", export_fn, strip_default_attrs)


def make_parsing_export_strategy(
    feature_columns: Iterable[FeatureColumn],
    default_output_alternative_key: str | None = None,
    assets_extra: Mapping[str, PathLike] | None = None,
    as_text: bool = False,
    exports_to_keep: int | None = 5,
    target_core: bool = False,
    strip_default_attrs: bool | None = None,
) -> ExportStrategy:
    """`make_export_strategy` for serialized examples. `target_core` is for a `tf.estimator.Estimator`."""
    receive = receivers.build_parsing_serving_input_receiver_fn(
        create_feature_spec_for_parsing(feature_columns)
    )
    return make_export_strategy(
        receive if target_core else _input_fn(receive),
        default_output_alternative_key,
        assets_extra,
        as_text,
        exports_to_keep,
        strip_default_attrs,
    )
