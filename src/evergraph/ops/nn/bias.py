"""Adding a bias to each channel, and the affine layers made with it."""

from __future__ import annotations

import torch

from evergraph import ops
from evergraph.graph import Dims, Operation, Tensor, TensorLike, apply_op, convert_to_tensor, name_scope
from evergraph.ops.core import (
    PURE,
    Memory,
    define_op,
    merge_size,
    require,
    with_rank,
    with_rank_at_least,
)
from evergraph.ops.nn import windows


def _bias_add_shape(op: Operation) -> Dims:
    dims = with_rank_at_least(op.inputs[0].dims, 2)
    (size,) = with_rank(op.inputs[1].dims, 1)
    if dims is None:
        return None
    axis = windows.channel_axis(op.attrs.get("data_format")) % len(dims)
    return (*dims[:axis], merge_size(dims[axis], size), *dims[axis + 1 :])


def _bias_add_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    if op.type == "BiasAddV1":
        return [grad, ops.reduce_sum(grad, ops.range(ops.rank(grad) - 1))]
    return [grad, apply_op("BiasAddGrad", [grad], data_format=op.attrs.get("data_format"))]


def _bias_add_kernel(value: torch.Tensor, bias: torch.Tensor, *, data_format: str = "NHWC") -> torch.Tensor:
    last, shape = data_format == "NHWC", value.shape
    require(len(shape) >= 2, "Input tensor must be at least 2D: {}", shape)
    require(
        bias.shape == (shape[-1 if last else 1],),
        "Must provide as many biases as the channel dimension of the input tensor: {} vs. {}",
        bias.shape,
        shape,
    )
    return value + (bias if last else bias.view(-1, *[1] * (len(shape) - 2)))


for _type in ("BiasAdd", "BiasAddV1"):
    define_op(
        _type,
        shape=_bias_add_shape,
        gradient=_bias_add_gradient,
        keeps_slices=True,
        effects=PURE,
        memory=Memory.NEW,
    )(_bias_add_kernel)


def _bias_grad_shape(op: Operation) -> Dims:
    dims = with_rank_at_least(op.inputs[0].dims, 2)
    return (None if dims is None else dims[windows.channel_axis(op.attrs["data_format"])],)


def _bias_grad_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    shape, channels = ops.shape(op.inputs[0]), ops.shape(grad)
    if op.attrs["data_format"] == "NCHW":
        single = ops.concat([ops.ones_like(shape[:1]), channels, ops.ones_like(shape[2:])], 0)
        multiples = ops.concat([shape[:1], [1], shape[2:]], 0)
    else:
        single = ops.concat([ops.ones_like(shape[:-1]), channels], 0)
        multiples = ops.concat([shape[:-1], [1]], 0)
    return [ops.tile(ops.reshape(grad, single), multiples)]


@define_op(
    "BiasAddGrad", shape=_bias_grad_shape, gradient=_bias_grad_gradient, effects=PURE, memory=Memory.NEW
)
def _bias_grad_kernel(grad: torch.Tensor, *, data_format: str) -> torch.Tensor:
    if grad.ndim == 2 and grad.is_floating_point():
        return grad.sum(0)
    require(grad.ndim >= 2, "Input tensor must be at least 2D: {}", grad.shape)
    axes = range(grad.ndim - 1) if data_format == "NHWC" else (0, *range(2, grad.ndim))
    return grad.sum(tuple(axes), dtype=grad.dtype)


def bias_add(
    value: TensorLike, bias: TensorLike, data_format: str | None = None, name: str | None = None
) -> Tensor:
    """Add one number to each channel. Unlike `+`, it does not stretch a bias of size one.

    Args:
        value: A tensor with at least two axes.
        bias: A vector as long as the axis of the channels.
        data_format: "NHWC" has the channels last, and "NCHW" second.
    """
    if data_format is not None:
        if not (data_format.startswith("NC") or (data_format.startswith("N") and data_format.endswith("C"))):
            raise ValueError(f"data_format must be of the form `N...C` or `NC...`, got {data_format!r}")
        data_format = "NCHW" if windows.is_channels_first(data_format) else "NHWC"
    with name_scope(name, "BiasAdd", [value, bias]) as scope:
        value = convert_to_tensor(value, name="input")
        bias = convert_to_tensor(bias, value.dtype.base_dtype, name="bias")
        return apply_op("BiasAdd", [value, bias], name=scope, data_format=data_format)


def _affine(x: TensorLike, weights: TensorLike, biases: TensorLike, name: str | None) -> Tensor:
    x, weights = convert_to_tensor(x, name="x"), convert_to_tensor(weights, name="weights")
    biases = convert_to_tensor(biases, name="biases")
    return bias_add(ops.matmul(x, weights), biases, name=name)


def xw_plus_b(x: TensorLike, weights: TensorLike, biases: TensorLike, name: str | None = None) -> Tensor:
    """`matmul(x, weights) + biases`."""
    with name_scope(name, "xw_plus_b", [x, weights, biases]) as scope:
        return _affine(x, weights, biases, scope)


def relu_layer(x: TensorLike, weights: TensorLike, biases: TensorLike, name: str | None = None) -> Tensor:
    """`relu(matmul(x, weights) + biases)`."""
    with name_scope(name, "relu_layer", [x, weights, biases]) as scope:
        return ops.relu(_affine(x, weights, biases, None), name=scope)
