"""Variables with a copy on each device, and what synchronization and aggregation mean for them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, NoReturn

import numpy as np

from evergraph import ops
from evergraph.distribute.collectives import mean_if_all_come
from evergraph.distribute.reduction import total
from evergraph.distribute.values import Devices, DistributedValues, PerReplica, copied_to, local_results
from evergraph.graph import (
    Graph,
    Operation,
    SaveableObject,
    SaveSpec,
    Tensor,
    TensorLike,
    convert_to_tensor,
    device,
    is_tensor,
)
from evergraph.graph.replicas import Stance, current_stance, taking
from evergraph.variables import ResourceVariable, VariableAggregation, VariableV2


class DistributedVarOp(NamedTuple):
    """What the copies' ops have in common. It is no op, so nothing can be placed with just one copy."""

    name: str
    graph: Graph
    type: str


def _of_primary(name: str) -> Any:
    return property(lambda self: getattr(self.primary, name))


def _of_own_copy(name: str) -> Any:
    return property(lambda self: getattr(self._own_copy(), name))


class DistributedVariable(DistributedValues, VariableV2):
    """In a replica or an update it acts as one copy. Elsewhere it acts for them all."""

    _is_resource = True

    def __init__(self, strategy: Any, devices: Devices, copies: Sequence[ResourceVariable]) -> None:
        DistributedValues.__init__(self, devices, copies)
        self.distribute_strategy = self._distribute_strategy = strategy
        self.shared_at = []
        for copy in copies:
            copy._distributed_container = self

    name, graph, dtype, shape = map(_of_primary, ("name", "graph", "dtype", "shape"))
    origin, to_proto, _serial = map(_of_primary, ("origin", "to_proto", "_serial"))
    trainable, constraint = map(_of_primary, ("trainable", "constraint"))
    synchronization, aggregation = map(_of_primary, ("synchronization", "aggregation"))
    device, initialized_value = map(_of_own_copy, ("device", "initialized_value"))

    def _own_copy(self) -> ResourceVariable:
        return self.values[(current_stance().copy_index or 0) % len(self.values)]

    def get(self, device: str | None = None) -> Any:
        if device is not None:
            return super().get(device)
        return (
            self._across_replicas() if current_stance().is_cross_replica and _for_all() else self._own_copy()
        )

    @property
    def op(self) -> Any:
        op = self._own_copy().op
        is_shared = current_stance().is_cross_replica and _for_all()
        return DistributedVarOp(op.name, op.graph, op.type) if is_shared else op

    @property
    def handle(self) -> Tensor:
        if _for_all():
            raise ValueError(
                f"`handle` is not available outside the replica context or an update, since {self.name} has "
                "one on each device. Take gradients inside strategy.experimental_run_v2."
            )
        return self._own_copy().handle

    @property
    def initializer(self) -> Operation:
        # Warm starting sets an initializer and an initial value on the variable as a whole.
        return vars(self).get("_initializer_op") or ops.group([copy.initializer for copy in self.values])

    @property
    def initial_value(self) -> Tensor:
        return vars(self).get("_initial_value", self._own_copy().initial_value)

    def is_initialized(self, name: str | None = None) -> Tensor:
        result = self.primary.is_initialized()
        for copy in self.values[1:]:
            result = ops.logical_and(result, copy.is_initialized(), name)
        return result

    # Reading

    def value(self) -> Tensor:
        return self._own_copy().value()

    def read_value(self) -> Tensor:
        return self._own_copy().read_value()

    def sparse_read(self, indices: TensorLike, name: str | None = None) -> Tensor:
        return self._own_copy().sparse_read(indices, name)

    def gather_nd(self, indices: TensorLike, name: str | None = None) -> Tensor:
        return self._own_copy().gather_nd(indices, name)

    def numpy(self) -> Any:
        return convert_to_tensor(self).numpy()  # type: ignore[attr-defined]

    def _ref(self) -> Tensor:
        return self._own_copy()._ref()

    def _as_graph_element(self) -> Tensor:
        return self._own_copy()._as_graph_element()

    # Writing

    def load(self, value: Any, session: Any = None) -> None:
        for index, copy in enumerate(self.values):
            copy.load(self._share_of(value, index), session)

    def _lazy_read(self, write: Operation | None) -> Any:
        return self._own_copy()._lazy_read(write)

    def _scatter(self, *arguments: Any) -> NoReturn:
        raise NotImplementedError(
            f"Scattering into the distributed variable {self.name} is not supported. "
            "Do it to each copy, with strategy.extended.update."
        )

    # Checkpoints hold one value, so that they load with any number of replicas.

    def _saveable(self, key: str) -> SaveableObject:
        return _CopiesSaveable(self, key)

    def _saved_value(self) -> Tensor:
        return self.primary.read_value()

    def _share_of(self, value: Any, index: int) -> Any:
        """What a copy holds when the variable as a whole holds `value`."""
        return value


def _for_all() -> bool:
    return current_stance().copy_index is None


