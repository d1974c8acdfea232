"""Writing an elementwise result over an input that nothing else needs."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch

from evergraph.ops.math.add_n import require_one_shape
from evergraph.runtime.program import Node, Program, Slot
from evergraph.runtime.rewrites.editing import Uses, fused, is_real, sweep

_aten = torch.ops.aten


def _binary(
    in_place: Callable[..., torch.Tensor], anew: Callable[..., torch.Tensor]
) -> Callable[..., torch.Tensor]:
    def kernel(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
        return in_place(x, y) if x.shape == y.shape or not y.ndim else anew(x, y)

    return kernel


def _slope(backward: Any) -> Callable[..., torch.Tensor]:
    in_place = backward.grad_input
    return _binary(lambda grad, y: in_place(grad, y, grad_input=grad), backward.default)


def _add_all(total: torch.Tensor, *terms: torch.Tensor) -> torch.Tensor:
    require_one_shape([total.shape, *(term.shape for term in terms)])
    for term in terms:
        total.add_(term)
    return total


def _add_bias(x: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
    return x.add_(bias)


_add, _multiply = _binary(torch.Tensor.add_, torch.add), _binary(torch.Tensor.mul_, torch.mul)
_COMMUTATIVE = {"Add": _add, "AddV2": _add, "Mul": _multiply}
_OVER_FIRST: dict[str, Callable[..., torch.Tensor]] = {
    **_COMMUTATIVE,
    "Sub": _binary(torch.Tensor.sub_, torch.sub),
    "RealDiv": _binary(torch.Tensor.div_, torch.div),
    "Relu": torch.relu_,
    "Tanh": torch.tanh_,
    "Sigmoid": torch.sigmoid_,
    "Exp": torch.exp_,
    "Neg": torch.neg_,
    "BiasAdd": _add_bias,
    "ReluGrad": _binary(
        lambda grad, y: _aten.leaky_relu_backward.grad_input(grad, y, 0, False, grad_input=grad),
        lambda grad, y: _aten.leaky_relu_backward.default(grad, y, 0, False),
    ),
}
_OVER_SECOND: dict[str, Callable[..., torch.Tensor]] = {
    **_COMMUTATIVE,
    "TanhGrad": _slope(_aten.tanh_backward),
    "SigmoidGrad": _slope(_aten.sigmoid_backward),
}
_REUSING = "_InPlace"
_FEW = 4


def _is_plain_bias(node: Node) -> bool:
    value, bias = node.inputs
    sizes = value.dims and value.dims[-1:]
    return node.attrs["data_format"] == "NHWC" and sizes == bias.dims and sizes not in (None, (None,))


def _is_expendable(uses: Uses, slot: Slot) -> bool:
    while reshape := uses.sole(slot, "Reshape"):
        slot = reshape.inputs[0]
    return slot.node.allocates and uses.sole(slot, slot.node.type) is not None


def _choices(node: Node) -> Iterator[tuple[Callable[..., torch.Tensor], list[Slot]]]:
    """Kernels that write over their first operand, each with its operands."""
    if node.type in _OVER_FIRST and (node.type != "BiasAdd" or _is_plain_bias(node)):
        yield _OVER_FIRST[node.type], node.inputs
    if node.type in _OVER_SECOND:
        yield _OVER_SECOND[node.type], node.inputs[::-1]
    if node.type == "AddN":
        for position, slot in enumerate(node.inputs[:_FEW]):
            yield _add_all, [slot, *node.inputs[:position], *node.inputs[position + 1 :]]


def reuse_buffers(program: Program) -> None:
    uses = Uses(program)

    def in_place(node: Node) -> Sequence[Slot] | None:
        for kernel, inputs in _choices(node):
            # A node that is waited for would still run after it is replaced, on a buffer that has changed.
            if is_real(node.outputs[0]) and node not in uses.awaited and _is_expendable(uses, inputs[0]):
                return uses.hand_over(node, fused(_REUSING + node.type, kernel, inputs, node.outputs))
        return None

    sweep(program, in_place, uses.nodes)
