"""Mirrored variables in several processes, which add up their gradients at each step."""

from __future__ import annotations

import enum
import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from evergraph import ops
from evergraph.data.datasets.dataset import Dataset
from evergraph.distribute.collectives import collective
from evergraph.distribute.extended import Function
from evergraph.distribute.inputs import DistributedDataset, in_workers_shares
from evergraph.distribute.local import MirroredExtended, gpus_or_host
from evergraph.distribute.membership import Membership
from evergraph.distribute.peers import join
from evergraph.distribute.reduction import CrossDeviceOps, Pairs, ReduceOp, delivered, finished, total
from evergraph.distribute.resolvers import TFConfigClusterResolver
from evergraph.distribute.same_input import same_before_shards, same_on_all_workers
from evergraph.distribute.strategy import Strategy
from evergraph.distribute.values import Devices, DistributedValues, local_results
from evergraph.graph import (
    IndexedSlices,
    Tensor,
    control_dependencies,
    convert_to_tensor,
    device,
    dtypes,
    executing_eagerly,
    is_tensor,
)
from evergraph.variables.dependent import safe_initial_value

BUCKET_BYTES = 25 << 20


class CollectiveCommunication(enum.Enum):
    """`NCCL` adds up tensors on GPUs with NCCL, unencrypted. All others travel round an encrypted ring."""

    AUTO = "AUTO"
    RING = "RING"
    NCCL = "NCCL"


def _buckets(tensors: Sequence[Any]) -> Iterator[list[int]]:
    """The indices of tensors that travel together: of one dtype, with known shapes, and not too large."""
    filling: dict[Any, tuple[list[int], int]] = {}
    for index, tensor in enumerate(tensors):
        if isinstance(tensor, IndexedSlices) or not tensor.shape.is_fully_defined():
            yield [index]
            continue
        members, used = filling.get(tensor.dtype, ([], 0))
        size = tensor.shape.num_elements() * tensor.dtype.size
        if members and used + size > BUCKET_BYTES:
            yield members
            members, used = [], 0
        filling[tensor.dtype] = [*members, index], used + size
    yield from (members for members, _ in filling.values())


def _on_own_gpu(name: str) -> AbstractContextManager[None]:
    """Ops without a device go to the first GPU, which under torchrun is another rank's."""
    return device(name) if "GPU" in name else nullcontext()


class CollectiveAllReduce(CrossDeviceOps):
    """Adds within each process first, and then between the processes, in buckets."""

    def __init__(self, worker_count: int, communication: CollectiveCommunication, device: str) -> None:
        self._worker_count, self._hint, self._device = worker_count, communication.value.lower(), device

    def reduce_implementation(self, reduce_op: ReduceOp, per_replica_value: Any, destinations: Any) -> Any:
        return self.batch_reduce_implementation(reduce_op, [(per_replica_value, destinations)])[0]

    def batch_reduce_implementation(self, reduce_op: ReduceOp, value_destination_pairs: Pairs) -> list[Any]:
        pairs = [(local_results(value), destinations) for value, destinations in value_destination_pairs]
        with _on_own_gpu(self._device):
            sums = [total(parts) for parts, _ in pairs]
            for bucket in list(_buckets(sums)):
                for index, summed in zip(bucket, self._summed_together([sums[index] for index in bucket])):
                    sums[index] = summed
            sums = [
                finished(reduce_op, x, len(parts) * self._worker_count) for x, (parts, _) in zip(sums, pairs)
            ]
        return [delivered(summed, destinations) for summed, (_, destinations) in zip(sums, pairs)]

    def _summed_together(self, tensors: list[Any]) -> list[Any]:
        if len(tensors) == 1:
            return [self._summed(tensors[0])]
        flat = self._summed(ops.concat([ops.reshape(tensor, [-1]) for tensor in tensors], 0))
        pieces = ops.split(flat, [tensor.shape.num_elements() for tensor in tensors])
        return [ops.reshape(piece, tensor.shape.as_list()) for piece, tensor in zip(pieces, tensors)]

    def _summed(self, value: Any) -> Any:
        count = self._worker_count
        if not isinstance(value, IndexedSlices):
            return collective(
                "CollectiveReduce",
                [value],
                count,
                merge_op="Add",
                final_op="Id",
                subdiv_offsets=[0],
                communication_hint=self._hint,
            )
        values, indices = (
            collective("CollectiveGather", [part], count, shape=part.shape)
            for part in (value.values, value.indices)
        )
        return IndexedSlices(values, indices, value.dense_shape)


