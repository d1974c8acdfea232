"""Static shapes: plain `Dims` inside evergraph, and `TensorShape` for users."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, ClassVar, TypeAlias

from evergraph.errors import OperatorNotAllowedInGraphError
from evergraph.graph.dimension import Dimension as Dimension, as_size, dimension_value as dimension_value

Dims: TypeAlias = tuple[int | None, ...] | None


def as_dims(shape: Any) -> Dims:
    """Plain Dims from a TensorShape, a TensorShapeProto, a sequence of sizes, one size or None."""
    if shape is None:
        return None
    if isinstance(shape, TensorShape):
        return shape._dims
    if isinstance(shape, str | bytes):
        raise TypeError(f"A string has ambiguous TensorShape; wrap {shape!r} in a list")
    if hasattr(shape, "unknown_rank"):
        if shape.unknown_rank:
            return None
        return tuple(None if dim.size == -1 else as_size(dim.size) for dim in shape.dim)
    try:
        sizes = iter(shape)
    except OperatorNotAllowedInGraphError:
        raise
    except TypeError:
        return (as_size(shape),)
    return tuple([size if type(size) is int and size >= 0 else as_size(size) for size in sizes])


def format_dims(dims: Dims) -> str:
    """A shape as TensorFlow prints it, such as `(?, 3)`."""
    return "<unknown>" if dims is None else str(dims).replace("None", "?")


def compatible_dims(a: Dims, b: Dims) -> bool:
    """Whether some fully known shape fits both."""
    if a is None or b is None or a == b:
        return True
    return len(a) == len(b) and all(x is None or y is None or x == y for x, y in zip(a, b, strict=True))


def _conflict(a: tuple[int | None, ...], b: tuple[int | None, ...]) -> str:
    if len(a) != len(b):
        return f"Shapes must be equal rank, but are {len(a)} and {len(b)}"
    axis = next(axis for axis, sizes in enumerate(zip(a, b)) if len({*sizes} - {None}) > 1)
    return f"Dimension {axis} in both shapes must be equal, but are {a[axis]} and {b[axis]}"


def merge_dims(a: Dims, b: Dims) -> Dims:
    """All that either shape knows. Raises ValueError when they conflict."""
    if a is None or a == b:
        return b
    if b is None:
        return a
    if not compatible_dims(a, b):
        raise ValueError(
            f"Shapes {format_dims(a)} and {format_dims(b)} are not compatible. {_conflict(a, b)}"
        )
    return tuple([y if x is None else x for x, y in zip(a, b, strict=True)])


class TensorShape:
    """A shape whose sizes, or even whose rank, may be unknown.

    Its elements are `Dimension` objects, or plain sizes after `enable_v2_tensorshape()`.
    """

    __slots__ = ("_dims", "_shared")
    _v2_behavior: ClassVar[bool] = False

    def __init__(self, dims: Any) -> None:
        self._dims: Dims = as_dims(dims)
        # An unknown size equals only the same Dimension object, so slices and copies share those.
        self._shared: list[Dimension] | None = None
        if self._dims is not None and None in self._dims:
            given = dims.dims if isinstance(dims, TensorShape) else dims
            sizes = given if isinstance(given, list | tuple) else self._dims
            self._shared = [size if isinstance(size, Dimension) else Dimension(size) for size in sizes]

    @property
    def rank(self) -> int | None:
        """The number of axes, or None."""
        return None if self._dims is None else len(self._dims)

    ndims = rank

    @property
    def dims(self) -> list[Dimension] | None:
        """The sizes as Dimension objects, or None if the rank is unknown."""
        return None if self._dims is None else list(self._shared or map(Dimension, self._dims))

    def as_list(self) -> list[int | None]:
        """The plain sizes. Raises ValueError if the rank is unknown."""
        return list(self._sizes("as_list() is not defined on an unknown TensorShape."))

    def as_proto(self) -> Any:
        """This shape as a TensorShapeProto."""
        from tensorboard.compat.proto.tensor_shape_pb2 import TensorShapeProto

        if self._dims is None:
            return TensorShapeProto(unknown_rank=True)
        sizes = [-1 if size is None else size for size in self._dims]
        return TensorShapeProto(dim=[TensorShapeProto.Dim(size=size) for size in sizes])

    def is_fully_defined(self) -> bool:
        """Whether every size is known."""
        return self._dims is not None and None not in self._dims

    def assert_is_fully_defined(self) -> None:
        """Raise ValueError unless every size is known."""
        if not self.is_fully_defined():
            raise ValueError(f"Shape {self} is not fully defined")

    def num_elements(self) -> int | None:
        """The product of the sizes, or None if any is unknown."""
        return math.prod(map(int, self)) if self.is_fully_defined() else None

    def is_compatible_with(self, other: Any) -> bool:
        """Whether some fully known shape fits both."""
        return compatible_dims(self._dims, as_dims(other))

    def assert_is_compatible_with(self, other: Any) -> None:
        """Raise ValueError if no shape fits both."""
        if not self.is_compatible_with(other):
            raise ValueError(f"Shapes {self} and {other} are incompatible")

    def merge_with(self, other: Any) -> TensorShape:
        """All that either shape knows. Raises ValueError when they conflict."""
        return TensorShape(merge_dims(self._dims, as_dims(other)))

    def most_specific_compatible_shape(self, other: Any) -> TensorShape:
        """Only what the two shapes agree on."""
        a, b = self._dims, as_dims(other)
        if a is None or b is None or len(a) != len(b):
            return TensorShape(None)
        return TensorShape([x if x == y else None for x, y in zip(a, b, strict=True)])

    def concatenate(self, other: Any) -> TensorShape:
        """These axes, then those of `other`."""
        a, b = self.dims, as_shape(other).dims
        return TensorShape(None if a is None or b is None else a + b)

    def assert_same_rank(self, other: Any) -> None:
        """Raise ValueError if the ranks are known to differ."""
        other = as_shape(other)
        if None not in (self.rank, other.rank) and self.rank != other.rank:
            raise ValueError(f"Shapes {self} and {other} must have the same rank")

    def assert_has_rank(self, rank: int) -> None:
        """Raise ValueError if the rank is known to be another."""
        if self.rank not in (None, rank):
            raise ValueError(f"Shape {self} must have rank {rank}")

    def with_rank(self, rank: int | None) -> TensorShape:
        """This shape, with its rank checked or filled in."""
        if rank is None:
            return self
        self.assert_has_rank(rank)
        return unknown_shape(rank) if self._dims is None else TensorShape(self._dims)

    def with_rank_at_least(self, rank: int) -> TensorShape:
        """This shape, unless it is known to have fewer axes."""
        if self._dims is not None and len(self._dims) < rank:
            raise ValueError(f"Shape {self} must have rank at least {rank}")
        return self

    def with_rank_at_most(self, rank: int) -> TensorShape:
        """This shape, unless it is known to have more axes."""
        if self._dims is not None and len(self._dims) > rank:
            raise ValueError(f"Shape {self} must have rank at most {rank}")
        return self

    def _sizes(self, complaint: str) -> tuple[int | None, ...]:
        if self._dims is None:
            raise ValueError(complaint)
        return self._dims

    def _element(self, size: int | None) -> Any:
        return size if self._v2_behavior else Dimension(size)

    def __len__(self) -> int:
        return len(self._sizes("Cannot take the length of shape with unknown rank."))

    def __bool__(self) -> bool:
        return self._dims is not None

    def __iter__(self) -> Iterator[Any]:
        sizes = self._sizes("Cannot iterate over a shape with unknown rank.")
        return iter(sizes if self._v2_behavior else self._shared or map(Dimension, sizes))

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, slice):
            if self._shared and not self._v2_behavior:
                return self._shared[key]
            return self._element(None if self._dims is None else self._dims[key])
        if self._dims is not None:
            return TensorShape((self._shared or self._dims)[key])
        if key.step is not None:
            raise ValueError("Steps are not yet handled for a shape with unknown rank")
        start = key.start or 0
        if key.stop is None or start < 0 or key.stop < 0:
            return unknown_shape()
        return unknown_shape(key.stop - start)

    def __add__(self, other: Any) -> TensorShape:
        return self.concatenate(other)

    def __radd__(self, other: Any) -> TensorShape:
        return as_shape(other).concatenate(self)

    def __eq__(self, other: object) -> bool:
        try:
            shape = as_shape(other)
        except TypeError:
            return NotImplemented
        return self._dims == shape._dims and self._shared == shape._shared

    def __ne__(self, other: object) -> bool:
        try:
            dims = as_dims(other)
        except TypeError:
            return NotImplemented
        if self._dims is None or dims is None:
            raise ValueError("The inequality of unknown TensorShapes is undefined.")
        return not self == other

    def __reduce__(self) -> tuple[type[TensorShape], tuple[Dims]]:
        return TensorShape, (self._dims,)

    def __repr__(self) -> str:
        return f"TensorShape({None if self._dims is None else list(self)})"

    def __str__(self) -> str:
        if self._v2_behavior and self._dims is not None:
            return str(self._dims)
        return format_dims(self._dims)


def as_shape(shape: Any) -> TensorShape:
    """Wrap a shape, unless it is a TensorShape already."""
    return shape if isinstance(shape, TensorShape) else TensorShape(shape)


def unknown_shape(rank: int | None = None, ndims: int | None = None) -> TensorShape:
    """A shape of which at most the rank is known. `ndims` is the older name for `rank`."""
    rank = ndims if rank is None else rank
    return TensorShape(None if rank is None else [None] * rank)


def dimension_at_index(shape: TensorShape, index: int) -> Dimension:
    """One size as a Dimension, under either shape behaviour."""
    return Dimension(shape[index])


def enable_v2_tensorshape() -> None:
    """Make the elements of every TensorShape plain integers and None."""
    TensorShape._v2_behavior = True


def disable_v2_tensorshape() -> None:
    """Make the elements of every TensorShape Dimension objects, which is the default."""
    TensorShape._v2_behavior = False
