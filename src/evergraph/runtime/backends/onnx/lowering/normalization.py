"""Softmaxes, cross entropies and normalizations."""

from __future__ import annotations

from collections.abc import Sequence

from evergraph import ops
from evergraph.graph import Operation, Tensor
from evergraph.ops.nn import windows
from evergraph.runtime.backends.onnx.builder import Builder, lowers
from evergraph.runtime.backends.onnx.lowering.operands import size_of, with_trailing_axes


@lowers("Softmax", "LogSoftmax")
def _softmax(b: Builder, op: Operation) -> Tensor:
    return b.emit(op.type, *op.inputs, axis=-1)


@lowers("SoftmaxCrossEntropyWithLogits")
def _cross_entropy(b: Builder, op: Operation) -> Sequence[Tensor]:
    logits, labels = op.inputs
    return -ops.reduce_sum(labels * ops.log_softmax(logits), 1), ops.softmax(logits) - labels


@lowers("SparseSoftmaxCrossEntropyWithLogits")
def _sparse_cross_entropy(b: Builder, op: Operation) -> Sequence[Tensor]:
    logits, labels = b.with_dims(op.inputs[0], (None, None)), b.with_dims(op.inputs[1], (None,))
    chosen = ops.gather(ops.log_softmax(logits), labels[:, None], axis=1, batch_dims=1)[:, 0]
    return -chosen, ops.softmax(logits) - ops.one_hot(labels, size_of(logits, 1), dtype=logits.dtype)


@lowers("FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3")
def _fused_batch_norm(b: Builder, op: Operation) -> Sequence[Tensor]:
    images, scale, offset, mean, variance = op.inputs
    x, data_format = b.cast(images, scale.dtype), op.attrs["data_format"]
    trailing = 2 if windows.is_channels_first(data_format) else 0
    unbiased, shift = variance, mean
    if op.attrs["is_training"]:
        axes = [0, *windows.spatial(range(4), data_format)]
        mean = ops.reduce_mean(x, axes)
        x, shift = x - with_trailing_axes(mean, trailing), ops.zeros_like(mean)
        variance = ops.reduce_mean(x * x, axes)
        count = b.cast(ops.size(x) // ops.size(scale), scale.dtype)
        unbiased = variance * count / ops.maximum(count - 1, 1)
    factor = scale * ops.rsqrt(variance + op.attrs["epsilon"])
    y = x * with_trailing_axes(factor, trailing) + with_trailing_axes(offset - shift * factor, trailing)
    return b.cast(y, images.dtype), mean, unbiased, mean, variance


@lowers("BatchNormWithGlobalNormalization")
def _global_batch_norm(b: Builder, op: Operation) -> Tensor:
    x, mean, variance, offset, scale = op.inputs
    factor = ops.rsqrt(variance + op.attrs["variance_epsilon"])
    factor = factor * scale if op.attrs["scale_after_normalization"] else factor
    return x * factor + (offset - mean * factor)


@lowers("LRN")
def _local_response(b: Builder, op: Operation) -> Tensor:
    (x,), size = op.inputs, 2 * op.attrs["depth_radius"] + 1
    alpha, beta, bias = (op.attrs[name] for name in ("alpha", "beta", "bias"))
    planes = ops.transpose(x, [0, 3, 1, 2])
    # ONNX averages the squares that TensorFlow sums.
    return ops.transpose(
        b.emit("LRN", planes, alpha=alpha * size, beta=beta, bias=bias, size=size), [0, 2, 3, 1]
    )
