"""Tables that map keys to values: those filled once, and those that change and are saved."""

from __future__ import annotations

import functools
import uuid
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from evergraph.graph import (
    GraphKeys,
    Operation,
    SparseTensor,
    Tensor,
    TensorLike,
    add_to_collection,
    apply_op,
    convert_to_tensor,
    dtypes,
    executing_eagerly,
    init_scope,
    is_tensor,
    name_scope,
)
from evergraph.graph.saveables import SaveableObject, SaveSpec, Trackable
from evergraph.ops.lookup.initializers import TableInitializerBase


def over_values(function: Callable[[Any], Tensor], keys: Any) -> Any:
    """Apply `function` to a dense tensor, or to the values of a sparse one."""
    if isinstance(keys, SparseTensor):
        return SparseTensor(keys.indices, function(keys.values), keys.dense_shape)
    return function(keys)


class LookupInterface(Trackable):
    """What all tables have."""

    name: str
    resource_handle: Any

    def __init__(self, key_dtype: Any, value_dtype: Any) -> None:
        self.key_dtype, self.value_dtype = dtypes.as_dtype(key_dtype), dtypes.as_dtype(value_dtype)

    def _check_keys(self, keys: Any) -> None:
        if is_tensor(keys) and keys.dtype.base_dtype != self.key_dtype:
            raise TypeError(f"Signature mismatch. Keys must be dtype {self.key_dtype!r}, got {keys.dtype!r}.")

    def _scope(self, name: str | None, suffix: str) -> Any:
        return name_scope(name, f"{self.name}_{suffix}")

    def size(self, name: str | None = None) -> Tensor:
        """The number of entries."""
        with self._scope(name, "Size"):
            return apply_op("LookupTableSizeV2", [self.resource_handle])

    def _export(self) -> tuple[Tensor, Tensor]:
        types: dict[str, Any] = {"Tkeys": self.key_dtype, "Tvalues": self.value_dtype}
        keys, values = apply_op("LookupTableExportV2", [self.resource_handle], **types)
        return keys, values

    def _make_handle(self, op_type: str, inputs: list[Tensor], name: str, **attrs: Any) -> None:
        types = {"key_dtype": self.key_dtype, "value_dtype": self.value_dtype}
        self.resource_handle = apply_op(op_type, inputs, name, **types, **attrs)
        self.name = name if executing_eagerly() else self.resource_handle.op.name.rpartition("/")[2]


class StaticHashTable(LookupInterface):
    """A table that its initializer fills once. Run `tf.tables_initializer()` before using it."""

    _shared_name: str | None = None

    def __init__(
        self, initializer: TableInitializerBase, default_value: TensorLike, name: str | None = None
    ) -> None:
        super().__init__(initializer.key_dtype, initializer.value_dtype)
        with init_scope():
            self.default_value = convert_to_tensor(default_value, self.value_dtype)
            self.default_value.shape.assert_has_rank(0)
            # With a name, the table outlasts a server's session.
            shared_name = self._shared_name or initializer._shared_name or f"hash_table_{uuid.uuid4()}"
            self._make_handle("HashTableV2", [], name or "hash_table", shared_name=shared_name)
            self.initializer = self.init = initializer.initialize(self)

    def lookup(self, keys: TensorLike, name: str | None = None) -> Any:
        """The value of each key, or the default. Sparse keys give sparse values."""
        self._check_keys(keys)

        def find(dense: TensorLike) -> Tensor:
            return apply_op("LookupTableFindV2", [self.resource_handle, dense, self.default_value])

        with self._scope(name, "Lookup"):
            return over_values(find, keys if is_tensor(keys) else convert_to_tensor(keys, self.key_dtype))

    def export(self, name: str | None = None) -> tuple[Tensor, Tensor]:
        """All keys and their values."""
        with self._scope(name, "Export"):
            return self._export()


class HashTable(StaticHashTable):
    """The older spelling of StaticHashTable. Tables with one `shared_name` are one table."""

    def __init__(
        self,
        initializer: TableInitializerBase,
        default_value: TensorLike,
        shared_name: str | None = None,
        name: str | None = None,
    ) -> None:
        self._shared_name = shared_name
        super().__init__(initializer, default_value, name)


