"""Removing work that need not be done at each run: copies, constant arithmetic and repeats."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from evergraph.ops.core import element_count
from evergraph.ops.core.known import KERNEL_FAILURES, evaluate, is_pure
from evergraph.runtime.program import Node, Program, Slot
from evergraph.runtime.rewrites.editing import constant_like, controls_of, sweep

# Larger constants are left to the run, so that a plan never holds an initializer's worth of memory.
_MAX_FOLDED = 1 << 16
_MAX_COMPARED = 64
# Two reads with the same control inputs could run at the same moment, so one may stand for both.
_REPEATABLE = ("Switch", "ReadVariableOp")


def _is_gradient_gate(node: Node) -> bool:
    return node.type == "NoOp" and "_grad/tuple" in node.op.name


def _is_nothing(node: Node) -> bool:
    """What a check leaves behind when it passed while the graph was built."""
    return node.type == "NoOp" and not node.controls


def _bypassed(node: Node) -> Sequence[Slot] | None:
    if node.controls:
        node.controls = [control for control in node.controls if not _is_nothing(control)]
    if node.type not in ("Identity", "StopGradient", "PreventGradient"):
        return None
    # A gate holds an update back until its sibling gradients have read the variable. Writes run last
    # anyway, and without the gate the siblings that nobody needs are never computed.
    node.controls = [control for control in node.controls if not _is_gradient_gate(control)]
    return None if node.controls or node.inputs[0].dtype._is_ref_dtype else node.inputs


def bypass(program: Program) -> None:
    """Read through the ops that only hand a value on."""
    sweep(program, _bypassed)


def _changes_nothing(node: Node) -> bool:
    if (
        node.type not in ("Reshape", "Transpose", "BroadcastTo", "Sum")
        or (order := node.inputs[1].constant) is None
    ):
        return False
    dims = node.inputs[0].dims
    if node.controls or node.inputs[0].dtype._is_ref_dtype or dims is None:
        return False
    if node.type == "Sum":
        return not order.size and node.inputs[0].node.allocates
    return order.tolist() == list(range(len(dims)) if node.type == "Transpose" else dims)


def _folded(node: Node) -> Sequence[Slot] | None:
    if _changes_nothing(node):
        if waits := node.inputs[1].node.controls:
            node.type, node.inputs, node.controls = "Identity", node.inputs[:1], waits
            return None
        return node.inputs[:1]
    if not node.inputs or any(slot.node.type != "Const" for slot in node.inputs) or not is_pure(node):
        return None
    if any((element_count(slot.dims) or 0) > _MAX_FOLDED for slot in node.outputs):
        return None
    try:
        values = evaluate(node, node.op, [slot.constant for slot in node.inputs])
    except KERNEL_FAILURES:
        return None  # The run reports it, if the op is reached.
    controls = controls_of([node, *(slot.node for slot in node.inputs)])
    return [constant_like(slot, value, controls) for slot, value in zip(node.outputs, values)]


def fold_constants(program: Program) -> None:
    sweep(program, _folded)


def _hashable(value: Any) -> Hashable:
    if isinstance(value, np.ndarray):
        small = value.size <= _MAX_COMPARED and value.dtype != object
        return (value.shape, value.tobytes()) if small else id(value)
    return tuple(map(_hashable, value)) if isinstance(value, list) else value


def share_repeats(program: Program) -> None:
    """Compute once what several nodes compute from the same inputs."""
    first: dict[Hashable, Node] = {}

    def shared(node: Node) -> Sequence[Slot] | None:
        repeatable = not node.needs_context if node.kernel else node.type in _REPEATABLE or is_pure(node)
        if not node.outputs or not repeatable:
            return None
        attrs = tuple((name, _hashable(value)) for name, value in node.attrs.items() if name[0] != "_")
        key = node.type, node.outputs[0].dtype, tuple(node.inputs), frozenset(node.controls), attrs
        earlier = first.setdefault(key, node)
        return None if earlier is node else earlier.outputs

    sweep(program, shared)
