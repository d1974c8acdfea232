"""Running a map's function on many elements in one call.

The function is rebuilt with a leading axis on whatever differs between elements. Whenever that call
fails, the caller runs the elements one by one, which finds the bad ones and gives their own errors.
An op could take the new axis for one that an element lacks, so the first group of each rank is checked
against its first element.
"""

from __future__ import annotations

import graphlib
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from evergraph import ops
from evergraph.data.datasets.stages.batch_rules import RULES, SHARED_RULES, Call, spread, with_axes
from evergraph.data.datasets.stages.calling import Function, compile_call, is_random, is_seeded
from evergraph.data.datasets.stages.pipeline import (
    Element,
    Failure,
    Group,
    Item,
    first_failure,
    shape_of,
    stacked,
)
from evergraph.data.datasets.stages.scope import Scope
from evergraph.graph import FunctionGraph, Graph, Operation, Tensor, dtypes
from evergraph.ops.core import Effect, KernelContext
from evergraph.ops.core.context import Store
from evergraph.ops.core.definition import effects_of
from evergraph.ops.random.philox import Philox
from evergraph.ops.random.seeds import op_stream

_HANDLES = (dtypes.resource, dtypes.variant)
_GROUPABLE = Effect.READS | Effect.DRAWS | Effect.CHECKS
# Elements of differing shapes fail every time, so trying stops after this many failures in a row.
_PATIENCE = 2

# The sides of conditionals that an op is on, where the predicate differs between elements.
Guard = frozenset[tuple[Tensor, int]]


class _Unsuitable(Exception):
    """The function cannot be run on many elements at once."""


@dataclass
class Subgraph:
    """The ops of an ordinary graph that lead from `inputs` to `outputs`, seen as a function."""

    inputs: list[Tensor]
    outputs: list[Tensor]
    operations: list[Operation]
    captures: dict[Tensor, Tensor] = field(default_factory=dict)
    effects: list[Operation] = field(default_factory=list)

    def get_operations(self) -> list[Operation]:
        return self.operations


class _Rebuilder:
    """Builds the function for many elements in the default graph."""

    def __init__(self, function: FunctionGraph | Subgraph, store: Store) -> None:
        self._store = store
        # The ranks that ops without a rule have given. They may depend on the elements' values.
        self.ranks: set[tuple[Tensor, int]] = set()
        self._count = ops.placeholder(dtypes.int32, [])
        self._tensors: dict[Tensor, Tensor] = {}
        self._varying = set(function.inputs)
        self._guards: dict[Tensor | Operation, Guard] = {}
        self._finished: dict[Operation, list[Operation]] = {}
        self.batched = self.looped = 0
        arguments = [*function.inputs, *function.captures.values()]
        for tensor in arguments:
            varies = tensor in self._varying and tensor.dims is not None
            self._tensors[tensor] = ops.placeholder(
                tensor.dtype, (None, *tensor.shape) if varies else tensor.dims
            )
            self._tensors[tensor].op.captured = tensor.op.captured if tensor.dtype in _HANDLES else None
        # A conditional's Switch is younger than the op that reads it.
        earlier = {op: [t.op for t in op.inputs] + op.control_inputs for op in function.get_operations()}
        for op in graphlib.TopologicalSorter(earlier).static_order():
            if not (op.outputs and op.outputs[0] in self._tensors):
                self._add(op)
        self.fed = [self._count, *(self._tensors[tensor] for tensor in arguments)]
        self.fetches = [self._spread(tensor) for tensor in function.outputs]
        self.targets = [new for op in function.effects for new in self._finished[op]]

    def _spread(self, tensor: Tensor) -> Tensor:
        if tensor.dtype in _HANDLES:
            raise _Unsuitable
        new = self._tensors[tensor]
        return new if tensor in self._varying else spread(new, self._count)

    def _add(self, op: Operation) -> None:
        inputs = [self._tensors[tensor] for tensor in op.inputs]
        call = Call(op, inputs, [tensor in self._varying for tensor in op.inputs], self._count)
        sources: list[Tensor | Operation] = [*op.inputs, *op.control_inputs]
        guard = Guard().union(*(self._guards.get(source, Guard()) for source in sources))
        self._guards.update(dict.fromkeys((op, *op.outputs), guard))
        graph = self._count.graph
        first = graph.version
        with graph.control_dependencies([new for old in op.control_inputs for new in self._finished[old]]):
            outputs, varies = self._rebuilt(call)
        self._tensors.update(zip(op.outputs, outputs))
        self._varying.update(op.outputs if varies else ())
        self._finished[op] = [new.op for new in outputs] or graph.get_operations()[first:]

    def _rebuilt(self, call: Call) -> tuple[Sequence[Tensor], bool]:
        """The op's outputs, and whether they have the new axis."""
        op = call.op
        if effects_of(op.type) & ~_GROUPABLE:
            raise _Unsuitable
        if op.type == "Switch":
            return self._switch(call), call.varying[0]
        if op.type == "Merge":
            return self._merge(call)
        if not (any(call.varying) or is_random(op)):
            return call.again(call.inputs), False
        if op.type in SHARED_RULES:
            return SHARED_RULES[op.type](call), False
        if op.type in RULES and (outputs := RULES[op.type](call)) is not None:
            self.batched += 1
            return outputs, True
        self.looped += 1
        return self._loop(call), True

    def _switch(self, call: Call) -> Sequence[Tensor]:
        if not call.varying[1]:
            return call.again(call.inputs)
        # Both sides run for all elements, and the Merge chooses.
        for side, output in enumerate(call.op.outputs):
            self._guards[output] |= {(call.op.inputs[1], side)}
        return [ops.identity(call.inputs[0])] * 2

    def _merge(self, call: Call) -> tuple[Sequence[Tensor], bool]:
        op = call.op
        if op.outputs[1].consumers():
            raise _Unsuitable
        guards = [self._guards.get(tensor, Guard()) for tensor in op.inputs]
        self._guards.update(dict.fromkeys((op, *op.outputs), frozenset.intersection(*guards)))
        own = guards[0] - self._guards[op]
        if not own:
            varies = any(call.varying)
            return call.again(list(map(self._spread, op.inputs)) if varies else call.inputs), varies
        rank = op.outputs[0].rank
        if rank is None or len(op.inputs) != 2:
            raise _Unsuitable
        predicate, side = next(iter(own))
        first, second = map(self._spread, op.inputs)
        same = ops.Assert(ops.reduce_all(ops.equal(ops.shape(first), ops.shape(second))), [self._count])
        with same.graph.control_dependencies([same]):
            chosen = with_axes(self._tensors[predicate], rank)
            return [ops.where_v2(chosen, *((first, second) if side else (second, first)))], True

    def _loop(self, call: Call) -> Sequence[Tensor]:
        """Run an op that has no rule once for each element."""
        op = call.op
        if any(tensor.dtype in _HANDLES for tensor in (*op.inputs, *op.outputs)):
            raise _Unsuitable
        if is_seeded(op) and self._guards[op]:
            raise _Unsuitable
        sources = list(dict.fromkeys(op.inputs))
        varying = [tensor in self._varying for tensor in sources]
        run = compile_call(self._store, sources, op.outputs, done=op.control_inputs)

        def for_each(count: int, *values: Any) -> Element:
            columns = [value if varies else [value] * count for value, varies in zip(values, varying)]
            results = stacked([run(arguments) for arguments in (zip(*columns) if columns else [()] * count)])
            self.ranks.update(zip(op.outputs, map(np.ndim, results)))
            return results

        inputs = [self._count, *(self._tensors[tensor] for tensor in sources)]
        results: list[Tensor] = ops.py_func(for_each, inputs, [tensor.dtype for tensor in op.outputs])
        return results


