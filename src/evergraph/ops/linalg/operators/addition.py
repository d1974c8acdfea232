"""The sum of operators, as the most special kind of operator that can hold it."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Iterable
from typing import Any

from evergraph.graph import name_scope
from evergraph.ops.linalg.operators.base import Hints, LinearOperator
from evergraph.ops.linalg.operators.diagonal import LinearOperatorDiag, LinearOperatorScaledIdentity
from evergraph.ops.linalg.operators.explicit import LinearOperatorFullMatrix, LinearOperatorLowerTriangular


def add_operators(
    operators: Iterable[LinearOperator],
    operator_name: str | None = None,
    addition_tiers: None = None,
    name: str | None = None,
) -> list[LinearOperator]:
    """A list of one operator, which is the sum."""
    terms = list(operators)
    if addition_tiers is not None:
        raise NotImplementedError("evergraph's add_operators does not take addition_tiers")
    if not terms:
        raise ValueError("Argument 'operators' must contain at least one operator.")
    if not all(isinstance(term, LinearOperator) for term in terms):
        raise TypeError(f"Argument 'operators' must contain only LinearOperator instances. Found: {terms}")
    for term in terms[1:]:
        term.shape[-2:].assert_is_compatible_with(terms[0].shape[-2:])
    if len(terms) == 1:
        return terms

    def are_all(*kinds: type) -> bool:
        return all(isinstance(term, kinds) for term in terms)

    def total(part: Callable[[Any], Any]) -> Any:
        return functools.reduce(operator.add, map(part, terms))

    definite = all(term.is_positive_definite for term in terms) or None
    hints = Hints(definite, all(term.is_self_adjoint for term in terms) or None, definite, None)
    called: Any = {"name": operator_name or "Add/" + "__".join(term.name for term in terms)}
    diagonal = LinearOperatorScaledIdentity, LinearOperatorDiag
    with name_scope(name or "add_operators"):
        if are_all(LinearOperatorScaledIdentity):
            rows = terms[0].range_dimension_tensor()
            return [LinearOperatorScaledIdentity(rows, total(lambda each: each.multiplier), *hints, **called)]
        if are_all(*diagonal):
            return [LinearOperatorDiag(total(LinearOperator.diag_part), *hints, **called)]
        is_lower = are_all(*diagonal, LinearOperatorLowerTriangular)
        kind = LinearOperatorLowerTriangular if is_lower else LinearOperatorFullMatrix
        return [kind(total(LinearOperator.to_dense), *hints, **called)]
