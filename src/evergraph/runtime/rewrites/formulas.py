"""One kernel for a formula that a program spells out, and one for the formula's gradients.

The ops of a gradient are not matched. `tf.gradients` records which terms came through which ops, and those
that came through the formula are replaced. So this pass comes first, while nodes are still the graph's ops.
"""

from __future__ import annotations

from collections import defaultdict
from typing import Any, NamedTuple

from evergraph.autodiff.sums import Total
from evergraph.autodiff.walk import Derivation, Derivations
from evergraph.graph import Operation, Tensor
from evergraph.ops.core.gradient_rules import has_true_gradient
from evergraph.runtime.program import Node, Program, Slot
from evergraph.runtime.rewrites.editing import added_up, fused, is_real, replace
from evergraph.runtime.rewrites.formula_table import FORMULAS, Formula
from evergraph.runtime.rewrites.patterns import Match, nodes_of

_LAST_OPS = {"Add", "AddV2", "Mul", "RealDiv", "Maximum"}


class _Edit(NamedTuple):
    """A gradient loses the terms that came `through` some ops, and gains others."""

    total: Total
    through: set[Operation]
    gained: list[Slot]


class _Fusion:
    def __init__(self, program: Program) -> None:
        self.nodes = program.nodes()
        self._fetched = {slot.node for slot in program.fetches}
        self._fed = [slot.node.op._id for slot in program.feeds]
        self._awaited = {control for node in self.nodes for control in node.controls}.union(program.targets)
        self._slots: dict[Any, Slot] = {}
        self._readers: dict[Node, list[Node]] = defaultdict(list)
        for node in self.nodes:
            if node.type == node.op.type:
                self._slots.update(zip(node.op.outputs, node.outputs))
                for tensor, slot in zip(node.op.inputs, node.inputs):
                    self._slots.setdefault(tensor, slot)
            for slot in node.inputs:
                self._readers[slot.node].append(node)
        self._taken: set[Node] = set()
        self._values: dict[Slot, Slot] = {}
        self._edits: dict[Slot, _Edit] = {}

    def attempt(self, formula: Formula, match: Match, last: Node) -> None:
        members, settings = nodes_of(match), formula.settings(match)
        operands = [match[operand] for operand in formula.operands]
        tensors = {slot: tensor for node in members for slot, tensor in zip(node.inputs, node.op.inputs)}
        sources = [tensors[slot] for slot in operands]
        walks = [walk for walk in last.op.graph.extension(Derivations) if self._needs(walk, last.op, sources)]
        if settings is None or not self._is_closed(members, last, walks):
            return
        if not all(self._can_replace(walk, members, last.op, sources) for walk in walks):
            return
        # The fused gradient reads the operands again, so no write to them may come before it.
        totals = [total for walk in walks for source in sources if (total := self._total(walk, source))]
        if any(self._slots[total.value].node.epoch >= slot.expires for total in totals for slot in operands):
            return
        self._taken.update(members)
        like = last.outputs * (1 + formula.kept)
        value, *kept = fused(f"_{formula.name}", formula.forward, operands, like, members, **settings)
        self._values[last.outputs[0]] = value
        for slot in kept:
            slot.dims = None
        for walk in walks:
            grad = self._slots[walk.steps[last.op].grads[0]]
            inputs = [grad, *kept, *operands]
            terms = fused(f"_{formula.name}Grad", formula.backward, inputs, operands, **settings)
            terms[0].node.op, terms[0].node.controls = grad.node.op, []
            for source, term in zip(sources, terms):
                # An offset's gradient can be the incoming one itself.
                if (total := self._total(walk, source)) and self._slots[total.value] is not grad:
                    edit = self._edits.setdefault(self._slots[total.value], _Edit(total, set(), []))
                    edit.through.update(node.op for node in members)
                    edit.gained.append(term)

    def _total(self, walk: Derivation, source: Tensor) -> Total | None:
        """The source's gradient, if this run computes it."""
        total = walk.totals.get(source)
        return total if total and total.value in self._slots else None

    def _needs(self, walk: Derivation, last: Operation, sources: list[Tensor]) -> bool:
        return last in walk.steps and any(self._total(walk, source) for source in sources)

    def _is_closed(self, members: list[Node], last: Node, walks: list[Derivation]) -> bool:
        """Whether only the formula and its gradients need its inner values."""
        added = [walk.steps[node.op].added for walk in walks for node in members if node.op in walk.steps]
        inner = [node for node in members if node is not last]
        outside = [reader.op._id for node in inner for reader in self._readers[node] if reader not in members]
        return (
            self._taken.isdisjoint(members)
            and self._awaited.isdisjoint(members)
            and self._fetched.isdisjoint(inner)
            and all(any(reader in ids for ids in added) for reader in outside)
            and not any(fed in ids for fed in self._fed for ids in added)
        )

    def _can_replace(
        self, walk: Derivation, members: list[Node], last: Operation, sources: list[Tensor]
    ) -> bool:
        """Whether the walk gives the true derivatives, as dense terms outside branches and loops."""
        ops = {node.op for node in members}
        if any(
            op.control_flow_context or not (has_true_gradient(op) or op.type == "StopGradient") for op in ops
        ):
            return False
        inner = [total for op in ops - {last} if (total := walk.totals.get(op.outputs[0]))]
        outer = [total for source in sources if (total := self._total(walk, source))]
        return (
            walk.steps[last].grads[0] in self._slots
            and all(through in ops for total in inner for through, _ in total.terms)
            and all(term in self._slots for total in outer for _, term in total.terms)
        )

    def replacements(self) -> dict[Slot, Slot]:
        gradients = {
            slot: added_up([self._slots[term] for op, term in total.terms if op not in through] + gained)
            for slot, (total, through, gained) in self._edits.items()
        }
        return self._values | gradients


def fuse_formulas(program: Program) -> None:
    fusion = _Fusion(program)
    present = {node.type for node in fusion.nodes}
    formulas = [formula for formula in FORMULAS if formula.clue in present]
    # The ops of a gradient may be replaced along with their formula, so none is part of another.
    walks = fusion.nodes[0].op.graph.extension(Derivations)
    of_gradients = {number for walk in walks for step in walk.steps.values() for number in step.added}
    for node in reversed(fusion.nodes):
        if node.type in _LAST_OPS and is_real(node.outputs[0]) and node.op._id not in of_gradients:
            for formula in formulas:
                if match := formula.pattern.find(node.outputs[0]):
                    fusion.attempt(formula, match, node)
    replace(program, fusion.replacements())
