"""RaggedTensorSpec."""

from __future__ import annotations

from typing import Any

from evergraph.graph import TensorShape, dtypes
from evergraph.graph.specs import BatchableTypeSpec
from evergraph.ops.ragged.tensor import RaggedTensor


class RaggedTensorSpec(BatchableTypeSpec):
    """Ragged tensors of one dtype and a partly known shape. By default all axes but the first are ragged."""

    value_type = RaggedTensor

    def __init__(
        self,
        shape: Any = None,
        dtype: Any = dtypes.float32,
        ragged_rank: int | None = None,
        row_splits_dtype: Any = dtypes.int64,
    ) -> None:
        self.shape, self.dtype = TensorShape(shape), dtypes.as_dtype(dtype)
        self.row_splits_dtype, rank = dtypes.as_dtype(row_splits_dtype), self.shape.ndims
        if ragged_rank is None:
            if rank is None:
                raise ValueError("Must specify ragged_rank or a shape with a known rank.")
            ragged_rank = rank - 1
        if rank is not None and ragged_rank >= rank:
            raise ValueError(f"ragged_rank must be less than rank: got {ragged_rank} and {self.shape}.")
        self.ragged_rank = ragged_rank

    @classmethod
    def from_value(cls, value: RaggedTensor) -> RaggedTensorSpec:
        return cls(value.shape, value.dtype, value.ragged_rank, value.row_splits.dtype)

    def _serialize(self) -> tuple[Any, ...]:
        return self.shape, self.dtype, self.ragged_rank, self.row_splits_dtype
