"""Descriptions of values by dtype and static shape, for the signatures of datasets and functions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from evergraph.graph import dtypes
from evergraph.graph.composites import IndexedSlices, IndexedSlicesValue, SparseTensor, SparseTensorValue
from evergraph.graph.shapes import TensorShape
from evergraph.graph.tensor import Tensor


class TypeSpec:
    """What a set of values have in common. Two specs are equal if their types and `_serialize()` are."""

    value_type: ClassVar[type]

    def _serialize(self) -> tuple[Any, ...]:
        """The constructor's arguments."""
        raise NotImplementedError(f"{type(self).__name__} is a TypeSpec that lacks _serialize().")

    def is_compatible_with(self, spec_or_value: Any) -> bool:
        """Whether some value fits both."""
        other = spec_or_value if isinstance(spec_or_value, TypeSpec) else spec_of(spec_or_value)
        try:
            self._combined(other, TensorShape.merge_with)
        except ValueError:
            return False
        return True

    def most_specific_compatible_type(self, other: TypeSpec) -> Self:
        """The spec that keeps what the two agree on. Raises ValueError unless they differ only in shapes."""
        return self._combined(other, TensorShape.most_specific_compatible_shape)

    def _combined(self, other: TypeSpec, combine_shapes: Any) -> Self:
        def combine(ours: Any, theirs: Any) -> Any:
            if isinstance(ours, TensorShape):
                return combine_shapes(ours, theirs)
            if isinstance(ours, TypeSpec):
                return ours._combined(theirs, combine_shapes)
            if isinstance(ours, dict) and isinstance(theirs, dict) and ours.keys() == theirs.keys():
                return {key: combine(ours[key], theirs[key]) for key in ours}
            if isinstance(ours, tuple) and isinstance(theirs, tuple) and len(ours) == len(theirs):
                return tuple(map(combine, ours, theirs))
            if isinstance(ours, str | None) and isinstance(theirs, str | None):
                return ours if ours == theirs else None
            if ours != theirs:
                raise ValueError(f"Types are not compatible: {self!r} vs {other!r}")
            return ours

        if type(self) is not type(other):
            raise ValueError(f"No TypeSpec is compatible with both {self!r} and {other!r}")
        return type(self)(*combine(self._serialize(), other._serialize()))

    def __eq__(self, other: object) -> bool:
        # Partly unknown shapes are not equal to themselves, but their texts are.
        return type(self) is type(other) and repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash(repr(self))

    def __repr__(self) -> str:
        return f"{type(self).__name__}{self._serialize()!r}"


class BatchableTypeSpec(TypeSpec):
    """The spec of values that can be stacked along a new first axis."""


class TensorSpec(BatchableTypeSpec):
    """Dense tensors of one dtype and a partly known shape."""

    value_type = Tensor

    def __init__(self, shape: Any, dtype: Any = dtypes.float32, name: str | None = None) -> None:
        self.shape = TensorShape(shape)
        self.dtype = dtypes.as_dtype(dtype)
        self.name = name

    @classmethod
    def from_spec(cls, spec: TensorSpec, name: str | None = None) -> TensorSpec:
        return cls(spec.shape, spec.dtype, name or spec.name)

    @classmethod
    def from_tensor(cls, tensor: Tensor, name: str | None = None) -> TensorSpec:
        if not isinstance(tensor, Tensor):
            raise ValueError(f"`tensor` should be a tf.Tensor, not {type(tensor).__name__}")
        return cls(tensor.shape, tensor.dtype, name or (None if tensor.is_eager else tensor.op.name))

    def is_compatible_with(self, spec_or_tensor: Any) -> bool:
        """Only dtypes and shapes count, so names and bounds may differ."""
        other = spec_or_tensor if isinstance(spec_or_tensor, TypeSpec) else spec_of(spec_or_tensor)
        return (
            isinstance(other, TensorSpec)
            and self.dtype == other.dtype
            and self.shape.is_compatible_with(other.shape)
        )

    def _serialize(self) -> tuple[Any, ...]:
        return self.shape, self.dtype, self.name

    def __repr__(self) -> str:
        return f"TensorSpec(shape={self.shape}, dtype={self.dtype!r}, name={self.name!r})"


