"""Making each turn of a loop cheaper: bare lists for stacks, weights transposed once, and room to grow."""

from __future__ import annotations

import dataclasses

import torch

from evergraph.ops.core import require
from evergraph.ops.core.values import Form, natural_form
from evergraph.runtime.program import POP, PUSH, Node, Program, Slot
from evergraph.runtime.rewrites.editing import Uses, become, copied, fused, is_real, number
from evergraph.runtime.rewrites.histories import pushes_by_pop


def _form_at_hand(slot: Slot) -> Form:
    if slot.node.kernel:
        return slot.node.kernel.outputs[slot.index]
    is_counter = slot.dims == () and (slot.dtype.is_integer or slot.dtype.is_bool)
    return Form.ARRAY if is_counter else natural_form(slot.dtype)


def bare_stacks(program: Program) -> None:
    """A stack with one push and one pop keeps values in the form that they come in, with no checks."""
    uses = Uses(program)
    for pop, push in pushes_by_pop(uses.nodes).items():
        if uses.reads[push.outputs[0]]:
            continue
        form = _form_at_hand(push.inputs[1])
        become(
            push,
            fused(PUSH, list.append, push.inputs, push.outputs, (), [Form.OBJECT, form], [Form.OBJECT]),
        )
        become(pop, fused(POP, list.pop, pop.inputs, pop.outputs, (), [Form.OBJECT], [form], allocates=False))
        pop.attrs = {"push": push}


def _transposed(matrix: torch.Tensor) -> torch.Tensor:
    return matrix.t().contiguous()


def transpose_weights_once(program: Program) -> None:
    """A product of a few rows is faster when the other operand is laid out as it is read."""
    nodes = program.nodes()
    entered: dict[Node, Slot] = {}
    for node in nodes:
        if node.type != "MatMul" or not node.attrs["transpose_b"] or not is_real(node.outputs[0]):
            continue
        enter = node.inputs[1].node
        dims = enter.outputs[0].dims
        if enter.type != "Enter" or not is_real(enter.outputs[0]) or dims is None or None in dims:
            continue
        if enter not in entered:
            (turned,) = fused("_Transposed", _transposed, enter.inputs, enter.outputs)
            turned.dims = dims[::-1]
            (entered[enter],) = copied(enter, [turned], turned.dims)
        node.inputs[1], node.attrs = entered[enter], node.attrs | {"transpose_b": False}


def _appended(
    whole: torch.Tensor, piece: torch.Tensor, room: torch.Tensor, *, axis: int
) -> tuple[torch.Tensor, torch.Tensor]:
    """`cat`, and the buffer for the next turn. `room` starts with `whole`, and may be longer.

    Earlier results are views that end sooner, so none changes.
    """
    shape, added = [*whole.shape], [*piece.shape]
    length, count = shape[axis], added[axis]
    added[axis] = length
    require(added == shape, "ConcatOp : Dimensions of inputs should match: {} vs. {}", shape, [*piece.shape])
    if room.shape[axis] <= length + count:
        shape[axis] = 2 * (length + count)
        room = whole.new_empty(shape)
        room.narrow(axis, 0, length).copy_(whole)
    room.narrow(axis, length, count).copy_(piece)
    return room.narrow(axis, 0, length + count), room


def _twin(node: Node, inputs: list[Slot]) -> Node:
    """The same step of a loop, for another loop variable whose size is open."""
    twin = dataclasses.replace(node, inputs=inputs, controls=[*node.controls])
    twin.outputs = [dataclasses.replace(slot, node=twin, dims=None) for slot in node.outputs]
    return twin


def append_in_place(program: Program) -> None:
    """A loop variable that grows by a piece each turn, as a decoder's cache does, is not copied each turn.

    A second loop variable carries the buffer of which it is the start.
    """
    for merge in (node for node in program.nodes() if node.is_loop_merge and is_real(node.outputs[0])):
        enter, again = sorted((slot.node for slot in merge.inputs), key=lambda node: node.type)
        node = again.inputs[0].node
        if node.type != "ConcatV2" or len(node.inputs) != 3:
            continue
        whole, piece, axis = node.inputs[0], node.inputs[1], number(node.inputs[2])
        is_own = (switch := whole.node).type == "Switch" and switch.inputs[0].node is merge
        if is_own and axis is not None and whole.dims and piece.dims and len(whole.dims) == len(piece.dims):
            merged = _twin(merge, [_twin(enter, [*enter.inputs]).outputs[0]])
            room = _twin(switch, [merged.outputs[0], switch.inputs[1]]).outputs[whole.index]
            inputs = [whole, piece, room]
            become(node, fused("_Append", _appended, inputs, node.outputs * 2, allocates=False, axis=axis))
            merged.inputs.append(_twin(again, [node.add_output(whole.dtype, None)]).outputs[0])
