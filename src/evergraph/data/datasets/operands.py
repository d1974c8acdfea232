"""The tensors that dataset ops take for Python arguments, under TensorFlow's names."""

from __future__ import annotations

from typing import Any

from evergraph import ops
from evergraph.data.datasets import elements
from evergraph.data.datasets.elements import Nest
from evergraph.graph import (
    DType,
    Tensor,
    TensorLike,
    TensorShape,
    TensorSpec,
    constant,
    convert_to_tensor,
    dtypes,
    name_scope,
    static_dims,
    static_value,
)
from evergraph.ops.random.seeds import get_seed


def int64(value: TensorLike, name: str, default: TensorLike = None) -> Tensor:
    return convert_to_tensor(default if value is None else value, dtypes.int64, name)


def flag(value: TensorLike, name: str) -> Tensor:
    return convert_to_tensor(value, dtypes.bool, name)


def text(value: TensorLike, name: str) -> Tensor:
    return convert_to_tensor("" if value is None else value, dtypes.string, name)


def seeds(seed: TensorLike) -> list[Tensor]:
    """The two seeds of a dataset op. Two zeros mean unseeded."""
    first, second = get_seed(seed)
    first = int64(first, "seed", 0)
    if second is None:
        return [first, int64(0, "seed2")]
    with name_scope("seed2") as scope:
        second = convert_to_tensor(second, dtypes.int64)
        both_zero = ops.logical_and(ops.equal(first, 0), ops.equal(second, 0))
        return [first, ops.where(both_zero, constant(2**31 - 1, dtypes.int64), second, name=scope)]


def static_batch_size(batch_size: Tensor, drop_remainder: Tensor) -> int | None:
    size = static_value(batch_size) if static_value(drop_remainder) else None
    return None if size is None else int(size)


def shape_vector(shape: Any) -> Tensor:
    """A shape, with None or -1 for an unknown size, as an int64 vector."""
    if not isinstance(shape, Tensor):
        if not isinstance(shape, TensorShape | list | tuple):
            shape = [shape] if isinstance(shape, int) else list(shape)
        sizes = shape.as_list() if isinstance(shape, TensorShape) else [getattr(s, "value", s) for s in shape]
        shape = convert_to_tensor([-1 if size is None else size for size in sizes], dtypes.int64)
    if shape.rank not in (None, 1):
        raise ValueError(
            f"Padded shape {shape.label} must be a 1-D tensor of tf.int64 values, "
            f"but its shape was {shape.shape}."
        )
    if shape.dtype is not dtypes.int64:
        raise TypeError(
            f"Padded shape {shape.label} must be a 1-D tensor of tf.int64 values, "
            f"but its element type was {shape.dtype.name}."
        )
    return shape


def padded_shapes(specs: Nest, shapes: Nest) -> tuple[list[Tensor], Nest]:
    """A vector for each component, and the specs of elements that are padded to them."""
    vectors, padded = [], []
    for spec, shape in zip(elements.flatten(specs), elements.flatten_up_to(specs, shapes)):
        vectors.append(shape_vector(shape))
        wanted = TensorShape(static_dims(vectors[-1]))
        if None not in (wanted.ndims, spec.shape.ndims):
            pairs = zip(wanted.as_list(), spec.shape.as_list())
            if wanted.ndims != spec.shape.ndims or any(None not in (a, b) and a < b for a, b in pairs):
                raise ValueError(
                    f"The padded shape {wanted} is not compatible with the corresponding input component "
                    f"shape {spec.shape}."
                )
        padded.append(TensorSpec(wanted, spec.dtype))
    return vectors, elements.pack_sequence_as(specs, padded)


def _padding_value(value: TensorLike, dtype: DType) -> Tensor:
    tensor = convert_to_tensor(value, name="padding_value")
    if tensor.rank not in (None, 0):
        raise ValueError(f"Padding value should be a scalar, but is not: {tensor}")
    if tensor.dtype is not dtype:
        raise TypeError(f"Padding value tensor ({tensor}) does not match output type: {dtype}")
    return tensor


def padding_values(specs: Nest, values: Nest) -> list[Tensor]:
    types = [spec.dtype for spec in elements.flatten(specs)]
    if values is None:
        return [
            constant("" if t is dtypes.string else t.numpy.type(0), t, name="padding_value") for t in types
        ]
    return list(map(_padding_value, elements.flatten_up_to(specs, values), types))
