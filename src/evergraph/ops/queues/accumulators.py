"""The accumulator classes, whose methods add ops to the graph."""

from __future__ import annotations

from typing import Any

from evergraph import ops
from evergraph.graph import (
    DType,
    IndexedSlices,
    Operation,
    Tensor,
    TensorLike,
    TensorShape,
    apply_op,
    convert_to_tensor,
    dtypes,
)


def _as_int64(value: TensorLike) -> Tensor:
    return ops.cast(convert_to_tensor(value), dtypes.int64)


class ConditionalAccumulatorBase:
    """Adds up gradients, and drops those computed for an earlier step than its own."""

    def __init__(self, dtype: DType, shape: Any, accumulator_ref: Tensor) -> None:
        self.dtype = dtype
        self.accumulator_ref = accumulator_ref
        self.name = accumulator_ref.op.name.rpartition("/")[2]
        self._shape = TensorShape(shape)

    def _apply(self, action: str, name: str | None, *inputs: Any, **attrs: Any) -> Any:
        prefix = "Resource" if self.accumulator_ref.dtype is dtypes.resource else ""
        return apply_op(prefix + action, [self.accumulator_ref, *inputs], name, **attrs)

    def num_accumulated(self, name: str | None = None) -> Tensor:
        """How many gradients have come since the last take."""
        return self._apply("AccumulatorNumAccumulated", name or f"{self.name}_NumAccumulated")

    def set_global_step(self, new_global_step: TensorLike, name: str | None = None) -> Operation:
        return self._apply("AccumulatorSetGlobalStep", name, _as_int64(new_global_step))


class ConditionalAccumulator(ConditionalAccumulatorBase):
    """An accumulator for dense gradients."""

    def __init__(
        self,
        dtype: DType,
        shape: Any = None,
        shared_name: str | None = None,
        name: str = "conditional_accumulator",
        reduction_type: str = "MEAN",
    ) -> None:
        attrs = {"dtype": dtype, "shared_name": shared_name, "reduction_type": reduction_type}
        handle = apply_op("ResourceConditionalAccumulator", [], name, shape=TensorShape(shape), **attrs)
        super().__init__(dtype, shape, handle)

    def apply_grad(self, grad: TensorLike, local_step: TensorLike = 0, name: str | None = None) -> Operation:
        """An op that adds `grad`, unless `local_step` is stale."""
        grad = convert_to_tensor(grad, self.dtype)
        grad.shape.assert_is_compatible_with(self._shape)
        return self._apply("AccumulatorApplyGradient", name, _as_int64(local_step), grad)

    def take_grad(self, num_required: TensorLike, name: str | None = None) -> Tensor:
        """The mean or sum, once `num_required` gradients have come. Taking it starts the next step."""
        total = self._apply("AccumulatorTakeGradient", name, num_required, dtype=self.dtype)
        total.set_shape(self._shape)
        return total


class SparseConditionalAccumulator(ConditionalAccumulatorBase):
    """An accumulator for gradients of some rows. A row's mean is over the gradients that had it."""

    def __init__(
        self,
        dtype: DType,
        shape: Any = None,
        shared_name: str | None = None,
        name: str = "sparse_conditional_accumulator",
        reduction_type: str = "MEAN",
    ) -> None:
        attrs = {"dtype": dtype, "shared_name": shared_name, "reduction_type": reduction_type}
        handle = apply_op("SparseConditionalAccumulator", [], name, shape=TensorShape(shape), **attrs)
        super().__init__(dtype, shape, handle)

    def apply_grad(
        self,
        grad_indices: TensorLike,
        grad_values: TensorLike,
        grad_shape: TensorLike = None,
        local_step: TensorLike = 0,
        name: str | None = None,
    ) -> Operation:
        """An op that adds these rows, unless `local_step` is stale."""
        known = grad_shape is not None
        inputs = (
            _as_int64(local_step),
            _as_int64(grad_indices),
            grad_values,
            _as_int64(grad_shape if known else []),
        )
        return self._apply("SparseAccumulatorApplyGradient", name, *inputs, has_known_shape=known)

    def apply_indexed_slices_grad(
        self, grad: IndexedSlices, local_step: TensorLike = 0, name: str | None = None
    ) -> Operation:
        return self.apply_grad(grad.indices, grad.values, grad.dense_shape, local_step, name)

    def take_grad(self, num_required: TensorLike, name: str | None = None) -> Any:
        """Indices, values and shape, once `num_required` gradients have come."""
        return self._apply("SparseAccumulatorTakeGradient", name, num_required, dtype=self.dtype)

    def take_indexed_slices_grad(self, num_required: TensorLike, name: str | None = None) -> IndexedSlices:
        indices, values, shape = self.take_grad(num_required, name)
        return IndexedSlices(values, indices, shape)
