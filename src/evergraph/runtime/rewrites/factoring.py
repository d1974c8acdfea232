"""`a * c + b * c` as `(a + b) * c`, also for matrix products. Higher derivatives are full of such sums."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence

from evergraph.runtime.program import Node, Program, Slot
from evergraph.runtime.rewrites.editing import (
    Uses,
    added_up,
    controls_of,
    copied,
    is_real,
    sweep,
)
from evergraph.runtime.rewrites.extents import Extents

# A product, and the position of the operand that is its own.
_Term = tuple[Node, int]


class _Factoring:
    def __init__(self, program: Program) -> None:
        self.uses, self._extents = Uses(program), Extents()

    def __call__(self, node: Node) -> Sequence[Slot] | None:
        self._extents.learn(node)
        if node.type != "AddN" or not is_real(node.outputs[0]) or node in self.uses.awaited:
            return None
        if len(terms := self._factored(node.inputs)) == len(node.inputs):
            return None
        return self.uses.hand_over(node, [self._known(added_up(terms))])

    def _known(self, slot: Slot) -> Slot:
        self._extents.learn(slot.node)
        return slot

    def _factored(self, terms: list[Slot]) -> list[Slot]:
        groups: dict[Hashable, list[_Term]] = defaultdict(list)
        for slot in terms:
            if product := self.uses.sole(slot, "Mul", "MatMul"):
                flips = product.attrs.get("transpose_a"), product.attrs.get("transpose_b")
                for own in (0, 1):
                    groups[product.inputs[1 - own], flips, product.type == "Mul" or own].append(
                        (product, own)
                    )
        joined: dict[Slot, Slot | None] = {}
        for group in sorted(groups.values(), key=len, reverse=True):
            free = {product: own for product, own in group if product.outputs[0] not in joined}
            operands = [product.inputs[own] for product, own in free.items()]
            if len(free) > 1 and all(self._extents.same(operands[0], each) for each in operands):
                joined.update(dict.fromkeys(product.outputs[0] for product in free))
                last = max(free, key=lambda product: product.op._id)
                inputs = list(last.inputs)
                inputs[free[last]] = self._known(added_up(self._factored(operands)))
                (joined[last.outputs[0]],) = result = copied(last, inputs, last.outputs[0].dims)
                result[0].node.controls = controls_of(free)
                self._known(result[0])
        return [term for slot in terms if (term := joined.get(slot, slot))]


def factor_sums(program: Program) -> None:
    factoring = _Factoring(program)
    sweep(program, factoring, factoring.uses.nodes)
