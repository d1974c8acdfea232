"""Operators whose blocks are other operators: block diagonals and Kronecker products."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterable, Sequence

from evergraph import ops
from evergraph.graph import Tensor
from evergraph.ops.linalg.operators.assembled import AssembledOperator, Side, size_of
from evergraph.ops.linalg.operators.base import Hint, Hints, LinearOperator, broadcast_batches
from evergraph.ops.linalg.operators.derived import common_hints, listed

Action = Callable[[LinearOperator, Tensor], Tensor]


class _Blocks(AssembledOperator):
    """An operator whose products, adjoint, inverse and Cholesky factor all go block by block."""

    def __init__(
        self,
        operators: list[LinearOperator],
        combine: Callable[[Iterable[Side]], Side],
        hints: Hints,
        name: str,
    ) -> None:
        self.operators = operators
        hints = hints.implying("An operator made of such blocks", **common_hints(operators)._asdict())
        rows, columns = (combine(size_of(block, axis) for block in operators) for axis in (-2, -1))
        super().__init__([(block, 2) for block in operators], rows, columns, hints, name)

    def _through_blocks(self, action: Action, x: Tensor, sizes: Sequence[Side]) -> Tensor:
        """Act on `x` with each block, which takes as many rows as `sizes` says."""
        raise NotImplementedError

    def _with_blocks(self, blocks: list[LinearOperator]) -> LinearOperator:
        raise NotImplementedError

    def _apply(self, x: Tensor, adjoint: bool) -> Tensor:
        sizes = [size_of(block, -2 if adjoint else -1) for block in self.operators]
        return self._through_blocks(lambda block, rows: block.matmul(rows, adjoint), x, sizes)

    def _apply_inverse(self, x: Tensor, adjoint: bool) -> Tensor:
        sizes = [size_of(block, -1) for block in self.operators]
        return self._through_blocks(lambda block, rows: block.solve(rows, adjoint), x, sizes)

    def _adjoint(self) -> LinearOperator:
        return self._with_blocks([block.adjoint() for block in self.operators])

    def _inverse(self) -> LinearOperator:
        return self._with_blocks([block.inverse() for block in self.operators])

    def _cholesky(self) -> LinearOperator:
        return self._with_blocks([block.cholesky() for block in self.operators])

    def _repeats(self, block: LinearOperator) -> Tensor | int:
        """How often the block's determinant occurs in the whole's."""
        return 1

    def _determinant(self) -> Tensor:
        return functools.reduce(
            ops.multiply, (block.determinant() ** self._repeats(block) for block in self.operators)
        )

    def _log_abs_determinant(self) -> Tensor:
        return functools.reduce(
            ops.add, (block.log_abs_determinant() * self._repeats(block) for block in self.operators)
        )


class LinearOperatorBlockDiag(_Blocks):
    """Square operators set along a diagonal."""

    def __init__(
        self,
        operators: Iterable[LinearOperator],
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = True,
        name: str | None = None,
    ) -> None:
        blocks = listed(operators)
        if not all(block.is_square for block in blocks):
            raise ValueError(
                "Blocks must be square operators. Pass is_square=True if their sizes are unknown."
            )
        hints = Hints(is_non_singular, is_self_adjoint, is_positive_definite, is_square)
        super().__init__(blocks, sum, hints, name or "_ds_".join(block.name for block in blocks))

    def _with_blocks(self, blocks: list[LinearOperator]) -> LinearOperator:
        return LinearOperatorBlockDiag(blocks)

    def _through_blocks(self, action: Action, x: Tensor, sizes: Sequence[Side]) -> Tensor:
        pieces = ops.split(x, list(sizes), -2)
        return ops.concat(broadcast_batches(*map(action, self.operators, pieces)), -2)


class LinearOperatorKronecker(_Blocks):
    """The Kronecker product of operators."""

    def __init__(
        self,
        operators: Iterable[LinearOperator],
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str | None = None,
    ) -> None:
        factors = listed(operators)
        hints = Hints(is_non_singular, is_self_adjoint, is_positive_definite, is_square)
        super().__init__(factors, math.prod, hints, name or "_x_".join(factor.name for factor in factors))

    def _with_blocks(self, blocks: list[LinearOperator]) -> LinearOperator:
        return LinearOperatorKronecker(blocks)

    def _repeats(self, block: LinearOperator) -> Tensor:
        return ops.cast(self._rows // size_of(block, -1), self.dtype)

    def _through_blocks(self, action: Action, x: Tensor, sizes: Sequence[Side]) -> Tensor:
        # A row's number has one digit for each factor. Each factor acts on the leading digit, which then
        # moves to the end, so that the columns come out first.
        columns = remaining = size_of(x, -1)
        for position, factor in enumerate(self.operators):
            width = remaining * math.prod(sizes[position + 1 :])
            x = action(factor, _with_sides(x, sizes[position], width))
            remaining = remaining * size_of(x, -2)
            x = ops.matrix_transpose(x)
        return ops.matrix_transpose(_with_sides(x, columns, remaining // columns))


def _with_sides(x: Tensor, rows: Side, columns: Side) -> Tensor:
    return ops.reshape(x, ops.concat([ops.shape(x)[:-2], [rows, columns]], 0))
