"""`CudnnRNN` and `CudnnRNNBackprop` in their three versions, on any device.

The reserve space holds only which outputs dropout kept. The backward op runs the network again with them.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import torch

from evergraph.graph import Dims, Operation, Tensor, apply_op, dtypes
from evergraph.ops.core import PURE, UNDEFINED, Effect, Ints, KernelContext, define_op, require, to_torch
from evergraph.ops.random import unseeded, variates
from evergraph.ops.random.seeds import op_stream
from evergraph.ops.recurrent.cudnn_network import Network, States
from evergraph.ops.recurrent.cudnn_params import Layout

Tensors = tuple[torch.Tensor, ...]
Attrs = Mapping[str, Any]


def _size(dims: Dims, axis: int) -> int | None:
    if dims is not None and axis >= len(dims):
        raise ValueError(f"The input and input_h of a CudnnRNN must have rank 3, but one has shape {dims}")
    return None if dims is None else dims[axis]


def _forward_shapes(op: Operation) -> list[Dims]:
    x, h, c = (tensor.dims for tensor in op.inputs[:3])
    width = _size(h, 2)
    if width and op.attrs["direction"] == "bidirectional":
        width *= 2
    memory = () if op.attrs["rnn_mode"] != "lstm" else c if op.type == "CudnnRNNV3" else h
    return [(_size(x, 0), _size(x, 1), width), h, memory, None, None][: len(op.outputs)]


def _gradient(op: Operation, *grads: Tensor | None) -> list[Tensor | None]:
    attrs = {name: value for name, value in op.attrs.items() if name != "T" and not name.startswith("_")}
    if not attrs.pop("is_training"):
        raise ValueError(
            f"To use {op.type} in gradients, is_training must be set to True, but {op.name} infers."
        )
    inputs = [*op.inputs, *op.outputs[:3], *grads[:3], *op.outputs[3:]]
    found = apply_op(op.type.replace("RNN", "RNNBackprop"), inputs, **attrs)
    return [*found, None][: len(op.inputs)]


def _time_major(attrs: Attrs, *tensors: torch.Tensor) -> list[torch.Tensor]:
    """Also the way back. Batch-major networks have the batch first in their states too."""
    return [tensor if attrs.get("time_major", True) else tensor.transpose(0, 1) for tensor in tensors]


def _arranged(attrs: Attrs, x: torch.Tensor, h: torch.Tensor, c: torch.Tensor) -> list[torch.Tensor]:
    """A sequence and the states that this kind of network has, time-major."""
    tensors = [x, h, c] if attrs["rnn_mode"] == "lstm" else [x, h]
    shapes = [list(tensor.shape) for tensor in tensors]
    require(all(len(shape) == 3 for shape in shapes), "RNN input and states must be 3-D, but are {}", shapes)
    return _time_major(attrs, *tensors)


def _layout(x: torch.Tensor, states: States, attrs: Attrs) -> Layout:
    cells, _, units = states[-1].shape
    layers = cells // 2 if attrs["direction"] == "bidirectional" else cells
    layout = Layout.checked(layers, units, x.shape[2], attrs)
    for name, state, size in zip(("input_h", "input_c"), states, (layout.output_size, units)):
        wanted = (layout.cells, x.shape[1], size)
        require(
            state.shape == wanted,
            "Invalid {} shape: its layers times directions, batch and size are {}, but must be {}",
            *(name, list(state.shape), list(wanted)),
        )
    return layout


def _dropped_shape(layout: Layout, x: torch.Tensor) -> tuple[int, ...]:
    return layout.layers - 1, *x.shape[:2], layout.directions * layout.output_size


def _network(
    layout: Layout, x: torch.Tensor, lengths: Ints | None, reserve: torch.Tensor, rate: float
) -> Network:
    steps, batch, _ = x.shape
    if lengths is not None:
        require(
            len(lengths) == batch, "sequence_lengths has {} values for a batch of {}", len(lengths), batch
        )
        require(
            all(0 <= n <= steps for n in lengths), "sequence_lengths must be in [0, {}]: {}", steps, lengths
        )
    is_full = lengths is None or all(length == steps for length in lengths)
    kept = reserve.reshape(_dropped_shape(layout, x)) / ((1 - rate) or 1) if reserve.numel() else None
    return Network(layout, None if is_full else lengths, kept)


def _draw_kept(count: int, like: torch.Tensor, rate: float, context: KernelContext) -> torch.Tensor:
    require(0 <= rate <= 1, "dropout must be in [0, 1], but is {}", rate)
    if not (count and rate):
        return like.new_empty(0)
    if (stream := op_stream(context)).seeded:
        noise = to_torch(variates.uniform(stream.reserve(count), count, dtypes.float32))
    else:
        noise = unseeded.uniform(like.new_empty(count, dtype=torch.float32))
    return (noise >= rate).to(like.device, like.dtype)


def _forward_kernel(
    x: torch.Tensor,
    h: torch.Tensor,
    c: torch.Tensor,
    params: torch.Tensor,
    lengths: Ints = None,  # type: ignore[assignment]
    *,
    context: KernelContext,
    dropout: float,
    is_training: bool,
    **attrs: object,
) -> Tensors:
    x, *states = _arranged(attrs, x, h, c)
    layout = _layout(x, states, attrs)
    reserve = _draw_kept(math.prod(_dropped_shape(layout, x)) * is_training, x, dropout, context)
    output, states = _network(layout, x, lengths, reserve, dropout)(x, states, params)
    results = [*_time_major(attrs, output, *states), x.new_zeros(())][:3]
    return (*results, reserve, x.new_empty(0, dtype=torch.int8))[: len(context.op.outputs)]


def _backward(given: Tensors, lengths: Ints | None, results: Tensors, attrs: Attrs) -> Tensors:
    grads, reserve = _arranged(attrs, *results[3:6]), results[6]
    # A plan's tensors are inference tensors, which autograd takes only as copies.
    with torch.inference_mode(False), torch.enable_grad():
        leaves = [tensor.detach().clone().requires_grad_() for tensor in given]
        x, *states = _arranged(attrs, *leaves[:3])
        network = _network(_layout(x, states, attrs), x, lengths, reserve.clone(), attrs["dropout"])
        output, states = network(x, states, leaves[3])
        pairs = [(result, grad) for result, grad in zip([output, *states], grads) if result.requires_grad]
        reached, seeds = zip(*pairs)
        return torch.autograd.grad(reached, leaves, seeds, materialize_grads=True)


def _backward_kernel(*inputs: torch.Tensor, **attrs: object) -> Tensors:
    return _backward(inputs[:4], None, inputs[4:], attrs)


def _backward_kernel_with_lengths(
    x: torch.Tensor,
    h: torch.Tensor,
    c: torch.Tensor,
    params: torch.Tensor,
    lengths: Ints,
    *results: torch.Tensor,
    **attrs: object,
) -> Tensors:
    return _backward((x, h, c, params), lengths, results, attrs)


for _version, _kernel in (
    ("", _backward_kernel),
    ("V2", _backward_kernel),
    ("V3", _backward_kernel_with_lengths),
):
    define_op(f"CudnnRNN{_version}", shape=_forward_shapes, gradient=_gradient, effects=Effect.DRAWS)(
        _forward_kernel
    )
    define_op(
        f"CudnnRNNBackprop{_version}",
        shape=lambda op: [tensor.dims for tensor in op.inputs[:4]],
        gradient=UNDEFINED,
        effects=PURE,
    )(_kernel)
