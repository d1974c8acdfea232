"""A plan, with how its feeds are checked and its results are handed out."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from evergraph.graph import Graph
from evergraph.ops.core.context import Store
from evergraph.runtime import feeding, fetching
from evergraph.runtime.devices import Placement
from evergraph.runtime.partial import split_elements
from evergraph.runtime.plan import Plan


class PreparedRun:
    """All that a session prepares for one list of fetches and one of feed keys."""

    def __init__(
        self,
        graph: Graph,
        store: Store,
        placement: Placement,
        fetches: Sequence[Any],
        feeds: Mapping[Any, Any],
    ) -> None:
        # Where two keys name one tensor, the later value holds.
        positions = {feeding.resolve(graph, key): position for position, key in enumerate(feeds)}
        elements = [fetching.resolve(graph, fetch) for fetch in fetches]
        tensors, targets = split_elements([element for element in elements if element not in positions])
        echoed = [tensor for tensor in positions if tensor in elements]
        self.plan = Plan(store, tensors, targets, list(positions), (), placement, feeds_are_checked=True)
        # Called at each run of a suspect plan, until it returns True.
        self.watch: Callable[[], bool] | None = None
        self._checks = [(position, feeding.checker(tensor)) for tensor, position in positions.items()]
        self._echoes = [(tensor, positions[tensor]) for tensor in echoed]
        indices: dict[Any, int] = {tensor: index for index, tensor in enumerate(tensors + echoed)}
        picks = [indices.get(element, len(indices)) for element in elements]
        self._picks = None if elements == tensors else picks

    def run(self, values: Sequence[Any], trace: tuple[Any, str] | None = None) -> list[Any]:
        """A result for each fetch, from a value for each feed key. `trace` is for `Plan.trace`."""
        if (watch := self.watch) is not None and watch():
            self.watch = None
        # Plain loops, which cost a small step less than comprehensions or `map` do.
        fed = []
        for position, check in self._checks:
            fed.append(check(values[position]))
        results = self.plan.fetch(fed) if trace is None else self.plan.trace(fed, *trace)
        if self._picks is None:
            return results
        for tensor, position in self._echoes:
            results.append(feeding.echoed(tensor, values[position]))
        results.append(None)
        return [results[pick] for pick in self._picks]
