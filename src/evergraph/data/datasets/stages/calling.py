"""Running a traced function on elements."""

from __future__ import annotations

import functools
import operator
import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch

from evergraph import errors
from evergraph.data.datasets.stages.pipeline import (
    STAGE_TRAITS,
    Element,
    Failure,
    Item,
    Pipeline,
    Trait,
    owned,
)
from evergraph.data.datasets.stages.scope import Pass, Scope
from evergraph.graph import FunctionGraph, Operation, Tensor, dtypes
from evergraph.ops.core import Effect, Value, to_numpy
from evergraph.ops.core.cell import device_of
from evergraph.ops.core.context import Store
from evergraph.ops.core.definition import DEFINITIONS, effects_of
from evergraph.ops.core.values import CPU, Form, to_strings
from evergraph.ops.lookup.storage import StaticTable, Table
from evergraph.ops.random.seeds import Entropy
from evergraph.runtime.plan import Plan

_TRAITS = {
    Effect.WRITES: Trait.STATE,
    Effect.WAITS: Trait.STATE,
    Effect.CALLS: Trait.CALLS,
    Effect.PRINTS: Trait.CALLS,
}


def operations_in(graph: FunctionGraph) -> Iterator[Operation]:
    """The ops of a function and of the functions that it calls."""
    for op in graph.get_operations():
        yield op
        for value in op.attrs.values():
            if isinstance(value, FunctionGraph):
                yield from operations_in(value)


def is_random(op: Operation) -> bool:
    return Effect.DRAWS in effects_of(op.type)


def is_seeded(op: Operation) -> bool:
    return is_random(op) and bool(op.attrs.get("seed") or op.attrs.get("seed2"))


def _reads_handle(op: Operation) -> bool:
    return Effect.READS in effects_of(op.type) and any(t.dtype is dtypes.resource for t in op.inputs)


def _traits_of(op: Operation) -> Trait:
    """What the op does, apart from reading through a handle, which depends on the object behind that."""
    effects, traits = effects_of(op.type), STAGE_TRAITS.get(op.type, Trait.NONE)
    for effect, trait in _TRAITS.items():
        if effect in effects:
            traits |= trait
    if is_random(op):
        traits |= Trait.SEEDED if is_seeded(op) else Trait.UNSEEDED
    return traits | Trait.READS if Effect.READS in effects and not _reads_handle(op) else traits


def _reading(resource: object) -> Trait:
    if isinstance(resource, Table):
        return Trait.NONE if isinstance(resource, StaticTable) else Trait.READS
    return Trait.STATE


def _from_tensor(value: Any) -> Any:
    return to_numpy(value)[()]


_TO_COMPONENT: dict[Form, Callable[[Any], Any]] = {
    Form.TENSOR: _from_tensor,
    Form.ARRAY: lambda value: value[()],
    Form.OBJECT: lambda value: value,
}


def compile_call(
    store: Store,
    fed: Sequence[Tensor],
    fetches: Sequence[Tensor],
    targets: Sequence[Operation] = (),
    done: Sequence[Operation] = (),
    fed_on: Sequence[torch.device] = (),
) -> Callable[[Element], Element]:
    """A function from the components for `fed` to those of `fetches`."""
    plan = Plan(store, fetches, targets, fed, done, fed_on=fed_on)
    strings = [position for position, tensor in enumerate(fed) if tensor.dtype is dtypes.string]
    deliveries = [_TO_COMPONENT[form] for form in plan.forms]

    def call(components: Element) -> Element:
        arguments = list(components)
        for position in strings:
            arguments[position] = to_strings(arguments[position])
        return tuple([deliver(value) for deliver, value in zip(deliveries, plan(*arguments))])

    return call


def _reads_reference(tensor: Tensor) -> bool:
    if tensor.is_eager:
        return False
    source = tensor.op.inputs[0] if tensor.op.type == "Identity" else tensor.op.captured
    return tensor.dtype._is_ref_dtype or (source is not None and _reads_reference(source))


