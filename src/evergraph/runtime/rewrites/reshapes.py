"""Removing the shape arithmetic of gradients, where sizes are provably equal or fixed.

TensorFlow's rules measure their operands, and undo a broadcast after almost every step. Without those
ops, products can join their sums, buffers can be reused, and a loop keeps fewer values for its gradient.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np

from evergraph.graph import Dims, DType, dtypes
from evergraph.runtime.program import Node, Program, Slot
from evergraph.runtime.rewrites.editing import constant_like, copied, rewire, sweep
from evergraph.runtime.rewrites.extents import Extents, Sizes, fixed
from evergraph.runtime.rewrites.histories import pushes_by_pop
from evergraph.runtime.rewrites.simplify import folded

Found = Sequence[Slot] | None


def _constant(near: Node, value: Any, dtype: DType = dtypes.int32) -> Slot:
    array = np.array(value, dtype.numpy)
    return Node.defined("Const", near.op, {"value": array}).add_output(dtype, array.shape)


def _made(near: Node, op_type: str, inputs: Sequence[Slot], dims: Dims, **attrs: Any) -> Slot:
    """An op on `inputs` that gives the dtype of the first."""
    dtype = inputs[0].dtype.base_dtype
    return Node.defined(op_type, near.op, {"T": dtype, **attrs}, inputs).add_output(dtype, dims)


def _is_zero_fill(node: Node) -> bool:
    value = node.inputs[1].constant if node.type == "Fill" else None
    return value is not None and value.dtype.kind == "f" and not any(value.tobytes())


def _without_ones(sizes: Sizes) -> Sizes:
    return tuple(size for size in sizes if size != 1)


def _stretched_axes(own: Sizes, other: Sizes) -> list[int] | None:
    """The axes of the result along which `other` may repeat `own`, or None if only a run can tell."""
    rank = max(len(own), len(other))
    own, other = ((1,) * (rank - len(sizes)) + sizes for sizes in (own, other))
    if any(type(size) is not int and against not in (1, size) for size, against in zip(own, other)):
        return None
    return [axis for axis, (size, against) in enumerate(zip(own, other)) if size == 1 != against]


def _summed(node: Node, grad: Slot, axes: list[int], added: int) -> Slot:
    """`grad` summed over `axes`, and without its first `added` ones."""
    dims = node.outputs[0].dims
    if not axes and not added:
        return grad
    if all(axis < added for axis in axes):
        return _made(node, "Sum", [grad, _constant(node, range(added))], dims, keep_dims=False)
    kept = None if dims is None else (1,) * added + dims
    total = _made(node, "Sum", [grad, _constant(node, axes)], kept, keep_dims=True)
    return _made(node, "Squeeze", [total], dims, squeeze_dims=[*range(added)]) if added else total


class _Settling:
    def __init__(self, pushes: dict[Node, Node]) -> None:
        self._extents = Extents(pushes)
        self._popped: dict[Hashable, Slot] = {}
        self._rules: dict[str, Callable[[Node], Found]] = {
            "Reshape": self._reshape,
            "BroadcastTo": self._idle,
            "Tile": self._tile,
            "RealDiv": self._mean,
            "Slice": self._part_of_concat,
            "Select": self._select,
            "ShapeN": self._shapes,
            "StackPopV2": self._pop,
        }

    def __call__(self, node: Node) -> Found:
        extents = self._extents
        extents.learn(node)
        if node.type == "Const" or any(slot.dtype._is_ref_dtype for slot in node.inputs):
            return None
        rule = self._rules.get(node.type)
        found = folded(node) or self._settled(node) or (rule and rule(node))
        for old, new in zip(node.outputs, found or ()):
            extents.hand_over(old, new)
        return found

    def _settled(self, node: Node) -> Found:
        """A shape, or a number that comes from one, whose value is fixed."""
        if len(node.outputs) != 1 or (node.effects and not node.replays) or node.type in _KEPT:
            return None
        (slot,) = node.outputs
        if (values := fixed(self._extents.values(slot))) is None or slot.dims is None:
            return None
        return [constant_like(slot, np.array(values if slot.dims else values[0], slot.dtype.numpy), [])]

    def _shapes(self, node: Node) -> Found:
        """Apart, each can be settled, and needs only its own tensor."""
        shapes: list[Slot] = []
        for x, slot in zip(node.inputs, node.outputs):
            shape = Node.defined("Shape", node.op, {"T": x.dtype, "out_type": slot.dtype}, [x])
            shape.add_output(slot.dtype, slot.dims)
            self._extents.learn(shape)
            shapes += self._settled(shape) or shape.outputs
        return shapes

    def _pop(self, node: Node) -> Found:
        """One stack serves all the shapes that are equal."""
        handle, (slot,) = node.inputs[0], node.outputs
        if (values := self._extents.values(slot)) is None or handle.node.type not in ("Enter", "Switch"):
            return None
        turns = handle.node.attrs.get("frame_name") or (handle.node.inputs[1], handle.index)
        first = self._popped.setdefault((turns, values, slot.dtype, slot.dims), slot)
        return None if first is slot else [first]

    def _idle(self, node: Node) -> Found:
        return node.inputs[:1] if self._extents.same(node.inputs[0], node.outputs[0]) else None

    def _reshape(self, node: Node) -> Found:
        x, shape = node.inputs
        if x.node.type == "ConcatOffset" and (offset := fixed(self._extents.values(x))) is not None:
            rewire(node, [_constant(node, offset, x.dtype), shape])
            return folded(node)
        if x.node.type == "Sum" and (total := self._unbroadcast(node, x.node)):
            return [total]
        sizes, wanted = self._extents.sizes(x), self._extents.values(shape)
        if sizes is None or wanted is None or _without_ones(sizes) != _without_ones(wanted):
            return None
        if sizes == wanted:
            return [x]
        if shape.constant is not None:
            return None
        numbers, dims = [size if type(size) is int else -1 for size in wanted], node.outputs[0].dims
        if numbers.count(-1) == 1 and 0 not in numbers:
            return [_made(node, "Reshape", [x, _constant(node, numbers)], dims)]
        for axis in range(len(wanted)):
            if wanted[:axis] + wanted[axis + 1 :] == sizes:
                return [_made(node, "ExpandDims", [x, _constant(node, axis)], dims)]
        return None

    def _unbroadcast(self, node: Node, total: Node) -> Slot | None:
        (grad, axes), wanted = total.inputs, self._extents.values(node.inputs[1])
        if grad.dtype._is_ref_dtype:
            return None
        if axes.node.type == "BroadcastGradientArgs":
            own, other = (self._extents.values(axes.node.inputs[i]) for i in (axes.index, 1 - axes.index))
            if other == () and axes.node.inputs[axes.index] is node.inputs[1]:
                return grad
            if own is None or other is None or wanted is None or wanted[: len(own)] != own:
                return None
            added, listed = max(len(other) - len(own), 0), _stretched_axes(own, other)
            fits = listed is not None and grad.dims is not None and len(grad.dims) == added + len(wanted)
            return _summed(node, grad, listed or [], added) if fits else None
        sizes = self._extents.sizes(grad)
        if axes.constant is None or not sizes or wanted is None or (added := len(sizes) - len(wanted)) < 0:
            return None
        given = axes.constant.reshape(-1).tolist()
        if not all(0 <= axis < len(sizes) for axis in given):
            return None
        if tuple(1 if axis in given else size for axis, size in enumerate(sizes)) != (1,) * added + wanted:
            return None
        return _summed(node, grad, sorted({axis for axis in given if sizes[axis] != 1}), added)

    def _tile(self, node: Node) -> Found:
        """One that only stretches axes of size 1, as the gradient of a sum does."""
        (x, multiples), extents = node.inputs, self._extents
        sizes, counts = extents.sizes(x), extents.values(multiples)
        if sizes is None:
            return None
        if (
            (shape := extents.tiled_to(x, multiples)) is None
            and counts is not None
            and len(counts) == len(sizes)
        ):
            static, numbers = fixed(sizes), fixed(counts)
            if set(sizes) <= {1} and min(numbers or [0]) >= 0:
                shape = multiples
            elif static and numbers and all(1 in pair and min(pair) >= 0 for pair in zip(static, numbers)):
                shape = _constant(node, [*map(math.prod, zip(static, numbers))])
        if shape is None:
            return None
        if sizes == extents.values(shape):
            return [x]
        # Broadcasting supplies the leading axes by itself.
        if x.node.type in ("Reshape", "ExpandDims") and not x.node.inputs[0].dtype._is_ref_dtype:
            before = extents.sizes(x.node.inputs[0])
            if before is not None and (1,) * (len(sizes) - len(before)) + before == sizes:
                x = x.node.inputs[0]
        return [_made(node, "BroadcastTo", [x, shape], node.outputs[0].dims)]

    def _mean(self, node: Node) -> Found:
        """Divide before spreading out, and by a constant where the averaged axes have fixed sizes."""
        spread, count = node.inputs
        if spread.node.type != "BroadcastTo" or count.dims != () or not spread.dtype.is_floating:
            return None
        small, shape = spread.node.inputs
        if (number := self._averaged(spread, count)) is not None:
            count = _constant(node, number, count.dtype)
        (share,) = copied(node, [small, count], small.dims)
        return copied(spread.node, [*(folded(share.node) or [share]), shape], spread.dims)

    def _averaged(self, spread: Slot, count: Slot) -> int | None:
        """`size(spread) // max(size(mean), 1)`. It is another number only if there is nothing to divide."""
        if count.node.type != "Cast" or (quotient := count.node.inputs[0].node).type != "FloorDiv":
            return None
        whole, limited = (slot.node for slot in quotient.inputs)
        if limited.type != "Maximum" or self._extents.values(limited.inputs[1]) != (1,):
            return None
        products = whole, limited.inputs[0].node
        if any(product.type != "Prod" or product.outputs[0].dims != () for product in products):
            return None
        all_axes, kept = (self._extents.values(product.inputs[0]) for product in products)
        if kept is None or all_axes is None or all_axes != self._extents.sizes(spread):
            return None
        factors, divisors = Counter(_without_ones(all_axes)), Counter(_without_ones(kept))
        averaged = fixed(tuple((factors - divisors).elements()))
        return None if averaged is None or divisors - factors else math.prod(averaged)

    def _part_of_concat(self, node: Node) -> Found:
        """It takes all of the other axes, so only the joined one's sizes need be known."""
        grad, offset, shape = node.inputs
        if offset.node.type != "ConcatOffset" or offset.node.inputs[1 + offset.index] is not shape:
            return None
        axis, *shapes = map(self._extents.values, offset.node.inputs)
        along = fixed(axis)
        if not along or not grad.dims or any(each is None or len(each) != len(grad.dims) for each in shapes):
            return None
        if not 0 <= along[0] < len(grad.dims):
            return None
        widths = [*(each[along[0]] for each in shapes[:-1] if each), -1]
        if (numbers := fixed(tuple(widths[: offset.index + 1]))) is None:
            return None
        begin, size = [0] * len(grad.dims), [-1] * len(grad.dims)
        begin[along[0]], size[along[0]] = sum(numbers[:-1]), numbers[-1]
        (part,) = copied(node, [grad, _constant(node, begin), _constant(node, size)], node.outputs[0].dims)
        # The parts have equal sizes on the other axes, whatever was known of those that were joined.
        for each in (*part.node.inputs[1:], part):
            self._extents.learn(each.node)
        self._extents.hand_over(part, node.outputs[0])
        return [part]

    def _select(self, node: Node) -> Found:
        """Its gradient makes zeros like an operand, which need not be kept for that."""
        for position in (1, 2):
            zeros, other = node.inputs[position], node.inputs[3 - position]
            is_like = zeros.node.type == "ZerosLike"
            if not (is_like or _is_zero_fill(zeros.node)) or zeros.node.inputs[0] is other:
                continue
            if (is_like and zeros.node.inputs[0].node.replays) or self._extents.same(zeros, other):
                inputs = list(node.inputs)
                inputs[position] = _made(node, "ZerosLike", [other], other.dims)
                return copied(node, inputs, node.outputs[0].dims)
        return None


# They hand values on, and must stay for their branch or loop.
_KEPT = {"Enter", "Identity"}


def settle_shapes(program: Program) -> None:
    nodes = program.nodes()
    pushes = {pop: push for pop, push in pushes_by_pop(nodes).items() if pop.replays}
    if pushes:
        # What is pushed must be met before it is popped, though it may lie behind a loop's back edge.
        for pop, push in pushes.items():
            pop.controls.append(push)
        nodes = program.nodes()
        for pop in pushes:
            pop.controls.pop()
    sweep(program, _Settling(pushes), nodes)
