"""`strategy.extended`: making, updating and reducing onto variables, which is what optimizers need."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from evergraph.data.datasets.dataset import Dataset
from evergraph.distribute.context import Keywords
from evergraph.distribute.inputs import DistributedDataset, InputContext
from evergraph.distribute.lockstep import ReplicatedCall
from evergraph.distribute.reduction import (
    CrossDeviceOps,
    Pairs,
    ReduceOp,
    ReductionToOneDevice,
    as_reduce_op,
    devices_of,
)
from evergraph.distribute.values import (
    Devices,
    DistributedValues,
    Mirrored,
    PerReplica,
    container_of,
    local_results,
    regroup,
    select,
    tied,
)
from evergraph.distribute.variables import DistributedVariable, MirroredVariable
from evergraph.graph import colocate_with, device, name_scope, nest
from evergraph.graph.replicas import Stance, current_stance, taking

Function = Callable[..., Any]


class StrategyExtended:
    """Replicas on `devices` of this process. A subclass says where variables go, in `_create_variable`."""

    experimental_between_graph = False
    experimental_require_static_shapes = False
    experimental_should_init = should_checkpoint = should_save_summary = True

    _isolates_sessions = False
    _worker_count = 1
    _worker_index = 0

    def __init__(
        self,
        container_strategy: Any,
        devices: Devices = ("",),
        cross_device_ops: CrossDeviceOps | None = None,
    ) -> None:
        self._strategy, self._devices = container_strategy, devices
        self._cross_device_ops = cross_device_ops or ReductionToOneDevice()

    @property
    def worker_devices(self) -> Devices:
        return self._devices

    @property
    def parameter_devices(self) -> Devices:
        return self.worker_devices

    @property
    def worker_devices_by_replica(self) -> list[Devices]:
        return [(name,) for name in self.worker_devices]

    @property
    def _first_replica_id(self) -> int:
        return self._worker_index * len(self._devices)

    @property
    def _num_replicas_in_sync(self) -> int:
        return self._worker_count * len(self._devices)

    @contextlib.contextmanager
    def _across_replicas(self) -> Iterator[None]:
        if current_stance().replica is not None:
            raise RuntimeError(
                "Method requires being in cross-replica context, use get_replica_context().merge_call()"
            )
        with self._strategy.scope():
            yield

    # Variables

    def _create_variable(self, next_creator: Function, **keywords: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} has no _create_variable.")

    def _from_first_worker(self, value: Any) -> Any:
        return value

    def variable_created_in_scope(self, v: Any) -> bool:
        return v._distribute_strategy is self._strategy

    def value_container(self, val: Any) -> Any:
        """The distributed variable of which `val` is a copy, or else `val`."""
        return container_of(val)

    def read_var(self, replica_local_var: Any) -> Any:
        with self._across_replicas():
            return replica_local_var.read_value()

    def colocate_vars_with(self, colocate_with_variable: Any) -> contextlib.AbstractContextManager[None]:
        """Keep new variables with this one. A strategy keeps all of its variables on the same devices."""
        if not self.variable_created_in_scope(colocate_with_variable):
            raise ValueError(
                "`colocate_vars_with` must only be passed a variable created in this "
                f"tf.distribute.Strategy.scope(), not: {colocate_with_variable!r}"
            )
        return contextlib.nullcontext()

    def non_slot_devices(self, var_list: Sequence[Any]) -> Devices:
        return self.parameter_devices

    # Running

    def call_for_each_replica(self, fn: Function, args: Sequence[Any] = (), kwargs: Keywords = None) -> Any:
        """Call `fn` for each replica with its part of the arguments, and gather the results."""
        with self._across_replicas():
            return ReplicatedCall(self._strategy, self._devices, fn, tuple(args), dict(kwargs or {})).run()

    def update(
        self, var: Any, fn: Function, args: Sequence[Any] = (), kwargs: Keywords = None, group: bool = True
    ) -> Any:
        """Call `fn(copy, ...)` for each copy of `var`. With `group`, running any result runs them all."""
        parts = Mirrored(var.devices, var.values) if isinstance(var, DistributedVariable) else var
        return self.update_non_slot(var, fn, (parts, *args), kwargs, group)

    def update_non_slot(
        self,
        colocate_with: Any,
        fn: Function,
        args: Sequence[Any] = (),
        kwargs: Keywords = None,
        group: bool = True,
    ) -> Any:
        """Call `fn` once on each device of `colocate_with`, where a variable stands for its copy there."""
        for value in nest.flatten([args, kwargs]):
            if isinstance(value, PerReplica):
                raise TypeError(f"Expected value to be mirrored across replicas: {value}. Reduce it first.")
        devices, results = devices_of(colocate_with), []
        with self._across_replicas():
            for index, name in enumerate(devices):
                with self._updating(index, name):
                    results.append(fn(*select(index, tuple(args)), **select(index, dict(kwargs or {}))))
        if not group:
            return nest.map_structure(local_results, regroup(devices, results, Mirrored))
        return results[0] if len(results) == 1 else tied(devices, results)

    @contextlib.contextmanager
    def _updating(self, index: int, device_name: str) -> Iterator[None]:
        with (
            taking(Stance(current_stance().strategy, None, index, is_cross_replica=True)),
            colocate_with(None, ignore_existing=True),
            device(device_name),
            name_scope(f"update_{index}"),
        ):
            yield

    # Reducing

    def reduce_to(self, reduce_op: ReduceOp | str, value: Any, destinations: Any) -> Any:
        """The sum or mean of the replicas' values, on the devices of `destinations`."""
        return self.batch_reduce_to(reduce_op, [(value, destinations)])[0]

    def batch_reduce_to(self, reduce_op: ReduceOp | str, value_destination_pairs: Pairs) -> list[Any]:
        """`reduce_to` for several values, which may then travel together."""
        reduce_op, pairs = as_reduce_op(reduce_op), list(value_destination_pairs)
        with self._across_replicas():
            differing = [pair for pair in pairs if self._differs(pair[0])]
            reduced = iter(self._cross_device_ops.batch_reduce(reduce_op, differing))
            return [
                next(reduced) if self._differs(value) else self._reduce_common(reduce_op, value, destinations)
                for value, destinations in pairs
            ]

    def _differs(self, value: Any) -> bool:
        return isinstance(value, DistributedValues) and not isinstance(value, Mirrored | MirroredVariable)

    def _reduce_common(self, reduce_op: ReduceOp, value: Any, destinations: Any) -> Any:
        """Reduce a value that all replicas share. Its sum is refused, since it is seldom what was meant."""
        if reduce_op is ReduceOp.MEAN or (isinstance(value, int | float) and value == 0):
            return value
        if self._num_replicas_in_sync == 1:
            return value
        if isinstance(value, DistributedValues):
            raise AssertionError(f"A mirrored value cannot be summed over the replicas: {value}")
        raise ValueError(
            f"A non-DistributedValues value {value} cannot be reduced with the given reduce op {reduce_op}. "
            "Make it a tensor inside the replica's function."
        )

    def broadcast_to(self, tensor: Any, destinations: Any) -> Any:
        """`tensor` on the devices of `destinations`. A Python number stays one, to take its user's dtype."""
        if isinstance(tensor, int | float):
            return tensor
        return self._cross_device_ops.broadcast(tensor, destinations)

    # Inputs

    def _distribute_dataset(self, dataset: Any) -> DistributedDataset:
        ids = range(self._first_replica_id, self._first_replica_id + len(self._devices))
        return DistributedDataset(dataset, self._devices, ids, self._num_replicas_in_sync)

    def _own_dataset(self, dataset: Dataset) -> Dataset:
        """What this worker reads, given the dataset that its input function made."""
        return dataset

    def _input_context(self) -> InputContext:
        return InputContext(self._worker_count, self._worker_index, self._num_replicas_in_sync)

    def experimental_make_numpy_dataset(self, numpy_input: Any, session: Any = None) -> Any:
        return Dataset.from_tensor_slices(numpy_input)

    def _configure(self, cluster_spec: Any, task_type: str | None, task_id: int | None) -> None:
        if cluster_spec:
            raise NotImplementedError(
                f"{type(self._strategy).__name__} stays in one process. For a cluster, use "
                "tf.distribute.experimental.MultiWorkerMirroredStrategy."
            )
