"""Cheaper ways to compute small patterns of arithmetic."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence

import numpy as np
import torch

from evergraph.ops.array.slice_keys import MASKS, SliceKey, slice_key
from evergraph.ops.core import require
from evergraph.runtime.program import Node, Program, Slot
from evergraph.runtime.rewrites.editing import Uses, controls_of, copied, fused, is_real, sweep
from evergraph.runtime.rewrites.pieces import known_sizes

Found = Sequence[Slot] | None
_THRESHOLD_BACKWARD = torch.ops.aten.threshold_backward.default


def _scalar(slot: Slot) -> float | None:
    value = slot.constant
    return None if value is None or value.ndim else value.item()


def _times_one(uses: Uses, node: Node) -> Found:
    for x, y in (node.inputs, node.inputs[::-1]):
        # `variable * 1` is how programs take a snapshot, so a value that may be shared is left alone.
        if _scalar(y) == 1 and x.node.allocates:
            uses.reads[x] += uses.reads[node.outputs[0]] - 1
            return [x]
    return None


def _plus_zero(uses: Uses, node: Node) -> Found:
    """What is left of `random_uniform`'s `minval`. It would change only a negative zero, which no draw is."""
    x, y = node.inputs
    if _scalar(y) == 0 and x.node.type == "RandomUniform":
        uses.reads[x] += uses.reads[node.outputs[0]] - 1
        return [x]
    return None


_COMPARISONS = {
    "GreaterEqual": torch.ge,
    "Greater": torch.gt,
    "LessEqual": torch.le,
    "Less": torch.lt,
    "Equal": torch.eq,
    "NotEqual": torch.ne,
}


def _compared(x: torch.Tensor, y: torch.Tensor, *, compare: Callable[..., torch.Tensor]) -> torch.Tensor:
    return compare(x.detach(), y.detach(), out=x.new_empty(0))


def _comparison_as_number(uses: Uses, node: Node) -> Found:
    """A mask, as for dropout. Booleans are slow to write and to read, so none are made."""
    test = uses.sole(node.inputs[0], *_COMPARISONS)
    if test is None or test.inputs[0].dtype is not node.outputs[0].dtype or test.inputs[0].dims == ():
        return None
    if not test.attrs.get("incompatible_shape_error", True):
        return None
    return fused("_Mask", _compared, test.inputs, node.outputs, [test], compare=_COMPARISONS[test.type])


def _kept_where(x: torch.Tensor, y: torch.Tensor, values: torch.Tensor, *, test: str) -> torch.Tensor:
    mask = _compared(x, y, compare=_COMPARISONS[test])
    require(mask.shape == values.shape, "Inputs to Select must have the same size and shape")
    return _THRESHOLD_BACKWARD(values, mask, 0.5)


def _is_zeros_like(zeros: Slot, values: Slot) -> bool:
    node = zeros.node
    value = node.inputs[1].constant if node.type == "Fill" else zeros.constant
    if value is not None and known_sizes(zeros) is not None and zeros.dims == values.dims:
        return not value.any() and not np.signbit(value).any()
    return node.type == "ZerosLike" and node.inputs[0] is values


def _select_or_zero(uses: Uses, node: Node) -> Found:
    """The gradient of a maximum, a minimum or a clip. PyTorch's `where` takes one element at a time."""
    condition, values, otherwise = node.inputs
    test = uses.sole(condition, *_COMPARISONS)
    if test is None or test.inputs[0].dtype is not values.dtype or test.inputs[0].dims == ():
        return None
    if condition.dims is None or values.dims is None or len(condition.dims) != len(values.dims):
        return None
    if not _is_zeros_like(otherwise, values) or not test.attrs.get("incompatible_shape_error", True):
        return None
    inputs, absorbed = [*test.inputs, values], [test, otherwise.node]
    return fused("_KeptWhere", _kept_where, inputs, node.outputs, absorbed, test=test.type)


def _scale_before_broadcast(uses: Uses, node: Node) -> Found:
    for position, stretched in enumerate(node.inputs):
        if stretched.node.type == "BroadcastTo" and _scalar(node.inputs[1 - position]) is not None:
            small, shape = stretched.node.inputs
            operands = [small if slot is stretched else slot for slot in node.inputs]
            uses.reads.update([small])
            return copied(stretched.node, [*copied(node, operands, small.dims), shape], stretched.dims)
    return None