class BoundedTensorSpec(TensorSpec):
    """A `TensorSpec` with inclusive bounds, each of which broadcasts to the shape."""

    def __init__(
        self, shape: object, dtype: object, minimum: ArrayLike, maximum: ArrayLike, name: str | None = None
    ) -> None:
        super().__init__(shape, dtype, name)
        if minimum is None or maximum is None:
            raise ValueError(f"minimum and maximum must be provided; but saw '{minimum}' and '{maximum}'")
        self.minimum, self.maximum = (
            np.array(each, self.dtype.as_numpy_dtype) for each in (minimum, maximum)
        )
        for label, bound in ("minimum", self.minimum), ("maximum", self.maximum):
            bound.setflags(write=False)
            sizes = zip(reversed(bound.shape), reversed(self.shape.as_list() if self.shape.dims else []))
            if any(1 not in pair and pair[1] not in (None, pair[0]) for pair in sizes):
                raise ValueError(f"{label} is not compatible with shape: {bound.shape} and {self.shape}.")

    @classmethod
    def from_spec(cls, spec: TensorSpec) -> BoundedTensorSpec:  # type: ignore[override]
        """A spec with no bounds gets those of its dtype."""
        dtype = dtypes.as_dtype(spec.dtype)
        bounds = getattr(spec, "minimum", dtype.min), getattr(spec, "maximum", dtype.max)
        return cls(spec.shape, dtype, *bounds, spec.name)

    def _serialize(self) -> tuple[object, ...]:
        return self.shape, self.dtype, self.minimum, self.maximum, self.name

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, BoundedTensorSpec)
            and TensorSpec.from_spec(self) == TensorSpec.from_spec(other)
            and np.allclose(self.minimum, other.minimum)
            and np.allclose(self.maximum, other.maximum)
        )

    def __hash__(self) -> int:
        return hash((str(self.shape), self.dtype))

    def __repr__(self) -> str:
        return f"Bounded{super().__repr__()[:-1]}, minimum={self.minimum!r}, maximum={self.maximum!r})"


class SparseTensorSpec(BatchableTypeSpec):
    """Sparse tensors of one dtype and a partly known dense shape."""

    value_type = SparseTensor

    def __init__(self, shape: Any = None, dtype: Any = dtypes.float32) -> None:
        self.shape = TensorShape(shape)
        self.dtype = dtypes.as_dtype(dtype)

    @classmethod
    def from_value(cls, value: SparseTensor | SparseTensorValue) -> SparseTensorSpec:
        if isinstance(value, SparseTensor):
            return cls(value.shape, value.dtype)
        if not isinstance(value, SparseTensorValue):
            raise TypeError(f"Expected SparseTensor or SparseTensorValue, got {type(value).__name__}")
        return cls(value.dense_shape, np.asarray(value.values).dtype)

    def _serialize(self) -> tuple[Any, ...]:
        return self.shape, self.dtype


class IndexedSlicesSpec(TypeSpec):
    """Slices of tensors of one dtype and a partly known shape. A dense shape needs its dtype given."""

    value_type = IndexedSlices

    def __init__(
        self,
        shape: Any = None,
        dtype: Any = dtypes.float32,
        indices_dtype: Any = dtypes.int64,
        dense_shape_dtype: Any = None,
        indices_shape: Any = None,
    ) -> None:
        self.shape, self.dtype = TensorShape(shape), dtypes.as_dtype(dtype)
        self._indices_dtype = dtypes.as_dtype(indices_dtype)
        self._dense_shape_dtype = None if dense_shape_dtype is None else dtypes.as_dtype(dense_shape_dtype)
        self._indices_shape = TensorShape(indices_shape).with_rank(1)

    def _serialize(self) -> tuple[Any, ...]:
        return self.shape, self.dtype, self._indices_dtype, self._dense_shape_dtype, self._indices_shape

    @property
    def _component_specs(self) -> tuple[TensorSpec, ...]:
        values = TensorSpec(self._indices_shape.concatenate(self.shape[1:]), self.dtype)
        parts = values, TensorSpec(self._indices_shape, self._indices_dtype)
        if self._dense_shape_dtype is None:
            return parts
        return *parts, TensorSpec([self.shape.ndims], self._dense_shape_dtype)

    def _to_components(self, value: IndexedSlices) -> tuple[Tensor, ...]:
        return tuple(value._components())

    def _from_components(self, tensor_list: Sequence[Any]) -> IndexedSlices | IndexedSlicesValue:
        if all(isinstance(part, np.ndarray) for part in tensor_list):
            return IndexedSlicesValue(*[*tensor_list, None][:3])
        return IndexedSlices(*tensor_list)


def spec_of(value: Any) -> TypeSpec:
    """The spec of a tensor, an array, a sparse tensor or an object with a `_type_spec`."""
    if isinstance(value, SparseTensor | SparseTensorValue):
        return SparseTensorSpec.from_value(value)
    if isinstance(value, IndexedSlices):
        shape = TensorShape([None]).concatenate(value.values.shape[1:])
        shape_dtype = getattr(value.dense_shape, "dtype", None)
        return IndexedSlicesSpec(shape, value.dtype, value.indices.dtype, shape_dtype, value.indices.shape)
    if hasattr(value, "_type_spec"):
        spec: TypeSpec = value._type_spec
        return spec
    if not (hasattr(value, "shape") and hasattr(value, "dtype")):
        raise TypeError(f"Could not build a TypeSpec for {value!r} with type {type(value).__name__}")
    return TensorSpec(value.shape, dtypes.as_dtype(value.dtype).base_dtype)
