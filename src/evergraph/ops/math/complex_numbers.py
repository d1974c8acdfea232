"""Putting complex numbers together and taking them apart."""

from __future__ import annotations

from collections.abc import Callable

import torch

from evergraph import ops
from evergraph.graph import Operation, Tensor, TensorLike, apply_op, convert_to_tensor, dtypes, name_scope
from evergraph.ops.core import PURE, define_op, same_shape
from evergraph.ops.math.elementwise import Kernel, define_binary

_COMPLEX_DTYPES = {dtypes.float32: dtypes.complex64, dtypes.float64: dtypes.complex128}


def _define_part(op_type: str, kernel: Kernel, rule: Callable[[Tensor, Tensor, Tensor], Tensor]) -> None:
    """Define a real function of a complex number. Its gradient is `rule(grad, z, result)`."""

    def gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
        return [rule(grad, op.inputs[0], op.outputs[0])]

    define_op(op_type, shape=same_shape, gradient=gradient, effects=PURE)(kernel)


def _angle_rule(grad: Tensor, z: Tensor, _: Tensor) -> Tensor:
    x, y = real(z), imag(z)
    slope = ops.reciprocal(complex(y, x))
    return -complex(grad, ops.constant(0, grad.dtype)) * slope


def _magnitude_rule(grad: Tensor, z: Tensor, magnitude: Tensor) -> Tensor:
    scaled = complex(grad, ops.zeros_like(grad)) * z
    return ops.div_no_nan(scaled, complex(magnitude, ops.zeros_like(magnitude)))


_define_part("Real", torch.real, lambda grad, *_: complex(grad, ops.constant(0, grad.dtype)))
_define_part("Imag", torch.imag, lambda grad, *_: complex(ops.constant(0, grad.dtype), grad))
_define_part("Angle", torch.angle, _angle_rule)
_define_part("ComplexAbs", torch.abs, _magnitude_rule)
define_binary("Complex", torch.complex, lambda grad, *_: (part(grad) for part in (real, imag)))
define_op("Conj", shape=same_shape, gradient=lambda _, grad: [conj(grad)], effects=PURE)(torch.conj_physical)


def complex(real: TensorLike, imag: TensorLike, name: str | None = None) -> Tensor:
    """`real + i * imag`, from two float32 or two float64 tensors."""
    real, imag = convert_to_tensor(real, name="real"), convert_to_tensor(imag, name="imag")
    dtype = real.dtype.base_dtype
    if dtype not in _COMPLEX_DTYPES or dtype != imag.dtype.base_dtype:
        raise TypeError(
            f"real and imag have incorrect types: {dtype.name} {imag.dtype.name}. Use one float type."
        )
    return apply_op("Complex", [real, imag], name=name, Tout=_COMPLEX_DTYPES[dtype])


def _part(op_type: str, value: TensorLike, name: str | None, of_real: Callable[[Tensor], Tensor]) -> Tensor:
    with name_scope(name, op_type, [value]) as scope:
        z = convert_to_tensor(value, name="input")
        return (
            apply_op(op_type, [z], name=scope, Tout=z.dtype.real_dtype) if z.dtype.is_complex else of_real(z)
        )


def real(input: TensorLike, name: str | None = None) -> Tensor:
    """The real part."""
    return _part("Real", input, name, lambda x: x)


def imag(input: TensorLike, name: str | None = None) -> Tensor:
    """The imaginary part."""
    return _part("Imag", input, name, ops.zeros_like)


def angle(input: TensorLike, name: str | None = None) -> Tensor:
    """The argument of a complex number. For a real tensor it is zero, whatever the sign."""
    return _part("Angle", input, name, ops.zeros_like)


def conj(x: TensorLike, name: str | None = None) -> Tensor:
    """The complex conjugate. A real tensor is returned as it is."""
    if isinstance(x, Tensor) and (x.dtype.is_floating or x.dtype.is_integer):
        return x
    with name_scope(name, "Conj", [x]) as scope:
        x = convert_to_tensor(x, name="x")
        if x.dtype.is_complex:
            return apply_op("Conj", [x], name=scope)
        if x.dtype.is_floating or x.dtype.is_integer:
            return x
        raise TypeError(f"Expected numeric or variant tensor, got dtype {x.dtype!r}")
