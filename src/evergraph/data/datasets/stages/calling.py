"""Running a traced function on elements."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from evergraph import errors
from evergraph.data.datasets.stages.pipeline import Element, Failure, Item, Scope, owned
from evergraph.graph import FunctionGraph, Operation, Tensor, dtypes
from evergraph.ops.core import Value, to_numpy
from evergraph.ops.core.values import Form, to_strings
from evergraph.runtime.plan import Plan

# They are marked stateful, but running them early changes nothing that a program can see.
_HARMLESS = {"Assert", "LookupTableFindV2", "ReadFile", "MatchingFiles"}


def operations_in(graph: FunctionGraph) -> Iterator[Operation]:
    """The ops of a function and of the functions that it calls."""
    for op in graph.get_operations():
        yield op
        for value in op.attrs.values():
            if isinstance(value, FunctionGraph):
                yield from operations_in(value)


def is_random(op: Operation) -> bool:
    return "seed2" in op.attrs


def is_seeded(op: Operation) -> bool:
    return is_random(op) and bool(op.attrs["seed"] or op.attrs["seed2"])


def has_effect(op: Operation) -> bool:
    """Whether it matters when and how often `op` runs, random numbers aside."""
    if op.type in _HARMLESS or is_random(op) or op.type.endswith(("Dataset", "DatasetV2")):
        return False
    return op.type == "PyFuncStateless" or bool(op.op_def and op.op_def.is_stateful)


def _from_tensor(value: Any) -> Any:
    return to_numpy(value)[()]


_TO_COMPONENT: dict[Form, Callable[[Any], Any]] = {
    Form.TENSOR: _from_tensor,
    Form.ARRAY: lambda value: value[()],
    Form.OBJECT: lambda value: value,
}


def compile_call(
    scope: Scope,
    fed: Sequence[Tensor],
    fetches: Sequence[Tensor],
    targets: Sequence[Operation] = (),
    done: Sequence[Operation] = (),
) -> Callable[[Element], Element]:
    """A function from the components for `fed` to those of `fetches`."""
    plan = Plan(scope, fetches, targets, fed, done)
    strings = [position for position, tensor in enumerate(fed) if tensor.dtype is dtypes.string]
    deliveries = [_TO_COMPONENT[form] for form in plan.forms]

    def call(components: Element) -> Element:
        arguments = list(components)
        for position in strings:
            arguments[position] = to_strings(arguments[position])
        return tuple([deliver(value) for deliver, value in zip(deliveries, plan(*arguments))])

    return call


def _reads_reference(tensor: Tensor) -> bool:
    if tensor.graph.executes_eagerly:
        return False
    source = tensor.op.inputs[0] if tensor.op.type == "Identity" else tensor.op.captured
    return tensor.dtype._is_ref_dtype or (source is not None and _reads_reference(source))


class _Facts:
    """What is the same for each use of a function."""

    def __init__(self, graph: FunctionGraph) -> None:
        operations = list(operations_in(graph))
        # As in TensorFlow, a captured reference variable shares its buffer, and so shows later writes.
        self.variables = {i for i, tensor in enumerate(graph.captures) if _reads_reference(tensor)}
        self.has_effects = bool(self.variables) or any(map(has_effect, operations))
        self.seeded = any(map(is_seeded, operations))
        self.op_types = {op.type for op in operations}


_facts: weakref.WeakKeyDictionary[FunctionGraph, _Facts] = weakref.WeakKeyDictionary()


class Function:
    """A function's graph, with the values that it captured when its dataset was made."""

    def __init__(self, graph: FunctionGraph, captured: Sequence[Value]) -> None:
        if not isinstance(graph, FunctionGraph):
            raise errors.NotFoundError.of(f"The dataset's function {graph} is not in this graph")
        self.graph = graph
        self.facts = _facts[graph] = _facts.get(graph) or _Facts(graph)
        arrays = [to_numpy(value) for value in captured]
        live = self.facts.variables
        self.captured = tuple(a if i in live else owned([a])[0] for i, a in enumerate(arrays))
        self.pure = not (self.facts.has_effects or self.facts.seeded)

    def bound(self, scope: Scope) -> Callable[[Item], Item]:
        """The function on items: a failure passes through, and a new one is returned."""
        graph, captured = self.graph, self.captured
        fed = [*graph.inputs, *graph.captures.values()]
        call = scope.get(graph, lambda: compile_call(scope, fed, graph.outputs, graph.effects))
        # A result may be a view of a variable.
        copies = bool(self.facts.variables) or "ReadVariableOp" in self.facts.op_types

        def apply(item: Item) -> Item:
            if isinstance(item, Failure):
                return item
            try:
                results = call(item + captured)
            except Failure as failure:
                return failure
            return owned(results) if copies else results

        return apply
