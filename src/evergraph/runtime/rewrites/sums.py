"""Sums of products without temporaries, and one large product for a weight's gradient over many steps."""

from __future__ import annotations

import functools
import itertools
import operator
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch

from evergraph.graph import dtypes
from evergraph.ops.core import Memory, require
from evergraph.ops.core.values import Form
from evergraph.ops.math.add_n import require_one_shape
from evergraph.runtime.program import Node, Program, Slot
from evergraph.runtime.rewrites.editing import Uses, become, fused, is_real, rewire, sweep
from evergraph.runtime.rewrites.pieces import Place, known_sizes, pieces_of

# Above this many rows a product is efficient by itself, and joining more would only copy.
_ENOUGH_ROWS = 1024


class _Total:
    """A sum that owns its buffer. Products `a.T @ b` of few rows wait, to be multiplied as one."""

    def __init__(self, buffer: torch.Tensor | None = None) -> None:
        self._sum = buffer
        self._waiting: list[tuple[torch.Tensor, torch.Tensor]] = []
        self._rows = 0
        self._shapes: tuple[torch.Size, ...] = ()  # of the last pair, which fitted

    def add(self, term: torch.Tensor) -> _Total:
        if self._sum is None:
            self._sum = term.clone()
        else:
            self._sum = self._sum.add_(term) if term.shape == self._sum.shape else self._sum + term
        return self

    def add_product(self, a: torch.Tensor, b: torch.Tensor) -> _Total:
        if (shapes := (a.shape, b.shape)) != self._shapes:
            fits = a.ndim == b.ndim == 2 and len(a) == len(b)
            require(fits, "Matrix size-incompatible: In[0]: {}, In[1]: {}", *shapes)
            if self._waiting and [side.shape[1] for side in self._waiting[0]] != [a.shape[1], b.shape[1]]:
                self._multiply()
            self._shapes = shapes
        self._waiting.append((a, b))
        self._rows += shapes[0][0]
        return self._multiply() if self._rows >= _ENOUGH_ROWS else self

    def _multiply(self) -> _Total:
        a, b = (torch.cat(side) if len(side) > 1 else side[0] for side in zip(*self._waiting))
        self._waiting, self._rows = [], 0
        if self._sum is None:
            self._sum = a.t() @ b
        elif self._sum.shape == (a.shape[1], b.shape[1]):
            self._sum.addmm_(a.t(), b)
        else:
            self._sum = self._sum + a.t() @ b
        return self

    def result(self) -> torch.Tensor:
        total = (self._multiply() if self._waiting else self)._sum
        assert total is not None
        return total


class _PlacedTotal:
    """A sum of pieces, with a `_Total` on the view of its buffer at each place."""

    def __init__(self, buffer: torch.Tensor, places: Sequence[Place]) -> None:
        self._buffer = buffer
        self._totals = [_Total(functools.reduce(operator.getitem, place, buffer)) for place in places]

    def add(self, *values: torch.Tensor, steps: Sequence[tuple[int, bool]]) -> _PlacedTotal:
        """Each step names a place, and says whether a product of two values goes there or one value."""
        remaining = iter(values)
        for place, is_product in steps:
            if is_product:
                self._totals[place].add_product(next(remaining), next(remaining))
            else:
                self._totals[place].add(next(remaining))
        return self

    def result(self) -> torch.Tensor:
        for total in self._totals:
            total.result()
        return self._buffer


def _weight_product(uses: Uses, slot: Slot) -> Node | None:
    node = uses.sole(slot, "MatMul")
    if node is None or not node.attrs["transpose_a"] or node.attrs["transpose_b"]:
        return None
    # Waiting operands must not change, so they may not be variables.
    return None if any(operand.may_be_variable for operand in node.inputs) else node


class _Placing(NamedTuple):
    """What a `_PlacedTotal` is made with and given."""

    places: list[Place]
    steps: list[tuple[int, bool]]
    values: list[Slot]
    absorbed: list[Node]


def _placing(uses: Uses, slots: list[Slot]) -> _Placing | None:
    """How to add up `slots` piece by piece, if that lets the products for a part of a weight wait."""
    if not known_sizes(slots[0]) or any(slot.dims != slots[0].dims for slot in slots):
        return None
    pieces = pieces_of(uses, slots)
    numbers: dict[str, int] = {}
    placing = _Placing([], [], [], pieces.absorbed)
    for place, slot in pieces.terms:
        if numbers.setdefault(repr(place), len(numbers)) == len(placing.places):
            placing.places.append(place)
        product = _weight_product(uses, slot)
        placing.steps.append((numbers[repr(place)], product is not None))
        placing.values.extend(product.inputs if product else [slot])
        placing.absorbed.extend([product] if product else [])
    is_worthwhile = any(is_product and placing.places[at] for at, is_product in placing.steps)
    return placing if is_worthwhile else None


def _sum_of_pieces(
    *values: torch.Tensor, dims: tuple[int, ...], places: Sequence[Place], steps: Sequence[tuple[int, bool]]
) -> torch.Tensor:
    return _PlacedTotal(values[0].new_zeros(dims), places).add(*values, steps=steps).result()


def _sum_of_weight_products(*values: torch.Tensor, plain: int) -> torch.Tensor:
    total, pairs = _Total(), list(zip(values[plain::2], values[plain + 1 :: 2]))
    require_one_shape(
        [*(term.shape for term in values[:plain]), *(a.shape[1:] + b.shape[1:] for a, b in pairs)]
    )
    for a, b in pairs:
        total.add_product(a, b)
    result = total.result()
    for term in values[:plain]:
        result.add_(term)
    return result


