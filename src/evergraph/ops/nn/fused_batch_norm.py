"""Batch normalization of images as one op, in its three versions."""

from __future__ import annotations

from typing import Any

import torch

from evergraph import ops
from evergraph.graph import Dims, Operation, Tensor, TensorLike, apply_op, constant, convert_to_tensor
from evergraph.ops.core import PURE, define_op, merge_size, require, with_rank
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


def _backward_gradient(
    op: Operation, to_x: Tensor, to_scale: Tensor, to_offset: Tensor, *_: Tensor
) -> list[Any]:
    """The second derivative. The statistics are computed anew, so that it can be differentiated too."""
    data_format, training = op.attrs["data_format"], op.attrs["is_training"]
    axes = [0, *windows.spatial(range(4), data_format)]
    dtype, wide = op.inputs[1].dtype.base_dtype, to_scale.dtype
    grad, x, to_x = (ops.cast(images, wide) for images in (*op.inputs[:2], to_x))
    scale, mean, variance, to_scale, to_offset = (
        ops.reshape(vector, windows.arrange(1, [1, 1], -1, data_format))
        for vector in (*op.inputs[2:5], to_scale, to_offset)
    )

    def average(images: Tensor) -> Tensor:
        return ops.reduce_mean(images, axes, keepdims=True)

    if training:
        mean = average(x)
        variance = average(ops.squared_difference(x, mean))
    inverse = ops.rsqrt(variance + op.attrs["epsilon"])
    unit = (x - mean) * inverse

    def project(images: Tensor) -> Tensor:
        """Remove what normalizing with the batch's own statistics cancels: shifts and rescalings."""
        return images - average(images) - unit * average(images * unit) if training else images

    free_grad, free_to_x = project(grad), project(to_x)
    by_grad = scale * inverse * free_to_x + to_scale * unit + to_offset
    by_scale = ops.reduce_sum(inverse * to_x * free_grad, axes)
    by_x = to_scale * inverse * free_grad
    if training:
        bend = (
            unit * average(to_x * free_grad)
            + average(grad * unit) * free_to_x
            + average(to_x * unit) * free_grad
        )
        by_x -= scale * ops.square(inverse) * bend
    return [ops.cast(by_grad, dtype), ops.cast(by_x, dtype), by_scale, *[None] * (len(op.inputs) - 3)]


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
