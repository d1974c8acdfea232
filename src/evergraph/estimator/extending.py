"""More evaluation for an estimator that exists: further metrics, and results while it trains."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from evergraph.estimator.estimator import Estimator, InputFn
from evergraph.estimator.results import write_results
from evergraph.estimator.run_config import RunConfig
from evergraph.estimator.spec import EstimatorSpec, ModeKeys, checked_hooks
from evergraph.graph import get_default_graph
from evergraph.platform.arguments import call_with_named, fn_args
from evergraph.training.evaluation import StopAfterNEvalsHook, evaluate_once
from evergraph.training.hooks.base import SessionRunContext, SessionRunHook, SessionRunValues
from evergraph.training.sessions.monitored_session import Hooks
from evergraph.training.sessions.scaffold import Scaffold
from evergraph.variables import global_variables


def add_metrics(estimator: Estimator, metric_fn: Callable[..., dict[str, Any]]) -> Estimator:
    """An estimator over the same folder that also reports what `metric_fn` returns.

    That gets those of `features`, `labels`, `predictions` and `config` that it names.
    """
    if unknown := set(fn_args(metric_fn)) - {"features", "labels", "predictions", "config"}:
        raise ValueError(f"metric_fn ({metric_fn}) has following not expected args: {sorted(unknown)}")

    def model_fn(features: Any, labels: Any, mode: str, config: RunConfig) -> EstimatorSpec:
        spec: EstimatorSpec = estimator.model_fn(features, labels, mode, config)
        if mode != ModeKeys.EVAL:
            return spec
        more = call_with_named(
            metric_fn, features=features, labels=labels, predictions=spec.predictions, config=config
        )
        return spec._replace(eval_metric_ops={**spec.eval_metric_ops, **more})

    return Estimator(model_fn, config=estimator.config, warm_start_from=estimator._warm_start_settings)


class InMemoryEvaluatorHook(SessionRunHook):
    """Evaluates before training, every `every_n_iter` steps and at the end, with no need of checkpoints."""

    def __init__(
        self,
        estimator: Estimator,
        input_fn: InputFn,
        steps: int | None = None,
        hooks: Hooks = None,
        name: str | None = None,
        every_n_iter: int = 100,
    ) -> None:
        if every_n_iter is None or every_n_iter <= 0:
            raise ValueError(f"invalid every_n_iter={every_n_iter}. It must be positive.")
        if estimator.config.num_ps_replicas > 0 or estimator.config.num_worker_replicas > 1:
            raise ValueError("InMemoryEvaluator supports only single machine (aka Local) setting.")
        self._estimator = estimator
        self._input_fn = input_fn
        self._hooks = [*checked_hooks(hooks), *([StopAfterNEvalsHook(steps)] if steps else [])]
        self._folder = estimator.eval_dir(name)
        self._every_n_iter = every_n_iter

    def begin(self) -> None:
        self._runs = 0
        with self._estimator._building(self._input_fn, ModeKeys.EVAL) as (spec, input_hooks):
            self._graph = get_default_graph()
            self._model = spec, [*input_hooks, *self._hooks, *spec.evaluation_hooks]
            self._update, self._values = self._estimator._evaluation_ops(spec)
            self._copies = {variable.name: variable for variable in global_variables()}

    def after_create_session(self, session: Any, coord: Any) -> None:
        self._originals = {each.name: each for each in global_variables() if each.name in self._copies}
        self._evaluate(session)

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        self._runs += 1
        if self._runs % self._every_n_iter == 0:
            self._evaluate(run_context.session)

    def end(self, session: Any) -> None:
        self._evaluate(session)

    def _evaluate(self, session: Any) -> None:
        trained, (spec, hooks) = session.run(self._originals), self._model

        def load(scaffold: Scaffold, evaluating: Any) -> None:
            for name, value in trained.items():
                self._copies[name].load(value, evaluating)

        scaffold = Scaffold(init_fn=load, copy_from_scaffold=spec.scaffold)
        with self._graph.as_default():
            results = evaluate_once(None, "", scaffold, self._update, final_ops=self._values, hooks=hooks)
            write_results(self._folder, results, None)
