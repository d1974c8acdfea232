"""What optimizers, metrics and losses know of distribution strategies, which lie far above them."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from evergraph.graph.scopes import get_default_graph


class Stance(NamedTuple):
    """For whom a thread builds ops. With no fields set, for the only replica of a plain program."""

    strategy: Any = None  # None is the default strategy.
    replica: Any = None  # The ReplicaContext, inside a replica's function.
    copy_index: int | None = None  # The copy that a distributed value stands for, in a replica or an update.
    is_cross_replica: bool = False


class _Standing(threading.local):
    stance = Stance()


def current_stance() -> Stance:
    return get_default_graph().extension(_Standing).stance


def set_stance(stance: Stance) -> None:
    get_default_graph().extension(_Standing).stance = stance


@contextlib.contextmanager
def taking(stance: Stance) -> Iterator[None]:
    standing = get_default_graph().extension(_Standing)
    before, standing.stance = standing.stance, stance
    try:
        yield
    finally:
        standing.stance = before


def replica_count() -> int:
    """The number of replicas that train in step, on all workers together."""
    strategy = current_stance().strategy
    return 1 if strategy is None else strategy.num_replicas_in_sync


def skip_summary() -> bool:
    """Whether this is a replica other than the first, whose summaries would only repeat the first one's."""
    stance = current_stance()
    return stance.replica is not None and bool(stance.copy_index)


def across_replicas(build: Callable[[], Any]) -> Any:
    """Call `build` once for all replicas, where reading a variable aggregates its copies."""
    replica = current_stance().replica
    return build() if replica is None else replica.merge_call(lambda strategy: build())


class LossConvention:
    """Whether a graph's replicas average their losses or add them. They add, except in an Estimator."""

    in_estimator = False
    last_was_summed = False  # by the latest function of `tf.losses`

    @property
    def averages(self) -> bool:
        return self.in_estimator and not self.last_was_summed


def loss_convention() -> LossConvention:
    return get_default_graph().extension(LossConvention)
