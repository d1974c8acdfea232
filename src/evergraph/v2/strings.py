"""Strings."""

from __future__ import annotations

from typing import Any

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, dtypes


def length(input: TensorLike, unit: str = "BYTE", name: str | None = None) -> Tensor:
    return ops.strings.length(input, name, unit)


def substr(
    input: TensorLike, pos: TensorLike, len: TensorLike, unit: str = "BYTE", name: str | None = None
) -> Tensor:
    return ops.strings.substr(input, pos, len, name, unit)


def reduce_join(
    inputs: TensorLike,
    axis: TensorLike = None,
    keepdims: bool = False,
    separator: str = "",
    name: str | None = None,
) -> Tensor:
    return ops.strings.reduce_join(inputs, axis, keepdims, separator, name)


def split(input: TensorLike, sep: TensorLike = None, maxsplit: int = -1, name: str | None = None) -> Any:
    """The tokens along a new ragged axis. Those of one string are a plain vector."""
    return ops.strings.split(input, sep, maxsplit, "RaggedTensor", name=name)


def to_hash_bucket(input: TensorLike, num_buckets: int, name: str | None = None) -> Tensor:
    return ops.strings.to_hash_bucket(input, num_buckets, name)


def to_number(input: TensorLike, out_type: Any = dtypes.float32, name: str | None = None) -> Tensor:
    return ops.strings.to_number(input, out_type, name)
