"""Batch normalization of images as one op, in its three versions."""

from __future__ import annotations

import functools

import torch

from evergraph import ops
from evergraph.graph import Dims, Operation, Tensor, TensorLike, apply_op, constant, convert_to_tensor
from evergraph.ops.core import PURE, define_op, merge_size, require, with_rank
from evergraph.ops.core.composite import gradients_through
from evergraph.ops.nn import windows

_backward = torch.ops.aten.native_batch_norm_backward.default
_Tensors = tuple[torch.Tensor, ...]


def _shapes(op: Operation, vectors: list[Tensor]) -> tuple[Dims, Dims]:
    """The static shapes of the images, and of a vector with an entry for each channel."""
    data_format = op.attrs["data_format"]
    dims = with_rank(op.inputs[0].dims, 4)
    depth = dims[windows.channel_axis(data_format)]
    for vector in vectors:
        depth = merge_size(depth, with_rank(vector.dims, 1)[0])
    return tuple(windows.arrange(dims[0], windows.spatial(dims, data_format), depth, data_format)), (depth,)


def _forward_shape(op: Operation) -> list[Dims]:
    images, vector = _shapes(op, list(op.inputs[1 : 3 if op.attrs["is_training"] else 5]))
    return [images, *[vector] * 4, *([None] if op.type.endswith("V3") else [])]


def _forward_gradient(op: Operation, grad: Tensor, *_: Tensor) -> list[Tensor | None]:
    """As in TensorFlow, no gradient flows through the statistics, whether given or returned."""
    attrs = {name: op.attrs[name] for name in ("epsilon", "data_format", "is_training")}
    statistics = op.outputs[3:5] if attrs["is_training"] else op.inputs[3:5]
    x, is_turned = op.inputs[0], attrs["data_format"] == "NCHW" and not attrs["is_training"]
    if is_turned:  # TensorFlow has this gradient only for channels last.
        x, grad, attrs["data_format"] = *(ops.transpose(each, [0, 2, 3, 1]) for each in (x, grad)), "NHWC"
    inputs = [grad, x, op.inputs[1], *statistics, *op.outputs[5:]]
    grads = list(apply_op(op.type.replace("Norm", "NormGrad"), inputs, **attrs))
    grads[0] = ops.transpose(grads[0], [0, 3, 1, 2]) if is_turned else grads[0]
    # In training the given statistics are empty, and so are the op's last two results.
    is_empty = attrs["is_training"] and op.inputs[3].dims == op.inputs[4].dims == (0,)
    return grads if is_empty else [*grads[:3], None, None]


def _forward_kernel(
    images: torch.Tensor,
    scale: torch.Tensor,
    offset: torch.Tensor,
    mean: torch.Tensor,
    variance: torch.Tensor,
    *,
    epsilon: float,
    data_format: str,
    is_training: bool,
) -> _Tensors:
    """The result, the mean and unbiased variance, and the mean and biased variance for the gradient."""
    x = windows.torch_layout(images, data_format)
    depth = x.shape[1:2]
    given = (scale, offset) if is_training else (scale, offset, mean, variance)
    require(
        all(v.shape == depth for v in given), "scale, offset, mean and variance must have shape {}", depth
    )
    if not x.numel():
        undefined = torch.full_like(scale, torch.nan)
        return images, undefined, undefined, undefined, undefined
    if not is_training:
        y = torch.native_batch_norm(x, scale, offset, mean, variance, False, 0.0, epsilon)[0]
        return windows.op_layout(y, data_format), mean, variance, mean, variance
    # With a momentum of one, the running statistics become the batch's own.
    mean, unbiased = torch.zeros_like(scale), torch.zeros_like(scale)
    y = torch.native_batch_norm(x, scale, offset, mean, unbiased, True, 1.0, epsilon)[0]
    count = x.numel() // depth[0]
    if count == 1:
        unbiased.zero_()
    return windows.op_layout(y, data_format), mean, unbiased, mean, unbiased * (1 - 1 / count)


def _forward_v3_kernel(
    *inputs: torch.Tensor, epsilon: float, data_format: str, is_training: bool
) -> _Tensors:
    outputs = _forward_kernel(*inputs, epsilon=epsilon, data_format=data_format, is_training=is_training)
    return *outputs, outputs[1].new_zeros(())


def _backward_shape(op: Operation) -> list[Dims]:
    images, vector = _shapes(op, list(op.inputs[2:5]))
    unused = (0,) if op.attrs["is_training"] else vector
    return [images, vector, vector, unused, unused]