class _SavedTable(SaveableObject):
    def __init__(self, table: _ChangingTable, name: str) -> None:
        keys, values = table.export()
        super().__init__(
            table, [SaveSpec(keys, "", f"{name}-keys"), SaveSpec(values, "", f"{name}-values")], name
        )

    def restore(self, restored_tensors: Sequence[Tensor], restored_shapes: Sequence[Any] | None) -> Operation:
        with self.op._scope(None, "table_restore"):
            return apply_op("LookupTableImportV2", [self.op.resource_handle, *restored_tensors])


class _ChangingTable(LookupInterface):
    _default_value: Tensor

    def _create(self, op_type: str, inputs: list[Tensor], name: str, checkpoint: bool, **attrs: Any) -> None:
        self._make_handle(op_type, inputs, name, use_node_name_sharing=checkpoint, **attrs)
        if checkpoint and not executing_eagerly():
            add_to_collection(GraphKeys.SAVEABLE_OBJECTS, _SavedTable(self, name))

    def _keys(self, keys: TensorLike) -> Tensor:
        return convert_to_tensor(keys, self.key_dtype, "keys")

    def lookup(self, keys: TensorLike, name: str | None = None) -> Tensor:
        """The value of each key, or the default."""
        with self._scope(name, "lookup_table_find"):
            return apply_op(
                "LookupTableFindV2", [self.resource_handle, self._keys(keys), self._default_value]
            )

    def insert(self, keys: TensorLike, values: TensorLike, name: str | None = None) -> Operation:
        """An op that sets the values of these keys."""
        with self._scope(name, "lookup_table_insert"):
            entries = self._keys(keys), convert_to_tensor(values, self.value_dtype, "values")
            return apply_op("LookupTableInsertV2", [self.resource_handle, *entries])

    def remove(self, keys: TensorLike, name: str | None = None) -> Operation:
        """An op that removes those of the keys that are present."""
        self._check_keys(keys)
        with self._scope(name, "lookup_table_remove"):
            return apply_op("LookupTableRemoveV2", [self.resource_handle, self._keys(keys)])

    def export(self, name: str | None = None) -> tuple[Tensor, Tensor]:
        """All keys and their values."""
        with self._scope(name, "lookup_table_export_values"):
            return self._export()

    def _gather_saveables_for_checkpoint(self) -> Mapping[str, Callable[..., SaveableObject]]:
        return {"table": functools.partial(_SavedTable, self)}


class MutableHashTable(_ChangingTable):
    """A table that starts empty. Its values have the default's shape, and a Saver saves them."""

    def __init__(
        self,
        key_dtype: Any,
        value_dtype: Any,
        default_value: TensorLike,
        name: str = "MutableHashTable",
        checkpoint: bool = True,
    ) -> None:
        super().__init__(key_dtype, value_dtype)
        self._default_value = convert_to_tensor(default_value, value_dtype)
        if dims := self._default_value.dims:
            self._create("MutableHashTableOfTensorsV2", [], name, checkpoint, value_shape=dims)
        else:
            self._create("MutableHashTableV2", [], name, checkpoint)


class DenseHashTable(_ChangingTable):
    """A mutable table whose keys may be vectors. Two keys are reserved, and `export` gives whole buckets."""

    def __init__(
        self,
        key_dtype: Any,
        value_dtype: Any,
        default_value: TensorLike,
        empty_key: TensorLike,
        deleted_key: TensorLike,
        initial_num_buckets: int | None = None,
        name: str = "MutableDenseHashTable",
        checkpoint: bool = True,
    ) -> None:
        super().__init__(key_dtype, value_dtype)
        self._default_value = convert_to_tensor(default_value, value_dtype, "default_value")
        empty = convert_to_tensor(empty_key, key_dtype, "empty_key")
        deleted = convert_to_tensor(deleted_key, key_dtype, "deleted_key")
        sizes = {"value_shape": self._default_value.dims, "initial_num_buckets": initial_num_buckets}
        self._create("MutableDenseHashTableV2", [empty, deleted], name, checkpoint, **sizes)

    insert_or_assign = _ChangingTable.insert
    erase = _ChangingTable.remove
