"""Calling a function once for each replica, in turns that end at each `merge_call`.

The first replica runs on the caller's thread and leads. Each other one has a thread, only so that it can
be paused; just one runs at a time, so the ops and their names come in a fixed order.
"""

from __future__ import annotations

import collections
import contextlib
import copy
import queue
import re
import threading
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from evergraph.distribute.context import ReplicaContext
from evergraph.distribute.values import Devices, regroup, select
from evergraph.graph import constant, control_dependencies, device, dtypes, get_default_graph, name_scope
from evergraph.graph.recording import listening
from evergraph.graph.replicas import Stance, current_stance, taking
from evergraph.graph.scopes import graph_outside_functions
from evergraph.graph.stacks import defaults
from evergraph.graph.surroundings import ControlBlock
from evergraph.variables import get_variable_scope, variable_creator_scope, variable_scope
from evergraph.variables.variable_scope import default_names_restarted

_UNEVEN = "Some replicas made a different number of replica_context().merge_call() calls."
_ABANDON = object()


class _Abandoned(BaseException):
    """Unwinds a paused replica after another has failed."""


class _Paused(NamedTuple):
    arguments: Any
    control_blocks: tuple[ControlBlock, ...]
    control_flow_context: Any


class _Ended(NamedTuple):
    result: Any = None
    error: BaseException | None = None


def _open_blocks() -> list[tuple[threading.local, dict[str, Any]]]:
    """What the `with` blocks around the caller have set, all of which is kept for each thread."""
    holders: list[Any] = [defaults, listening]
    for graph in {get_default_graph(), graph_outside_functions()}:
        holders += graph.thread_states()
    return [
        (
            holder,
            {
                name: copy.copy(value) if isinstance(value, list) else value
                for name, value in vars(holder).items()
            },
        )
        for holder in holders
    ]


class _Replica(ReplicaContext):
    def __init__(self, call: ReplicatedCall, index: int) -> None:
        first_id = call.strategy.extended._first_replica_id
        super().__init__(call.strategy, constant(first_id + index, dtypes.int32))
        self._call, self._index = call, index
        self._variables_taken: collections.Counter[str] = collections.Counter()

    @property
    def devices(self) -> tuple[str, ...]:
        return (self._call.devices[self._index],)

    def run(self) -> Any:
        call, index = self._call, self._index
        with contextlib.ExitStack() as blocks:
            blocks.enter_context(taking(Stance(self.strategy, self, index)))
            blocks.enter_context(device(call.devices[index]))
            if index:
                blocks.enter_context(name_scope(f"{call.name_prefix}replica_{index}/"))
            blocks.enter_context(default_names_restarted())
            scope, reuse = get_variable_scope(), index > 0 or None
            blocks.enter_context(variable_scope(scope, reuse=reuse, auxiliary_name_scope=False))
            blocks.enter_context(variable_creator_scope(self._shared_variable))
            return call.function(*select(index, call.args), **select(index, call.kwargs))

    def _shared_variable(self, next_creator: Callable[..., Any], **keywords: Any) -> Any:
        """The first replica makes each variable. The others get them, by name and order."""
        if current_stance().replica is not self:
            return next_creator(**keywords)
        name = re.sub(r"_\d+(?=/|$)", "", keywords.get("name") or "Variable")  # Suffixes differ by replica.
        made = self._call.variables[name]
        if not self._index:
            made.append(next_creator(**keywords))
        elif self._variables_taken[name] == len(made):
            raise RuntimeError(
                f"Replica {self._index} makes a variable {name} that the first replica did not."
            )
        self._variables_taken[name] += 1
        return made[self._variables_taken[name] - 1]


class _Leader(_Replica):
    def _merge(self, merge_fn: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        return self._call.merge(merge_fn, (args, kwargs))


class _Follower(_Replica):
    def __init__(self, call: ReplicatedCall, index: int) -> None:
        super().__init__(call, index)
        self.answer: Any = None  # What its `merge_call` returns at its next turn.
        self._turns: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._reports: queue.SimpleQueue[_Paused | _Ended] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._main, args=(_open_blocks(),), daemon=True)
        self._thread.start()

    def take_turn(self) -> _Paused | _Ended:
        self._turns.put(self.answer)
        report = self._reports.get()
        if isinstance(report, _Ended) and report.error is not None:
            raise report.error
        return report

    def dismiss(self) -> None:
        self._turns.put(_ABANDON)
        self._thread.join()

    def _await_turn(self) -> Any:
        if (answer := self._turns.get()) is _ABANDON:
            raise _Abandoned
        return answer

    def _main(self, blocks: list[tuple[threading.local, dict[str, Any]]]) -> None:
        for holder, state in blocks:
            vars(holder).update(state)
        try:
            self._await_turn()
            self._reports.put(_Ended(self.run()))
        except BaseException as error:
            self._reports.put(_Ended(error=error))

    def _merge(self, merge_fn: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        around = get_default_graph().surroundings
        self._reports.put(_Paused((args, kwargs), around.control_blocks, around.control_flow_context))
        return self._await_turn()


class ReplicatedCall:
    """One call of `function` on each of `devices`."""

    def __init__(self, strategy: Any, devices: Devices, function: Any, args: Any, kwargs: Any) -> None:
        self.strategy, self.devices = strategy, devices
        self.function, self.args, self.kwargs = function, args, kwargs
        self.variables: dict[str, list[Any]] = collections.defaultdict(list)
        graph = get_default_graph()
        self.name_prefix = graph.get_name_scope() and graph.get_name_scope() + "/"
        self._outer_device_rules = graph.surroundings.device_rules
        self._followers: list[_Follower] = []

    def run(self) -> Any:
        leader = _Leader(self, 0)
        self._followers = [_Follower(self, index) for index in range(1, len(self.devices))]
        try:
            first = leader.run()
            return regroup(self.devices, [first, *(ended.result for ended in self._turns_until(_Ended))])
        finally:
            for follower in self._followers:
                follower.dismiss()

    def _turns_until(self, kind: type) -> Iterator[Any]:
        for follower in self._followers:
            if not isinstance(report := follower.take_turn(), kind):
                raise RuntimeError(_UNEVEN)
            yield report

    def merge(self, merge_fn: Callable[..., Any], own_arguments: Any) -> Any:
        paused: list[_Paused] = list(self._turns_until(_Paused))
        around = get_default_graph().surroundings
        if any(other.control_flow_context is not around.control_flow_context for other in paused):
            raise RuntimeError(
                "merge_call was called inside a cond or a loop that each replica builds for itself. "
                "Optimizers and writes to mirrored variables call it. Move them out of the branch."
            )
        args, kwargs = regroup(self.devices, [own_arguments, *(other.arguments for other in paused)])
        awaited = [op for other in paused for block in other.control_blocks for op in block.awaited]
        with (
            taking(Stance(self.strategy, is_cross_replica=True)),
            around.changed(device_rules=self._outer_device_rules),
            control_dependencies(awaited),
            variable_scope(get_variable_scope()),
        ):
            result = merge_fn(self.strategy, *args, **kwargs)
        for index, follower in enumerate(self._followers, 1):
            follower.answer = select(index, result)
        return select(0, result)