def _product_shape(a: torch.Tensor, b: torch.Tensor) -> tuple[int, ...]:
    return a.shape if a.shape == b.shape or not b.ndim else np.broadcast_shapes(a.shape, b.shape)


def _sum_of_products(*values: torch.Tensor, plain: int) -> torch.Tensor:
    pairs = list(zip(values[plain::2], values[plain + 1 :: 2]))
    require_one_shape([*(term.shape for term in values[:plain]), *itertools.starmap(_product_shape, pairs)])
    a, b = pairs.pop()
    total = torch.addcmul(values[0], a, b) if plain else a * b
    for a, b in pairs:
        total.addcmul_(a, b)
    for term in values[1:plain]:
        total.add_(term)
    return total


def _fused_sum(uses: Uses, node: Node) -> Sequence[Slot] | None:
    if node.type != "AddN" or not is_real(node.outputs[0]) or node in uses.awaited:
        return None
    sizes = known_sizes(node.inputs[0])
    if sizes and (placing := _placing(uses, node.inputs)) and len(placing.places) < len(placing.steps):
        add_up = functools.partial(_sum_of_pieces, dims=sizes, places=placing.places, steps=placing.steps)
        return uses.hand_over(
            node,
            fused("_SumOfPieces", add_up, placing.values, node.outputs, placing.absorbed),
        )
    for name, function, products in (
        (
            "_SumOfWeightProducts",
            _sum_of_weight_products,
            [_weight_product(uses, slot) for slot in node.inputs],
        ),
        ("_SumOfProducts", _sum_of_products, [uses.sole(slot, "Mul") for slot in node.inputs]),
    ):
        if found := [product for product in products if product]:
            plain = [slot for slot, product in zip(node.inputs, products) if not product]
            inputs = plain + [operand for product in found for operand in product.inputs]
            return uses.hand_over(node, fused(name, function, inputs, node.outputs, found, plain=len(plain)))
    return None


def _join_chains(uses: Uses) -> None:
    """The other aggregation methods of `tf.gradients` add terms two at a time, or with an op of their own."""
    for node in reversed(uses.nodes):
        if node.type == "AccumulateNV2":
            node.type = "AddN"
        while node.type == "AddN" and (inner := uses.sole(node.inputs[0], "AddN")) and len(inner.inputs) == 2:
            rewire(node, [*inner.inputs, *node.inputs[1:]])
            node.attrs = node.attrs | {"N": len(node.inputs)}
            inner.turn_into("NoOp", [], [])


def fuse_sums(program: Program) -> None:
    uses = Uses(program)
    _join_chains(uses)
    sweep(program, lambda node: _fused_sum(uses, node), uses.nodes)


def _start(first: torch.Tensor) -> _Total:
    return _Total().add(first)


def _start_placed(first: torch.Tensor, *, places: Sequence[Place]) -> _PlacedTotal:
    return _PlacedTotal(first.clone(), places)


def _total_steps(uses: Uses, enter: Node, add: Node) -> tuple[list[Slot], list[Slot]]:
    """What makes a total of the loop variable's first value, and what stands for the addition."""
    total, term = add.inputs
    start: Callable[..., object] = _start
    step: Callable[..., object] = _Total.add
    name, values, absorbed = "_AddTerm", [term], []
    if enter.inputs[0].dims == term.dims and (placing := _placing(uses, [term])):
        start = functools.partial(_start_placed, places=placing.places)
        name, step = "_AddPieces", functools.partial(_PlacedTotal.add, steps=placing.steps)
        values, absorbed = placing.values, placing.absorbed
    elif product := _weight_product(uses, term):
        name, step, values, absorbed = "_AddProduct", _Total.add_product, product.inputs, [product]
    forms = [Form.OBJECT] + [Form.TENSOR] * len(values)
    return (
        fused("_StartTotal", start, enter.inputs, enter.outputs, results=[Form.OBJECT]),
        fused(name, step, [total, *values], add.outputs, absorbed, forms, [Form.OBJECT]),
    )


def accumulate_in_loops(program: Program) -> None:
    """A loop variable that is only added to, as a gradient's accumulator is, becomes a `_Total`."""
    uses = Uses(program)
    readers: dict[Slot, list[Node]] = defaultdict(list)
    for node in uses.nodes:
        for slot in node.inputs:
            readers[slot].append(node)
    finished: dict[Slot, Slot] = {}
    for merge in (node for node in uses.nodes if node.is_loop_merge and is_real(node.outputs[0])):
        enter, again = sorted((slot.node for slot in merge.inputs), key=lambda node: node.type)
        add = uses.sole(again.inputs[0], "Add", "AddV2")
        if (
            add is None
            or (switch := add.inputs[0].node).type != "Switch"
            or switch.inputs[0].node is not merge
        ):
            continue
        chain = [enter.outputs[0], merge.outputs[0], *switch.outputs, add.outputs[0], again.outputs[0]]
        exits = readers[switch.outputs[0]]
        if (
            any(len(readers[slot]) != 1 for slot in chain)
            or exits[0].type != "Exit"
            or not merge.outputs[0].dims
        ):
            continue
        result = exits[0].outputs[0]
        (finished[result],) = fused(
            "_EndTotal", operator.methodcaller("result"), [result], [result], forms=[Form.OBJECT]
        )
        finished[result].node.controls = []
        first, added = _total_steps(uses, enter, add)
        enter.inputs = first
        become(add, added)
        for slot in (*chain, *first, result):
            slot.dtype = dtypes.variant
        add.memory = first[0].node.memory = Memory.VIEW
    for node in program.nodes() if finished else ():
        node.inputs = [finished.get(slot, slot) for slot in node.inputs]
    program.fetches = [finished.get(slot, slot) for slot in program.fetches]
