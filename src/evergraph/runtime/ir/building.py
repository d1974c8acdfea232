"""From scheduled nodes to the structured form. Only this file knows what Switch, Merge and frames mean."""

from __future__ import annotations

import itertools
from dataclasses import dataclass

from evergraph import errors
from evergraph.runtime.ir.instructions import (
    ALWAYS,
    Call,
    Carried,
    Choice,
    Condition,
    Either,
    Forward,
    Function,
    Guard,
    Instruction,
    Loop,
    Test,
)
from evergraph.runtime.program import FEED, FENCE, Node, Program, Slot
from evergraph.runtime.schedule import Frame, schedule

_FORWARDING = {"Identity", "StopGradient", "PreventGradient", "PlaceholderWithDefault", "RefIdentity", FENCE}
_FORWARDING |= {"Enter", "NextIteration", "LoopCond", "Switch"}


@dataclass
class _Blocks:
    """Where a frame's instructions go. Those that need `going` follow the loop's test, and the rest lead."""

    head: list[Instruction]
    body: list[Instruction]
    going: Condition | None = None
    is_past_test: bool = False

    def place(self, guard: Guard) -> tuple[list[Instruction], Guard]:
        return (self.body, guard - {self.going}) if self.going in guard else (self.head, guard)


def _edge(merge: Node, back: bool) -> Slot:
    return next(slot for slot in merge.inputs if (slot.node.type == "NextIteration") is back)


def _carried(merge: Node) -> Carried:
    carried = Carried(_edge(merge, back=False), merge.outputs[0], _edge(merge, back=True))
    dtype, following = carried.current.dtype, carried.following.dtype
    if following.base_dtype is not dtype.base_dtype:
        message = (
            f"The loop variable '{merge.op.name}' was passed {following.name} by the loop's body, which "
            f"is incompatible with expected {dtype.name}. Use tf.cast, or start it with that dtype."
        )
        raise errors.InvalidArgumentError(None, merge.op, message)
    return carried


def _origin(slot: Slot) -> Slot:
    """The first slot that holds the same value. Each read of a reference is a value of its own."""
    while slot.node.type in _FORWARDING and not slot.node.inputs[0].dtype._is_ref_dtype:
        slot = slot.node.inputs[0]
    return slot


