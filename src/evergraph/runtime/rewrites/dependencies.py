"""What a node must go on waiting for when a pass replaces it.

A pure op matters to those after it only through its results, and through the effects and branches that it
depends on itself. Each effect, loop and side of a branch gets a bit, and a node's `past` has those behind it.
"""

from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Hashable, Iterable

from evergraph.ops.core import Effect
from evergraph.runtime.program import CONTROL_FLOW, PIVOT, Node, Slot

# A control edge is replaced by at most this many, so that the edges of a program do not multiply.
_FEW = 8


def _is_plain(node: Node) -> bool:
    return not node.effects and node.type not in CONTROL_FLOW


def _can_skip(control: Node) -> bool:
    return _is_plain(control) and len(control.controls) <= _FEW


def _counts(node: Node) -> bool:
    # Neither a new stack nor a replayed value shows in anything but its own result.
    if node.type == "StackV2" or node.replays:
        return False
    return bool(node.effects) and node.effects is not Effect.HOLDS


def mark_pasts(nodes: list[Node]) -> None:
    """Set the `past` of `nodes`, which come each after its predecessors."""
    bits = (1 << number for number in itertools.count())
    shared: dict[Hashable, int] = {}
    sides = 0
    for node in nodes:
        earlier = [slot.node.past | slot.side for slot in node.inputs if slot.node.past is not None]
        past = functools.reduce(operator.or_, earlier, 0)
        if node.type == "Merge":
            past &= functools.reduce(operator.and_, earlier) | ~sides
        for control in node.controls:
            past |= control.past or 0
        if node.type == "Switch":
            for slot in node.outputs:
                key = node.inputs[1], slot.index
                slot.side = shared[key] = shared.get(key) or next(bits)
                sides |= slot.side
        elif node.type == "Enter":
            frame = node.attrs["frame_name"]
            shared[frame] = shared.get(frame) or next(bits)
            past |= shared[frame]
        # A loop variable stands for the effects behind its back edge.
        elif _counts(node) or node.is_loop_merge:
            past |= next(bits)
        node.past = past


def past_of(node: Node) -> int:
    """Also for a node that a pass has made."""
    pending = [node]
    while node.past is None:
        current = pending[-1]
        if unknown := [earlier for earlier in current.predecessors() if earlier.past is None]:
            pending += unknown
        else:
            pending.pop().past = past_behind(current.inputs, current.controls)
    return node.past


def past_behind(inputs: Iterable[Slot], controls: Iterable[Node] = ()) -> int:
    past = 0
    for slot in inputs:
        past |= past_of(slot.node) | slot.side
    for control in controls:
        past |= past_of(control)
    return past


def handed_on(slot: Slot, controls: list[Node]) -> Slot:
    """The same value, after `controls`."""
    return Node.defined("Identity", slot.node.op, {}, [slot], controls).add_output(
        slot.dtype.base_dtype, slot.dims
    )


def _pivot(side: Slot) -> Node:
    """A control edge from a Switch would not say which side is meant."""
    node = handed_on(side, []).node
    node.attrs = {PIVOT: True}
    return node


def lost_edges(replaced: Iterable[Node], kept: int) -> list[Node]:
    """The controls that a node with the past `kept` needs, to wait for all that the `replaced` nodes did."""
    pending = [node for node in replaced if past_of(node) & ~kept]
    seen, edges = set(pending), list[Node]()
    for node in pending:
        for control in node.controls:
            if past_of(control) & ~kept and control not in seen:
                seen.add(control)
                (pending if _can_skip(control) else edges).append(control)
        for slot in node.inputs:
            source = slot.node
            if not (past_of(source) | slot.side) & ~kept:
                continue
            if not _is_plain(source):
                edges.append(_pivot(slot) if slot.side else source)
            elif source not in seen:
                seen.add(source)
                pending.append(source)
    return list(dict.fromkeys(edges))


def needed_controls(node: Node) -> list[Node]:
    """What its controls add to its inputs. Of a pure one, that is only the effects behind it."""
    kept, needed = past_behind(node.inputs), list[Node]()
    for control in node.controls:
        if not past_of(control) & ~kept:
            continue
        behind = lost_edges([control], kept) if _can_skip(control) else [control]
        needed += behind if len(behind) <= _FEW else [control]
    return list(dict.fromkeys(needed))
