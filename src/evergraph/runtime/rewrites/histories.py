"""The stacks that take a loop's values to the loop that computes its gradient."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from evergraph.runtime.program import Node, Program, Slot
from evergraph.runtime.rewrites.editing import Uses, rewire


def _stack_behind(handle: Slot) -> Node:
    while handle.node.type in ("Enter", "Switch", "Identity"):
        handle = handle.node.inputs[0]
    return handle.node


def pushes_by_pop(nodes: Sequence[Node]) -> dict[Node, Node]:
    """For the unbounded stacks that have one of each."""
    users: dict[Node, list[Node]] = defaultdict(list)
    for node in nodes:
        if node.type in ("StackPushV2", "StackPopV2"):
            users[_stack_behind(node.inputs[0])].append(node)
    pairs = (
        sorted(pair, key=lambda node: node.type)
        for stack, pair in users.items()
        if stack.type == "StackV2" and stack.inputs[0].constant == -1 and len(pair) == 2
    )
    return {pop: push for pop, push in pairs if pop.type != push.type}


def drop_unread_stacks(program: Program) -> None:
    """Gradient rules keep shapes and values that earlier passes have found no use for."""
    uses = Uses(program)
    for pop, push in pushes_by_pop(uses.nodes).items():
        if pop.replays and not uses.reads[pop.outputs[0]] and not uses.reads[push.outputs[0]]:
            for node in (pop, push):
                rewire(node, [])
                node.turn_into("NoOp", [], node.controls)
                node.outputs = []
