"""Operators made from others: adjoints, inverses, products and low-rank updates."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterable

from evergraph import ops
from evergraph.graph import Tensor, TensorLike
from evergraph.ops.linalg.matrices import adjoint as adjoint_of, identity_like
from evergraph.ops.linalg.operators.assembled import AssembledOperator, Part, as_part, size_of
from evergraph.ops.linalg.operators.base import Hint, Hints, LinearOperator
from evergraph.ops.linalg.operators.diagonal import LinearOperatorDiag, LinearOperatorIdentity
from evergraph.ops.linalg.operators.explicit import LinearOperatorFullMatrix


def listed(operators: Iterable[LinearOperator]) -> list[LinearOperator]:
    result = list(operators)
    if not result:
        raise ValueError("Expected a non-empty list of operators.")
    return result


def common_hints(operators: list[LinearOperator]) -> Hints:
    """The hints that hold for every one of the operators."""
    return Hints(
        *(all(getattr(each, "is_" + field) for each in operators) or None for field in Hints._fields)
    )


class LinearOperatorAdjoint(AssembledOperator):
    """The conjugate transpose of an operator."""

    def __init__(
        self,
        operator: LinearOperator,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str | None = None,
    ) -> None:
        self.operator = operator
        hints = Hints(is_non_singular, is_self_adjoint, is_positive_definite, is_square)
        hints = hints.implying(f"The adjoint of {operator.name}", **operator._hints._asdict())
        rows, columns = size_of(operator, -1), size_of(operator, -2)
        super().__init__([(operator, 2)], rows, columns, hints, name or f"{operator.name}_adjoint")

    def _apply(self, x: Tensor, adjoint: bool) -> Tensor:
        return self.operator.matmul(x, not adjoint)

    def _apply_inverse(self, x: Tensor, adjoint: bool) -> Tensor:
        return self.operator.solve(x, not adjoint)

    def _to_dense(self) -> Tensor:
        return adjoint_of(self.operator.to_dense())

    def _determinant(self) -> Tensor:
        return ops.conj(self.operator.determinant())

    def _log_abs_determinant(self) -> Tensor:
        return self.operator.log_abs_determinant()

    def _adjoint(self) -> LinearOperator:
        return self.operator


class LinearOperatorInversion(AssembledOperator):
    """The inverse of an operator."""

    def __init__(
        self,
        operator: LinearOperator,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str | None = None,
    ) -> None:
        if False in (operator.is_non_singular, operator.is_square, is_non_singular):
            raise ValueError(f"Cannot invert {operator.name}: it is singular, or is not square.")
        self.operator = operator
        hints = Hints(is_non_singular, is_self_adjoint, is_positive_definite, is_square)
        hints = hints.implying(f"The inverse of {operator.name}", **operator._hints._asdict())
        side = size_of(operator, -1)
        super().__init__([(operator, 2)], side, side, hints, name or f"{operator.name}_inv")

    def _apply(self, x: Tensor, adjoint: bool) -> Tensor:
        return self.operator.solve(x, adjoint)

    def _apply_inverse(self, x: Tensor, adjoint: bool) -> Tensor:
        return self.operator.matmul(x, adjoint)

    def _determinant(self) -> Tensor:
        return 1 / self.operator.determinant()

    def _log_abs_determinant(self) -> Tensor:
        return -self.operator.log_abs_determinant()

    def _inverse(self) -> LinearOperator:
        return self.operator


class LinearOperatorComposition(AssembledOperator):
    """The product of operators. The last of them acts first."""

    def __init__(
        self,
        operators: Iterable[LinearOperator],
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str | None = None,
    ) -> None:
        self.operators = factors = listed(operators)
        for left, right in itertools.pairwise(factors):
            left.domain_dimension.assert_is_compatible_with(right.range_dimension)
        hints = Hints(is_non_singular, is_self_adjoint, is_positive_definite, is_square)
        hints = hints.implying("A product of such operators", non_singular=common_hints(factors).non_singular)
        rows, columns = size_of(factors[0], -2), size_of(factors[-1], -1)
        name = name or "_o_".join(factor.name for factor in factors)
        super().__init__([(factor, 2) for factor in factors], rows, columns, hints, name)

    def _apply(self, x: Tensor, adjoint: bool) -> Tensor:
        for factor in self.operators if adjoint else self.operators[::-1]:
            x = factor.matmul(x, adjoint)
        return x

    def _apply_inverse(self, x: Tensor, adjoint: bool) -> Tensor:
        for factor in self.operators[::-1] if adjoint else self.operators:
            x = factor.solve(x, adjoint)
        return x

    def _determinant(self) -> Tensor:
        return functools.reduce(ops.multiply, (factor.determinant() for factor in self.operators))

    def _log_abs_determinant(self) -> Tensor:
        return functools.reduce(ops.add, (factor.log_abs_determinant() for factor in self.operators))


class LinearOperatorLowRankUpdate(AssembledOperator):
    """`base_operator + u @ diag(diag_update) @ adjoint(v)`, where `v` defaults to `u`."""

    def __init__(
        self,
        base_operator: LinearOperator,
        u: TensorLike,
        diag_update: TensorLike = None,
        v: TensorLike = None,
        is_diag_update_positive: Hint = None,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str = "LinearOperatorLowRankUpdate",
    ) -> None:
        self.base_operator, self.u = base_operator, as_part(u, "u", 2)
        self.v = self.u if v is None else as_part(v, "v", 2)
        self.diag_update = None if diag_update is None else as_part(diag_update, "diag_update", 1)
        self.is_diag_update_positive = diag_update is None or is_diag_update_positive
        self.diag_operator: LinearOperator
        if diag_update is None:
            self.diag_operator = LinearOperatorIdentity(size_of(self.u, -1), dtype=self.u.dtype)
        else:
            self.diag_operator = LinearOperatorDiag(
                self.diag_update, is_positive_definite=is_diag_update_positive
            )
        base_operator.range_dimension.assert_is_compatible_with(self.u.shape[-2])
        base_operator.domain_dimension.assert_is_compatible_with(self.v.shape[-2])

        hints = Hints(is_non_singular, is_self_adjoint, is_positive_definite, is_square)
        if v is None and base_operator.is_self_adjoint and not base_operator.dtype.is_complex:
            positive = (base_operator.is_positive_definite and self.is_diag_update_positive) or None
            hints = hints.implying("Such a symmetric update", self_adjoint=True, positive_definite=positive)
        parts: list[tuple[Part, int]] = [
            (base_operator, 2),
            (self.u, 2),
            (self.v, 2),
            (self.diag_operator, 2),
        ]
        super().__init__(parts, size_of(base_operator, -2), size_of(base_operator, -1), hints, name)

    def _factors(self, adjoint: bool) -> tuple[Tensor, Tensor]:
        """The left and right of `left @ adjoint(right)`, which is the update or its adjoint."""
        scaled = self.u * ops.expand_dims(self.diag_operator.diag_part(), -2)
        return (self.v, scaled) if adjoint else (scaled, self.v)

    def _capacitance(self, adjoint: bool = False) -> LinearOperator:
        """The small matrix that the Woodbury identity inverts in place of the whole."""
        left, right = self._factors(adjoint)
        inner = ops.matmul(right, self.base_operator.solve(left, adjoint), adjoint_a=True)
        return LinearOperatorFullMatrix(identity_like(inner) + inner)

    def _apply(self, x: Tensor, adjoint: bool) -> Tensor:
        left, right = self._factors(adjoint)
        return self.base_operator.matmul(x, adjoint) + ops.matmul(left, ops.matmul(right, x, adjoint_a=True))

    def _apply_inverse(self, x: Tensor, adjoint: bool) -> Tensor:
        left, right = self._factors(adjoint)
        rough = self.base_operator.solve(x, adjoint)
        weights = self._capacitance(adjoint).solve(ops.matmul(right, rough, adjoint_a=True))
        return rough - self.base_operator.solve(ops.matmul(left, weights), adjoint)

    def _determinant(self) -> Tensor:
        return self.base_operator.determinant() * self._capacitance().determinant()

    def _log_abs_determinant(self) -> Tensor:
        return self.base_operator.log_abs_determinant() + self._capacitance().log_abs_determinant()
