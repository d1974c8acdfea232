"""Parsing and serializing."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import evergraph.ops.parsing  # noqa: F401
from evergraph import ops
from evergraph.graph import SparseTensor, Tensor, TensorLike, apply_op, dtypes


def decode_csv(
    records: TensorLike,
    record_defaults: Sequence[TensorLike],
    field_delim: str = ",",
    use_quote_delim: bool = True,
    na_value: str = "",
    select_cols: Sequence[int] | None = None,
    name: str | None = None,
) -> list[Tensor]:
    return ops.parsing.decode_csv(
        records, record_defaults, field_delim, use_quote_delim, name, na_value, select_cols
    )


def decode_raw(
    input_bytes: TensorLike,
    out_type: Any,
    little_endian: bool = True,
    fixed_length: TensorLike = None,
    name: str | None = None,
) -> Tensor:
    """With `fixed_length`, each string is first cut or padded with zeros to that many bytes."""
    if fixed_length is None:
        return ops.parsing.decode_raw(input_bytes, out_type, little_endian, name)
    return apply_op(
        "DecodePaddedRaw", [input_bytes, fixed_length], name, out_type=out_type, little_endian=little_endian
    )


def parse_example(
    serialized: TensorLike,
    features: Mapping[str, Any],
    example_names: TensorLike = None,
    name: str | None = None,
) -> dict[str, Any]:
    return ops.parsing.parse_example(serialized, features, name, example_names)


def parse_single_example(
    serialized: TensorLike,
    features: Mapping[str, Any],
    example_names: TensorLike = None,
    name: str | None = None,
) -> dict[str, Any]:
    return ops.parsing.parse_single_example(serialized, features, name, example_names)


def serialize_sparse(
    sp_input: SparseTensor, out_type: Any = dtypes.string, name: str | None = None
) -> Tensor:
    return ops.sparse.serialize_sparse(sp_input, name, out_type)


def serialize_many_sparse(
    sp_input: SparseTensor, out_type: Any = dtypes.string, name: str | None = None
) -> Tensor:
    return ops.sparse.serialize_many_sparse(sp_input, name, out_type)
