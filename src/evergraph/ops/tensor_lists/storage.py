"""The value behind a TensorList's handle."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import torch

from evergraph import errors
from evergraph.graph import Dims, DType, TensorShape, dtypes, merge_dims
from evergraph.ops.core import Value, require, torch_dtype
from evergraph.ops.core.shape_rules import is_fully_defined

# Elements are kept in pages, so that a loop's write copies one page and not the whole list.
_PAGE = 256

Pages = tuple[tuple[Value, ...], ...]


def paged(items: Iterable[Value]) -> Pages:
    rest = iter(items)
    return tuple(iter(lambda: tuple(itertools.islice(rest, _PAGE)), ()))


def unset(count: int) -> Pages:
    full, rest = divmod(count, _PAGE)
    return ((None,) * _PAGE,) * full + paged([None] * rest)


@dataclass(frozen=True, eq=False, slots=True)
class TensorList:
    """A list that never changes: each op makes a new one. None stands for an element that was not set."""

    dtype: DType
    element_dims: Dims
    pages: Pages = ()
    capacity: int = -1
    # As a tensor, and so as an element of another list, a list is a scalar.
    shape: ClassVar[tuple[int, ...]] = ()
    ndim: ClassVar[int] = 0

    @property
    def length(self) -> int:
        return (len(self.pages) - 1) * _PAGE + len(self.pages[-1]) if self.pages else 0

    def items(self) -> list[Value]:
        return list(itertools.chain.from_iterable(self.pages))

    def holding(self, items: Iterable[Value]) -> TensorList:
        return replace(self, pages=paged(items))

    def at(self, index: int) -> Value:
        message = "Trying to access element {} in a list with {} elements."
        require(0 <= index < self.length, message, index, self.length)
        return self.pages[index // _PAGE][index % _PAGE]

    def with_item(self, index: int, item: Value) -> TensorList:
        """`index` may be the length, which appends."""
        self.check_shape(tuple(item.shape))
        number, place = divmod(index, _PAGE)
        page = self.pages[number] if number < len(self.pages) else ()
        pages = (*self.pages[:number], (*page[:place], item, *page[place + 1 :]), *self.pages[number + 1 :])
        return TensorList(self.dtype, self.element_dims, pages, self.capacity)

    def without_last(self) -> TensorList:
        return replace(self, pages=self.pages[:-1] + paged(self.pages[-1][:-1]))

    @classmethod
    def __torch_function__(
        cls, function: object, types: object, args: tuple[TensorList], kwargs: object = None
    ) -> TensorList:
        """For `ZerosLike`, which gradients take of lists. Elements keep their shapes."""
        if function is not torch.zeros_like:
            raise errors.UnimplementedError.of("This op cannot take a TensorList.")
        return args[0].holding(None if item is None else _zeros_like(item) for item in args[0].items())

    def __add__(self, other: TensorList) -> TensorList:
        """For `AddN`. An element that is not set counts as zeros."""
        other.check_dtype(self.dtype)
        message = "Trying to add two lists of tensors with different lengths: {} and {}"
        require(self.length == other.length, message, self.length, other.length)
        pairs = zip(self.items(), other.items())
        sums = paged(b if a is None else a if b is None else a + b for a, b in pairs)
        return TensorList(self.dtype, self.check_shape(other.element_dims), sums)

    add_ = __add__

    def check_dtype(self, dtype: DType) -> None:
        message = "Invalid data types; op elements {} but list elements {}"
        require(dtype is self.dtype, message, dtype.name, self.dtype.name)

    def check_shape(self, dims: Dims) -> Dims:
        """What `dims` and the list's element shape say together."""
        return dims if dims == self.element_dims else merged(self.element_dims, dims)

    def zeros(self, dims: Dims, device: torch.device) -> Value:
        if not is_fully_defined(dims):
            raise errors.InvalidArgumentError.of(
                "Tried to read from a list that is empty or holds only uninitialized tensors, and whose "
                f"element_shape is not fully defined: {TensorShape(dims)}"
            )
        if self.dtype is dtypes.string:
            return np.full(dims, b"", object)
        return torch.zeros(dims, dtype=torch_dtype(self.dtype), device=device)


def _zeros_like(item: Value) -> Value:
    return np.full_like(item, b"") if isinstance(item, np.ndarray) else torch.zeros_like(item)


def merged(known: Dims, other: Dims) -> Dims:
    try:
        return merge_dims(known, other)
    except ValueError:
        raise errors.InvalidArgumentError.of(
            f"Incompatible shapes in a list: {TensorShape(other)} against {TensorShape(known)}"
        ) from None
