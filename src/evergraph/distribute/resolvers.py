"""Cluster resolvers: where a process learns its cluster and its own task."""

from __future__ import annotations

import abc
import collections
import json
import os
from collections.abc import Mapping
from typing import Any

from evergraph.distribute.cluster import ClusterSpec
from evergraph.platform.compat import as_text
from evergraph.runtime.devices import list_local_devices


class ClusterResolver(abc.ABC):
    """A source of a ClusterSpec."""

    @abc.abstractmethod
    def cluster_spec(self) -> ClusterSpec:
        """The cluster as it is now."""

    @abc.abstractmethod
    def master(
        self, task_type: str | None = None, task_id: int | None = None, rpc_layer: str | None = None
    ) -> str:
        """The session target of a task, by default this one."""

    def num_accelerators(
        self, task_type: str | None = None, task_id: int | None = None, config_proto: Any = None
    ) -> Mapping[str, int]:
        """The number of accelerators of each type in a task, or in the cluster of a `grpc://` master."""
        own = getattr(self, "task_type", None), getattr(self, "task_id", None)
        is_named = task_type is not None and task_id is not None
        master = "" if is_named and own == (task_type, task_id) else self.master(task_type, task_id)
        if master and (is_named or "://" in master):
            from evergraph.distribute.servers.placement import ClusterPlacement

            devices = ClusterPlacement.devices_at(master, config_proto)
            task = f"/job:{task_type}/replica:0/task:{task_id}/" if is_named else ""
            kinds = [each.device_type for each in devices if each.name.startswith(task)]
        else:
            kinds = [each.device_type for each in list_local_devices(config_proto)]
        return collections.defaultdict(int, collections.Counter(kind for kind in kinds if kind != "CPU"))

    @property
    def environment(self) -> str | None:
        return getattr(self, "_environment", "")


def _target(address: str, rpc_layer: str | None) -> str:
    return f"{rpc_layer}://{address}" if rpc_layer else address


class SimpleClusterResolver(ClusterResolver):
    """Gives back what it was told."""

    def __init__(
        self,
        cluster_spec: ClusterSpec,
        master: str = "",
        task_type: str | None = None,
        task_id: int | None = None,
        environment: str = "",
        num_accelerators: Mapping[str, int] | None = None,
        rpc_layer: str | None = None,
    ) -> None:
        if not isinstance(cluster_spec, ClusterSpec):
            raise TypeError(f"cluster_spec must be a ClusterSpec, not {cluster_spec!r}.")
        if not isinstance(master, str):
            raise TypeError(f"master must be a string, not {master!r}.")
        self.task_type, self.task_id, self.rpc_layer = task_type, task_id, rpc_layer
        self._cluster_spec, self._master = cluster_spec, master
        self._environment, self._num_accelerators = environment, num_accelerators

    def cluster_spec(self) -> ClusterSpec:
        return self._cluster_spec

    def master(
        self, task_type: str | None = None, task_id: int | None = None, rpc_layer: str | None = None
    ) -> str:
        if task_type is None or task_id is None:
            return _target(self._master, rpc_layer or self.rpc_layer)
        return _target(self._cluster_spec.task_address(task_type, task_id), rpc_layer or self.rpc_layer)

    def num_accelerators(
        self, task_type: str | None = None, task_id: int | None = None, config_proto: Any = None
    ) -> Mapping[str, int]:
        return self._num_accelerators or {}


def _tf_config() -> dict[str, Any]:
    try:
        config = json.loads(os.environ.get("TF_CONFIG") or "{}")
    except json.JSONDecodeError as error:
        raise ValueError(f"TF_CONFIG is not valid JSON: {error}") from None
    if not isinstance(config, dict):
        raise ValueError(f'TF_CONFIG must be a JSON object with a "cluster" and a "task", not {config!r}.')
    return config


def _setting(name: str, read: Any) -> Any:
    """An attribute that follows TF_CONFIG until it is set."""

    def get(self: TFConfigClusterResolver) -> Any:
        return read(_tf_config()) if self._chosen[name] is None else self._chosen[name]

    return property(get, lambda self, value: self._chosen.update({name: value}))


def _task_index(config: dict[str, Any]) -> int | None:
    index = config.get("task", {}).get("index")
    return None if index is None else int(index)


class TFConfigClusterResolver(ClusterResolver):
    """Reads the environment variable TF_CONFIG, anew at each question. Arguments override it."""

    task_type = _setting("task_type", lambda config: config.get("task", {}).get("type"))
    task_id = _setting("task_id", _task_index)
    rpc_layer = _setting("rpc_layer", lambda config: config.get("rpc_layer"))

    def __init__(
        self,
        task_type: str | None = None,
        task_id: int | None = None,
        rpc_layer: str | None = None,
        environment: str | None = None,
    ) -> None:
        self._chosen = {"task_type": task_type, "task_id": task_id, "rpc_layer": rpc_layer}
        self._environment = environment

    def cluster_spec(self) -> ClusterSpec:
        return ClusterSpec(_tf_config().get("cluster", {}))

    def master(
        self, task_type: str | None = None, task_id: int | None = None, rpc_layer: str | None = None
    ) -> str:
        if (named := _tf_config().get("session_master")) is not None:
            return named
        cluster = self.cluster_spec()
        if sum(map(cluster.num_tasks, cluster.jobs)) <= 1:
            return ""
        address = cluster.task_address(
            task_type or self.task_type, self.task_id if task_id is None else task_id
        )
        return _target(address, rpc_layer or self.rpc_layer)


