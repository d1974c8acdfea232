"""Questions about tensors and static shapes that TensorFlow answers only in its internal modules."""

from __future__ import annotations

from itertools import zip_longest

from evergraph.graph import dtypes
from evergraph.graph.composites import SparseTensor, SparseTensorValue
from evergraph.graph.conversion import convert_to_tensor
from evergraph.graph.operation import Operation
from evergraph.graph.shapes import Dimension, TensorShape
from evergraph.graph.static import static_dims
from evergraph.graph.tensor import Tensor, TensorLike

Size = int | Dimension | None


def scalar() -> TensorShape:
    return TensorShape([])


def vector(length: Size) -> TensorShape:
    return TensorShape([length])


def matrix(rows: Size, cols: Size) -> TensorShape:
    return TensorShape([rows, cols])


def broadcast_shape(shape_x: TensorShape, shape_y: TensorShape) -> TensorShape:
    """What is known of the shape to which the two broadcast."""
    if shape_x.ndims is None or shape_y.ndims is None:
        return TensorShape(None)
    sizes = []
    for pair in zip_longest(shape_x.as_list()[::-1], shape_y.as_list()[::-1], fillvalue=1):
        fixed = set(pair) - {1, None}
        if len(fixed) > 1:
            raise ValueError(f"Incompatible shapes for broadcasting: {shape_x} and {shape_y}")
        size = fixed.pop() if fixed else 1
        sizes.append(None if None in pair and size in (0, 1) else size)
    return TensorShape(sizes[::-1])


def is_broadcast_compatible(shape_x: TensorShape, shape_y: TensorShape) -> bool:
    """False also where a rank is unknown."""
    try:
        return broadcast_shape(shape_x, shape_y).ndims is not None
    except ValueError:
        return False


def constant_value_as_shape(tensor: Tensor) -> TensorShape:
    return TensorShape(static_dims(tensor))


def shape_tensor(shape: TensorLike) -> Tensor:
    """A shape as a tensor of integers, even if it is empty."""
    is_empty = isinstance(shape, (tuple, list)) and not shape
    return convert_to_tensor(shape, dtypes.int32 if is_empty else None, name="shape")


def shape_to_tensor(
    s: TensorShape, dtype: dtypes.DType | None = None, name: str | None = None, as_ref: bool = False
) -> Tensor:
    return convert_to_tensor(s, dtype, name)


def is_constant(tensor_or_op: Tensor | Operation) -> bool:
    return (tensor_or_op.op if isinstance(tensor_or_op, Tensor) else tensor_or_op).type == "Const"


def is_sparse(x: object) -> bool:
    return isinstance(x, (SparseTensor, SparseTensorValue))