def _times_reciprocal(uses: Uses, node: Node) -> Found:
    """The gradient of a logarithm."""
    if (inverse := uses.sole(node.inputs[1], "Reciprocal")) is None:
        return None
    inputs, controls = [node.inputs[0], *inverse.inputs], controls_of([node, inverse])
    quotient = Node.defined("RealDiv", node.op, node.attrs, inputs, controls)
    return [quotient.add_output(node.outputs[0].dtype, node.outputs[0].dims)]


def _softmax_backward(grad: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    if grad.shape != y.shape:
        return (grad - (grad * y).sum(-1, keepdim=True)) * y
    return torch._softmax_backward_data(grad, y, -1, y.dtype)


def _softmax_gradient(uses: Uses, node: Node) -> Found:
    """`(grad - sum(grad * y, -1)) * y`, where y is a softmax."""
    y, difference = node.inputs[1], uses.sole(node.inputs[0], "Sub")
    total = difference and uses.sole(difference.inputs[1], "Sum")
    product = total and uses.sole(total.inputs[0], "Mul")
    if not (difference and total and product) or y.node.type != "Softmax":
        return None
    grad = difference.inputs[0]
    fits = product.inputs == [grad, y]
    if not (fits and total.attrs["keep_dims"] and _scalar(total.inputs[1]) == -1):
        return None
    return fused("_SoftmaxGrad", _softmax_backward, [grad, y], node.outputs, [difference, total, product])


def _fixed_slice(uses: Uses, node: Node) -> Found:
    bounds = [slot.constant for slot in node.inputs[1:]]
    dims = node.inputs[0].dims
    # Only the op itself knows which slices of a variable share its buffer.
    if dims is None or any(bound is None for bound in bounds) or node.inputs[0].may_be_variable:
        return None
    key = slice_key(*(bound.tolist() for bound in bounds), *(node.attrs[mask] for mask in MASKS))  # type: ignore[union-attr]
    # Plain ranges cannot fail, so they need none of the kernel's checks.
    can_fail = key.flipped_axes or any(isinstance(item, int) for item in key.items)
    read = (lambda x: SliceKey.read(key, x)) if can_fail else operator.itemgetter(key.forward_items)
    return fused("_FixedSlice", read, node.inputs[:1], node.outputs, allocates=False)


def _fixed_box(uses: Uses, node: Node) -> Found:
    """A Slice that cannot fail, as for each part of a concat's gradient."""
    x, (begin, size) = node.inputs[0], (slot.constant for slot in node.inputs[1:])
    if begin is None or size is None or x.dims is None or x.may_be_variable:
        return None
    if not begin.shape == size.shape == (len(x.dims),):
        return None
    key = []
    for start, count, whole in zip(begin.tolist(), size.tolist(), x.dims):
        if (start, count) != (0, -1) and not (
            start >= 0 and count >= -1 and start + max(count, 0) <= (whole or 0)
        ):
            return None
        key.append(slice(start or None, None if count == -1 or start + count == whole else start + count))
    return fused("_FixedSlice", operator.itemgetter(tuple(key)), [x], node.outputs, allocates=False)


def _stacked_product(x: torch.Tensor, y: torch.Tensor, *, adj_x: bool, adj_y: bool) -> torch.Tensor:
    multiply = torch.bmm if x.shape[0] == y.shape[0] else torch.matmul
    return multiply(x.mT if adj_x else x, y.mT if adj_y else y)


def _three_axes(uses: Uses, node: Node) -> Found:
    if any(slot.dims is None or len(slot.dims) != 3 for slot in node.inputs):
        return None
    flips = {name: node.attrs[name] for name in ("adj_x", "adj_y")}
    return fused("_StackedProduct", _stacked_product, node.inputs, node.outputs, **flips)


RULES: dict[str, tuple[Callable[[Uses, Node], Found], ...]] = {
    "Mul": (_times_one, _scale_before_broadcast, _times_reciprocal, _softmax_gradient),
    "Add": (_plus_zero,),
    "Cast": (_comparison_as_number,),
    "Select": (_select_or_zero,),
    "Slice": (_fixed_box,),
    "StridedSlice": (_fixed_slice,),
    "BatchMatMulV2": (_three_axes,),
}


def simplify_arithmetic(program: Program) -> None:
    uses = Uses(program)

    def rule(node: Node) -> Found:
        if node.type not in RULES or not is_real(node.outputs[0]) or node in uses.awaited:
            return None
        found = next(filter(None, (attempt(uses, node) for attempt in RULES[node.type])), None)
        return found if found is None or found[0] in uses.reads else uses.hand_over(node, found)

    sweep(program, rule, uses.nodes)
