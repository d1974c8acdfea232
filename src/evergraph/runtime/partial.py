"""Runs that are fed and fetched in stages."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from evergraph import errors
from evergraph.graph import Operation, Tensor
from evergraph.ops.core.context import Store, require
from evergraph.ops.core.values import Form, natural_form
from evergraph.runtime.devices import Placement
from evergraph.runtime.fetching import delivery
from evergraph.runtime.plan import Plan
from evergraph.runtime.program import prune

Element = Tensor | Operation

_UNDECLARED = "was not specified in partial_run_setup."


def split_elements(elements: Sequence[Element]) -> tuple[list[Tensor], list[Operation]]:
    """The distinct tensors and the distinct operations."""
    distinct = dict.fromkeys(elements)
    return [e for e in distinct if isinstance(e, Tensor)], [e for e in distinct if isinstance(e, Operation)]


class PartialRun:
    """Each stage also keeps what later stages need of its work, so that no op runs twice."""

    def __init__(
        self, store: Store, placement: Placement, fetches: Sequence[Element], feeds: Sequence[Tensor]
    ) -> None:
        self._store, self._placement = store, placement
        self._fetches, self._feeds = set(fetches), set(feeds)
        self._unfetched, self._unfed = set(fetches), set(feeds)
        self._values: dict[Tensor, Any] = {}
        self._done: set[Operation] = set()

    @property
    def finished(self) -> bool:
        return not self._unfetched

    def _needed(self, elements: Sequence[Element], fed: Sequence[Tensor]) -> set[Operation]:
        program = prune(*split_elements(elements), fed, self._done)
        return {node.op for node in program.nodes() if node.type == node.op.type}

    def step(self, fetches: Sequence[Element], feeds: dict[Tensor, Any]) -> list[Any]:
        for tensor in feeds:
            require(tensor in self._feeds, "The feed {} " + _UNDECLARED, tensor.name)
            require(tensor in self._unfed, "The feed {} has already been fed.", tensor.name)
        for element in fetches:
            require(element in self._fetches, "The fetch {} " + _UNDECLARED, element.name)
            require(element in self._unfetched, "The fetch {} has already been fetched.", element.name)
        self._unfed -= feeds.keys()
        self._values |= feeds
        now = self._needed(fetches, list(self._values))
        for tensor in self._unfed:
            if tensor.op in now:
                message = f"A fetch can't be computed from the feeds that have been fed so far: {tensor.name}"
                raise errors.InvalidArgumentError.of(message)
        self._unfetched -= set(fetches)
        later = self._needed(list(self._unfetched), [*self._values, *self._unfed]) - now
        wanted = [*self._unfetched, *(tensor for op in later for tensor in op.inputs)]
        kept = [
            tensor
            for tensor in split_elements(wanted)[0]
            if tensor.op in now
            and not tensor.dtype._is_ref_dtype
            and natural_form(tensor.dtype) is not Form.OBJECT
        ]
        tensors, targets = split_elements([*fetches, *kept])
        plan = Plan(self._store, tensors, targets, list(self._values), self._done, self._placement)
        results = {
            t: delivery(form)(v) for t, form, v in zip(tensors, plan.forms, plan(*self._values.values()))
        }
        self._values |= {tensor: np.array(value, tensor.dtype.numpy) for tensor, value in results.items()}
        self._done |= now
        return [results[element] if isinstance(element, Tensor) else None for element in fetches]
