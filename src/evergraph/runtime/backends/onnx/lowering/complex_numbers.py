"""Complex numbers within a model, as pairs of real tensors, and Fourier transforms."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from evergraph import ops
from evergraph.graph import Operation, Tensor, dtypes
from evergraph.runtime.backends.onnx.builder import Builder
from evergraph.runtime.backends.onnx.lowering.operands import (
    Size,
    as_size,
    rank_of,
    reshaped,
    size_of,
    sizes_of,
)
from evergraph.runtime.backends.onnx.nodes import Complex, Unsupported, value_of

Pair = tuple[Tensor, Tensor]

# These do the same to the real and to the imaginary parts.
_LINEAR = {
    *("Add", "AddV2", "AddN", "Sub", "Neg", "Sum", "Mean", "ZerosLike", "Select", "SelectV2", "Fill"),
    *("Reshape", "Transpose", "ExpandDims", "Squeeze", "Tile", "BroadcastTo", "Pad", "ReverseV2", "GatherV2"),
    *("Slice", "StridedSlice", "Pack", "Unpack", "ConcatV2", "Split", "SplitV", "Shape", "Size", "Rank"),
}


def _product(x: Pair, y: Pair) -> Pair:
    return x[0] * y[0] - x[1] * y[1], x[0] * y[1] + x[1] * y[0]


def _quotient(x: Pair, y: Pair) -> Pair:
    (real, imaginary), norm = _product(x, (y[0], -y[1])), y[0] * y[0] + y[1] * y[1]
    return real / norm, imaginary / norm


_FORMULAS: dict[str, Callable[..., Pair | Tensor]] = {
    "Real": lambda z: z[0],
    "Imag": lambda z: z[1],
    "Conj": lambda z: (z[0], -z[1]),
    "ComplexAbs": lambda z: ops.sqrt(z[0] * z[0] + z[1] * z[1]),
    "Angle": lambda z: ops.atan2(z[1], z[0]),
    "Exp": lambda z: (ops.exp(z[0]) * ops.cos(z[1]), ops.exp(z[0]) * ops.sin(z[1])),
    "Mul": _product,
    "Square": lambda z: _product(z, z),
    "RealDiv": _quotient,
    "Complex": lambda x, y: (x[0] + y[1], y[0] + x[1]),
}


def _pair(b: Builder, x: Tensor) -> Pair:
    if isinstance(x, Complex):
        return b.with_dims(x.real, x.dims), b.with_dims(x.imaginary, x.dims)
    if not x.dtype.is_complex:
        return x, ops.zeros_like(x)
    if (value := value_of(x)) is None:
        raise Unsupported("takes complex numbers from an op that does not convert")
    return b.constant(value.real, x.dtype.real_dtype), b.constant(value.imag, x.dtype.real_dtype)


def _fitted(x: Tensor, length: Size) -> Tensor:
    """Cut or padded along its last axis."""
    missing = ops.maximum(length - size_of(x, -1), 0)
    return ops.pad(x, ops.stack([ops.stack(pair) for pair in [(0, 0)] * (rank_of(x) - 1) + [(0, missing)]]))[
        ..., :length
    ]


def transformed(b: Builder, parts: Sequence[Tensor], inverse: bool = False) -> Pair:
    """The Fourier transform along the last axis, of one real tensor or of a pair."""
    *batch, length = sizes_of(parts[0])
    # onnxruntime loses digits in float32, at lengths that are not powers of two.
    rows = reshaped(b.cast(ops.stack(parts, -1), dtypes.float64), -1, length, len(parts))
    result = b.cast(reshaped(b.emit("DFT", rows, inverse=int(inverse)), *batch, length, 2), parts[0].dtype)
    return result[..., 0], result[..., 1]


def _fourier(b: Builder, op: Operation) -> Pair | Tensor:
    if op.type in ("FFT", "IFFT"):
        return transformed(b, _pair(b, op.inputs[0]), op.type == "IFFT")
    length = as_size(op.inputs[1])
    half = length // 2 + 1
    if op.type == "RFFT":
        real, imaginary = transformed(b, [_fitted(op.inputs[0], length)])
        return real[..., :half], imaginary[..., :half]
    # The upper half of a real signal's spectrum mirrors the lower.
    real, imaginary = (_fitted(part, half) for part in _pair(b, op.inputs[0]))
    mirrored = ops.range(length - half, 0, -1)
    real, imaginary = (
        ops.concat([part, sign * ops.gather(part, mirrored, axis=rank_of(part) - 1)], -1)
        for part, sign in ((real, 1), (imaginary, -1))
    )
    return transformed(b, [real, imaginary], inverse=True)[0]


def _by_parts(b: Builder, op: Operation) -> Sequence[Pair | Tensor]:
    pairs = [_pair(b, x) if x.dtype.is_complex else (x, x) for x in op.inputs]
    types = [tensor.dtype.real_dtype for tensor in op.outputs]
    attrs = {
        name: value.real_dtype if name in ("T", "Tparams") else value for name, value in op.attrs.items()
    }
    return list(zip(*(b.make_op(op.type, side, types, attrs=attrs).outputs for side in zip(*pairs))))


def lower_complex(b: Builder, op: Operation) -> list[Tensor]:
    """The lowering of every op that takes or gives complex numbers."""
    results: Sequence[Pair | Tensor]
    if op.type in _LINEAR:
        results = _by_parts(b, op)
    elif op.type in _FORMULAS:
        results = [_FORMULAS[op.type](*(_pair(b, x) for x in op.inputs))]
    elif op.type in ("FFT", "IFFT", "RFFT", "IRFFT"):
        results = [_fourier(b, op)]
    elif op.type == "Cast" and not op.outputs[0].dtype.is_bool:
        results = [_pair(b, op.inputs[0])]
    else:
        raise Unsupported("does not convert for complex numbers")
    made: list[Tensor] = []
    for result, tensor in zip(results, op.outputs):
        if isinstance(result, tuple) and tensor.dtype.is_complex:
            reason = "gives complex numbers to a loop, a conditional or an op that does not convert"
            joined = Complex(b.refused(reason, result, tensor.dtype).op, 0, tensor.dtype)
            joined.real, joined.imaginary = (b.cast(part, tensor.dtype.real_dtype) for part in result)
            joined.dims = b.with_dims(joined.real, tensor.dims).dims
            made.append(joined)
        else:
            made.append(b.cast(result[0] if isinstance(result, tuple) else result, tensor.dtype))
    return made
