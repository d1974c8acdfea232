"""Sparse tensors as three TensorProto strings or three variants, which queues and batches can carry."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

from evergraph.graph import Dims, DType, Operation, SparseTensor, Tensor, apply_op, dtypes
from evergraph.graph.tensor_protos import parse_array, serialize_array
from evergraph.ops.core import PURE, UNDEFINED, define_op, require
from evergraph.ops.sparse.entries import Entries, check_entries, entry_shapes, parts


@define_op("SerializeSparse", shape=lambda op: (3,), gradient=UNDEFINED, effects=PURE, exact=True)
def _serialize_kernel(
    indices: np.ndarray, values: np.ndarray, shape: np.ndarray, *, T: DType, out_type: DType
) -> np.ndarray:
    if out_type is dtypes.variant:
        return np.fromiter(map(np.array, (indices, values, shape)), object, 3)
    typed = ((indices, dtypes.int64), (values, T), (shape, dtypes.int64))
    return np.array([serialize_array(array, dtype) for array, dtype in typed], object)


@define_op("SerializeManySparse", shape=lambda op: (None, 3), gradient=UNDEFINED, effects=PURE, exact=True)
def _serialize_many_kernel(
    indices: np.ndarray, values: np.ndarray, shape: np.ndarray, *, T: DType, out_type: DType
) -> np.ndarray:
    require(len(shape) > 1, "Rank of input SparseTensor should be > 1, but saw rank: {}", len(shape))
    check_entries(indices, shape)
    starts = np.searchsorted(indices[:, 0], np.arange(shape[0] + 1))
    rows = [
        _serialize_kernel(indices[a:b, 1:], values[a:b], shape[1:], T=T, out_type=out_type)
        for a, b in itertools.pairwise(starts)
    ]
    return np.array(rows, object).reshape(-1, 3)


def _serialize(op_type: str, sp_input: SparseTensor, name: str | None, out_type: Any) -> Tensor:
    return apply_op(op_type, parts(sp_input), name=name, out_type=out_type)


def serialize_sparse(
    sp_input: SparseTensor, name: str | None = None, out_type: Any = dtypes.string
) -> Tensor:
    """The indices, values and shape as a vector of three strings."""
    return _serialize("SerializeSparse", sp_input, name, out_type)


def serialize_many_sparse(
    sp_input: SparseTensor, name: str | None = None, out_type: Any = dtypes.string
) -> Tensor:
    """One row of three strings for each slice along the first axis."""
    return _serialize("SerializeManySparse", sp_input, name, out_type)


def _parse(row: np.ndarray, dtype: DType) -> Entries:
    if isinstance(row[0], np.ndarray):
        return row[0], row[1], row[2]
    indices, values, shape = map(parse_array, row, (dtypes.int64, dtype, dtypes.int64))
    require(
        values.ndim == shape.ndim == 1 and indices.shape == (len(values), len(shape)),
        "Indices of shape {}, values of shape {} and a shape of shape {} are no sparse tensor",
        indices.shape,
        values.shape,
        shape.shape,
    )
    return indices, values, shape


def _deserialize_shape(op: Operation) -> list[Dims]:
    return entry_shapes(None, None)


def _deserialize_kernel(serialized: np.ndarray, *, dtype: DType) -> Entries:
    fits = serialized.shape[-1:] == (3,) and serialized.size > 0
    require(fits, "Serialized sparse should have 3 columns and some rows, but has shape {}", serialized.shape)
    indices, values, shapes = zip(*(_parse(row, dtype) for row in serialized.reshape(-1, 3)))
    ranks = sorted({len(shape) for shape in shapes})
    require(len(ranks) == 1, "Inconsistent rank across SparseTensors: {}", ranks)
    batch = np.array(serialized.shape[:-1], np.int64)
    leading = np.repeat(np.argwhere(np.ones(batch, bool)), [len(part) for part in values], axis=0)
    joined = np.concatenate([leading, np.concatenate(indices)], axis=1)
    return joined, np.concatenate(values), np.concatenate([batch, np.max(shapes, axis=0)])


for _type in ("DeserializeSparse", "DeserializeManySparse"):
    define_op(_type, shape=_deserialize_shape, gradient=UNDEFINED, effects=PURE, exact=True)(
        _deserialize_kernel
    )


def deserialize_many_sparse(
    serialized_sparse: Tensor, dtype: Any, rank: int | None = None, name: str | None = None
) -> SparseTensor:
    """Stack serialized rows along a new first axis. The other axes take the largest size among them."""
    return _with_rank(rank, *apply_op("DeserializeManySparse", [serialized_sparse], name=name, dtype=dtype))


def deserialize_sparse(
    serialized_sparse: Tensor, dtype: dtypes.DType, rank: int | None = None, name: str | None = None
) -> SparseTensor:
    """As `deserialize_many_sparse`, with any number of leading axes."""
    return _with_rank(rank, *apply_op("DeserializeSparse", [serialized_sparse], name=name, dtype=dtype))


def _with_rank(rank: int | None, indices: Tensor, values: Tensor, shape: Tensor) -> SparseTensor:
    indices.set_shape([None, rank])
    shape.set_shape([rank])
    return SparseTensor(indices, values, shape)