@dataclass(frozen=True)
class _VectorizedKey:
    function: FunctionGraph


class Vectorized:
    """A function that changes nothing, as a function of groups."""

    def __init__(self, function: FunctionGraph | Subgraph, store: Store) -> None:
        with Graph().as_default():
            rebuilt = _Rebuilder(function, store)
        if rebuilt.looped > rebuilt.batched:
            raise _Unsuitable
        self._call = compile_call(store, rebuilt.fed, rebuilt.fetches, rebuilt.targets)
        self._streams = [
            op_stream(KernelContext(op, store)) for op in function.get_operations() if is_seeded(op)
        ]
        self._inner_ranks = rebuilt.ranks
        self._checked: set[Hashable] = set()
        self._failures = 0

    @classmethod
    def build(cls, function: FunctionGraph | Subgraph, store: Store) -> Vectorized | None:
        try:
            return cls(function, store)
        except (_Unsuitable, ValueError):
            # A loop is a cycle to the sorter, and a shape rule may refuse the extra axis.
            return None

    @property
    def has_given_up(self) -> bool:
        return self._failures >= _PATIENCE

    @classmethod
    def bound(cls, function: Function, scope: Scope) -> Callable[[Group], Element | None] | None:
        """It gives the stacked results, or None if the elements must run one by one."""
        store = function.store_in(scope)
        vectorized = store.get(_VectorizedKey(function.graph), lambda: cls.build(function.graph, store))
        if vectorized is None or function.captured_on:
            return None
        single, entropy = function.bound(scope, 1), function.entropy_in(scope, 2)
        if entropy is None:
            return lambda group: vectorized(group, function.captured, single)
        return lambda group: entropy.call(vectorized, group, function.captured, single)

    def __call__(self, group: Group, captured: Element, single: Callable[[Item], Item]) -> Element | None:
        if self.has_given_up or (isinstance(group, list) and first_failure(group)):
            return None
        before = self._places()
        try:
            columns = stacked(group) if isinstance(group, list) else group
            results = self._call((np.int32(len(columns[0])), *columns, *captured))
            ranks = (*map(len, map(shape_of, columns + captured)), len(self._inner_ranks))
            if ranks not in self._checked:
                after = self._places()
                self._rewind(before)
                _check_shapes(single(tuple(column[0] for column in columns)), results)
                self._rewind(after)
                self._checked.add(ranks)
        except (Failure, _Unsuitable):
            self._failures += 1
            self._rewind(before)
            return None
        self._failures = 0
        return results

    def _places(self) -> list[Philox]:
        return [stream.reserve(0) for stream in self._streams]

    def _rewind(self, places: list[Philox]) -> None:
        for stream, place in zip(self._streams, places):
            stream.rewind(place)


def _check_shapes(first: Item, results: Element) -> None:
    if isinstance(first, Failure) or [*map(shape_of, first)] != [shape_of(part)[1:] for part in results]:
        raise _Unsuitable
