"""A view of a loop that counts its turns, and the test that it has no other effects."""

from __future__ import annotations

from typing import NamedTuple

from evergraph.ops.core import Effect
from evergraph.runtime.program import Node, Slot
from evergraph.runtime.rewrites.editing import controls_of
from evergraph.runtime.rewrites.patterns import Op, Pattern, number
from evergraph.runtime.schedule import Frame

READS = ("Identity", "ReadVariableOp")
# Nothing outside the run shows that a loop with only these effects was restated.
UNSEEN = Effect.READS | Effect.DRAWS | Effect.SCRATCH
_before = Pattern()
_INCREMENT = _before + 1


class Unrecognised(Exception):
    """The loop does something that is not known here, so it runs as it is."""


def expect(condition: object) -> None:
    if not condition:
        raise Unrecognised


def awaited_by(frame: Frame) -> list[Node]:
    """What a loop waits for outside itself. Inside its body, a control edge comes in as an unused value."""
    unused = [node.inputs[0].node for node in frame.nodes_of("Identity")]
    edges = [enter.inputs[0].node for enter in unused if enter.type == "Enter"]
    return controls_of(frame.nodes_of("Enter")) + edges


class Variable(NamedTuple):
    enter: Node
    merged: Slot
    following: Slot

    @property
    def is_counter(self) -> bool:
        match = _INCREMENT.find(self.following)
        starts_at_zero = self.merged.dims == () and number(self.enter.inputs[0]) == 0
        return bool(match and starts_at_zero and self.merged.dtype.is_integer and self.is_now(match[_before]))

    def is_now(self, slot: Slot) -> bool:
        """Whether `slot` is this variable as the body sees it."""
        while slot.node.type == "Identity":
            slot = slot.node.inputs[0]
        return slot.node.type == "Switch" and slot.index == 1 and slot.node.inputs[0] is self.merged


class CountedLoop:
    """A loop without branches or inner loops, which runs while its counters are under their limits."""

    def __init__(self, frame: Frame) -> None:
        self.nodes = [unit for unit in frame.units if isinstance(unit, Node)]
        expect(not frame.children)
        self.enters = frame.nodes_of("Enter")
        self.variables: list[Variable] = []
        for merge in frame.nodes_of("Merge"):
            expect(merge.is_loop_merge)
            enter, again = sorted((slot.node for slot in merge.inputs), key=lambda node: node.type)
            self.variables.append(Variable(enter, merge.outputs[0], again.inputs[0]))
        self._counters = [variable for variable in self.variables if variable.is_counter]
        # In a branch, the counters' first values are sure to be dead if the loop is.
        self.awaited = awaited_by(frame) + [counter.enter.inputs[0].node for counter in self._counters]
        conditions = frame.nodes_of("LoopCond")
        expect(len(conditions) == 1)
        expect(all(switch.inputs[1].node is conditions[0] for switch in frame.nodes_of("Switch")))
        self.limits = self._limits(conditions[0].inputs[0])
        self.exits = {node: self._leaving(node.inputs[0]) for node in frame.nodes_of("Exit")}

    def _limits(self, predicate: Slot) -> list[Slot]:
        node = predicate.node
        if node.type == "LogicalAnd":
            return [limit for slot in node.inputs for limit in self._limits(slot)]
        expect(node.type == "Less" and any(node.inputs[0] is counter.merged for counter in self._counters))
        return [node.inputs[1]]

    def _leaving(self, slot: Slot) -> Variable:
        for variable in self.variables:
            if slot.node.type == "Switch" and slot.index == 0 and slot.node.inputs[0] is variable.merged:
                return variable
        raise Unrecognised

    def variable_at(self, slot: Slot) -> Variable:
        for variable in self.variables:
            if variable.is_now(slot):
                return variable
        raise Unrecognised

    def is_turn(self, slot: Slot) -> bool:
        return any(counter.is_now(slot) for counter in self._counters)

    def lengths_behind(self, slot: Slot) -> Slot | None:
        """For `where(turn >= lengths, a, b)`, the lengths."""
        lengths = Pattern()
        match = Op("Select", Op("GreaterEqual", Pattern(self.is_turn), lengths), Pattern(), Pattern()).find(
            slot
        )
        return match and match[lengths]  # type: ignore[return-value]
