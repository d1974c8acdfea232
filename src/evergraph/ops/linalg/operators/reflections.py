"""Householder reflections as an operator."""

from __future__ import annotations

from evergraph import ops
from evergraph.graph import Tensor, TensorLike
from evergraph.ops.linalg.operators.assembled import SpectralOperator, as_part, size_of
from evergraph.ops.linalg.operators.base import Hint, Hints, LinearOperator


class LinearOperatorHouseholder(SpectralOperator):
    """Reflections in the hyperplanes that are normal to `reflection_axis`."""

    def __init__(
        self,
        reflection_axis: TensorLike,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str = "LinearOperatorHouseholder",
    ) -> None:
        self.reflection_axis = axis = as_part(reflection_axis, "reflection_axis", 1)
        hints = Hints(is_non_singular, is_self_adjoint, is_positive_definite, is_square)
        hints = hints.implying("A Householder operator", self_adjoint=True, positive_definite=False)
        super().__init__([(axis, 1)], size_of(axis, -1), size_of(axis, -1), hints, name)

    def _apply(self, x: Tensor, adjoint: bool) -> Tensor:
        axis = ops.expand_dims(self.reflection_axis, -1)
        along = ops.matmul(axis, x, adjoint_a=True) / ops.matmul(axis, axis, adjoint_a=True)
        return x - 2 * axis * along

    def _apply_inverse(self, x: Tensor, adjoint: bool) -> Tensor:
        return self._apply(x, adjoint)

    def _inverse(self) -> LinearOperator:
        return self

    def _eigenvalues(self) -> Tensor:
        ones = ops.ones_like(self.reflection_axis)
        return ops.concat([-ones[..., :1], ones[..., 1:]], -1)
