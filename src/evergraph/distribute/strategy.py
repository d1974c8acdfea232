"""Strategy, the face of all strategies, and the default one that is in effect outside their scopes."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from evergraph import ops
from evergraph.distribute.context import Keywords, ReplicaContext, has_strategy
from evergraph.distribute.extended import Function, StrategyExtended
from evergraph.distribute.inputs import DistributedDataset, DistributedIterator, InputReplicationMode
from evergraph.distribute.reduction import ReduceOp, as_reduce_op
from evergraph.distribute.values import HOST, Devices, local_results
from evergraph.graph import colocate_with, convert_to_tensor, dtypes, get_default_graph, nest
from evergraph.graph.replicas import Stance, current_stance, taking
from evergraph.variables import get_variable_scope, variable_creator_scope, variable_scope


def _unpartitioned(getter: Callable[..., Any], *args: Any, **keywords: Any) -> Any:
    return getter(*args, **{**keywords, "partitioner": None})


class Strategy:
    """A way to spread one computation over replicas, which each get a share of the batch."""

    def __init__(self, extended: StrategyExtended) -> None:
        self.extended = extended

    def __deepcopy__(self, memo: dict[int, Any]) -> Strategy:
        result = copy.copy(self)
        result.extended = copy.copy(self.extended)
        result.extended._strategy = result
        return result

    @property
    def num_replicas_in_sync(self) -> int:
        return self.extended._num_replicas_in_sync

    @contextlib.contextmanager
    def scope(self) -> Iterator[Strategy]:
        """Make this the current strategy. Variables made inside are resource variables that it places."""
        current = current_stance().strategy
        if current is self:
            yield self
            return
        if current is not None:
            raise RuntimeError(f"Mixing different tf.distribute.Strategy objects: {current} is not {self}")
        with (
            taking(Stance(self, is_cross_replica=True)),
            variable_creator_scope(self._create_variable),
            variable_scope(get_variable_scope(), custom_getter=_unpartitioned, auxiliary_name_scope=False),
        ):
            yield self

    def _create_variable(self, next_creator: Function, **keywords: Any) -> Any:
        variable = self.extended._create_variable(next_creator, **{**keywords, "use_resource": True})
        variable._distribute_strategy = self
        return variable

    def colocate_vars_with(self, colocate_with_variable: Any) -> contextlib.AbstractContextManager[None]:
        return self.extended.colocate_vars_with(colocate_with_variable)

    # Running

    def experimental_run_v2(self, fn: Function, args: Sequence[Any] = (), kwargs: Keywords = None) -> Any:
        """Call `fn` for each replica with its part of the arguments, and gather the results."""
        return self.extended.call_for_each_replica(fn, args, kwargs)

    def experimental_run(self, fn: Function, input_iterator: DistributedIterator | None = None) -> Any:
        """Call `fn` for each replica, with its share of the iterator's next element."""
        return self.experimental_run_v2(fn, () if input_iterator is None else (input_iterator.get_next(),))

    def experimental_local_results(self, value: Any) -> tuple[Any, ...]:
        """The parts of `value` in this process. What is not distributed has one."""
        return local_results(value)

    unwrap = experimental_local_results

    def group(self, value: Any, name: str | None = None) -> Any:
        """An op that runs all parts of `value`."""
        return ops.group([local_results(item) for item in nest.flatten(value)], name=name)

    def reduce(self, reduce_op: ReduceOp | str, value: Any, axis: Any = None) -> Any:
        """The sum or mean over the replicas, and also along `axis` of each replica's value."""
        reduce_op = as_reduce_op(reduce_op)
        if axis is None:
            return local_results(self.extended.reduce_to(reduce_op, value, HOST))[0]
        if reduce_op is ReduceOp.SUM:
            return self.reduce(reduce_op, self.experimental_run_v2(ops.reduce_sum, (value, axis)))
        if not isinstance(axis, int):
            raise TypeError(f"Expected `axis` to be an integer not: {axis!r}")

        def sum_and_count(part: Any) -> tuple[Any, Any]:
            part = convert_to_tensor(part)
            return ops.reduce_sum(part, axis), ops.shape(part, out_type=dtypes.int64)[axis]

        # The replicas may hold different numbers of rows, so a mean of their means would be wrong.
        summed, count = (
            self.reduce("SUM", part) for part in self.experimental_run_v2(sum_and_count, (value,))
        )
        return ops.truediv(summed, ops.cast(count, summed.dtype))

    # Inputs

    def experimental_distribute_dataset(self, dataset: Any) -> Any:
        """Cut each batch of `dataset` into one share for each replica."""
        return self.extended._distribute_dataset(dataset)

    def experimental_distribute_datasets_from_function(self, dataset_fn: Function) -> Any:
        """Give each replica whole elements of the dataset that `dataset_fn(input_context)` makes."""
        dataset = dataset_fn(self.extended._input_context())
        return DistributedDataset(self.extended._own_dataset(dataset), self.extended._devices)

    def make_dataset_iterator(self, dataset: Any) -> DistributedIterator:
        return self.extended._distribute_dataset(dataset).make_initializable_iterator()

    def make_input_fn_iterator(
        self, input_fn: Function, replication_mode: InputReplicationMode = InputReplicationMode.PER_WORKER
    ) -> DistributedIterator:
        if replication_mode is not InputReplicationMode.PER_WORKER:
            raise ValueError(f"Input replication mode not supported: {replication_mode!r}")
        return Strategy.experimental_distribute_datasets_from_function(
            self, input_fn
        ).make_initializable_iterator()

    def experimental_make_numpy_dataset(self, numpy_input: Any, session: Any = None) -> Any:
        return self.extended.experimental_make_numpy_dataset(numpy_input, session)

    # Sessions

    def configure(
        self,
        session_config: Any = None,
        cluster_spec: Any = None,
        task_type: str | None = None,
        task_id: int | None = None,
    ) -> None:
        """Take a place in a cluster, and update `session_config` in place."""
        self.extended._configure(cluster_spec, task_type, task_id)
        if session_config is not None:
            session_config.CopyFrom(self.update_config_proto(session_config))

    def update_config_proto(self, config_proto: Any) -> Any:
        """A copy of `config_proto` with what a session needs to run this strategy's graphs."""
        updated = copy.deepcopy(config_proto)
        if self.extended._isolates_sessions:
            updated.isolate_session_state = True
        return updated


