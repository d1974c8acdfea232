"""The ops on lookup tables. Most have an older twin, without V2, whose handle is a reference."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from evergraph import errors
from evergraph.graph import Dims, DType, Operation, dtypes
from evergraph.ops.core import (
    Effect,
    KernelContext,
    define_op,
    no_outputs,
    require,
    scalar_shape,
)
from evergraph.ops.lookup.storage import DenseTable, StaticTable, Table
from evergraph.ops.strings.mapping import shown
from evergraph.ops.strings.numbers import number_parser
from evergraph.platform import gfile

LINE_NUMBER, WHOLE_LINE = -1, -2


def _define_both(op_type: str, shape: Callable[[Operation], Any], **options: Any) -> Callable[[Any], Any]:
    def register(kernel: Any) -> Any:
        for version in (op_type, op_type + "V2"):
            define_op(version, shape=shape, gradient=None, **options)(kernel)
        return kernel

    return register


def _handle_shape(op: Operation) -> Dims:
    return () if op.type.endswith("V2") else (2,)


@_define_both("HashTable", _handle_shape, effects=Effect.HOLDS, once=True)
def _static_table_kernel(*, context: KernelContext, key_dtype: DType, value_dtype: DType) -> Table:
    return context.resource(lambda: StaticTable(context.op.name, key_dtype, value_dtype, ()))


@_define_both("MutableHashTable", _handle_shape, effects=Effect.HOLDS, once=True)
@_define_both("MutableHashTableOfTensors", _handle_shape, effects=Effect.HOLDS, once=True)
def _mutable_table_kernel(*, context: KernelContext, key_dtype: DType, value_dtype: DType) -> Table:
    op = context.op
    return context.resource(lambda: Table(op.name, key_dtype, value_dtype, op.attrs.get("value_shape", ())))


@_define_both("MutableDenseHashTable", _handle_shape, effects=Effect.HOLDS)
def _dense_table_kernel(*reserved: np.ndarray, context: KernelContext) -> Table:
    return context.resource(lambda: DenseTable(context.op.name, reserved, context.op.attrs))


def _find_shape(op: Operation) -> Dims:
    handle, keys, default = op.inputs
    key_rank = handle.op.inputs[0].rank if handle.op.type.startswith("MutableDense") else 0
    if keys.dims is None or default.dims is None or key_rank is None:
        return None
    return keys.dims[: len(keys.dims) - key_rank] + default.dims


@_define_both("LookupTableFind", _find_shape, effects=Effect.READS)
def _find_kernel(table: Table, keys: np.ndarray, default: np.ndarray) -> np.ndarray:
    return table.find(keys, default)


@_define_both("LookupTableSize", scalar_shape, effects=Effect.READS)
def _size_kernel(table: Table) -> np.ndarray:
    return np.array(len(table.entries), np.int64)


def _export_shape(op: Operation) -> list[Dims]:
    table = op.inputs[0].op
    if "HashTable" in table.type:
        return [(None,), (None, *table.attrs.get("value_shape", ()))]
    return [None, None]


# A dense table gives its keys as a column, which TensorFlow's rule overlooks.
@_define_both("LookupTableExport", _export_shape, effects=Effect.READS, sure_shape=False)
def _export_kernel(table: Table) -> tuple[np.ndarray, np.ndarray]:
    return table.export()


@_define_both("LookupTableInsert", no_outputs, effects=Effect.WRITES)
def _insert_kernel(table: Table, keys: np.ndarray, values: np.ndarray) -> None:
    table.insert(keys, values)


@define_op("LookupTableRemoveV2", shape=no_outputs, gradient=None, effects=Effect.WRITES)
def _remove_kernel(table: Table, keys: np.ndarray) -> None:
    table.remove(keys)


@_define_both("LookupTableImport", no_outputs, effects=Effect.WRITES)
@_define_both("InitializeTable", no_outputs, effects=Effect.WRITES)
def _import_kernel(table: Table, keys: np.ndarray, values: np.ndarray) -> None:
    table.load(keys, values)


def _column(lines: list[bytes], index: int, delimiter: bytes, dtype: DType, path: str) -> Iterator[Any]:
    parse = bytes if dtype is dtypes.string else number_parser(dtype)
    for number, line in enumerate(lines):
        require(line, "Invalid content in {} at line {}: it is empty", path, number + 1)
        if index == LINE_NUMBER:
            yield number
            continue
        fields = [line] if index == WHOLE_LINE else line.split(delimiter)[index:]
        message = "Invalid number of columns in {} line {} ({}) : expected at least {}"
        require(fields, message, path, number + 1, shown(line), index + 1)
        try:
            yield parse(fields[0])
        except ValueError:
            message = f"Field {shown(fields[0])} in line {number + 1} of {path} is not a valid {dtype.name}."
            raise errors.InvalidArgumentError.of(message) from None


@_define_both("InitializeTableFromTextFile", no_outputs, effects=Effect.WRITES)
def _text_file_kernel(
    table: StaticTable, filename: bytes, *, key_index: int, value_index: int, vocab_size: int, delimiter: str
) -> None:
    path, mark = os.fsdecode(filename), delimiter.encode()
    require(path, "filename cannot be empty.")
    require(len(mark) == 1, "delimiter should be only 1 char, but is {!r}", delimiter)
    require(isinstance(table, StaticTable), "{} is mutable, so it cannot be filled from a file", table.name)
    if table.is_initialized:
        return
    # TensorFlow drops a carriage return only at the end of a line, and keeps a byte order mark.
    content = gfile.read_file_to_string(path, binary_mode=True)
    lines = [line.removesuffix(b"\r") for line in content.split(b"\n")]
    if not lines[-1]:
        lines.pop()
    if not lines:
        raise errors.OutOfRangeError.of(f"The vocabulary file {path} is empty")
    require(
        len(lines) >= vocab_size,
        "Invalid vocab_size in {}: expected {} but got {}",
        path,
        vocab_size,
        len(lines),
    )
    lines = lines if vocab_size < 0 else lines[:vocab_size]
    keys = _column(lines, key_index, mark, table.key_dtype, path)
    table.fill(zip(keys, _column(lines, value_index, mark, table.value_dtype, path)))