def _backward_formula(op: Operation, grad: Tensor, x: Tensor, scale: Tensor) -> list[Tensor]:
    """What the op computes, in plain ops. The statistics are computed anew, to pass gradients on."""
    data_format, epsilon, dtype = op.attrs["data_format"], op.attrs["epsilon"], x.dtype.base_dtype
    axes, keeps = [0, *windows.spatial(range(4), data_format)], data_format == "NCHW"
    x, grad = ops.cast(x, scale.dtype.base_dtype), ops.cast(grad, scale.dtype.base_dtype)
    shape = [1, ops.size(scale), 1, 1] if keeps else None

    def by_channel(vector: Tensor) -> Tensor:
        return ops.reshape(vector, shape) if keeps else vector

    def average(images: Tensor) -> Tensor:
        return ops.reduce_mean(images, axes, keepdims=keeps)

    scale, to_offset = by_channel(scale), ops.reduce_sum(grad, axes)
    if not op.attrs["is_training"]:
        mean, variance = map(by_channel, op.inputs[3:5])
        inverse = ops.rsqrt(variance + epsilon)
        to_scale = ops.reduce_sum(grad * (x - mean) * inverse, axes)
        return [ops.cast(grad * scale * inverse, dtype), to_scale, to_offset]
    mean = average(x)
    variance, centered = average(ops.squared_difference(x, ops.stop_gradient(mean))), x - mean
    along = ops.reciprocal(variance + epsilon) * average(grad * centered) * centered
    to_x = scale * ops.rsqrt(variance + epsilon) * (grad - average(grad) - along)
    to_scale = ops.rsqrt(variance + epsilon) * ops.reduce_sum(grad * centered, axes, keepdims=keeps)
    return [ops.cast(to_x, dtype), ops.squeeze(to_scale, axes) if keeps else to_scale, to_offset]


def _backward_gradient(op: Operation, *grads: Tensor) -> list[Tensor | None]:
    found = gradients_through(functools.partial(_backward_formula, op), op.inputs[:3], grads[:3])
    return [*found, *[None] * (len(op.inputs) - 3)]


def _backward_kernel(
    grad: torch.Tensor,
    images: torch.Tensor,
    scale: torch.Tensor,
    mean: torch.Tensor,
    variance: torch.Tensor,
    *_: torch.Tensor,
    epsilon: float,
    data_format: str,
    is_training: bool,
) -> _Tensors:
    unused = scale.new_empty(0) if is_training else torch.zeros_like(scale)
    if not images.numel():
        return grad, torch.zeros_like(scale), torch.zeros_like(scale), unused, unused
    require(grad.shape == images.shape, "x and y_backprop must have the same shape, got {}", grad.shape)
    x = windows.torch_layout(images, data_format)
    # The fast kernel needs both operands dense and in one layout.
    layout = torch.contiguous_format if data_format == "NCHW" else torch.channels_last
    x, grad = (t.contiguous(memory_format=layout) for t in (x, windows.torch_layout(grad, data_format)))
    x, grad = windows.for_gradient(x, grad)
    inverse = (variance + epsilon).rsqrt_()
    to_x, to_scale, to_offset = _backward(
        grad, x, scale, mean, variance, mean, inverse, is_training, epsilon, (True, True, True)
    )
    return windows.op_layout(to_x, data_format), to_scale, to_offset, unused, unused


for _version, _kernel in (("", _forward_kernel), ("V2", _forward_kernel), ("V3", _forward_v3_kernel)):
    define_op(f"FusedBatchNorm{_version}", shape=_forward_shape, gradient=_forward_gradient, effects=PURE)(
        _kernel
    )
    define_op(
        f"FusedBatchNormGrad{_version}", shape=_backward_shape, gradient=_backward_gradient, effects=PURE
    )(_backward_kernel)


def fused_batch_norm(
    x: TensorLike,
    scale: TensorLike,
    offset: TensorLike,
    mean: TensorLike = None,
    variance: TensorLike = None,
    epsilon: float = 0.001,
    data_format: str = "NHWC",
    is_training: bool = True,
    name: str | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """Normalize each channel of a batch of images. Also gives the mean and the unbiased variance."""
    x = convert_to_tensor(x, name="input")
    scale, offset = convert_to_tensor(scale, name="scale"), convert_to_tensor(offset, name="offset")
    if is_training and (mean is not None or variance is not None):
        raise ValueError("Both 'mean' and 'variance' must be None if is_training is True.")
    statistics = [constant([]) if value is None else value for value in (mean, variance)]
    # TensorFlow raises epsilon to cuDNN's minimum on every device.
    attrs = {"epsilon": max(epsilon, 1.001e-5), "data_format": data_format, "is_training": is_training}
    y, mean, variance, *_ = apply_op("FusedBatchNormV3", [x, scale, offset, *statistics], name=name, **attrs)
    return y, mean, variance
