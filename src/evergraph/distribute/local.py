"""The strategies of one process, which differ in where they put variables."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Sequence
from typing import Any

from evergraph import ops
from evergraph.distribute.extended import Function, StrategyExtended
from evergraph.distribute.reduction import CrossDeviceOps, ReductionToOneDevice
from evergraph.distribute.strategy import Strategy
from evergraph.distribute.values import HOST, Devices, full_device_name
from evergraph.distribute.variables import (
    AggregatingVariable,
    DistributedVariable,
    MirroredVariable,
    SyncOnReadVariable,
)
from evergraph.graph import (
    GraphKeys,
    colocate_with,
    device,
    executing_eagerly,
    get_collection_ref,
    init_scope,
)
from evergraph.graph.devices import canonical_device
from evergraph.runtime.devices import list_local_devices
from evergraph.variables import VariableSynchronization
from evergraph.variables.request import Request


def gpus_or_host(gpu_count: int | None = None) -> Devices:
    """That many GPUs, by default all, or else the CPU."""
    if gpu_count is None:
        gpu_count = sum(found.device_type == "GPU" for found in list_local_devices())
    return tuple(full_device_name(f"/gpu:{index}") for index in range(gpu_count)) or (HOST,)


def _chosen(devices: Iterable[str] | None) -> Devices:
    names = tuple(map(full_device_name, devices or ()))
    if len(set(names)) != len(names):
        raise AssertionError(f"No duplicates allowed in `devices` argument: {names}")
    return names or gpus_or_host()


def _replace_copies(variable: DistributedVariable, collections: Iterable[Any] | None) -> None:
    """Put `variable` into the collections, of which its copies have joined only the trainable one."""
    keys = [GraphKeys.GLOBAL_VARIABLES] if collections is None else list(collections)
    with init_scope():
        if executing_eagerly():
            keys = [key for key in keys if key == GraphKeys.GLOBAL_STEP]
        elif variable.trainable:
            trainable = get_collection_ref(GraphKeys.TRAINABLE_VARIABLES)
            trainable[:] = [
                other for other in trainable if all(other is not copy for copy in variable.values)
            ]
            keys.append(GraphKeys.TRAINABLE_VARIABLES)
        for key in dict.fromkeys(keys):
            get_collection_ref(key).append(variable)


def _start_of(primary: Any) -> Any:
    return ops.identity(primary.value() if executing_eagerly() else primary.initial_value)


class OneDeviceExtended(StrategyExtended):
    def _create_variable(self, next_creator: Function, **keywords: Any) -> Any:
        with device(self._devices[0]):
            return next_creator(**keywords)


class OneDeviceStrategy(Strategy):
    """One replica, with ordinary variables, all on `device`."""

    def __init__(self, device: str) -> None:
        super().__init__(OneDeviceExtended(self, (full_device_name(device),)))


class MirroredExtended(StrategyExtended):
    _isolates_sessions = True

    def _create_variable(self, next_creator: Function, **keywords: Any) -> Any:
        synchronization = Request.of(keywords).settled().synchronization
        if synchronization is VariableSynchronization.NONE:
            raise ValueError(
                "`NONE` variable synchronization mode is not supported with `Mirrored` distribution "
                f"strategy. Give the variable {keywords.get('name')} ON_WRITE or ON_READ."
            )
        copies: list[Any] = []
        for index, name in enumerate(self._devices):
            own: dict[str, Any] = {"collections": []}
            if copies:
                own["name"] = f"{copies[0]._shared_name}/replica_{index}/"
                own["initial_value"] = functools.partial(_start_of, copies[0])
            with init_scope(), colocate_with(None, ignore_existing=True), device(name):
                copies.append(next_creator(**keywords | own))
        kind = SyncOnReadVariable if synchronization is VariableSynchronization.ON_READ else MirroredVariable
        variable = kind(self._strategy, self._devices, copies)
        _replace_copies(variable, keywords.get("collections"))
        return variable


class MirroredStrategy(Strategy):
    """A replica and a copy of each variable on each of `devices`: by default all GPUs, or else the CPU."""

    def __init__(
        self, devices: Sequence[str] | None = None, cross_device_ops: CrossDeviceOps | None = None
    ) -> None:
        super().__init__(MirroredExtended(self, _chosen(devices), cross_device_ops))


class ContribMirroredStrategy(MirroredStrategy):
    """The older MirroredStrategy, whose iterators give each replica a whole batch."""

    def __init__(
        self,
        devices: Sequence[str] | None = None,
        num_gpus: int | None = None,
        num_gpus_per_worker: int | None = None,
        cross_device_ops: CrossDeviceOps | None = None,
        auto_shard_dataset: bool = False,
        cross_tower_ops: CrossDeviceOps | None = None,
    ) -> None:
        if sum(choice is not None for choice in (devices, num_gpus, num_gpus_per_worker)) > 1:
            raise ValueError("Must only specify one of `devices`, `num_gpus` and `num_gpus_per_worker`.")
        gpu_count = num_gpus_per_worker if num_gpus is None else num_gpus
        super().__init__(devices or gpus_or_host(gpu_count), cross_device_ops or cross_tower_ops)

    def make_dataset_iterator(self, dataset: Any) -> Any:
        return self.make_input_fn_iterator(lambda context: dataset)


class CentralStorageExtended(StrategyExtended):
    _isolates_sessions = True

    def __init__(self, container_strategy: Strategy, devices: Devices, home: str) -> None:
        super().__init__(container_strategy, devices, ReductionToOneDevice(home))
        self._home = home

    @property
    def parameter_devices(self) -> Devices:
        return (self._home,)

    def _create_variable(self, next_creator: Function, **keywords: Any) -> Any:
        aggregation: Any = Request.of(keywords).settled().aggregation
        aggregates = len(self._devices) > 1 and aggregation.name != "NONE"
        with device(None), device(self._home):
            if not aggregates:
                return next_creator(**keywords)
            only = next_creator(**keywords | {"collections": []})
        variable = AggregatingVariable(self._strategy, (full_device_name(self._home),), [only])
        _replace_copies(variable, keywords.get("collections"))
        return variable


class CentralStorageStrategy(Strategy):
    """A replica on each of `compute_devices`, and one copy of each variable on `parameter_device`."""

    def __init__(
        self, compute_devices: Sequence[str] | None = None, parameter_device: str | None = None
    ) -> None:
        devices = _chosen(compute_devices)
        home = parameter_device or (devices[0] if len(devices) == 1 else "/cpu:0")
        super().__init__(CentralStorageExtended(self, devices, canonical_device(home)))
