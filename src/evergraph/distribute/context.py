"""What a replica's function can ask: who it is, and to meet the other replicas."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from evergraph.autodiff.custom_gradient import custom_gradient
from evergraph.distribute.reduction import ReduceOp
from evergraph.graph import constant, dtypes, nest
from evergraph.graph.replicas import Stance, current_stance, loss_convention, taking

Keywords = Mapping[str, Any] | None


class ReplicaContext:
    """One replica's view of a strategy. This class itself serves a replica that has no peer to wait for."""

    def __init__(self, strategy: Any, replica_id_in_sync_group: Any) -> None:
        self.strategy = strategy
        self.replica_id_in_sync_group = replica_id_in_sync_group

    @property
    def num_replicas_in_sync(self) -> int:
        return self.strategy.num_replicas_in_sync

    @property
    def devices(self) -> tuple[str, ...]:
        return (constant(0, dtypes.int32).device,)

    def merge_call(
        self, merge_fn: Callable[..., Any], args: Sequence[Any] = (), kwargs: Keywords = None
    ) -> Any:
        """Wait for all replicas, and call `merge_fn(strategy, ...)` once, with all their arguments."""
        stance = current_stance()
        if stance.is_cross_replica or stance.replica not in (self, None):
            raise RuntimeError("merge_call needs to be called in the replica that this context belongs to.")
        return self._merge(merge_fn, tuple(args), dict(kwargs or {}))

    def _merge(self, merge_fn: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        with taking(Stance(current_stance().strategy, is_cross_replica=True)):
            return merge_fn(self.strategy, *args, **kwargs)

    def all_reduce(self, reduce_op: ReduceOp | str, value: Any) -> Any:
        """The sum or mean of a nest of tensors over all replicas, which each of them gets."""

        def merge(strategy: Any, *parts: Any) -> list[Any]:
            return strategy.extended.batch_reduce_to(reduce_op, [(part, part) for part in parts])

        # Each replica differentiates its own loss, but its value counts in the losses of all.
        @custom_gradient
        def reduced(*parts: Any) -> tuple[Any, Callable[..., Any]]:
            return self.merge_call(merge, parts), lambda *grads: self.all_reduce(reduce_op, grads)

        if current_stance().strategy is None:
            return value
        return nest.pack_sequence_as(value, reduced(*nest.flatten(value)))


def has_strategy() -> bool:
    """Whether a strategy other than the default one is in effect."""
    return current_stance().strategy is not None


def in_cross_replica_context() -> bool:
    """Whether ops are now built for all replicas at once: in a scope, or in `merge_call`."""
    return current_stance().is_cross_replica


def get_loss_reduction() -> ReduceOp:
    """How the replicas' losses combine: by their mean in an Estimator, unless each is itself a sum."""
    return ReduceOp.MEAN if loss_convention().averages else ReduceOp.SUM
