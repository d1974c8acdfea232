"""Between arrays and Python values, in which string kernels do their work."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from evergraph.graph import DType

# Indices, values and dense shape.
Sparse = tuple[np.ndarray, np.ndarray, np.ndarray]


def each(function: Callable[[Any], Any], items: np.ndarray, dtype: Any = object) -> np.ndarray:
    """The results in an array of the same shape."""
    return np.fromiter(map(function, items.reshape(-1).tolist()), dtype, items.size).reshape(items.shape)


def shown(text: bytes) -> str:
    """The start of a string, for an error message."""
    return text[:200].decode(errors="backslashreplace")


def joined(rows: Sequence[Any], dtype: DType) -> np.ndarray:
    """The items of all rows in one vector."""
    return np.array(rows[0] if len(rows) == 1 else list(itertools.chain.from_iterable(rows)), dtype.numpy)


def row_indices(lengths: Sequence[int] | np.ndarray) -> np.ndarray:
    """(row, position) for each item of rows with these lengths."""
    counts = np.asarray(lengths, np.int64)
    if len(counts) == 1:
        indices = np.zeros((counts[0], 2), np.int64)
        indices[:, 1] = np.arange(counts[0])
        return indices
    rows = np.repeat(np.arange(len(counts), dtype=np.int64), counts)
    return np.stack([rows, np.arange(len(rows)) - (counts.cumsum() - counts)[rows]], 1)


def sparse_rows(rows: Sequence[Any], dtype: DType) -> Sparse:
    """The indices, values and shape of a matrix whose rows have any lengths."""
    lengths = list(map(len, rows))
    shape = np.array([len(rows), max(lengths, default=0)], np.int64)
    return row_indices(lengths), joined(rows, dtype), shape
