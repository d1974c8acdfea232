"""Seeing a tensor as pieces that are added into places, as the gradients of slices and splits are."""

from __future__ import annotations

from types import EllipsisType
from typing import NamedTuple

from evergraph.ops.array.slice_keys import MASKS, slice_key
from evergraph.runtime.program import Node, Slot
from evergraph.runtime.rewrites.editing import Uses

# The indices that lead, one after another, from a tensor to a view of it.
Place = tuple[tuple[int | slice | EllipsisType | None, ...], ...]


class Pieces(NamedTuple):
    """Zeros with each of `terms` added at its place give what the `absorbed` nodes compute."""

    terms: list[tuple[Place, Slot]]
    absorbed: list[Node]


def known_sizes(slot: Slot) -> tuple[int, ...] | None:
    """The slot's shape, if all of it is known."""
    sizes = tuple(size for size in slot.dims or () if size is not None)
    return sizes if sizes == slot.dims else None


def _joined_parts(node: Node, rank: int) -> list[tuple[Place, Slot]] | None:
    *values, axis = node.inputs
    if axis.constant is None:
        return None
    before, start = [slice(None)] * (axis.constant.item() % rank), 0
    parts: list[tuple[Place, Slot]] = []
    for slot in values:
        if not (sizes := known_sizes(slot)):
            return None
        parts.append((((*before, slice(start, start + sizes[len(before)])),), slot))
        start += sizes[len(before)]
    return parts


def _parts(node: Node, dims: tuple[int, ...]) -> list[tuple[Place, Slot]] | None:
    """The inputs of a node that only adds or places them, each with its place in the result."""
    if node.type == "AddN":
        return [((), x) for x in node.inputs] if all(x.dims == dims for x in node.inputs) else None
    if node.type == "ConcatV2":
        return _joined_parts(node, len(dims))
    bounds, value = (
        [slot.constant.tolist() for slot in node.inputs[1:4] if slot.constant is not None],
        node.inputs[4],
    )
    if len(bounds) < 3:
        return None
    try:
        key = slice_key(*bounds, *(node.attrs[mask] for mask in MASKS))
        fits = not key.flipped_axes and key.result_dims(dims) == value.dims
    except ValueError:
        return None  # The run reports it, if the op is reached.
    return [((key.forward_items,), value)] if fits else None


def pieces_of(uses: Uses, slots: list[Slot]) -> Pieces:
    """The sum of `slots` as pieces. Only nodes of known sizes that nothing else needs are taken apart."""
    pending: list[tuple[Place, Slot]] = [((), slot) for slot in reversed(slots)]
    pieces = Pieces([], [])
    while pending:
        place, slot = pending.pop()
        node = uses.sole(slot, "AddN", "ConcatV2", "StridedSliceGrad")
        if node and (dims := known_sizes(slot)) and (parts := _parts(node, dims)):
            pieces.absorbed.append(node)
            pending += [((*place, *inner), part) for inner, part in reversed(parts)]
        else:
            pieces.terms.append((place, slot))
    return pieces
