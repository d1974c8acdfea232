"""Combining the replicas' values within one process: the cross-device ops."""

from __future__ import annotations

import enum
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from evergraph import ops
from evergraph.distribute.values import (
    Devices,
    DistributedValues,
    Mirrored,
    copied_to,
    full_device_name,
    local_results,
)
from evergraph.graph import IndexedSlices, convert_to_tensor_or_indexed_slices, device

Pairs = Iterable[tuple[Any, Any]]  # Values, each with its destinations.


class ReduceOp(enum.Enum):
    """How the replicas' values are combined."""

    SUM = "SUM"
    MEAN = "MEAN"


def as_reduce_op(reduce_op: ReduceOp | str) -> ReduceOp:
    return ReduceOp(reduce_op.upper() if isinstance(reduce_op, str) else reduce_op)


def devices_of(destinations: Any) -> Devices:
    """The devices that a distributed value, a variable, a device name or several names stand for."""
    if isinstance(destinations, DistributedValues):
        return destinations.devices
    if isinstance(destinations, list | tuple):
        return tuple(map(full_device_name, destinations))
    name = getattr(destinations, "device", destinations)
    if not isinstance(name, str):
        raise ValueError(f"destinations must be a distributed value, a variable or a device, not {name!r}.")
    return (full_device_name(name),)


def delivered(value: Any, destinations: Any) -> Any:
    """A copy of `value` on each destination."""
    devices = devices_of(destinations)
    copies = [copied_to(name, value) for name in devices]
    return Mirrored(devices, copies) if len(copies) > 1 else copies[0]


def total(parts: Sequence[Any], add: Callable[..., Any] = ops.add_n) -> Any:
    """The sum, which is sparse if all the parts are."""
    parts = [convert_to_tensor_or_indexed_slices(part) for part in parts]
    if len(parts) == 1:
        return parts[0]
    if not all(isinstance(part, IndexedSlices) for part in parts):
        return add(parts)
    values, indices = zip(*((part.values, part.indices) for part in parts))
    return IndexedSlices(ops.concat(values, 0), ops.concat(indices, 0), parts[0].dense_shape)


def finished(reduce_op: ReduceOp, summed: Any, count: int) -> Any:
    """The result of `reduce_op`, given the sum of `count` values."""
    if reduce_op is ReduceOp.SUM:
        return summed
    if isinstance(summed, IndexedSlices):
        return IndexedSlices(summed.values / count, summed.indices, summed.dense_shape)
    return summed / count


class CrossDeviceOps:
    """A way to reduce and broadcast. A subclass supplies at least `reduce_implementation`."""

    def reduce(self, reduce_op: ReduceOp, per_replica_value: Any, destinations: Any) -> Any:
        """Combine the parts of `per_replica_value`, and put the result on `destinations`."""
        return self.reduce_implementation(as_reduce_op(reduce_op), per_replica_value, destinations)

    def batch_reduce(self, reduce_op: ReduceOp, value_destination_pairs: Pairs) -> list[Any]:
        """`reduce` for several values, which may then travel together."""
        return self.batch_reduce_implementation(as_reduce_op(reduce_op), list(value_destination_pairs))

    def broadcast(self, tensor: Any, destinations: Any) -> Any:
        return self.broadcast_implementation(tensor, destinations)

    def reduce_implementation(self, reduce_op: ReduceOp, per_replica_value: Any, destinations: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} has no reduce_implementation.")

    def batch_reduce_implementation(self, reduce_op: ReduceOp, value_destination_pairs: Pairs) -> list[Any]:
        return [self.reduce_implementation(reduce_op, *pair) for pair in value_destination_pairs]

    def broadcast_implementation(self, tensor: Any, destinations: Any) -> Any:
        return delivered(tensor, destinations)


class ReductionToOneDevice(CrossDeviceOps):
    """Adds on one device, by default the first destination, and copies the result to the others."""

    def __init__(self, reduce_to_device: str | None = None, accumulation_fn: Any = None) -> None:
        self.reduce_to_device = reduce_to_device
        self.accumulation_fn = accumulation_fn or ops.add_n

    def reduce_implementation(self, reduce_op: ReduceOp, per_replica_value: Any, destinations: Any) -> Any:
        parts = local_results(per_replica_value)
        with device(self.reduce_to_device or devices_of(destinations)[0]):
            result = finished(reduce_op, total(parts, self.accumulation_fn), len(parts))
        return delivered(result, destinations)


class AllReduceCrossDeviceOps(ReductionToOneDevice):
    """The same sums as `ReductionToOneDevice`. The arguments choose routes, which cannot change a result."""

    def __init__(
        self,
        all_reduce_alg: str = "nccl",
        num_packs: int = 1,
        agg_small_grads_max_bytes: int = 0,
        agg_small_grads_max_group: int = 10,
    ) -> None:
        if num_packs < 0:
            raise ValueError(f"{type(self).__name__} requires num_packs >= 0, but {num_packs} is specified.")
        super().__init__()


class NcclAllReduce(AllReduceCrossDeviceOps):
    """Within a process this adds on one device. NCCL is used only between processes."""

    def __init__(self, num_packs: int = 1) -> None:
        super().__init__("nccl", num_packs)


class HierarchicalCopyAllReduce(AllReduceCrossDeviceOps):
    """Adds on one device, whatever the links between the devices are."""

    def __init__(self, num_packs: int = 1) -> None:
        super().__init__("hierarchical_copy", num_packs)