class _CopiesSaveable(SaveableObject):
    def __init__(self, variable: DistributedVariable, key: str) -> None:
        spec = SaveSpec(variable._saved_value, "", key, variable.dtype, variable.primary.device)
        super().__init__(variable, [spec], key)

    def restore(self, restored_tensors: Sequence[Tensor], restored_shapes: Sequence[Any] | None) -> Any:
        (value,) = restored_tensors
        if restored_shapes is not None:
            value = ops.reshape(value, restored_shapes[0])
        return _written_to_each(self.op, "Assign", value)


def _written_to_each(variable: DistributedVariable, op_type: str, value: Any) -> Operation:
    writes = []
    for index, copy in enumerate(variable.values):
        with device(copy.device):
            writes.append(copy._write(op_type, variable._share_of(value, index), False, None, False))
    return ops.group(writes)


def _aggregated(strategy: Any, value: Any, variable: DistributedVariable, destinations: Any) -> Any:
    extended = strategy.extended
    if variable.aggregation.name != "ONLY_FIRST_REPLICA":
        return extended.reduce_to(variable.aggregation.name, value, destinations)
    return extended.broadcast_to(extended._from_first_worker(local_results(value)[0]), destinations)


class MirroredVariable(DistributedVariable):
    """The copies are always equal: the replicas' writes are aggregated, and the result goes to each."""

    def _across_replicas(self) -> Tensor:
        return ops.identity(self.primary)

    def _write(self, op_type: str, value: TensorLike, use_locking: bool, name: str | None, read: bool) -> Any:
        def write(copy: ResourceVariable, operand: Any) -> Any:
            return copy._write(op_type, operand, use_locking, name, read)

        def merge(strategy: Any, operands: Any) -> Any:
            return strategy.extended.update(self, write, (_aggregated(strategy, operands, self, self),))

        stance = current_stance()
        if stance.replica is None:
            if _for_all():
                return self.distribute_strategy.extended.update(self, write, (value,))
            return write(self._own_copy(), value)
        if self.aggregation.name == VariableAggregation.NONE.name:
            raise ValueError(
                f"You must specify an aggregation method to update a {type(self).__name__} in Replica "
                f"Context. Make {self.name} with aggregation=tf.VariableAggregation.SUM, MEAN or "
                "ONLY_FIRST_REPLICA, or update it inside merge_call."
            )
        return stance.replica.merge_call(merge, (value,))


class AggregatingVariable(MirroredVariable):
    """One copy that all replicas use, and whose writes are aggregated."""

    def __repr__(self) -> str:
        return repr(self.primary)

    __str__ = __repr__


class SyncOnReadVariable(DistributedVariable):
    """Each replica changes its own copy. Reading across the replicas aggregates them."""

    def _across_replicas(self) -> Tensor:
        if self.aggregation.name == "NONE":
            raise ValueError(
                f"Could not convert from `tf.VariableAggregation` {self.aggregation} to a ReduceOp, so "
                f"{self.name} can be read only in a replica. Give it another aggregation."
            )
        with taking(Stance(self.distribute_strategy, is_cross_replica=True)):
            parts = PerReplica(self.devices, self.values)
            return _aggregated(self.distribute_strategy, parts, self, self.primary.device)

    def read_value(self) -> Tensor:
        return self._across_replicas() if _for_all() else super().read_value()

    def _to_tensor(self, dtype: Any = None, name: str | None = None, as_ref: bool = False) -> Tensor:
        return convert_to_tensor(self.get(), dtype, name, as_ref=as_ref)

    def _as_graph_element(self) -> Tensor:
        return self.get() if current_stance().is_cross_replica and _for_all() else super()._as_graph_element()

    def _write(self, op_type: str, value: TensorLike, use_locking: bool, name: str | None, read: bool) -> Any:
        if not _for_all():
            return self._own_copy()._write(op_type, value, use_locking, name, read)
        if op_type != "Assign" and self.aggregation.name == "SUM":
            raise ValueError(
                f"SyncOnReadVariable does not support `assign_{op_type[-3:].lower()}` in cross-replica "
                f"context when aggregation is set to `tf.VariableAggregation.SUM`: {self.name}."
            )
        return _written_to_each(self, op_type, value)

    def _saved_value(self) -> Tensor:
        # Often only the chief saves. Only a sum cannot do without the others.
        if self.aggregation.name == "MEAN":
            mean = total(self.values) / len(self.values)
            if (count := self.distribute_strategy.extended._worker_count) > 1:
                mean = mean_if_all_come(mean, count, self.name)
            return copied_to(self.primary.device, ops.cast(mean, self.dtype))
        return (
            super()._saved_value()
            if self.aggregation.name == "ONLY_FIRST_REPLICA"
            else self._across_replicas()
        )

    def _share_of(self, value: Any, index: int) -> Any:
        if self.aggregation.name != "SUM":
            return value
        count = self.distribute_strategy.num_replicas_in_sync
        if self.dtype.is_integer:
            # The last replicas take the remainder, so that the shares add up.
            whole = value if is_tensor(value) else np.asarray(value, self.dtype.numpy)
            return (whole + (self.distribute_strategy.extended._first_replica_id + index)) // count
        share = value / count
        return ops.cast(share, self.dtype) if isinstance(share, Tensor) else share
