"""Ragged tensors as variants, which datasets can carry, batch and slice."""

from __future__ import annotations

import dataclasses
import itertools
import math
from collections.abc import Sequence

import numpy as np

from evergraph.graph import Dims, DType, Operation, Tensor, apply_op
from evergraph.ops.core import PURE, UNDEFINED, define_op, require
from evergraph.ops.ragged.spec import RaggedTensorSpec
from evergraph.ops.ragged.tensor import RaggedTensor


@dataclasses.dataclass(frozen=True)
class _Held:
    """One ragged tensor. With no splits it is a dense one."""

    splits: Sequence[np.ndarray]
    values: np.ndarray

    @property
    def rows(self) -> int:
        return len(self.splits[0]) - 1 if self.splits else len(self.values)

    def row(self, index: int) -> _Held:
        (start, stop), inner = self.splits[0][index : index + 2], []
        for splits in self.splits[1:]:
            part = splits[start : stop + 1]
            start, stop = part[0], part[-1]
            inner.append(part - start)
        return _Held(inner, self.values[start:stop])


def _encoded_shape(op: Operation) -> Dims:
    splits = op.inputs[0].dims
    return ((splits and splits[0] and splits[0] - 1) or None,) if op.attrs["batched_input"] else ()


@define_op("RaggedTensorToVariant", shape=_encoded_shape, gradient=UNDEFINED, effects=PURE, exact=True)
def _to_variant_kernel(
    splits: list[np.ndarray], values: np.ndarray, *, batched_input: bool
) -> np.ndarray | _Held:
    whole = _Held([np.array(each) for each in splits], np.array(values))
    return np.fromiter(map(whole.row, range(whole.rows)), object, whole.rows) if batched_input else whole


def _decoded_shapes(op: Operation) -> list[Dims]:
    return [*[(None,)] * op.attrs["output_ragged_rank"], None]


@define_op("RaggedTensorFromVariant", shape=_decoded_shapes, gradient=UNDEFINED, effects=PURE, exact=True)
def _from_variant_kernel(
    encoded: np.ndarray, *, output_ragged_rank: int, Tvalues: DType, Tsplits: DType
) -> tuple[list[np.ndarray], np.ndarray]:
    shape = np.shape(encoded) if isinstance(encoded, np.ndarray) else ()
    items = list(encoded.flat) if isinstance(encoded, np.ndarray) else [encoded]
    inner = output_ragged_rank - len(shape)
    require(
        all(isinstance(item, _Held) and len(item.splits) == inner for item in items),
        "Expected each variant to hold a ragged tensor with ragged_rank={}",
        inner,
    )
    # The variants' own axes become ragged ones, whose rows are equally long.
    lengths = [[shape[axis]] * math.prod(shape[:axis]) for axis in range(1, len(shape))]
    lengths += [[item.rows for item in items]] if shape else []
    for axis in range(inner):
        lengths.append(list(itertools.chain.from_iterable(np.diff(item.splits[axis]) for item in items)))
    values = np.concatenate([item.values for item in items]) if items else np.empty(0, Tvalues.numpy)
    return [np.cumsum([0, *each], dtype=Tsplits.numpy) for each in lengths], values


def to_variant(value: RaggedTensor, by_row: bool) -> Tensor:
    """One variant for the whole, or `by_row` a vector of them."""
    inputs = [list(value.nested_row_splits), value.flat_values]
    return apply_op("RaggedTensorToVariant", inputs, batched_input=by_row)


def from_variant(spec: RaggedTensorSpec, variant: Tensor) -> RaggedTensor:
    """The ragged tensor that one variant holds, or that a batch of them makes."""
    if spec.ragged_rank < 1:
        raise ValueError("ragged_rank must be greater than zero. To get plain rows, pad with to_tensor().")
    splits, values = apply_op(
        "RaggedTensorFromVariant",
        [variant],
        input_ragged_rank=-1,
        output_ragged_rank=spec.ragged_rank,
        Tvalues=spec.dtype,
        Tsplits=spec.row_splits_dtype,
    )
    if spec.shape.ndims is not None:
        splits[0].set_shape([spec.shape[0] + 1])
        values.set_shape([None, *spec.shape[spec.ragged_rank + 1 :]])
    return RaggedTensor.from_nested_row_splits(values, splits, validate=False)
