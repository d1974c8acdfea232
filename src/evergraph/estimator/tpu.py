"""The TPU estimator and its companions, as they behave with `use_tpu=False`."""

from __future__ import annotations

import copy
from collections import namedtuple
from typing import Any, ClassVar, NoReturn, Self

from tensorboard.compat.proto.config_pb2 import ConfigProto

from evergraph.distribute.resolvers import ClusterResolver
from evergraph.estimator import run_config
from evergraph.estimator.estimator import Estimator, InputFn
from evergraph.estimator.spec import EstimatorSpec, ModeKeys, checked_hooks
from evergraph.graph import Graph
from evergraph.platform.arguments import fn_args
from evergraph.platform.files import PathLike
from evergraph.training.hooks.base import SessionRunArgs, SessionRunContext, SessionRunHook
from evergraph.training.hooks.reporting import StepCounterHook, report_step_rate
from evergraph.training.optimizers.base import Optimizer
from evergraph.variables import create_global_step, get_variable_scope, variable_scope


def _refuse(what: str) -> NoReturn:
    raise NotImplementedError(
        f"{what} needs a TPU, and evergraph does not run on TPUs. With use_tpu=False and no TPU name, the "
        "same model runs on this machine."
    )


class InputPipelineConfig:
    """The ways in which input reaches TPU cores. Without a TPU they are all alike."""

    PER_SHARD_V1 = 1
    PER_HOST_V1 = 2
    PER_HOST_V2 = 3
    BROADCAST = 4
    SLICED = 5


def _check_count(name: str, value: Any) -> None:
    if not isinstance(value, int):
        raise TypeError(f"{name} must be int, got {type(value)}")
    if value <= 0:
        raise ValueError(f"{name} must be positive, got {value}")


_ConfigFields = namedtuple(
    "_ConfigFields",
    "iterations_per_loop num_shards num_cores_per_replica per_host_input_for_training tpu_job_name "
    "initial_infeed_sleep_secs input_partition_dims eval_training_input_configuration "
    "experimental_host_call_every_n_steps",
    defaults=[2, None, None, True, None, None, None, InputPipelineConfig.PER_HOST_V1, 1],
)


class TPUConfig(_ConfigFields):
    """Settings for a TPU. They are kept for programs to read, and change nothing without one."""

    __slots__ = ()

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        config = super().__new__(cls, *args, **kwargs)
        if config.num_shards is not None:
            _check_count("TPUConfig num_shards", config.num_shards)
        if isinstance(per_host := config.per_host_input_for_training, bool):
            pipeline = InputPipelineConfig.PER_HOST_V1 if per_host else InputPipelineConfig.PER_SHARD_V1
            return config._replace(per_host_input_for_training=pipeline)
        return config


class RunConfig(run_config.RunConfig):
    """An estimator's settings, with a `TPUConfig`."""

    _RULES: ClassVar[dict[str, Any]] = run_config.RunConfig._RULES | {
        "tpu_config": (lambda config: isinstance(config, TPUConfig), "must be a TPUConfig")
    }

    def __init__(
        self,
        tpu_config: TPUConfig | None = None,
        evaluation_master: str | None = None,
        master: str | None = None,
        cluster: ClusterResolver | None = None,
        **kwargs: Any,
    ) -> None:
        if cluster is not None and master is not None:
            raise ValueError(f"Both master and cluster are set. Leave out master={master!r}, or the cluster.")
        super().__init__(**kwargs)
        self._tpu_config = tpu_config or TPUConfig()
        self._cluster = cluster
        self._master = self._master if master is None else master
        if cluster is not None:
            self._join(cluster)
        self._evaluation_master = evaluation_master or self._evaluation_master or self._master

    def _join(self, cluster: ClusterResolver) -> None:
        self._master = cluster.master()
        config = self.session_config or ConfigProto(allow_soft_placement=True, isolate_session_state=True)
        self._session_config = copy.deepcopy(config)
        if spec := cluster.cluster_spec():
            self._session_config.cluster_def.CopyFrom(spec.as_cluster_def())

    tpu_config = run_config.setting("tpu_config")
    cluster = run_config.setting("cluster")


class _HostCall(SessionRunHook):
    def __init__(self, fetches: Any) -> None:
        self._fetches = fetches

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs:
        return SessionRunArgs(self._fetches)


def _check_call(role: str, call: Any) -> None:
    if not isinstance(call, tuple | list) or len(call) != 2:
        raise ValueError(f"{role} should be a pair of a function and its tensors, not {call!r}.")
    if not callable(call[0]):
        raise TypeError(f"{role}[0] should be callable, not {call[0]!r}.")
    if not isinstance(call[1], tuple | list | dict):
        raise ValueError(f"{role}[1] should be tuple or list, or dict, not {call[1]!r}.")


def _called(fn: Any, tensors: Any) -> Any:
    return fn(**tensors) if isinstance(tensors, dict) else fn(*tensors)


_SpecFields = namedtuple(
    "_SpecFields",
    "mode predictions loss train_op eval_metrics export_outputs scaffold_fn host_call training_hooks "
    "evaluation_hooks prediction_hooks",
    defaults=(None, None, None, None, None, None, None, None, None, None),
)


