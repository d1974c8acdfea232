"""Ops that read the bytes of a tensor rather than its values."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch

from evergraph.graph import Dims, Operation, Tensor, TensorLike, apply_op
from evergraph.ops.core import PURE, UNDEFINED, define_op, require, with_rank_at_least


def _bitcast_dims(dims: tuple[Any, ...], old_size: int, new_size: int) -> tuple[Any, ...]:
    if old_size >= new_size:
        return dims if old_size == new_size else (*dims, old_size // new_size)
    if not dims or dims[-1] not in (None, new_size // old_size):
        raise ValueError(
            f"Cannot bitcast due to shape. The last size of {dims} must be {new_size // old_size}"
        )
    return dims[:-1]


def _bitcast_shape(op: Operation) -> Dims:
    x = op.inputs[0]
    return None if x.dims is None else _bitcast_dims(x.dims, x.dtype.size, op.attrs["type"].size)


@define_op("Bitcast", shape=_bitcast_shape, gradient=UNDEFINED, effects=PURE, exact=True)
def _bitcast_kernel(x: torch.Tensor, *, type: torch.dtype) -> torch.Tensor:
    sizes = _bitcast_dims(tuple(x.shape), x.element_size(), type.itemsize)
    # A fresh copy is aligned for the wider type.
    return x.reshape(-1).clone(memory_format=torch.contiguous_format).view(type).view(sizes)


def bitcast(input: TensorLike, type: Any, name: str | None = None) -> Tensor:
    """The same bytes as another dtype. A narrower one adds a last axis, and a wider one takes it away."""
    return apply_op("Bitcast", [input], name=name, type=type)


def _fingerprint_shape(op: Operation) -> Dims:
    dims = with_rank_at_least(op.inputs[0].dims, 1)
    return (dims[0] if dims else None, 8)


@define_op("Fingerprint", shape=_fingerprint_shape, gradient=UNDEFINED, effects=PURE, exact=True)
def _fingerprint_kernel(data: np.ndarray, method: bytes) -> np.ndarray:
    from evergraph.formats.fingerprints import fingerprint64

    require(method == b"farmhash64", "Unsupported method: {}. The only one is farmhash64", method)

    def digest(content: bytes) -> bytes:
        return fingerprint64(content).to_bytes(8, "little")

    def row_content(row: np.ndarray) -> bytes:
        if row.dtype != object:
            return row.tobytes()
        return row.item() if row.size == 1 else b"".join(map(digest, row.flat))

    digests = bytearray().join(digest(row_content(data[i, ...])) for i in range(len(data)))
    return np.frombuffer(digests, np.uint8).reshape(-1, 8)


def fingerprint(data: TensorLike, method: TensorLike = "farmhash64", name: str | None = None) -> Tensor:
    """Eight bytes that identify each slice along the first axis, the same on every machine."""
    return apply_op("Fingerprint", [data, method], name=name)
