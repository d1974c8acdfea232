"""One step of an LSTM as one op, and a whole sequence as one op.

The outputs are the input gate, the memory, the forget gate, the output gate, the candidate, the memory's
tanh and the output. As in 1.15, only the memory and the output have gradients, which ignore clipping.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch

from evergraph import ops
from evergraph.graph import Dims, Operation, Tensor, apply_op
from evergraph.ops.core import PURE, UNDEFINED, define_op, require, with_rank

Tensors = Sequence[torch.Tensor]
_MEMORY, _OUTPUT = 1, 6
_GATES = "icfo"  # the order of the kernel's columns: input gate, candidate, forget gate, output gate


def _check_sizes(x: torch.Tensor, memory: torch.Tensor, output: torch.Tensor, *weights: torch.Tensor) -> None:
    (rows, depth), units = x.shape[-2:], memory.shape[-1]
    expected = [(rows, units), (rows, units), (depth + units, 4 * units), (4 * units,)]
    found = [each.shape for each in (memory, output, *weights)]
    require(
        found == expected, "cs_prev, h_prev, w and b must have the shapes {}, but have {}", expected, found
    )


def _advance(
    logits: torch.Tensor, memory: torch.Tensor, peepholes: Tensors | None, bias: float, clip: float
) -> tuple[torch.Tensor, ...]:
    """A step from its logits."""
    parts = dict(zip(_GATES, logits.chunk(4, 1)))
    write, forget, read = parts["i"], parts["f"] + bias, parts["o"]
    if peepholes:
        write, forget = write.addcmul(memory, peepholes[0]), forget.addcmul(memory, peepholes[1])
    write, forget, candidate = write.sigmoid(), forget.sigmoid_(), parts["c"].tanh()
    memory = (forget * memory).addcmul_(write, candidate)
    if clip > 0:
        memory.clamp_(-clip, clip)
    read = (read.addcmul(memory, peepholes[2]) if peepholes else read).sigmoid()
    squashed = memory.tanh()
    return write, memory, forget, read, candidate, squashed, squashed * read


def _retreat(
    results: Tensors, before: torch.Tensor, peepholes: Tensors | None, *grads: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    """The gradients of a step's previous memory and of its logits, from those of its memory and output."""
    write, _, forget, read, candidate, squashed = results
    memory_grad, output_grad = grads
    parts = {"o": output_grad * squashed * read * (1 - read)}
    memory_grad = memory_grad + output_grad * read * (1 - squashed * squashed)
    if peepholes:
        memory_grad.addcmul_(parts["o"], peepholes[2])
    parts["i"] = memory_grad * candidate * write * (1 - write)
    parts["c"] = memory_grad * write * (1 - candidate * candidate)
    parts["f"] = memory_grad * before * forget * (1 - forget)
    before_grad = memory_grad * forget
    if peepholes:
        before_grad.addcmul_(parts["i"], peepholes[0]).addcmul_(parts["f"], peepholes[1])
    return before_grad, torch.cat([parts[gate] for gate in _GATES], 1)


def _peephole_grads(
    logits_grad: torch.Tensor, before: torch.Tensor, after: torch.Tensor, used: bool
) -> list[torch.Tensor]:
    if not used:
        return [before.new_zeros(before.shape[-1]) for _ in range(3)]
    parts = dict(zip(_GATES, logits_grad.chunk(4, 1)))
    return [(parts[gate] * memory).sum(0) for gate, memory in zip("ifo", (before, before, after))]


def _state_grads(op: Operation, grads: Sequence[Tensor | None]) -> list[Any]:
    return [ops.zeros_like(op.outputs[i]) if grads[i] is None else grads[i] for i in (_MEMORY, _OUTPUT)]


# One step


def _cell_shape(op: Operation) -> list[Dims]:
    return [(with_rank(op.inputs[0].dims, 2)[0], with_rank(op.inputs[1].dims, 2)[1])] * 7


def _cell_gradient(op: Operation, *grads: Tensor | None) -> list[Tensor | None]:
    x, _, output, kernel = op.inputs[:4]
    inputs = [*op.inputs, *op.outputs[:_OUTPUT], *_state_grads(op, grads)]
    memory_grad, logits, *peepholes = apply_op(
        "LSTMBlockCellGrad", inputs, use_peephole=op.attrs["use_peephole"]
    )
    joined = ops.matmul(logits, kernel, transpose_b=True)
    width = x.shape[1].value or ops.shape(x)[1]
    x_grad, output_grad = ops.slice(joined, [0, 0], [-1, width]), ops.slice(joined, [0, width], [-1, -1])
    kernel_grad = ops.matmul(ops.concat([x, output], 1), logits, transpose_a=True)
    return [x_grad, memory_grad, output_grad, kernel_grad, *peepholes, apply_op("BiasAddGrad", [logits])]