class _Facts:
    """What is the same for each use of a function."""

    def __init__(self, graph: FunctionGraph) -> None:
        operations = list(operations_in(graph))
        # As in TensorFlow, a captured reference variable shares its buffer, and so shows later writes.
        self.variables = {i for i, tensor in enumerate(graph.captures) if _reads_reference(tensor)}
        self.traits = functools.reduce(operator.or_, map(_traits_of, operations), Trait.NONE)
        if self.variables:
            self.traits |= Trait.STATE
        self.reads_handles = any(map(_reads_handle, operations))
        self.handles = [i for i, tensor in enumerate(graph.captures) if tensor.dtype is dtypes.resource]
        self.releases_gil = any(
            op.type in DEFINITIONS and DEFINITIONS[op.type].releases_gil for op in operations
        )


_facts: weakref.WeakKeyDictionary[FunctionGraph, _Facts] = weakref.WeakKeyDictionary()


class Function:
    """A function's graph, with the values that it captured when its dataset was made."""

    def __init__(self, graph: FunctionGraph, captured: Sequence[Value]) -> None:
        if not isinstance(graph, FunctionGraph):
            raise errors.NotFoundError.of(f"The dataset's function {graph} is not in this graph")
        self.graph = graph
        self.facts = _facts[graph] = _facts.get(graph) or _Facts(graph)
        live = self.facts.variables
        # A variable on a GPU stays there, so that each call reads it anew.
        arrays = [x if i in live and device_of(x) is not CPU else to_numpy(x) for i, x in enumerate(captured)]
        values = (a if i in live else owned([a])[0] for i, a in enumerate(arrays))
        self.captured = tuple(
            value.captured_as(f"{graph.name}:{i}") if isinstance(value, Pipeline) else value
            for i, value in enumerate(values)
        )
        devices = [device_of(value) for value in self.captured]
        # Empty if all are on the CPU.
        self.captured_on = devices if any(device is not CPU for device in devices) else []
        datasets = [value for value in self.captured if isinstance(value, Pipeline)]
        self.seeds = tuple(seeds for dataset in datasets for seeds in dataset.seeds)
        traits = [dataset.traits for dataset in datasets]
        if self.facts.reads_handles:
            traits += [_reading(self.captured[i]) for i in self.facts.handles] or [Trait.STATE]
        self.traits: Trait = functools.reduce(operator.or_, traits, self.facts.traits)

    def store_in(self, scope: Scope) -> Pass:
        """Where its plans and the state of its ops are kept."""
        return scope.streams() if self.traits & Trait.SEEDED else scope.store.outermost

    def entropy_in(self, scope: Scope, *labels: int) -> Entropy | None:
        return scope.entropy(*labels) if self.traits & Trait.UNSEEDED else None

    def bound(self, scope: Scope, label: int = 0) -> Callable[..., Item]:
        """The function on items: a failure passes through, and a new one is returned.

        A stage with several functions gives each a `label`. Calls from several threads each bring an entropy.
        """
        graph, captured, store = self.graph, self.captured, self.store_in(scope)
        fed = [*graph.inputs, *graph.captures.values()]
        fed_on = self.captured_on and [CPU] * len(graph.inputs) + self.captured_on
        key = (graph, *fed_on) if fed_on else graph
        call = store.get(key, lambda: compile_call(store, fed, graph.outputs, graph.effects, fed_on=fed_on))
        # A result may be a view of a variable.
        copies = bool(self.traits & Trait.STATE)
        own_entropy = self.entropy_in(scope, label)

        def apply(item: Item, entropy: Entropy | None = own_entropy) -> Item:
            if isinstance(item, Failure):
                return item
            try:
                results = entropy.call(call, item + captured) if entropy else call(item + captured)
            except Failure as failure:
                return failure
            return owned(results) if copies else results

        return apply


def bound(functions: Sequence[Function], scope: Scope) -> list[Callable[..., Item]]:
    return [function.bound(scope, label) for label, function in enumerate(functions)]
