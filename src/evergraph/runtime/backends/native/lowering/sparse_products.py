"""Products that skip zeros, for an operand that was seen to be mostly zeros.

That is so for one-hot inputs, and for gradients and activations behind max pooling, dropout or a ReLU.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from evergraph.runtime.backends.native.builder import NO_DENSITIES, Builder
from evergraph.runtime.backends.native.llvm.function import routine
from evergraph.runtime.backends.native.llvm.kinds import KINDS
from evergraph.runtime.backends.native.lowering.strides import joined_axes
from evergraph.runtime.backends.native.routines import sparse_products
from evergraph.runtime.backends.native.sizes import Size, hint, product
from evergraph.runtime.backends.native.views import View, weight

# Zero times infinity is NaN. So once the other operand is not finite, a plan multiplies its zeros too.
_LESSON = "dense products"
# In multiplications of a dense product: one of these, looking at an element, listing one, and starting on a
# list for each element of its target. Then a pass over an element, and moving one to a transposed place.
_PRODUCT_COST, _LOOK_COST, _ENTRY_COST, _LIST_COST = 1.8, 8, 90, 5
PASS_COST, TRANSPOSING_COST = 5, 24
_LEAST_GAIN, _MOST_LOSS, _LEAST_WORK = 1.25, 1.3, 1 << 19
# The fewest vectors whose sums keep the processor busy.
_BUSY_VECTORS = 8


def may_assume_finite(b: Builder) -> bool:
    return b.may_risk_miss and _LESSON not in b.lessons


def require_finite(b: Builder, view: View) -> None:
    """Of a dense view, so that a product with zero is zero."""
    check = routine(sparse_products.check_finite, KINDS[view.dtype])
    operands, work = (view.address, view.elements, 0), weight(view.sizes) // 8
    with b.hoisted(view.depth):
        b.once((check, view), lambda: b.invoke(check, *operands, can_miss=True, lesson=_LESSON, work=work))


class Skipping(NamedTuple):
    """A product's plan. `sparse` has a row for each patch, and a density above `limit` is a miss."""

    b: Builder
    sparse: View
    block: int
    limit: float

    @classmethod
    def if_faster(
        cls, b: Builder, sparse: View, patch: Sequence[Size], to_patches: bool, budget: float
    ) -> Skipping | None:
        """`patch` is a number of segments and their length, and `budget` the cost that must be beaten."""
        density, (segments, length) = b.densities.get(sparse.buffer), patch
        if density is None or not isinstance(length, int) or not length or sparse.strides[1] != 1:
            return None
        if budget < _LEAST_WORK or not may_assume_finite(b) or b.lessons & {NO_DENSITIES, (_LESSON, b.node)}:
            return None
        piece = sparse_products.piece_length(b.target, KINDS[sparse.dtype], length) * sparse.dtype.itemsize
        idle = max(_BUSY_VECTORS * b.target.vector_bytes / piece, 1)
        block = min(max(round(1.5 / max(density, 1e-3)) * 8, 64), sparse_products.MOST_BLOCK)
        elements, size = weight(sparse.sizes), hint(segments) * length
        lists = min(1 / min(block, weight([sparse.sizes[to_patches]])), density)
        fixed = elements * (_LOOK_COST + lists * size * _LIST_COST * idle)
        # Rows that lie a large power of two apart push each other out of the cache.
        clashes = 1.4 if length * sparse.dtype.itemsize % 2048 == 0 else 1
        growing = elements * (_ENTRY_COST + size * _PRODUCT_COST * idle * clashes)
        if (fixed + density * growing) * _LEAST_GAIN > budget:
            return None
        return cls(b, sparse, block, min((budget * _MOST_LOSS - fixed) / growing, 1))

    def _invoke(self, patches: View, row_axes: int, matrix: View, to_patches: bool) -> None:
        b, sparse, kind = self.b, self.sparse, KINDS[matrix.dtype]
        segments, length, stride, _ = joined_axes(2, [patches], slice(row_axes, None))
        step = b.invoke(
            routine(sparse_products.multiply_sparse, kind, to_patches),
            *(sparse.address, sparse.byte_strides[0], sparse.sizes[1], patches.address, matrix.address),
            *joined_axes(3, [patches], slice(row_axes)),
            *(segments, stride, length, product(patches.sizes[1:row_axes])),
            *(self.block, int(self.limit * sparse_products.LIMIT_UNIT), 0),
            *sparse_products.adders_for(b.target, kind, hint(length)),
            writes=patches if to_patches else matrix,
            work=int(weight(sparse.sizes) * weight(matrix.sizes[1:]) * self.limit) // 40,
            can_miss=True,
            lesson=(_LESSON, b.node),
        )
        # A sum may take the product over, and its miss says nothing of errors.
        step.is_needed = False

    def add_to_patches(self, patches: View, row_axes: int, matrix: View) -> None:
        """`patches += sparse @ matrix`. Only patches with the same first index may overlap."""
        require_finite(self.b, matrix := self.b.dense(matrix))
        self._invoke(patches, row_axes, matrix, to_patches=True)

    def add_to_matrix(self, matrix: View, patches: View, row_axes: int, source: View) -> None:
        """`matrix += sparse.T @ patches`, which are a view of the dense `source`."""
        require_finite(self.b, source)
        self._invoke(patches, row_axes, matrix, to_patches=False)


def sparse_product(b: Builder, left: View, right: View, onto: View | None) -> View | None:
    """The product of two matrices, or None if skipping zeros would not pay."""
    (rows, depth), columns = left.sizes, right.sizes[1]
    work, is_dense = weight([rows, depth, columns]), onto is None or onto.is_dense
    budget = work - weight([rows, columns]) * PASS_COST * (onto is None)
    # What a loop does not change is laid out and checked before it.
    if right.depth >= b.depth or not b.regions[-1].loop:
        budget -= weight(right.sizes) * (PASS_COST if right.is_dense else TRANSPOSING_COST)
    if plan := Skipping.if_faster(b, left, (1, columns), True, budget):
        plan.add_to_patches(result := onto or b.new(left.dtype, (rows, columns), zeros=True), 1, right)
        return result
    if is_dense and (plan := Skipping.if_faster(b, left.permuted((1, 0)), (1, columns), False, budget)):
        result, right = onto or b.new(left.dtype, (rows, columns), zeros=True), b.dense(right)
        plan.add_to_matrix(result, right, 1, right)
        return result
    budget = work - weight([rows, columns]) * TRANSPOSING_COST - weight(left.sizes) * PASS_COST
    source = left.permuted((1, 0))
    if not onto and source.is_dense and (plan := Skipping.if_faster(b, right, (1, rows), False, budget)):
        plan.add_to_matrix(result := b.new(left.dtype, (columns, rows), zeros=True), source, 1, source)
        return b.dense(result.permuted((1, 0)))
    return None
