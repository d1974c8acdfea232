"""One kernel call for all of an optimizer's dense updates, and one sort for each sparse update."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Hashable
from typing import Any

from evergraph.ops.core import DEFINITIONS, Effect
from evergraph.ops.core.binding import Kernel
from evergraph.ops.core.values import Form
from evergraph.ops.updates.family import JOINT_RULES
from evergraph.ops.updates.rows import row_totals
from evergraph.runtime.program import Node, Program, Slot
from evergraph.runtime.rewrites.editing import Uses, controls_of, fused, is_real, rewire

TYPES = {*JOINT_RULES, "Unique"}


def _groups(uses: Uses) -> list[list[Node]]:
    """Updates that share their settings, and of which none depends on another."""
    groups: dict[Hashable, list[Node]] = defaultdict(list)
    # The longest chain of updates that leads to each node. No path joins two updates with equal counts.
    depth: dict[Node, int] = {}
    for node in uses.nodes:
        rule = JOINT_RULES.get(node.type)
        depth[node] = max((depth.get(other, 0) for other in node.predecessors()), default=0) + bool(rule)
        if node.type == "Enter" and depth[node]:
            return []  # The count does not follow a loop's back edges.
        if not rule or not is_real(node.inputs[rule.gradient]):
            continue
        # A gradient that is a variable's own buffer could change halfway through the joint update.
        if (
            not any(uses.reads[slot] for slot in node.outputs)
            and not node.inputs[rule.gradient].may_be_variable
        ):
            holder, grad = node.inputs[0].unfenced.node, node.inputs[rule.gradient]
            # The variables must lie on one device, and scalars are kept on the CPU.
            home = holder.op.device, holder.attrs.get("shape") == ()
            settings = [node.inputs[i] for i in rule.numbers.values()], map(node.attrs.get, rule.options)
            groups[depth[node], node.round, node.type, home, grad.dtype, *map(tuple, settings)].append(node)
    return [group for group in groups.values() if len(group) > 1]


def _is_plain(group: list[Node]) -> bool:
    """Whether the updates are outside all branches and loops, and each has variables of its own."""
    holders = [
        slot.unfenced.node for node in group for slot in node.inputs[: JOINT_RULES[node.type].state_count]
    ]
    return len(set(holders)) == len(holders) and not any(holder.inputs for holder in holders)


def _joined(group: list[Node]) -> Node:
    first, count = group[0], len(group)
    rule = JOINT_RULES[first.type]
    options, lists = {name: first.attrs[name] for name in rule.options}, rule.state_count

    def kernel(*values: Any) -> None:
        rule(values[:lists], values[lists], **dict(zip(rule.numbers, values[lists + 1 :])), **options)

    inputs: list[Slot] = [node.inputs[i] for i in (*range(lists), rule.gradient) for node in group]
    numbers = [first.inputs[i] for i in rule.numbers.values()]
    name = f"_{first.type.partition('Apply')[2]}ForAll"
    joined = Node(name, first.op, {}, inputs + numbers, controls_of(group), effects=Effect.WRITES)
    joined.after = [earlier for node in group for earlier in node.after]
    joined.overwrites = [version for node in group for version in node.overwrites]
    handle = Form.CELL if inputs[0].dtype._is_ref_dtype else Form.OBJECT
    forms = [handle] * lists * count + [Form.TENSOR] * count + [Form.SCALAR] * len(numbers)
    joined.kernel = Kernel(kernel, tuple(forms), (), (count,) * (lists + 1) + (None,) * len(numbers), ())
    return joined


def _sum_in_sorted_order(uses: Uses, update: Node) -> None:
    """A sparse update does not care in which order `Unique` would have put the distinct rows."""
    for position, (grad, indices) in enumerate(itertools.pairwise(update.inputs)):
        total, unique = uses.sole(grad, "UnsortedSegmentSum"), indices.node
        if (
            total
            and is_real(grad)
            and unique.type == "Unique"
            and unique.outputs == [indices, total.inputs[1]]
        ):
            totals = fused(
                "_RowTotals",
                row_totals,
                [total.inputs[0], unique.inputs[0]],
                [grad, indices],
                forms=[Form.TENSOR, Form.ARRAY],
                results=[Form.TENSOR, Form.ARRAY],
                allocates=False,
            )
            rewire(update, [*update.inputs[:position], *totals, *update.inputs[position + 2 :]])
            return


def fuse_updates(program: Program) -> None:
    uses = Uses(program)
    for group in filter(_is_plain, _groups(uses)):
        joined = _joined(group)
        for node in group:
            node.turn_into("NoOp", [], [joined])
            node.after = node.overwrites = ()
    for node in uses.nodes:
        if node.writes and node.type in DEFINITIONS and DEFINITIONS[node.type].optimizes:
            _sum_in_sorted_order(uses, node)
