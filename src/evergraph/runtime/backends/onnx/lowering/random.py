"""Random ops. They keep their distributions, but not TensorFlow's seeded streams."""

from __future__ import annotations

import numpy as np

from evergraph import ops
from evergraph.graph import DType, Operation, Tensor, dtypes
from evergraph.runtime.backends.onnx import regions
from evergraph.runtime.backends.onnx.builder import Builder, lowers
from evergraph.runtime.backends.onnx.lowering.operands import as_size, size_of, vector
from evergraph.runtime.backends.onnx.nodes import value_of

_TRUNCATION = 2.0


def _draw(b: Builder, kind: str, shape: Tensor, dtype: DType) -> Tensor:
    dims = b.sizes.known_in(shape)
    model = b.emit("Expand", b.constant(0, dtypes.float32), b.int64(shape))
    return b.cast(b.emit(kind, model, dims=dims), dtype)


@lowers("RandomUniform")
def _uniform(b: Builder, op: Operation) -> Tensor:
    # As TensorFlow's, the values are multiples of the dtype's epsilon, so that adding 1 is exact.
    dtype = op.outputs[0].dtype
    levels = 2.0 ** min(np.finfo(dtype.numpy).nmant, 23)
    drawn = _draw(b, "RandomUniformLike", op.inputs[0], dtypes.float32)
    return b.cast(ops.minimum(ops.floor(drawn * levels), levels - 1) / levels, dtype)


@lowers("RandomStandardNormal")
def _normal(b: Builder, op: Operation) -> Tensor:
    return _draw(b, "RandomNormalLike", op.inputs[0], op.outputs[0].dtype)


@lowers("TruncatedNormal")
def _truncated_normal(b: Builder, op: Operation) -> Tensor:
    def draw() -> Tensor:
        return _draw(b, "RandomNormalLike", op.inputs[0], dtypes.float32)

    (drawn,) = regions.loop(
        b,
        [draw()],
        lambda values: ops.reduce_any(ops.abs(values[0]) >= _TRUNCATION),
        lambda values: [ops.where_v2(ops.abs(values[0]) < _TRUNCATION, values[0], draw())],
    )
    return b.cast(drawn, op.outputs[0].dtype)


@lowers("Multinomial")
def _multinomial(b: Builder, op: Operation) -> Tensor:
    logits = b.cast(op.inputs[0], dtypes.float32)
    shape = vector([size_of(logits, 0), as_size(op.inputs[1]), size_of(logits, 1)])
    # The largest logit after adding Gumbel noise is a draw from the softmax.
    uniform = ops.clip_by_value(_draw(b, "RandomUniformLike", shape, dtypes.float32), 1e-30, 1 - 2.0**-24)
    return ops.argmax(logits[:, None] - ops.log(-ops.log(uniform)), 2, output_type=op.outputs[0].dtype)


def _uniform_behind(tensor: Tensor) -> tuple[Tensor, float] | None:
    """The draw from [0, 1) to which `tensor` adds a constant, and that constant."""
    offset = 0.0
    while tensor.op.type in ("Add", "AddV2", "Mul"):
        op = tensor.op
        tensor, other = op.inputs if value_of(op.inputs[0]) is None else op.inputs[::-1]
        if (value := value_of(other)) is None or value.ndim or (op.type == "Mul" and value != 1):
            return None
        offset += 0 if op.type == "Mul" else float(value)
    return (tensor, offset) if tensor.op.type == "RandomUniform" else None


def settled(b: Builder, op: Operation) -> Tensor | None:
    """The mask of a dropout that is fixed to keep everything. It needs no draw."""
    if op.type not in ("Floor", "GreaterEqual") or (found := _uniform_behind(op.inputs[0])) is None:
        return None
    draw, offset = found
    rate = value_of(op.inputs[-1])
    keeps_all = offset == 1 if op.type == "Floor" else rate is not None and not rate.ndim and rate <= offset
    return ops.fill(draw.op.inputs[0], b.constant(1, op.outputs[0].dtype)) if keeps_all else None