class TPUEstimatorSpec(_SpecFields):
    """A model whose `eval_metrics` and `host_call` are each a function and the tensors to call it with."""

    __slots__ = ()

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        spec = super().__new__(cls, *args, **kwargs)
        for role in ("eval_metrics", "host_call"):
            if getattr(spec, role) is not None:
                _check_call(role, getattr(spec, role))
        hooks = {name: checked_hooks(getattr(spec, name)) for name in cls._fields if name.endswith("_hooks")}
        return spec._replace(**hooks)

    def as_estimator_spec(self) -> EstimatorSpec:
        metrics = self.eval_metrics and _called(*self.eval_metrics)
        host = () if self.host_call is None else (_HostCall(_called(*self.host_call)),)
        return EstimatorSpec(
            self.mode,
            self.predictions,
            self.loss,
            self.train_op,
            metrics,
            self.export_outputs,
            training_hooks=self.training_hooks + host,
            scaffold=self.scaffold_fn and self.scaffold_fn(),
            evaluation_hooks=self.evaluation_hooks + host,
            prediction_hooks=self.prediction_hooks + host,
        )


class _ExampleCounter(StepCounterHook):
    def __init__(self, batch_size: int, every_n_steps: int, output_dir: str) -> None:
        super().__init__(every_n_steps, output_dir=output_dir)
        self._batch_size = batch_size

    def _log_and_record(self, elapsed_steps: int, elapsed_time: float, global_step: int) -> None:
        super()._log_and_record(elapsed_steps, elapsed_time, global_step)
        rate = self._batch_size * elapsed_steps / elapsed_time
        report_step_rate("examples/sec", rate, global_step, self._summary_writer)


def _put(params: Any, key: str, value: Any) -> None:
    """`params` is a dict or an HParams."""
    if isinstance(params, dict):
        params[key] = value
    else:
        (params.set_hparam if key in params else params.add_hparam)(key, value)


class TPUEstimator(Estimator):
    """An estimator that hands its functions the mode's batch size as `params["batch_size"]`.

    The arguments about TPUs, such as `eval_on_tpu` and `batch_axis`, change nothing with `use_tpu=False`.
    """

    def __init__(
        self,
        model_fn: Any = None,
        model_dir: PathLike | None = None,
        config: RunConfig | None = None,
        params: Any = None,
        use_tpu: bool = True,
        train_batch_size: int | None = None,
        eval_batch_size: int | None = None,
        predict_batch_size: int | None = None,
        batch_axis: Any = None,
        eval_on_tpu: bool = True,
        export_to_tpu: bool = True,
        export_to_cpu: bool = True,
        warm_start_from: Any = None,
        embedding_config_spec: Any = None,
        export_saved_model_api_version: Any = 1,
    ) -> None:
        if not isinstance(config, RunConfig):
            raise ValueError(f"`config` must be provided with type `tpu_config.RunConfig`, not {config!r}.")
        if params is not None and ("batch_size" in params or "context" in params):
            raise ValueError(
                "['batch_size', 'context'] are reserved keys, which TPUEstimator puts in params."
            )
        if use_tpu or embedding_config_spec is not None:
            _refuse("TPUEstimator(use_tpu=True)" if use_tpu else "embedding_config_spec")
        self._batch_sizes = {
            ModeKeys.TRAIN: train_batch_size,
            ModeKeys.EVAL: eval_batch_size,
            ModeKeys.PREDICT: predict_batch_size,
        }
        # It reports steps itself, together with examples, and logs no loss.
        self._log_every_n_steps = config.log_step_count_steps
        super().__init__(
            model_fn, model_dir, config.replace(log_step_count_steps=None), params, warm_start_from
        )

    def _create_global_step(self, graph: Graph) -> Any:
        with variable_scope(get_variable_scope(), use_resource=True, auxiliary_name_scope=False):
            return create_global_step(graph)

    def _input_params(self, mode: str) -> Any:
        params = self.params
        if self._batch_sizes[mode] is not None:
            _put(params, "batch_size", self._batch_sizes[mode])
        return params

    def _model_params(self, mode: str) -> Any:
        params = self._input_params(mode)
        _put(params, "use_tpu", False)
        return params

    def _call_input_fn(self, input_fn: InputFn, mode: str, input_context: Any = None) -> Any:
        if "params" not in fn_args(input_fn):
            raise ValueError(
                f"input_fn ({input_fn}) does not include params argument, in which TPUEstimator passes "
                'the batch size as params["batch_size"].'
            )
        return super()._call_input_fn(input_fn, mode, input_context)

    def _as_spec(self, result: Any) -> EstimatorSpec:
        spec = super()._as_spec(
            result.as_estimator_spec() if isinstance(result, TPUEstimatorSpec) else result
        )
        batch_size = self._batch_sizes[ModeKeys.TRAIN]
        if spec.mode != ModeKeys.TRAIN or not (batch_size and self._log_every_n_steps):
            return spec
        counter = _ExampleCounter(batch_size, self._log_every_n_steps, self.model_dir)
        return spec._replace(training_hooks=(*spec.training_hooks, counter))


class CrossShardOptimizer(Optimizer):
    """Sums gradients over a TPU's shards. There is one shard here, so it does what `opt` does."""

    def __init__(
        self,
        opt: Optimizer,
        reduction: str = "weighted_mean",
        name: str = "CrossShardOptimizer",
        group_assignment: Any = None,
    ) -> None:
        if reduction not in ("weighted_sum", "weighted_mean"):
            raise ValueError(f"Unsupported reduction: {reduction}. Use Reduction.SUM or Reduction.MEAN.")
        super().__init__(False, name)
        self._opt = opt

    def compute_gradients(self, *args: Any, **kwargs: Any) -> Any:
        return self._opt.compute_gradients(*args, **kwargs)

    def apply_gradients(self, grads_and_vars: Any, global_step: Any = None, name: str | None = None) -> Any:
        return self._opt.apply_gradients(grads_and_vars, global_step, name)

    def get_slot(self, var: Any, name: str) -> Any:
        return self._opt.get_slot(var, name)

    def get_slot_names(self) -> list[str]:
        return self._opt.get_slot_names()

    def variables(self) -> list[Any]:
        return self._opt.variables()