@define_op("LSTMBlockCell", shape=_cell_shape, gradient=_cell_gradient, effects=PURE)
def _cell_kernel(
    *inputs: torch.Tensor, forget_bias: float, cell_clip: float, use_peephole: bool
) -> tuple[torch.Tensor, ...]:
    x, memory, output, kernel, *peepholes, bias = inputs
    _check_sizes(x, memory, output, kernel, bias)
    logits = torch.addmm(bias, torch.cat([x, output], 1), kernel)
    return _advance(logits, memory, peepholes if use_peephole else None, forget_bias, cell_clip)


def _cell_grad_shape(op: Operation) -> list[Dims]:
    rows, units = with_rank(op.inputs[1].dims, 2)
    return [(rows, units), (rows, None if units is None else 4 * units), *[(units,)] * 3]


@define_op("LSTMBlockCellGrad", shape=_cell_grad_shape, gradient=UNDEFINED, effects=PURE)
def _cell_grad_kernel(*inputs: torch.Tensor, use_peephole: bool) -> tuple[torch.Tensor, ...]:
    before, peepholes, results = inputs[1], inputs[4:7] if use_peephole else None, inputs[8:14]
    before_grad, logits = _retreat(results, before, peepholes, *inputs[14:])
    return before_grad, logits, *_peephole_grads(logits, before, results[_MEMORY], use_peephole)


# A sequence


def _block_shape(op: Operation) -> list[Dims]:
    (steps, rows, _), (size,) = with_rank(op.inputs[1].dims, 3), with_rank(op.inputs[-1].dims, 1)
    return [(steps, rows, None if size is None else size // 4)] * 7


def _block_gradient(op: Operation, *grads: Tensor | None) -> list[Tensor | None]:
    inputs = [*op.inputs, *op.outputs, *_state_grads(op, grads)]
    return [None, *apply_op("BlockLSTMGrad", inputs, use_peephole=op.attrs["use_peephole"])]


@define_op("BlockLSTM", shape=_block_shape, gradient=_block_gradient, effects=PURE)
def _block_kernel(
    steps: int, *inputs: torch.Tensor, cell_clip: float, use_peephole: bool, forget_bias: float
) -> tuple[torch.Tensor, ...]:
    x, memory, output, kernel, *peepholes, bias = inputs
    require(x.ndim == 3 and steps <= len(x), "x must be 3D, with seq_len_max = {} steps: {}", steps, x.shape)
    _check_sizes(x, memory, output, kernel, bias)
    from_inputs, recurrent = x[:steps] @ kernel[: x.shape[2]] + bias, kernel[x.shape[2] :]
    results = x.new_zeros(7, len(x), *memory.shape)
    for step in range(steps):
        logits = torch.addmm(from_inputs[step], output, recurrent)
        now = _advance(logits, memory, peepholes if use_peephole else None, forget_bias, cell_clip)
        results[:, step] = torch.stack(now)
        memory, output = now[_MEMORY], now[_OUTPUT]
    return results.unbind()


def _block_grad_shape(op: Operation) -> list[Dims]:
    return [tensor.dims for tensor in op.inputs[1:9]]


@define_op("BlockLSTMGrad", shape=_block_grad_shape, gradient=UNDEFINED, effects=PURE)
def _block_grad_kernel(steps: int, *inputs: torch.Tensor, use_peephole: bool) -> tuple[torch.Tensor, ...]:
    x, memory, output, kernel = inputs[:4]
    peepholes, results, (memory_grads, output_grads) = inputs[4:7], inputs[8:15], inputs[15:]
    memories = torch.cat([memory[None], results[_MEMORY]])
    earlier_outputs = torch.cat([output[None], results[_OUTPUT]])[:-1]
    depth = x.shape[2]
    logits = x.new_zeros(*x.shape[:2], kernel.shape[1])
    memory_grad, output_grad = torch.zeros_like(memory), torch.zeros_like(output)
    for step in reversed(range(steps)):
        grads = memory_grad + memory_grads[step], output_grad + output_grads[step]
        now = [each[step] for each in results[:_OUTPUT]]
        memory_grad, logits[step] = _retreat(now, memories[step], peepholes if use_peephole else None, *grads)
        output_grad = logits[step] @ kernel[depth:].T
    flat = logits.flatten(0, 1)
    kernel_grad = torch.cat([x, earlier_outputs], 2).flatten(0, 1).T @ flat
    diagonals = _peephole_grads(flat, memories[:-1].flatten(0, 1), memories[1:].flatten(0, 1), use_peephole)
    return logits @ kernel[:depth].T, memory_grad, output_grad, kernel_grad, *diagonals, flat.sum(0)
