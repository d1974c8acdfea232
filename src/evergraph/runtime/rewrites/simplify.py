"""Removing work that need not be done at each run: copies, constant arithmetic and repeats."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from evergraph.ops.core import element_count
from evergraph.ops.core.known import KERNEL_FAILURES, evaluate, is_pure
from evergraph.runtime.program import CONTROL_FLOW, Node, Program, Slot
from evergraph.runtime.rewrites.dependencies import needed_controls
from evergraph.runtime.rewrites.editing import constant_like, controls_of, sweep

# Larger constants are left to the run, so that a plan never holds an initializer's worth of memory.
_MAX_FOLDED = 1 << 16
_MAX_COMPARED = 64


def _bypassed(node: Node) -> Sequence[Slot] | None:
    # This drops the gates that make an op's gradients wait for each other, so those that nobody needs are
    # never computed. The order of reads and writes does not depend on them.
    if node.controls and node.inputs and not node.effects and node.type not in CONTROL_FLOW:
        node.controls = needed_controls(node)
    elif node.controls:
        node.controls = [control for control in node.controls if control.type != "NoOp" or control.controls]
    if node.type not in ("Identity", "StopGradient", "PreventGradient"):
        return None
    return None if node.controls or node.inputs[0].dtype._is_ref_dtype else node.inputs


def bypass(program: Program) -> None:
    """Drop the control edges that order nothing, and read through the ops that only hand a value on."""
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


def folded(node: Node) -> Sequence[Slot] | None:
    if _changes_nothing(node):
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
    sweep(program, folded)


def _hashable(value: Any) -> Hashable:
    if isinstance(value, np.ndarray):
        small = value.size <= _MAX_COMPARED and value.dtype != object
        return (value.shape, value.tobytes()) if small else id(value)
    if isinstance(value, float):
        return value.hex()  # Zeros of opposite signs are equal as numbers.
    return tuple(map(_hashable, value)) if isinstance(value, list) else value


def _is_repeatable(node: Node) -> bool:
    # Two reads through one fence see one value of the variable.
    if node.type in ("Switch", "ReadVariableOp"):
        return True
    return not node.effects if node.kernel else is_pure(node)


def share_repeats(program: Program) -> None:
    """Compute once what several nodes compute from the same inputs."""
    first: dict[Hashable, Node] = {}

    def shared(node: Node) -> Sequence[Slot] | None:
        if not node.outputs or not _is_repeatable(node):
            return None
        attrs = tuple((name, _hashable(value)) for name, value in node.attrs.items() if name[0] != "_")
        key = (
            node.type,
            tuple(slot.dtype for slot in node.outputs),
            tuple(node.inputs),
            frozenset(node.controls),
            attrs,
        )
        earlier = first.setdefault(key, node)
        return None if earlier is node else earlier.outputs

    sweep(program, shared)
