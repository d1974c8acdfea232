"""Exporters, which decide after each evaluation of `train_and_evaluate` whether to export the model."""

from __future__ import annotations

import abc
import os
from collections.abc import Callable, Mapping
from typing import Any

from evergraph.estimator.estimator import Estimator, InputFn
from evergraph.estimator.export_saved_model import delete_old_exports
from evergraph.estimator.results import read_results
from evergraph.estimator.spec import LOSS_METRIC_KEY
from evergraph.platform.arguments import fn_args
from evergraph.platform.overrides import ChecksOverrides

Results = Mapping[str, Any]


class Exporter(ChecksOverrides, abc.ABC):
    """Its exports go to `export/<name>` in the model's folder."""

    @property
    @abc.abstractmethod
    def name(self) -> str: ...

    @abc.abstractmethod
    def export(
        self,
        estimator: Estimator,
        export_path: str,
        checkpoint_path: str | None,
        eval_result: Results,
        is_the_final_export: bool,
    ) -> bytes | None:
        """Export if it is time to, and return the new folder."""


class LatestExporter(Exporter):
    """Exports after every evaluation, and keeps the newest `exports_to_keep`, or with None all."""

    def __init__(
        self,
        name: str,
        serving_input_receiver_fn: InputFn,
        assets_extra: Mapping[str, str] | None = None,
        as_text: bool = False,
        exports_to_keep: int | None = 5,
    ) -> None:
        if exports_to_keep is not None and exports_to_keep <= 0:
            raise ValueError(
                f"`exports_to_keep`, if provided, must be positive number. Got {exports_to_keep}"
            )
        self._name = name
        self._receiver_fn = serving_input_receiver_fn
        self._options: dict[str, Any] = {"assets_extra": assets_extra, "as_text": as_text}
        self._exports_to_keep = exports_to_keep

    name = property(lambda self: self._name)

    def _is_due(self, estimator: Estimator, results: Results, is_final: bool) -> bool:
        return True

    def export(
        self,
        estimator: Estimator,
        export_path: str,
        checkpoint_path: str | None,
        eval_result: Results,
        is_the_final_export: bool,
    ) -> bytes | None:
        if not self._is_due(estimator, eval_result, is_the_final_export):
            return None
        folder = estimator.export_saved_model(
            export_path, self._receiver_fn, **self._options, checkpoint_path=checkpoint_path
        )
        delete_old_exports(os.fsdecode(export_path), self._exports_to_keep)
        return folder


class FinalExporter(LatestExporter):
    """Exports once, when training has reached `max_steps`."""

    def __init__(
        self,
        name: str,
        serving_input_receiver_fn: InputFn,
        assets_extra: Mapping[str, str] | None = None,
        as_text: bool = False,
    ) -> None:
        super().__init__(name, serving_input_receiver_fn, assets_extra, as_text, exports_to_keep=None)

    def _is_due(self, estimator: Estimator, results: Results, is_final: bool) -> bool:
        return is_final


def _loss_smaller(best_eval_result: Results, current_eval_result: Results) -> bool:
    for results in (best_eval_result, current_eval_result):
        if not results or LOSS_METRIC_KEY not in results:
            raise ValueError(f"An eval_result cannot be empty or have no loss: {results}")
    return bool(current_eval_result[LOSS_METRIC_KEY] < best_eval_result[LOSS_METRIC_KEY])


class BestExporter(LatestExporter):
    """Exports when `compare_fn` prefers a result to all before it, those in the event files included."""

    def __init__(
        self,
        name: str = "best_exporter",
        serving_input_receiver_fn: Any = None,
        event_file_pattern: str | None = "eval/*.tfevents.*",
        compare_fn: Callable[[Results, Results], bool] = _loss_smaller,
        assets_extra: Mapping[str, str] | None = None,
        as_text: bool = False,
        exports_to_keep: int | None = 5,
    ) -> None:
        if compare_fn is None or set(fn_args(compare_fn)) != {"best_eval_result", "current_eval_result"}:
            raise ValueError(f"compare_fn ({compare_fn}) must take best_eval_result and current_eval_result.")
        super().__init__(name, serving_input_receiver_fn, assets_extra, as_text, exports_to_keep)
        self._event_file_pattern = event_file_pattern
        self._compare_fn: Callable[..., bool] = compare_fn
        self._model_dir: str | None = None
        self._best: Results | None = None

    def _consider(self, results: Results) -> bool:
        if self._best is None or self._compare_fn(best_eval_result=self._best, current_eval_result=results):
            self._best = results
        return self._best is results

    def _is_due(self, estimator: Estimator, results: Results, is_final: bool) -> bool:
        if self._event_file_pattern and self._model_dir != estimator.model_dir:
            self._model_dir, self._best = estimator.model_dir, None
            for step, earlier in read_results(
                os.path.join(self._model_dir, self._event_file_pattern)
            ).items():
                # This evaluation is in the files already, and would not beat itself.
                if step != results.get("global_step"):
                    self._consider(earlier)
        return self._consider(results)