class _Builder:
    def __init__(self) -> None:
        # When each slot has a value and each node runs, within its frame.
        self.guards: dict[Slot | Node, Guard] = {}
        self._blocks: dict[Node, tuple[list[Instruction], Guard]] = {}
        self._flags: dict[Slot, str] = {}
        self._names = (f"f{number}" for number in itertools.count())

    def _guard_of(self, node: Node) -> Guard:
        guard = ALWAYS
        sources: list[Slot | Node] = [*node.inputs, *node.controls]
        for earlier in sources:
            if other := self.guards[earlier]:
                guard = guard | other if guard else other
        return guard

    def _settle(self, node: Node, guard: Guard, blocks: _Blocks) -> tuple[list[Instruction], Guard]:
        self.guards[node] = guard
        for slot in node.outputs:
            self.guards[slot] = guard
        self._blocks[node] = place = blocks.place(guard)
        return place

    def frame(self, frame: Frame, blocks: _Blocks) -> None:
        for unit in frame.units:
            if isinstance(unit, Frame):
                (self._loop if unit.nodes_of("LoopCond") else self._once)(unit, blocks)
            elif unit.type == "Merge":
                if not unit.is_loop_merge:
                    self._merge(unit, blocks)
            elif unit.type not in ("Enter", "Exit"):
                self._node(unit, blocks)

    def _node(self, node: Node, blocks: _Blocks) -> None:
        guard = self._guard_of(node)
        # What follows a write in a loop's body must be in the body too, whatever its inputs are.
        if node.after and blocks.going and blocks.is_past_test:
            guard |= {blocks.going}
        if node.type == "ControlTrigger":
            guard = frozenset(condition for condition in guard if condition == blocks.going)
        block, inner = self._settle(node, guard, blocks)
        if node.type == "LoopCond":
            assert blocks.going
            blocks.is_past_test = True
            block += [Forward(inner, node), Test(inner, node, blocks.going.flag, node.outputs[0])]
        elif node.type == "Switch":
            flag = self._flag(node, blocks)
            block.append(Forward(inner, node))
            for slot, side in zip(node.outputs, (False, True)):
                self.guards[slot] = guard | {Condition(flag, side)}
        elif node.type in _FORWARDING or node.type == "Exit":
            block.append(Forward(inner, node))
        elif node.type not in (FEED, "NoOp", "ControlTrigger"):
            block.append(Call(inner, node))

    def _flag(self, switch: Node, blocks: _Blocks) -> str:
        """The flag of a Switch's predicate. It is set beside the predicate, so that all Switches share it."""
        predicate = switch.inputs[1]
        if predicate.node.type == "LoopCond" and blocks.going:
            return blocks.going.flag
        origin = _origin(predicate)
        if origin in self._flags:
            return self._flags[origin]
        flag, is_reference = next(self._names), origin.dtype._is_ref_dtype
        block, guard = self._blocks[switch if is_reference else origin.node]
        block.append(Test(guard, switch, flag, origin))
        if not is_reference:
            self._flags[origin] = flag
        return flag

    def _merge(self, node: Node, blocks: _Blocks) -> None:
        guards = [self.guards[slot] for slot in node.inputs]
        common = frozenset.intersection(*guards)
        rests = [guard - common for guard in guards]
        sides = {condition for rest in rests if len(rest) == 1 for condition in rest}
        cases = [guard - {blocks.going} if blocks.going in common else guard for guard in guards]
        if ALWAYS not in rests and not any(Condition(flag, not side) in sides for flag, side in sides):
            flag = next(self._names)
            blocks.place(common)[0].append(Either(ALWAYS, flag, cases))
            common |= {Condition(flag, True)}
        block, guard = self._settle(node, common, blocks)
        block.append(Choice(guard, node, cases))

    def _once(self, frame: Frame, blocks: _Blocks) -> None:
        """A frame that is no loop, as raw Enter and Exit ops can make it, is part of the block around it."""
        for node in frame.nodes_of("NextIteration"):
            message = f"evergraph cannot run the loop of '{node.op.name}', which has no LoopCond op."
            raise errors.UnimplementedError(None, node.op, message)
        for unit in frame.units:
            if isinstance(unit, Node) and unit.type in ("Enter", "Exit"):
                self._node(unit, blocks)
            elif isinstance(unit, Node) and any(
                slot.node.type == "Enter" and slot.node not in frame.units for slot in unit.inputs
            ):
                message = f"'{unit.op.name}' has inputs from different frames."
                raise errors.InvalidArgumentError(None, unit.op, message)
            else:
                self.frame(Frame(units=[unit]), blocks)

    def _loop(self, frame: Frame, outer: _Blocks) -> None:
        enters = frame.nodes_of("Enter")
        guard = ALWAYS.union(*map(self._guard_of, enters))
        block, own_guard = outer.place(guard)
        loop = Loop(own_guard, next(self._names), exits=frame.nodes_of("Exit"))
        inner = _Blocks(loop.head, loop.body, Condition(loop.going, True))
        for enter in enters:
            self._settle(enter, ALWAYS, inner)
            self._blocks[enter] = block, own_guard
            block.append(Forward(own_guard, enter))
        for merge in frame.nodes_of("Merge"):
            if merge.is_loop_merge:
                loop.carried.append(_carried(merge))
                self._settle(merge, ALWAYS, inner)
        self.frame(frame, inner)
        for node in loop.exits:
            self._settle(node, guard, outer)
        block.append(loop)


def structured(program: Program) -> Function:
    nodes, builder = program.nodes(), _Builder()
    top = _Blocks([], [])
    builder.frame(schedule(nodes), top)
    used = {slot for node in nodes for slot in node.inputs}.union(program.fetches)
    return Function(
        program.feeds, top.head, program.fetches, [builder.guards[s] for s in program.fetches], used
    )
