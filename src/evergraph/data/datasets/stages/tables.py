"""Datasets that read rows from CSV files and SQLite databases."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, BinaryIO

import numpy as np

from evergraph import errors
from evergraph.data.datasets.stages.files import compression_named, from_files, opened
from evergraph.data.datasets.stages.pipeline import (
    Element,
    Failure,
    Item,
    Pipeline,
    Trait,
    attempt,
    invalid,
    stage,
    until_failure,
)
from evergraph.data.datasets.stages.scope import Scope
from evergraph.graph import DType, dtypes
from evergraph.ops.core import require
from evergraph.ops.strings.numbers import number_parser


def _lines(file: BinaryIO) -> Iterator[bytes]:
    """Lines with their ends. A lone carriage return is one too."""
    for line in file:
        yield from line.splitlines(keepends=True)


def csv_records(file: BinaryIO, delimiter: bytes, quoting: bool) -> Iterator[list[bytes] | Failure]:
    """The fields of each record. The csv module accepts stray quotes that TensorFlow reports."""
    end = b"(?=[%s\r\n]|\\Z)" % re.escape(delimiter)
    # A quoted field runs to a quote at the end of a field; a lone quote before that is the mistake.
    quoted = re.compile(b'"((?:[^"]++|""|"(?!%s))*+)"' % end)
    plain = re.compile(b"[^%s\r\n]*" % re.escape(delimiter))
    lines = _lines(file)
    for line in lines:
        if not (quoting and b'"' in line):
            yield line.rstrip(b"\r\n").split(delimiter)
            continue
        fields, problem, position = [], "", -1
        while position < 0 or line[position : position + 1] == delimiter:
            position += 1
            if line.startswith(b'"', position):
                while not (match := quoted.match(line, position)):
                    more = _through_next_quote(lines)
                    if not more:
                        yield invalid("Reached end of file without closing quoted field in record")
                        return
                    line += more
                if b'"' in match[1].replace(b'""', b""):
                    problem = problem or "Quote inside a string has to be escaped by another quote"
                fields.append(match[1].replace(b'""', b'"'))
            else:
                match = plain.match(line, position)
                assert match
                if b'"' in match[0]:
                    problem = problem or "Unquoted fields cannot have quotes inside"
                fields.append(match[0])
            position = match.end()
        yield invalid(problem) if problem else fields


def _through_next_quote(lines: Iterator[bytes]) -> bytes:
    taken = []
    for line in lines:
        taken.append(line)
        if b'"' in line:
            break
    return b"".join(taken)


def _field_parser(position: int, default: np.ndarray, dtype: DType, missing: bytes) -> Callable[[bytes], Any]:
    require(default.size <= 1, "There should only be 1 default per field but field {} has more", position)
    fallback = default.flat[0] if default.size else None
    number, scalar = bytes if dtype is dtypes.string else number_parser(dtype), dtype.numpy.type

    def parse(text: bytes) -> Any:
        if not text or text == missing:
            require(fallback is not None, "Field {} is required but missing in record!", position)
            return fallback
        if dtype is dtypes.string:
            return text
        try:
            return scalar(number(text))
        except ValueError:
            kind = {"float32": "float", "float64": "double"}.get(dtype.name, dtype.name)
            shown = text.decode(errors="replace")
            raise invalid(f"Field {position} in record is not a valid {kind}: {shown!r}") from None

    return parse


@stage("CSVDataset", traits=Trait.PROCESS)
def _csv(
    filenames: np.ndarray,
    compression_type: bytes,
    buffer_size: int,
    header: bool,
    field_delim: bytes,
    use_quote_delim: bool,
    na_value: bytes,
    select_cols: np.ndarray,
    record_defaults: list[np.ndarray],
    *,
    output_types: list[DType],
) -> Pipeline:
    compression, selected = compression_named(compression_type), select_cols.tolist()
    require(buffer_size > 0, "buffer_size should be positive")
    require(len(field_delim) == 1, "field_delim should be only 1 char")
    require(len(selected) in (0, len(output_types)), "select_cols should match output size")
    require(selected == sorted(set(selected)), "select_cols should be strictly increasing indices")
    require(min(selected, default=0) >= 0, "select_cols should be non-negative indices")
    parsers = [
        _field_parser(position, np.asarray(default), dtype, na_value)
        for position, (default, dtype) in enumerate(zip(record_defaults, output_types))
    ]

    def parse(fields: Sequence[bytes]) -> Element:
        if selected:
            fields = [fields[column] for column in selected if column < len(fields)]
        element = tuple([parser(field) for parser, field in zip(parsers, fields)])
        require(
            len(fields) == len(parsers), "Expect {} fields but have {} in record", len(parsers), len(fields)
        )
        return element

    def read(path: bytes) -> Iterator[Item]:
        with opened(path, compression) as file:
            records = csv_records(file, field_delim, use_quote_delim)
            if header and not isinstance(next(records, None), list):
                raise invalid(f"Can't read header of file {os.fsdecode(path)}")
            for record in records:
                yield record if isinstance(record, Failure) else attempt(parse, record)

    return from_files(filenames, read)


def _from_sql(value: Any, dtype: DType) -> Any:
    if dtype is dtypes.string:
        return value if isinstance(value, bytes) else b"" if value is None else str(value).encode()
    return np.array(value or 0).astype(dtype.numpy)[()]


@stage("SqlDataset", traits=Trait.READS | Trait.PROCESS)
def _sql(driver_name: bytes, source: bytes, query: bytes, *, output_types: list[DType]) -> Pipeline:
    import sqlite3

    require(driver_name == b"sqlite", "The database type, {}, is not supported. Use 'sqlite'.", driver_name)

    def read(scope: Scope) -> Iterator[Item]:
        try:
            with contextlib.closing(sqlite3.connect(source, check_same_thread=False)) as connection:
                connection.text_factory = bytes
                for row in connection.execute(query.decode()):
                    message = (
                        "The number of columns in query ({}) must match the number of output_types ({})."
                    )
                    require(len(row) == len(output_types), message, len(row), len(output_types))
                    yield tuple(map(_from_sql, row, output_types))
        except (sqlite3.Error, ValueError) as error:
            raise errors.UnknownError.of(f"The query on {os.fsdecode(source)} failed: {error}") from None

    return Pipeline(lambda scope: until_failure(read(scope)))
