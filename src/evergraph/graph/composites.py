"""Sparse values that are made of several tensors."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from evergraph.graph import dtypes, nest
from evergraph.graph.apply import apply_op
from evergraph.graph.conversion import convert_to_tensor
from evergraph.graph.dtypes import DType
from evergraph.graph.graph import Graph
from evergraph.graph.operation import Operation
from evergraph.graph.operators import VariableLike, sparse_operator
from evergraph.graph.private_names import TensorKind
from evergraph.graph.scopes import name_scope
from evergraph.graph.shapes import TensorShape, merge_dims
from evergraph.graph.stacks import session_for
from evergraph.graph.static import static_dims
from evergraph.graph.tensor import Tensor, TensorLike


class IndexedSlicesValue(NamedTuple):
    values: Any
    indices: Any
    dense_shape: Any


class SparseTensorValue(NamedTuple):
    indices: Any
    values: Any
    dense_shape: Any


class CompositeTensor:
    """A value made of several tensors. A user's subclass describes itself in `_type_spec`."""

    _type_spec: Any

    def _components(self) -> list[Tensor]:
        return nest.flatten(self._type_spec._to_components(self))

    def _from_components(self, parts: Sequence[Any]) -> Any:
        layout = self._type_spec._to_components(self)
        return self._type_spec._from_components(nest.pack_sequence_as(layout, parts))


class RaggedLike(CompositeTensor):
    """The base of RaggedTensor, by which the ops that it is built from can know one."""

    flat_values: Any
    with_flat_values: Callable[[Tensor], Any]
    shape: Any


class _Composite(CompositeTensor, TensorKind):
    values: Any

    @property
    def op(self) -> Operation:
        return self.values.op

    @property
    def graph(self) -> Graph:
        return self.values.owning_graph

    @property
    def dtype(self) -> DType:
        return self.values.dtype


class IndexedSlices(_Composite):
    """Rows `indices` of a tensor that is zero elsewhere; repeated rows add up."""

    def __init__(self, values: TensorLike, indices: TensorLike, dense_shape: TensorLike = None) -> None:
        self.values, self.indices, self.dense_shape = values, indices, dense_shape

    @property
    def name(self) -> str:
        return self.values.name

    @property
    def device(self) -> str:
        return self.values.device

    def _components(self) -> list[Tensor]:
        return [self.values, self.indices] + ([] if self.dense_shape is None else [self.dense_shape])

    def _from_components(self, parts: Sequence[Any]) -> IndexedSlices:
        return IndexedSlices(*parts)

    def _fetched(self, parts: Sequence[Any]) -> IndexedSlicesValue:
        return IndexedSlicesValue(*[*parts, None][:3])

    def _to_tensor(self, dtype: DType | None = None, name: str | None = None, as_ref: bool = False) -> Tensor:
        if self.dense_shape is None:
            raise ValueError(f"Tensor conversion requested for IndexedSlices without dense_shape: {self}")
        rows = convert_to_tensor(self.dense_shape)[0]
        return apply_op("UnsortedSegmentSum", [self.values, self.indices, rows], name=name)

    def __neg__(self) -> IndexedSlices:
        return IndexedSlices(-self.values, self.indices, self.dense_shape)

    def __str__(self) -> str:
        dense_shape = "" if self.dense_shape is None else f", dense_shape={self.dense_shape}"
        return f"IndexedSlices(indices={self.indices}, values={self.values}{dense_shape})"


class SparseTensor(_Composite):
    """A tensor of shape `dense_shape` that holds `values` at the coordinates `indices`."""

    def __init__(self, indices: TensorLike, values: TensorLike, dense_shape: TensorLike) -> None:
        with name_scope(None, "SparseTensor", [indices, values, dense_shape]):
            self.indices = convert_to_tensor(indices, dtypes.int64, "indices")
            self.values = convert_to_tensor(values, name="values")
            self.dense_shape = convert_to_tensor(dense_shape, dtypes.int64, "dense_shape")
        (count,) = merge_dims(self.values.dims, (None,)) or ()
        (rank,) = merge_dims(self.dense_shape.dims, (None,)) or ()
        merge_dims(self.indices.dims, (count, rank))

    @classmethod
    def from_value(cls, sparse_tensor_value: Any) -> SparseTensor:
        if not isinstance(sparse_tensor_value, (SparseTensor, SparseTensorValue)):
            raise TypeError(f"Neither a SparseTensor nor SparseTensorValue: {sparse_tensor_value}.")
        return cls(sparse_tensor_value.indices, sparse_tensor_value.values, sparse_tensor_value.dense_shape)

    @property
    def shape(self) -> TensorShape:
        return TensorShape(static_dims(self.dense_shape))

    def get_shape(self) -> TensorShape:
        return self.shape

    def consumers(self) -> list[Operation]:
        return list(dict.fromkeys(op for part in self._components() for op in part.consumers()))

    def eval(self, feed_dict: Any = None, session: Any = None) -> SparseTensorValue:
        return session_for(self.graph, session, "evaluate tensor using `eval()`").run(self, feed_dict)

    def _components(self) -> list[Tensor]:
        return [self.indices, self.values, self.dense_shape]

    def _from_components(self, parts: Sequence[Any]) -> SparseTensor:
        return SparseTensor(*parts)

    def _fetched(self, parts: Sequence[Any]) -> SparseTensorValue:
        return SparseTensorValue(*parts)

    def __str__(self) -> str:
        return f"SparseTensor(indices={self.indices}, values={self.values}, dense_shape={self.dense_shape})"

    __mul__ = sparse_operator("__mul__")
    __div__ = sparse_operator("__div__")
    __truediv__ = sparse_operator("__truediv__")


# `register_dense_tensor_like_type` adds to these.
DENSE_TYPES: list[type] = [Tensor, VariableLike]


def is_tensor(x: Any) -> bool:
    """Whether `x` is a tensor, a variable, one of the sparse kinds, or says that it `is_tensor_like`."""
    return isinstance(x, (TensorKind, *DENSE_TYPES)) or bool(getattr(x, "is_tensor_like", False))


def checked_dtype(value: Any, dtype: Any) -> Any:
    if dtype and not dtypes.as_dtype(dtype).is_compatible_with(value.dtype):
        raise ValueError(
            f"Tensor conversion requested dtype {dtypes.as_dtype(dtype).name} "
            f"for Tensor with dtype {value.dtype.name}: {value}"
        )
    return value


def convert_to_tensor_or_indexed_slices(value: Any, dtype: Any = None, name: str | None = None) -> Any:
    return (
        checked_dtype(value, dtype)
        if isinstance(value, _Composite)
        else convert_to_tensor(value, dtype, name)
    )


def convert_to_tensor_or_sparse_tensor(value: Any, dtype: Any = None, name: str | None = None) -> Any:
    if isinstance(value, SparseTensorValue):
        value = SparseTensor.from_value(value)
    return (
        checked_dtype(value, dtype)
        if isinstance(value, SparseTensor)
        else convert_to_tensor(value, dtype, name)
    )
