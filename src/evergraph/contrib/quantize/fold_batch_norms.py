"""Folding batch normalization into the weights before it, so that training quantizes what inference uses."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from evergraph import ops
from evergraph.contrib.quantize.edges import ADDS, LAYERS, folder, has_passed, readers, reroute, source
from evergraph.graph import Graph, Operation, Tensor, TensorLike, apply_op, name_scope

_UNFUSED_RESULT = re.compile(r"/BatchNorm/batchnorm(_1)?/add_1$")


@dataclass(frozen=True)
class _Average:
    """A moving statistic, and the product in its update whose second factor is the rate."""

    value: Tensor
    step: Operation


@dataclass(frozen=True)
class _BatchNorm:
    input: Tensor
    output: Tensor
    gamma: TensorLike
    beta: TensorLike
    epsilon: TensorLike
    mean: Tensor
    variance: Tensor
    # A fused op's batch statistics pass no gradient, so they are taken again over these axes.
    batch_axes: list[int] | None = None

    @property
    def layer(self) -> Operation:
        return source(source(self.input, ["Identity"]), ["BatchToSpaceND"]).op


def _average_of(statistic: Tensor) -> _Average | None:
    for gap in readers(statistic, ["Sub"]):
        for step in readers(gap.outputs[0], ["Mul"]):
            if readers(step.outputs[0], ["AssignSub", "AssignSubVariableOp"]):
                return _Average(gap.inputs[0], step)
    found = (_average_of(op.outputs[0]) for op in readers(statistic, ["Identity"]))
    return next(filter(None, found), None)


def _fused(op: Operation) -> _BatchNorm | None:
    x, gamma, beta, *statistics = op.inputs
    y, is_training = op.outputs[0], op.attrs["is_training"]
    if x.op.type == "Reshape":
        # A matrix is normalized as a batch of images with one pixel.
        back = readers(y, ["Reshape"])
        if x.op.inputs[0].op.type != "MatMul" or not back:
            return None
        x, y = x.op.inputs[0], back[0].outputs[0]
    mean, variance = op.outputs[1:3] if is_training else statistics
    axes = [0] if x.rank == 2 else [0, 2, 3] if op.attrs["data_format"] == "NCHW" else [0, 1, 2]
    return _BatchNorm(x, y, gamma, beta, op.attrs["epsilon"], mean, variance, axes if is_training else None)


def _unfused(op: Operation) -> _BatchNorm:
    """From the last op of `x * gain + (beta - mean * gain)`."""
    (x, gain), shift = op.inputs[0].op.inputs, op.inputs[1].op
    root, gamma = gain.op.inputs if gain.op.type == "Mul" else (gain, 1.0)
    variance, epsilon = root.op.inputs[0].op.inputs
    if shift.type == "Sub":
        beta, mean = shift.inputs[0], shift.inputs[1].op.inputs[0]
    else:
        beta, mean = ops.zeros([], x.dtype), source(shift.inputs[0], ["Neg"])
    return _BatchNorm(x, op.outputs[0], gamma, beta, epsilon, mean, variance)


def _batch_norms(graph: Graph) -> Iterator[_BatchNorm]:
    existing = graph.get_operations()
    fused = (_fused(op) for op in existing if re.fullmatch(r"FusedBatchNorm(V\d)?", op.type))
    unfused = (_unfused(op) for op in existing if op.type in ADDS and _UNFUSED_RESULT.search(op.name))
    for norm in [*fused, *unfused]:
        if norm and norm.layer.type in LAYERS and norm.output.consumers():
            yield norm


def _on_weights(per_channel: Tensor, layer: Operation) -> Tensor:
    if layer.type == "DepthwiseConv2dNative":
        return ops.reshape(per_channel, layer.inputs[1].shape.as_list()[2:])
    return per_channel[:, None] if layer.attrs.get("transpose_b") else per_channel


def _on_outputs(per_channel: Tensor, layer: Operation) -> Tensor:
    return per_channel[:, None, None] if layer.attrs.get("data_format") == "NCHW" else per_channel


def _with_weights(norm: _BatchNorm, weights: Tensor) -> Tensor:
    layer, last = norm.layer, source(norm.input, ["Identity"]).op
    attrs = {key: value for key, value in layer.attrs.items() if not key.startswith("_")}
    name = layer.name.removeprefix(folder(layer.name)) + "_Fold"
    result = apply_op(layer.type, [layer.inputs[0], weights], name=name, **attrs)
    return result if last is layer else ops.batch_to_space_nd(result, last.inputs[1], last.inputs[2])


def _fold(norm: _BatchNorm, is_training: bool, freeze_delay: int | None) -> Tensor:
    layer, mean, variance = norm.layer, norm.mean, norm.variance
    mean_average, variance_average = _average_of(norm.mean), _average_of(norm.variance)
    correction = None
    with name_scope("BatchNorm_Fold"):
        if norm.batch_axes:
            mean, variance = ops.moments(norm.input, norm.batch_axes)
        gain = norm.gamma * ops.rsqrt(variance + norm.epsilon)
        bias = _on_outputs(ops.subtract(norm.beta, mean * gain, name="bias"), layer)
        if is_training and mean_average and variance_average:
            # The weights take the steady moving variance, and the result is scaled back to the batch's.
            steady = norm.gamma * ops.rsqrt(variance_average.value + norm.epsilon)
            ratio = ops.sqrt(variance_average.value + norm.epsilon) * ops.rsqrt(variance + norm.epsilon)
            offset = ops.zeros_like(ratio)
            if freeze_delay is not None:
                is_frozen = has_passed(freeze_delay)
                ratio = ops.where_v2(is_frozen, ops.ones_like(ratio), ratio)
                offset = ops.where_v2(is_frozen, mean * gain - mean_average.value * steady, offset)
                for average in (mean_average, variance_average):
                    rate = average.step.inputs[1]
                    average.step.update_input(1, ops.where_v2(is_frozen, ops.zeros_like(rate), rate))
            gain, correction = steady, (_on_outputs(ratio, layer), _on_outputs(offset, layer))
        gain = _on_weights(gain, layer)
    result = _with_weights(norm, ops.multiply(layer.inputs[1], gain, name="mul_fold"))
    if correction:
        result = ops.multiply(correction[0], result, name="post_conv_mul")
        result = ops.add(result, correction[1], name="correction_add")
    return ops.add(result, bias, name="add_fold")


def fold_batch_norms(graph: Graph, is_training: bool, freeze_delay: int | None) -> None:
    """Replace each normalized layer by one with scaled weights and a bias. After `freeze_delay` steps of
    training, the moving statistics stop changing and take the place of the batch's."""
    for norm in list(_batch_norms(graph)):
        consumers = readers(norm.output)
        with name_scope(folder(norm.layer.name) or None):
            reroute(norm.output, _fold(norm, is_training, freeze_delay), consumers)
