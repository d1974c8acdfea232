"""One kernel call for all the variables that an Adam step updates."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from typing import Any

from evergraph.ops.core import Timing
from evergraph.ops.core.binding import Kernel
from evergraph.ops.core.values import Form
from evergraph.ops.updates.rules import adam_for_all
from evergraph.runtime.program import Node, Program, Slot
from evergraph.runtime.rewrites.editing import Uses, controls_of, is_real

_STATE, _NUMBERS = slice(0, 3), slice(3, 9)


def _groups(uses: Uses) -> list[list[Node]]:
    """Updates that share their settings, and of which none depends on another."""
    groups: dict[Hashable, list[Node]] = defaultdict(list)
    # The longest chain of updates that leads to each node. No path joins two updates with equal counts.
    depth: dict[Node, int] = {}
    for node in uses.nodes:
        is_update = node.type in ("ApplyAdam", "ResourceApplyAdam")
        depth[node] = max((depth.get(other, 0) for other in node.predecessors()), default=0) + is_update
        if node.type == "Enter" and depth[node]:
            return []  # The count does not follow a loop's back edges.
        if not is_update or node.attrs["use_nesterov"] or not is_real(node.inputs[-1]):
            continue
        if not any(uses.reads[slot] for slot in node.outputs):
            holder, grad = node.inputs[0].node, node.inputs[-1]
            # The variables must lie on one device, and scalars are kept on the CPU.
            home = holder.op.device, holder.attrs.get("shape") == ()
            groups[depth[node], home, grad.dtype, *node.inputs[_NUMBERS]].append(node)
    return [group for group in groups.values() if len(group) > 1]


def _is_plain(group: list[Node]) -> bool:
    """Whether the updates are outside all branches and loops, and each has variables of its own."""
    holders = [slot.node for node in group for slot in node.inputs[_STATE]]
    return len(set(holders)) == len(holders) and not any(holder.inputs for holder in holders)


def _joined(group: list[Node]) -> Node:
    inputs: list[Slot] = [node.inputs[position] for position in (0, 1, 2, -1) for node in group]
    joined = Node("_AdamForAll", group[0].op, {}, inputs + group[0].inputs[_NUMBERS], controls_of(group))
    count = len(group)
    handles = [Form.CELL if slot.dtype._is_ref_dtype else Form.OBJECT for slot in inputs[: 3 * count]]
    forms: Any = (*handles, *[Form.TENSOR] * count, *[Form.SCALAR] * 6)
    joined.kernel = Kernel(adam_for_all, forms, (), (count,) * 4 + (None,) * 6, ())
    joined.timing = Timing.WRITE
    return joined


def fuse_updates(program: Program) -> None:
    for group in filter(_is_plain, _groups(Uses(program))):
        joined = _joined(group)
        for node in group:
            node.type, node.inputs, node.controls, node.timing = "NoOp", [], [joined], Timing.NORMAL
