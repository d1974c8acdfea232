"""What the session holds: variables become constants, and tables become lookups."""

from __future__ import annotations

from evergraph import ops
from evergraph.graph import Operation, Tensor, dtypes
from evergraph.ops.lookup.storage import Table
from evergraph.runtime.backends.onnx.builder import Builder, lowers
from evergraph.runtime.backends.onnx.nodes import Unsupported
from evergraph.runtime.backends.onnx.variables import VARIABLES, array_in, held_by

_TABLES = ("HashTable", "HashTableV2", "MutableHashTable", "MutableHashTableV2")


@lowers("Placeholder", "PlaceholderV2")
def _placeholder(b: Builder, op: Operation) -> Tensor:
    raise Unsupported("is needed, but is not among the inputs")


@lowers(*VARIABLES)
def _variable(b: Builder, op: Operation) -> Tensor:
    cell = held_by(b.blamed, b.store)
    if cell.value is None:
        raise Unsupported("has no value in this session: restore or initialize it first")
    if cell in b.states:
        return b.states[cell].first
    return b.constant(array_in(cell), op.attrs["dtype"].base_dtype)


@lowers("ReadVariableOp")
def _read(b: Builder, op: Operation) -> Tensor:
    (value,) = op.inputs
    if value.dtype is dtypes.resource:
        return b.refused("reads a variable that does not convert", [value], op.outputs[0].dtype)
    return value


@lowers("VariableShape")
def _variable_shape(b: Builder, op: Operation) -> Tensor:
    return ops.shape(op.inputs[0], out_type=op.outputs[0].dtype)


def _table_behind(b: Builder, handle: Tensor) -> Table:
    maker = b.source_of(handle).op
    op = getattr(maker, "blamed", maker)
    table = held_by(op, b.store) if op.type in _TABLES else None
    if not isinstance(table, Table):
        raise Unsupported("converts only for a hash table of scalars")
    if not table.entries:
        raise Unsupported("reads an empty table: initialize it first")
    return table


@lowers("LookupTableSize", "LookupTableSizeV2")
def _table_size(b: Builder, op: Operation) -> Tensor:
    return b.constant(len(_table_behind(b, op.inputs[0]).entries))


@lowers("LookupTableFind", "LookupTableFindV2")
def _find(b: Builder, op: Operation) -> Tensor:
    handle, keys, default = op.inputs
    entries = _table_behind(b, handle).entries
    kind, keys = ("strings", keys) if keys.dtype is dtypes.string else ("int64s", b.int64(keys))
    attrs = {f"keys_{kind}": list(entries), "values_int64s": list(range(len(entries))), "default_int64": -1}
    places = b.emit("ai.onnx.ml.LabelEncoder", keys, dtype=dtypes.int64, dims=keys.dims, **attrs)
    values = ops.concat([b.constant(list(entries.values()), default.dtype), default[None]], 0)
    return b.emit("Gather", values, places, dims=keys.dims)
