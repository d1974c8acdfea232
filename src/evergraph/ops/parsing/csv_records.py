"""Lines of comma-separated values."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Sequence

import numpy as np

from evergraph import errors
from evergraph.graph import Dims, DType, Operation, Tensor, TensorLike, apply_op, dtypes
from evergraph.ops.core import PURE, define_op, require
from evergraph.ops.strings.mapping import shown
from evergraph.ops.strings.numbers import number_parser, plain_numbers

_NEEDS_CARE = re.compile(rb'["\r\n]')
_NEEDS_CARE_UNQUOTED = re.compile(rb"[\r\n]")


@functools.cache
def _field_pattern(delimiter: bytes, quoting: bool) -> re.Pattern[bytes]:
    """One field and what ends it. Line ends before a field are dropped; within one they need quotes."""
    mark = re.escape(delimiter)
    quoted, quote = (rb'"((?:[^"]|"")*+)"', b'"') if quoting else (rb"(?!)()", b"")
    return re.compile(rb"[\r\n]*+(?:%s|([^%s%s\r\n]*+))(%s|\Z)" % (quoted, mark, quote, mark))


def split_record(record: bytes, delimiter: bytes, quoting: bool) -> list[bytes]:
    """The fields of one record, unquoted."""
    if not (_NEEDS_CARE if quoting else _NEEDS_CARE_UNQUOTED).search(record):
        return record.split(delimiter) if record else []
    pattern, position = _field_pattern(delimiter, quoting), 0
    fields: list[bytes] = []
    while match := pattern.match(record, position):
        quoted, plain, end = match.groups()
        if end or quoted is not None or plain or not match.group():
            fields.append(plain if quoted is None else quoted.replace(b'""', b'"'))
        if not end:
            return fields
        position = match.end()
    problem = (
        "Quoted field has to end with quote followed by delim or end"
        if quoting and record[position:].startswith(b'"')
        else "Unquoted fields cannot have quotes/CRLFs inside"
    )
    raise errors.InvalidArgumentError.of(f"{problem}: field {len(fields)} of {shown(record)!r}")


def parse_column(
    fields: Sequence[bytes], column: int, dtype: DType, default: np.ndarray, na_value: bytes
) -> np.ndarray:
    """One field of many records. Those that are empty or `na_value` take the default."""
    require(default.size <= 1, "There should only be 1 default per field but field {} has more", column)
    if len(fields) > 1 and b"" not in fields and na_value not in fields:
        plain = np.array(fields, object) if dtype is dtypes.string else plain_numbers(fields, dtype)
        if plain is not None:
            return plain
    parse = bytes if dtype is dtypes.string else number_parser(dtype)
    values = []
    for row, field in enumerate(fields):
        if not field or field == na_value:
            require(default.size, "Field {} is required but missing in record {}!", column, row)
            values.append(default.item())
            continue
        try:
            values.append(parse(field))
        except ValueError:
            message = f"Field {column} in record {row} is not a valid {dtype.name}: {shown(field)}"
            raise errors.InvalidArgumentError.of(message) from None
    return np.array(values, dtype.numpy)


def _decode_csv_shape(op: Operation) -> list[Dims]:
    for default in op.inputs[1:]:
        if default.dims not in (None, (), (0,), (1,), (None,)):
            raise ValueError(f"Shape of a default must be a scalar or hold at most one value: {default.dims}")
    return [op.inputs[0].dims] * len(op.outputs)


@define_op("DecodeCSV", shape=_decode_csv_shape, gradient=None, effects=PURE)
def _decode_csv_kernel(
    records: np.ndarray,
    defaults: list[np.ndarray],
    *,
    OUT_TYPE: list[DType],
    field_delim: str,
    use_quote_delim: bool,
    na_value: str,
    select_cols: list[int],
) -> list[np.ndarray]:
    delimiter, missing = field_delim.encode(), na_value.encode()
    require(len(delimiter) == 1, "field_delim should be only 1 char, but is {!r}", field_delim)
    rows = [split_record(record, delimiter, use_quote_delim) for record in records.flat]
    if select_cols:
        rows = [[row[column] for column in select_cols if column < len(row)] for row in rows]
    for index, row in enumerate(rows):
        message = "Expect {} fields but have {} in record {}"
        require(len(row) == len(defaults), message, len(defaults), len(row), index)
    columns = zip(*rows) if rows else [()] * len(defaults)
    return [
        parse_column(fields, column, dtype, default, missing).reshape(records.shape)
        for column, (fields, dtype, default) in enumerate(zip(columns, OUT_TYPE, defaults))
    ]


def decode_csv(
    records: TensorLike,
    record_defaults: Sequence[TensorLike],
    field_delim: str = ",",
    use_quote_delim: bool = True,
    name: str | None = None,
    na_value: str = "",
    select_cols: Sequence[int] | None = None,
) -> list[Tensor]:
    """One tensor for each column, with its default's dtype. An empty default makes the column required."""
    if select_cols is not None:
        if any(a >= b for a, b in itertools.pairwise([-1, *select_cols])):
            raise ValueError(f"select_cols must be non-negative and strictly increasing: {select_cols}")
        if len(select_cols) != len(record_defaults):
            raise ValueError("Length of select_cols and record_defaults do not match.")
    syntax = {"field_delim": field_delim, "use_quote_delim": use_quote_delim, "na_value": na_value}
    return apply_op("DecodeCSV", [records, record_defaults], name, select_cols=select_cols, **syntax)
