"""The base of the built-in operators, which derives the shape from their parts."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, TensorShape, VariableLike, convert_to_tensor, static_value
from evergraph.graph.module import Module
from evergraph.ops.core import broadcast_dims
from evergraph.ops.linalg.operators.base import Hints, LinearOperator, maybe_adjoint

Part = Tensor | LinearOperator
Side = int | Tensor


def _shape_of(part: Part) -> Tensor:
    return part.shape_tensor() if isinstance(part, LinearOperator) else ops.shape(part)


def size_of(part: Part, axis: int) -> Side:
    """One size of a tensor or an operator, as an integer if it is known."""
    size = None if part.shape.ndims is None else part.shape.as_list()[axis]
    return _shape_of(part)[axis] if size is None else size


def as_side(value: TensorLike, name: str) -> Side:
    """A number of rows or columns that the user gave."""
    side = convert_to_tensor(value, name=name)
    if not side.dtype.is_integer:
        raise TypeError(f"Argument {name} must be integer type. Found: {side.dtype.name}")
    known = static_value(side)
    if side.rank or (known is not None and known < 0):
        raise ValueError(f"Argument {name} must be a non-negative 0-D Tensor. Found: {value}")
    return ops.cast(side, "int32") if known is None else int(known)


def as_part(value: TensorLike, name: str, rank: int) -> Tensor:
    """An argument with at least `rank` axes. One that can change stays as it is, to be read at each use."""
    can_change = isinstance(value, VariableLike) or (isinstance(value, Module) and hasattr(value, "dtype"))
    tensor: Any = value if can_change else convert_to_tensor(value, name=name)
    if tensor.shape.ndims is not None and tensor.shape.ndims < rank:
        raise ValueError(f"Argument {name} must have at least {rank} dimensions. Found: {tensor}")
    return tensor


class AssembledOperator(LinearOperator):
    """An operator whose batch shape is the broadcast of its parts', each without its last few axes."""

    def __init__(
        self,
        parts: Sequence[tuple[Part, int]],
        rows: Side,
        columns: Side,
        hints: Hints,
        name: str,
        dtype: Any = None,
    ) -> None:
        found = {part.dtype.base_dtype for part, _ in parts}
        if len(found) != 1:
            raise TypeError(
                f"Expected all operators to have the same dtype. Found {sorted(each.name for each in found)}"
            )
        parents = [part for part, _ in parts if not isinstance(part, LinearOperator)]
        super().__init__(dtype or found.pop(), parents, *hints, name)
        self._parts, self._rows, self._columns = parts, rows, columns
        batches = (
            None if part.shape.ndims is None else tuple(part.shape.as_list()[: part.shape.ndims - own])
            for part, own in parts
        )
        batch = functools.reduce(broadcast_dims, batches)
        sides = [side if isinstance(side, int) else None for side in (rows, columns)]
        self._static_shape = TensorShape(None if batch is None else [*batch, *sides])

    def _shape(self) -> TensorShape:
        return self._static_shape

    def _shape_tensor(self) -> Tensor:
        batches = (_shape_of(part)[: -own or None] for part, own in self._parts)
        return ops.concat(
            [functools.reduce(ops.broadcast_dynamic_shape, batches), [self._rows, self._columns]], 0
        )

    def _matmul(self, x: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Tensor:
        return self._apply(maybe_adjoint(x, adjoint_arg), adjoint)

    def _solve(self, rhs: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Tensor:
        return self._apply_inverse(maybe_adjoint(rhs, adjoint_arg), adjoint)

    def _apply(self, x: Tensor, adjoint: bool) -> Tensor:
        raise NotImplementedError(f"{type(self).__name__} must define _apply.")

    def _apply_inverse(self, x: Tensor, adjoint: bool) -> Tensor:
        return super()._solve(x, adjoint)


class SpectralOperator(AssembledOperator):
    """An operator whose eigenvalues are at hand, and give its determinant."""

    def _eigenvalues(self) -> Tensor:
        return self.diag_part()

    def _determinant(self) -> Tensor:
        return ops.cast(ops.reduce_prod(self._eigenvalues(), -1), self.dtype)

    def _log_abs_determinant(self) -> Tensor:
        return ops.cast(ops.reduce_sum(ops.log(ops.abs(self._eigenvalues())), -1), self.dtype)

    def _assert_non_singular(self) -> Any:
        return ops.assert_positive(
            ops.abs(self._eigenvalues()), message="Singular operator: an eigenvalue is zero."
        )
