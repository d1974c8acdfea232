"""One step of a GRU as one op."""

from __future__ import annotations

import torch

from evergraph import ops
from evergraph.graph import Dims, Operation, Tensor, apply_op
from evergraph.ops.core import PURE, UNDEFINED, define_op, require, with_rank


def _cell_shape(op: Operation) -> list[Dims]:
    return [(with_rank(op.inputs[0].dims, 2)[0], with_rank(op.inputs[1].dims, 2)[1])] * 4


def _cell_gradient(op: Operation, *grads: Tensor | None) -> list[Tensor | None]:
    x, state = op.inputs[:2]
    output_grad = ops.zeros_like(state) if grads[3] is None else grads[3]
    x_grad, state_grad, candidate, gates = apply_op(
        "GRUBlockCellGrad", [*op.inputs, *op.outputs[:3], output_grad]
    )

    def of_layer(memory: Tensor, grad: Tensor) -> tuple[Tensor, Tensor]:
        return ops.matmul(ops.concat([x, memory], 1), grad, transpose_a=True), apply_op("BiasAddGrad", [grad])

    gate_kernel, gate_bias = of_layer(state, gates)
    kernel, bias = of_layer(state * op.outputs[0], candidate)
    return [x_grad, state_grad, gate_kernel, kernel, gate_bias, bias]


@define_op("GRUBlockCell", shape=_cell_shape, gradient=_cell_gradient, effects=PURE)
def _cell_kernel(*inputs: torch.Tensor) -> tuple[torch.Tensor, ...]:
    x, state, gate_kernel, kernel, gate_bias, bias = inputs
    (rows, depth), units = x.shape, state.shape[1]
    expected = [(rows, units), (depth + units, 2 * units), (depth + units, units), (2 * units,), (units,)]
    found = [each.shape for each in inputs[1:]]
    require(found == expected, "h_prev, w_ru, w_c, b_ru and b_c must have the shapes {}: {}", expected, found)
    reset, keep = torch.addmm(gate_bias, torch.cat([x, state], 1), gate_kernel).sigmoid_().chunk(2, 1)
    candidate = torch.addmm(bias, torch.cat([x, state * reset], 1), kernel).tanh_()
    return reset, keep, candidate, torch.lerp(candidate, state, keep)


def _grad_shape(op: Operation) -> list[Dims]:
    (rows, depth), (_, units), (_, gates) = (with_rank(tensor.dims, 2) for tensor in op.inputs[:3])
    return [(rows, depth), (rows, units), (rows, units), (rows, gates)]


@define_op("GRUBlockCellGrad", shape=_grad_shape, gradient=UNDEFINED, effects=PURE)
def _grad_kernel(*inputs: torch.Tensor) -> tuple[torch.Tensor, ...]:
    x, state, gate_kernel, kernel, _, _, reset, keep, candidate, grad = inputs
    sizes = [x.shape[1], state.shape[1]]
    candidate_grad = grad * (1 - keep) * (1 - candidate * candidate)
    x_grad, reset_state_grad = (candidate_grad @ kernel.T).split(sizes, 1)
    gates = [reset_state_grad * state * reset * (1 - reset), grad * (state - candidate) * keep * (1 - keep)]
    gates_grad = torch.cat(gates, 1)
    x_share, state_share = (gates_grad @ gate_kernel.T).split(sizes, 1)
    return x_grad + x_share, state_share + reset_state_grad * reset + grad * keep, candidate_grad, gates_grad