class _DefaultExtended(StrategyExtended):
    @property
    def worker_devices(self) -> Devices:
        raise RuntimeError("worker_devices() method unsupported by default tf.distribute.Strategy.")

    def variable_created_in_scope(self, v: Any) -> bool:
        return v._distribute_strategy is None

    def colocate_vars_with(self, colocate_with_variable: Any) -> contextlib.AbstractContextManager[None]:
        return colocate_with(colocate_with_variable)

    def non_slot_devices(self, var_list: Sequence[Any]) -> Any:
        return min(var_list, key=lambda variable: variable.name)

    def call_for_each_replica(self, fn: Function, args: Sequence[Any] = (), kwargs: Keywords = None) -> Any:
        with self._across_replicas(), taking(Stance()):
            return fn(*args, **(kwargs or {}))

    def _updating(self, index: int, device_name: str) -> Any:
        return contextlib.nullcontext()

    def broadcast_to(self, tensor: Any, destinations: Any) -> Any:
        return tensor


class _DefaultStrategy(Strategy):
    """One replica, and no effect on anything."""

    def __init__(self) -> None:
        super().__init__(_DefaultExtended(self))

    @contextlib.contextmanager
    def scope(self) -> Iterator[Strategy]:
        if has_strategy():
            raise RuntimeError("Must not nest tf.distribute.Strategy scopes.")
        yield self

    def experimental_distribute_dataset(self, dataset: Any) -> Any:
        return dataset

    def experimental_distribute_datasets_from_function(self, dataset_fn: Function) -> Any:
        return dataset_fn(self.extended._input_context())


_DEFAULT = _DefaultStrategy()
_ONLY_REPLICA = ReplicaContext(_DEFAULT, 0)


def get_strategy() -> Strategy:
    """The strategy of the open scope, or else the default one."""
    return current_stance().strategy or _DEFAULT


def get_replica_context() -> ReplicaContext | None:
    """The current replica's context, or None in a cross-replica context."""
    stance = current_stance()
    return None if stance.is_cross_replica else stance.replica or _ONLY_REPLICA


def get_cross_replica_context() -> Strategy | None:
    """The current strategy in a cross-replica context, or None in a replica."""
    return get_strategy() if current_stance().is_cross_replica else None


def require_replica_context(replica_ctx: ReplicaContext) -> None:
    """Raise RuntimeError unless `replica_ctx` is the current replica's."""
    if get_replica_context() is not replica_ctx:
        raise RuntimeError("Need to be inside `call_for_each_replica()`, in the replica of this context.")


class _StandingScope(contextlib.ExitStack):
    """The scope that `experimental_set_strategy` left open in a graph."""


def experimental_set_strategy(strategy: Strategy | None) -> None:
    """Enter the scope of `strategy` until the next call. None only leaves the earlier one."""
    standing = get_default_graph().extension(_StandingScope)
    standing.close()
    if has_strategy():
        raise RuntimeError("Must not be called inside a `tf.distribute.Strategy` scope.")
    if strategy is not None:
        standing.enter_context(strategy.scope())
