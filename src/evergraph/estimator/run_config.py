"""Where an estimator keeps its files, how often it writes them, and where it runs."""

from __future__ import annotations

import copy
import os
from collections.abc import Callable
from typing import Any, ClassVar, Self

from tensorboard.compat.proto.config_pb2 import ConfigProto

from evergraph.distribute.cluster import ClusterSpec
from evergraph.distribute.multi_worker import MultiWorkerExtended
from evergraph.estimator.task import read_tf_config, task_from
from evergraph.platform.arguments import fn_args
from evergraph.platform.files import PathLike

_UNSET: Any = object()

# What a value other than None must satisfy, and the words for that.
_Rule = tuple[Callable[[Any], Any], str]
_ANY: _Rule = (lambda value: True, "")
_NOT_NEGATIVE: _Rule = (lambda value: value >= 0, "should be >= 0")
_POSITIVE: _Rule = (lambda value: value > 0, "should be > 0")


def default_session_config(device_filters: list[str]) -> Any:
    rewrites: Any = {"rewrite_options": {"meta_optimizer_iterations": "ONE"}}
    return ConfigProto(allow_soft_placement=True, graph_options=rewrites, device_filters=device_filters)


def setting(name: str) -> Any:
    """A read-only property over `_name`, which is where programs that inspect a config look."""
    return property(lambda self: getattr(self, f"_{name}"))


class TaskType:
    """The kinds of task that `TF_CONFIG` can name."""

    MASTER = "master"
    PS = "ps"
    WORKER = "worker"
    CHIEF = "chief"
    EVALUATOR = "evaluator"


class RunConfig:
    """An estimator's settings. They cannot be changed; `replace` makes a copy that differs.

    Checkpoints are written every 600 seconds unless a period is given; with None, none are written.
    """

    _RULES: ClassVar[dict[str, _Rule]] = {
        "model_dir": (bool, "should be non-empty"),
        "tf_random_seed": (lambda seed: isinstance(seed, int), "must be integer"),
        "save_summary_steps": _NOT_NEGATIVE,
        "save_checkpoints_steps": _NOT_NEGATIVE,
        "save_checkpoints_secs": _NOT_NEGATIVE,
        "session_config": (lambda config: isinstance(config, ConfigProto), "must be instance of ConfigProto"),
        "keep_checkpoint_max": _NOT_NEGATIVE,
        "keep_checkpoint_every_n_hours": _POSITIVE,
        "log_step_count_steps": _POSITIVE,
        "train_distribute": _ANY,
        "device_fn": (
            lambda fn: callable(fn) and fn_args(fn) == ("op",),
            'must be callable with exactly one argument "op"',
        ),
        "protocol": (lambda name: name in ("grpc", "grpc+verbs"), "should be grpc or grpc+verbs"),
        "eval_distribute": _ANY,
        "experimental_distribute": (lambda _: False, "is not in evergraph; use train_distribute instead"),
        "experimental_max_worker_delay_secs": (
            lambda delay: isinstance(delay, int | float) and delay >= 0,
            "must be an integer if set. It should be >= 0",
        ),
        "session_creation_timeout_secs": _POSITIVE,
    }
    _task_from = staticmethod(task_from)

    def __init__(
        self,
        model_dir: PathLike | None = None,
        tf_random_seed: int | None = None,
        save_summary_steps: int | None = 100,
        save_checkpoints_steps: int | None = _UNSET,
        save_checkpoints_secs: float | None = _UNSET,
        session_config: Any = None,
        keep_checkpoint_max: int | None = 5,
        keep_checkpoint_every_n_hours: float = 10000,
        log_step_count_steps: int | None = 100,
        train_distribute: Any = None,
        device_fn: Callable[..., str] | None = None,
        protocol: str | None = None,
        eval_distribute: Any = None,
        experimental_distribute: Any = None,
        experimental_max_worker_delay_secs: float | None = None,
        session_creation_timeout_secs: float = 7200,
    ) -> None:
        settings = {name: value for name, value in locals().items() if name in RunConfig._RULES}
        if save_checkpoints_secs is _UNSET:
            settings["save_checkpoints_secs"] = 600 if save_checkpoints_steps is _UNSET else None
        if save_checkpoints_steps is _UNSET:
            settings["save_checkpoints_steps"] = None
        tf_config = read_tf_config()
        is_mirrored = isinstance(getattr(train_distribute, "extended", None), MultiWorkerExtended)
        self._task = self._task_from(tf_config, is_mirrored)
        self._service = tf_config.get("service")
        if not isinstance(self._service, dict | None):
            raise TypeError(f'If "service" is set in TF_CONFIG, it must be a dict. Given {self._service!r}')
        self._master = self._task.master
        self._evaluation_master = tf_config.get("eval_session_master", "")
        if (shared_dir := tf_config.get("model_dir")) is not None:
            if model_dir is not None and os.fspath(model_dir) != shared_dir:
                raise ValueError(
                    f"`model_dir` is {model_dir!r} in RunConfig, but {shared_dir!r} in TF_CONFIG."
                )
            settings["model_dir"] = shared_dir
        if session_config is None and (filters := self._task.device_filters()):
            settings["session_config"] = default_session_config(filters)
        self._update(settings)

    def _update(self, settings: dict[str, Any]) -> None:
        periods = ["save_checkpoints_steps", "save_checkpoints_secs"]
        given = [name for name in periods if settings.get(name) is not None]
        if len(given) == 2:
            raise ValueError("`save_checkpoints_steps` and `save_checkpoints_secs` cannot be both set.")
        if given:
            settings = dict.fromkeys(periods) | settings
        for name, value in settings.items():
            if name not in self._RULES:
                raise ValueError(
                    f"Replacing {name} is not supported. Allowed properties are {[*self._RULES]}."
                )
            holds, requirement = self._RULES[name]
            if value is not None and not holds(value):
                raise ValueError(f"{name} {requirement}. Got {value!r}.")
            setattr(self, f"_{name}", os.fspath(value) if isinstance(value, os.PathLike) else value)

    def replace(self, **kwargs: Any) -> Self:
        """A copy with some of the constructor's arguments changed."""
        changed = copy.copy(self)
        changed._update(kwargs)
        return changed

    model_dir = setting("model_dir")
    tf_random_seed = setting("tf_random_seed")
    save_summary_steps = setting("save_summary_steps")
    save_checkpoints_steps = setting("save_checkpoints_steps")
    save_checkpoints_secs = setting("save_checkpoints_secs")
    session_config = setting("session_config")
    keep_checkpoint_max = setting("keep_checkpoint_max")
    keep_checkpoint_every_n_hours = setting("keep_checkpoint_every_n_hours")
    log_step_count_steps = setting("log_step_count_steps")
    train_distribute = setting("train_distribute")
    eval_distribute = setting("eval_distribute")
    device_fn = setting("device_fn")
    protocol = setting("protocol")
    experimental_max_worker_delay_secs = setting("experimental_max_worker_delay_secs")
    session_creation_timeout_secs = setting("session_creation_timeout_secs")
    service = setting("service")
    master = setting("master")
    evaluation_master = setting("evaluation_master")

    cluster_spec = property(lambda self: ClusterSpec(self._task.cluster))
    task_type = property(lambda self: self._task.type)
    task_id = property(lambda self: self._task.index)
    global_id_in_cluster = property(lambda self: self._task.global_id)
    is_chief = property(lambda self: self._task.is_chief)
    num_ps_replicas = property(lambda self: self._task.ps_count)
    num_worker_replicas = property(lambda self: self._task.worker_count)
