"""Sparse tensors parked in the session, so that integer tickets can stand for them in a queue."""

from __future__ import annotations

import itertools

import numpy as np

from evergraph.graph import Dims, DType, Operation
from evergraph.ops.core import Effect, KernelContext, define_op, require, scalar_shape

Parts = tuple[np.ndarray, np.ndarray, np.ndarray]


class _Parked:
    def __init__(self) -> None:
        self.tensors: dict[int, Parts] = {}
        self._tickets = itertools.count()

    def add(self, indices: np.ndarray, values: np.ndarray, shape: np.ndarray) -> int:
        ticket = next(self._tickets)
        self.tensors[ticket] = indices.copy(), values.copy(), shape.copy()
        return ticket


@define_op("AddSparseToTensorsMap", shape=scalar_shape, gradient=None, effects=Effect.WRITES)
def _add_kernel(
    indices: np.ndarray, values: np.ndarray, shape: np.ndarray, *, context: KernelContext
) -> np.ndarray:
    return np.array(context.resource(_Parked).add(indices, values, shape), np.int64)


@define_op("AddManySparseToTensorsMap", shape=lambda op: (None,), gradient=None, effects=Effect.WRITES)
def _add_many_kernel(
    indices: np.ndarray, values: np.ndarray, shape: np.ndarray, *, context: KernelContext
) -> np.ndarray:
    require(len(shape) > 1, "Rank of input SparseTensor should be > 1, but saw rank: {}", len(shape))
    rows = indices[:, 0]
    require(((rows >= 0) & (rows < shape[0])).all(), "An index is out of bounds for shape {}", shape)
    require((np.diff(rows) >= 0).all(), "The indices are out of order. Use tf.sparse.reorder.")
    parked = context.resource(_Parked)
    spans = itertools.pairwise(np.searchsorted(rows, np.arange(shape[0] + 1)))
    return np.array([parked.add(indices[a:b, 1:], values[a:b], shape[1:]) for a, b in spans], np.int64)


def _take_shape(op: Operation) -> list[Dims]:
    return [(None, None), (None,), (None,)]


@define_op("TakeManySparseFromTensorsMap", shape=_take_shape, gradient=None, effects=Effect.WRITES)
def _take_many_kernel(tickets: np.ndarray, *, dtype: DType, context: KernelContext) -> Parts:
    parked = context.resource(_Parked).tensors
    for ticket in tickets.tolist():
        require(ticket in parked, "Unable to find SparseTensor: {} in map", ticket)
    if not tickets.size:
        return np.zeros((0, 1), np.int64), np.zeros(0, dtype.numpy), np.zeros(1, np.int64)
    indices, values, shapes = zip(*map(parked.pop, tickets.tolist()))
    require(len(set(map(len, shapes))) == 1, "Inconsistent rank across SparseTensors: {}", shapes)
    rows = np.repeat(np.arange(len(values), dtype=np.int64), [len(part) for part in values])
    shape = np.array([len(shapes), *np.max(shapes, axis=0)], np.int64)
    return np.column_stack([rows, np.concatenate(indices)]), np.concatenate(values), shape