class MultiWorkerExtended(MirroredExtended):
    experimental_between_graph = True
    _isolates_sessions = False

    def __init__(
        self, container_strategy: Strategy, devices: Devices, communication: CollectiveCommunication
    ) -> None:
        super().__init__(container_strategy, devices)
        self._communication = CollectiveCommunication(communication)
        resolver = TFConfigClusterResolver()
        if cluster := resolver.cluster_spec():
            self._configure(cluster, resolver.task_type, resolver.task_id)
        else:
            self._take_place(Membership.under_torchrun())

    def _configure(self, cluster_spec: Any, task_type: str | None, task_id: int | None) -> None:
        if cluster_spec:
            self._take_place(Membership.in_cluster(cluster_spec, task_type, task_id))

    def _take_place(self, membership: Membership) -> None:
        self._worker_index, self._worker_count = membership.rank, membership.size
        self.should_checkpoint = self.should_save_summary = membership.rank == 0
        if membership.size > 1:
            self._cross_device_ops = CollectiveAllReduce(
                membership.size, self._communication, self._devices[0]
            )
            join(membership)

    def _differs(self, value: Any) -> bool:
        # With one replica in each process, what differs between replicas is a plain tensor.
        return super()._differs(value) or (len(self._devices) == 1 and self._is_workers_own(value))

    def _is_workers_own(self, value: Any) -> bool:
        is_shared = hasattr(value, "distribute_strategy") or isinstance(value, DistributedValues)
        return self._worker_count > 1 and is_tensor(value) and not is_shared

    def _reduce_common(self, reduce_op: ReduceOp, value: Any, destinations: Any) -> Any:
        """What this worker's replicas share, another worker's need not."""
        if reduce_op is ReduceOp.MEAN and self._is_workers_own(value):
            return self._cross_device_ops.reduce(reduce_op, value, destinations)
        if self._worker_count > 1 and not (is_tensor(value) or isinstance(value, DistributedValues)):
            raise ValueError(
                f"Cannot reduce {value!r} across workers, as each may have another. Make it a tensor "
                "inside the replica's function."
            )
        return super()._reduce_common(reduce_op, value, destinations)

    def _create_variable(self, next_creator: Function, **keywords: Any) -> Any:
        given = keywords.get("initial_value")
        if self._worker_count == 1 or given is None:
            return super()._create_variable(next_creator, **keywords)

        def chiefs_value() -> Tensor:
            own = convert_to_tensor(given() if callable(given) else given, keywords.get("dtype"))
            return self._from_first_worker(own if executing_eagerly() else safe_initial_value(own, "shared"))

        return super()._create_variable(next_creator, **keywords | {"initial_value": chiefs_value})

    def _from_first_worker(self, value: Any) -> Any:
        if self._worker_count == 1 or not is_tensor(value):
            return value
        value = convert_to_tensor(value)
        if not value.shape.is_fully_defined():
            raise ValueError(f"The chief can share only values whose shapes are fully known, not {value}.")
        if value.dtype.is_bool or (value.dtype.is_integer and value.dtype.size < 4):
            return ops.cast(self._from_first_worker(ops.cast(value, dtypes.int32)), value.dtype)
        count = self._worker_count
        with _on_own_gpu(self._devices[0]):
            if self._worker_index == 0:
                return collective("CollectiveBcastSend", [value], count, shape=value.shape)
            # Waiting for the unused value puts the op at the same place in the run as the chief's.
            with control_dependencies([value]):
                return collective("CollectiveBcastRecv", [], count, shape=value.shape, T=value.dtype)

    def _distribute_dataset(self, dataset: Any) -> DistributedDataset:
        if self._worker_count == 1:
            return super()._distribute_dataset(dataset)
        if dataset.options().experimental_distribute.auto_shard:
            return super()._distribute_dataset(same_on_all_workers(dataset, self._worker_count))
        count, pieces = len(self._devices), in_workers_shares(dataset, self._worker_count)
        return DistributedDataset(self._own_dataset(pieces), self._devices, range(count), count)

    def _own_dataset(self, dataset: Dataset) -> Dataset:
        return dataset if self._worker_count == 1 else same_before_shards(dataset, self._worker_count)


def _own_devices(gpu_count: int | None = None) -> Devices:
    """All GPUs, unless torchrun has started a process for each."""
    devices = gpus_or_host(gpu_count)
    if int(os.environ.get("LOCAL_WORLD_SIZE", 1)) == 1:
        return devices
    return (devices[int(os.environ["LOCAL_RANK"]) % len(devices)],)


class MultiWorkerMirroredStrategy(Strategy):
    """MirroredStrategy over the workers that `TF_CONFIG` or torchrun describes, or else in this process."""

    def __init__(self, communication: CollectiveCommunication = CollectiveCommunication.AUTO) -> None:
        super().__init__(MultiWorkerExtended(self, _own_devices(), communication))


class CollectiveAllReduceStrategy(Strategy):
    """The older MultiWorkerMirroredStrategy, which is told how many GPUs to use."""

    def __init__(
        self,
        num_gpus_per_worker: int = 0,
        communication: CollectiveCommunication = CollectiveCommunication.AUTO,
    ) -> None:
        super().__init__(MultiWorkerExtended(self, _own_devices(num_gpus_per_worker), communication))