class TPUClusterResolver(ClusterResolver):
    """Resolves "", "local" and `grpc://` addresses. Other names would need Google Cloud, and are refused.

    The arguments about the cloud, from `zone` to `discovery_url`, are therefore not used.
    """

    def __init__(
        self,
        tpu: Any = None,
        zone: str | None = None,
        project: str | None = None,
        job_name: str = "worker",
        coordinator_name: str | None = None,
        coordinator_address: str | None = None,
        credentials: Any = "default",
        service: Any = None,
        discovery_url: str | None = None,
    ) -> None:
        name = _tpu_name(tpu)
        self.task_type, self.task_id = job_name, 0
        self._addresses = [address.removeprefix("grpc://") for address in name.split(",")]
        self._is_remote = name.startswith("grpc://")
        if not self._is_remote and name not in ("", "local"):
            raise NotImplementedError(
                f"Only Google Cloud can resolve the TPU name {name!r}, and evergraph neither asks it nor "
                "runs on TPUs. With use_tpu=False and no TPU name, the same model runs on this machine."
            )
        self.rpc_layer: str | None = "grpc" if self._is_remote else None
        self._environment = "" if self._is_remote else "google"
        named = coordinator_name and coordinator_address
        self._coordinator = {coordinator_name: [coordinator_address]} if named else {}

    def cluster_spec(self) -> Any:
        """The workers, or None if there is no address."""
        return ClusterSpec({self.task_type: self._addresses} | self._coordinator) if self._is_remote else None

    def master(
        self, task_type: str | None = None, task_id: int | None = None, rpc_layer: str | None = None
    ) -> str:
        """The first address, whichever task is asked for."""
        return _target(self._addresses[0], rpc_layer or self.rpc_layer)

    def get_master(self) -> str:
        return self.master()

    def get_job_name(self) -> None:
        """Only a TPU that Google Cloud has resolved has one."""


def _tpu_name(tpu: Any) -> str:
    if isinstance(tpu, list):
        if not tpu:
            raise ValueError("At least one TPU must be specified.")
        if len(tpu) > 1:
            raise NotImplementedError(f"A session cannot use multiple TPUs, but got {tpu}.")
        (tpu,) = tpu
    if tpu is None:
        tpu = os.environ.get("KUBE_GOOGLE_CLOUD_TPU_ENDPOINTS", os.environ.get("TPU_NAME"))
    if tpu is None:
        # Programs catch this class to find out that there is no TPU.
        raise ValueError("Please provide a TPU Name: neither `tpu` nor the variable TPU_NAME is set.")
    return as_text(tpu)


class UnionResolver(ClusterResolver):
    """Several clusters as one. Lists of tasks are joined end to end; tasks given by index keep it."""

    def __init__(
        self,
        *args: ClusterResolver,
        task_type: str | None = None,
        task_id: int | None = None,
        rpc_layer: str | None = None,
        **kwargs: Any,
    ) -> None:
        if kwargs:
            raise ValueError(f"Unexpected kwargs provided {kwargs!r}")
        if not args:
            raise ValueError("At least one ClusterResolver is required.")
        if not all(isinstance(resolver, ClusterResolver) for resolver in args):
            raise TypeError(f"All arguments must be a sub-class of `ClusterResolver`, not {args!r}.")
        self._resolvers, self._environment = args, args[0].environment
        self.task_type = task_type or getattr(args[0], "task_type", None)
        self.task_id = getattr(args[0], "task_id", None) if task_id is None else task_id
        self.rpc_layer = rpc_layer or getattr(args[0], "rpc_layer", None)

    def cluster_spec(self) -> ClusterSpec:
        parts = collections.defaultdict(list)
        for resolver in self._resolvers:
            for job, tasks in resolver.cluster_spec().as_dict().items():
                parts[job].append(tasks)
        return ClusterSpec({job: _united(job, lists) for job, lists in parts.items()})

    def master(
        self, task_type: str | None = None, task_id: int | None = None, rpc_layer: str | None = None
    ) -> str:
        if task_type is None or task_id is None:
            return self._resolvers[0].master(rpc_layer=rpc_layer)
        return _target(self.cluster_spec().task_address(task_type, task_id), rpc_layer or self.rpc_layer)

    def num_accelerators(
        self, task_type: str | None = None, task_id: int | None = None, config_proto: Any = None
    ) -> Mapping[str, int]:
        return self._resolvers[0].num_accelerators(task_type, task_id, config_proto)


def _united(job: str, parts: list[Any]) -> Any:
    if all(isinstance(tasks, list) for tasks in parts):
        return [address for tasks in parts for address in tasks]
    united: dict[int, str] = {}
    for tasks in parts:
        indexed = tasks if isinstance(tasks, dict) else dict(enumerate(tasks))
        if shared := united.keys() & indexed.keys():
            raise KeyError(
                f"Duplicate keys detected when merging two ClusterSpecs: {sorted(shared)} of {job}"
            )
        united |= indexed
    return united
