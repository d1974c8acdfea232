"""Conversions between dtypes."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch

from evergraph import errors, ops
from evergraph.graph import (
    DType,
    IndexedSlices,
    Operation,
    SparseTensor,
    Tensor,
    TensorLike,
    apply_op,
    convert_to_tensor,
    dtypes,
    is_tensor,
    name_scope,
)
from evergraph.graph.composites import RaggedLike
from evergraph.ops.core import PURE, Value, define_op, same_shape, torch_dtype
from evergraph.ops.math.elementwise import UnaryBuilder, describe, with_values


def _cast_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    source = op.inputs[0].dtype.base_dtype
    flows = all(dtype.is_floating or dtype.is_complex for dtype in (source, grad.dtype))
    return [cast(grad, source) if flows else None]


def _refuse_strings(source: DType, target: DType) -> None:
    if source is not target and (source is dtypes.string or target is dtypes.string):
        names = [
            {"float32": "float", "float64": "double"}.get(dtype.name, dtype.name)
            for dtype in (source, target)
        ]
        raise errors.UnimplementedError.of(
            f"Cast {names[0]} to {names[1]} is not supported. Use tf.strings.to_number or tf.as_string."
        )


def _cast_on_host(x: np.ndarray, *, SrcT: DType, DstT: DType) -> np.ndarray:
    _refuse_strings(SrcT, DstT)
    if x.dtype.kind not in "fc":
        return x.astype(DstT.numpy)
    with np.errstate(invalid="ignore"):
        # NumPy's direct cast to uint32 does not wrap.
        return (x.real.astype(np.int64) if DstT is dtypes.uint32 else x.real).astype(DstT.numpy)


@define_op(
    "Cast",
    shape=same_shape,
    gradient=_cast_gradient,
    keeps_slices=True,
    effects=PURE,
    host=_cast_on_host,
    exact=True,
)
def _cast_kernel(x: Value, *, SrcT: DType, DstT: DType, Truncate: bool) -> torch.Tensor:
    _refuse_strings(SrcT, DstT)
    if x.is_complex() and not DstT.is_complex:
        x = x.real
    if Truncate and x.is_floating_point() and DstT.is_floating:
        x = _drop_low_bits(x, torch_dtype(DstT))
    # Torch converts bytes four times as fast as bools.
    return (x.view(torch.uint8) if x.dtype is torch.bool else x).to(dtype=torch_dtype(DstT))


def _drop_low_bits(x: torch.Tensor, target: torch.dtype) -> torch.Tensor:
    """Clear the mantissa bits that `target` lacks, so that the cast rounds towards zero."""
    step = max(int(torch.finfo(target).eps / torch.finfo(x.dtype).eps), 1)
    bits = x.view({2: torch.int16, 4: torch.int32, 8: torch.int64}[x.element_size()])
    return torch.where(x.isnan(), x, (bits & -step).view(x.dtype))


def cast(x: TensorLike, dtype: Any, name: str | None = None) -> Any:
    """`x` in another dtype. Floats truncate to integers, and complex numbers lose their imaginary part.

    Args:
        x: A tensor, a `SparseTensor` or `IndexedSlices`. It is returned as it is if it has the dtype.
        dtype: The result's. Gradients flow only between floating-point or complex dtypes.
    """
    target = (dtype if type(dtype) is dtypes.DType else dtypes.as_dtype(dtype)).base_dtype
    if (isinstance(x, Tensor) or is_tensor(x)) and x.dtype == target:
        return x
    with name_scope(name, "Cast", [x]) as scope:
        if isinstance(x, SparseTensor):
            return with_values(x, cast(x.values, target, scope))
        if isinstance(x, RaggedLike):
            return x.with_flat_values(cast(x.flat_values, target, scope))
        if isinstance(x, IndexedSlices):
            return IndexedSlices(cast(x.values, target, scope), x.indices, x.dense_shape)
        x = convert_to_tensor(x, name="x")
        return x if x.dtype.base_dtype == target else apply_op("Cast", [x], name=scope, DstT=target)


def saturate_cast(value: TensorLike, dtype: Any, name: str | None = None) -> Tensor:
    """Cast after clipping to the range of `dtype`."""
    with name_scope(name, "saturate_cast", [value]) as scope:
        value = convert_to_tensor(value, name="value")
        source, target = value.dtype.base_dtype, dtypes.as_dtype(dtype).base_dtype
        if float(source.min) < float(target.min):
            value = ops.maximum(value, convert_to_tensor(target.min, source, name="min"))
        if float(source.max) > float(target.max):
            value = ops.minimum(value, convert_to_tensor(target.max, source, name="max"))
        return cast(value, target, scope)


def _cast_to(public_name: str, dtype: DType, default_name: str) -> UnaryBuilder:
    def build(x: TensorLike, name: str | None = default_name) -> Tensor:
        return cast(x, dtype, name)

    describe(build, public_name, f"Cast `x` to {dtype.name}.")
    return build


to_float: UnaryBuilder = _cast_to("to_float", dtypes.float32, "ToFloat")
to_double: UnaryBuilder = _cast_to("to_double", dtypes.float64, "ToDouble")
to_int32: UnaryBuilder = _cast_to("to_int32", dtypes.int32, "ToInt32")
to_int64: UnaryBuilder = _cast_to("to_int64", dtypes.int64, "ToInt64")
to_bfloat16: UnaryBuilder = _cast_to("to_bfloat16", dtypes.bfloat16, "ToBFloat16")
to_complex64: UnaryBuilder = _cast_to("to_complex64", dtypes.complex64, "ToComplex64")
to_complex128: UnaryBuilder = _cast_to("to_complex128", dtypes.complex128, "ToComplex128")
