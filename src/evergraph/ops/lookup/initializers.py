"""What fills a static table: tensors, or the lines of a text file."""

from __future__ import annotations

from typing import Any

from evergraph import ops
from evergraph.graph import (
    GraphKeys,
    Operation,
    TensorLike,
    add_to_collection,
    apply_op,
    convert_to_tensor,
    dtypes,
    executing_eagerly,
    get_collection,
    init_scope,
    name_scope,
)
from evergraph.ops.lookup.table_ops import LINE_NUMBER, WHOLE_LINE


def tables_initializer(name: str = "init_all_tables") -> Operation:
    """An op that fills all the tables made so far."""
    initializers = get_collection(GraphKeys.TABLE_INITIALIZERS)
    return ops.group(*initializers, name=name) if initializers else ops.no_op(name=name)


class TextFileIndex:
    """What a key or a value can be, besides a column."""

    WHOLE_LINE = WHOLE_LINE
    LINE_NUMBER = LINE_NUMBER


class TableInitializerBase:
    """A source of keys and values."""

    # Tables with the same name here are one table.
    _shared_name = ""

    def __init__(self, key_dtype: Any, value_dtype: Any) -> None:
        self.key_dtype, self.value_dtype = dtypes.as_dtype(key_dtype), dtypes.as_dtype(value_dtype)

    def initialize(self, table: Any) -> Operation:
        """The op that fills `table`. It is also added to the table initializers."""
        raise NotImplementedError(f"{type(self).__name__} lacks initialize().")

    def _fill(self, table: Any, op_type: str, inputs: list[Any], scope: str, **attrs: Any) -> Operation:
        if (table.key_dtype, table.value_dtype) != (self.key_dtype, self.value_dtype):
            raise TypeError(
                f"Invalid dtypes: the table maps {table.key_dtype.name} to {table.value_dtype.name}, "
                f"and its initializer {self.key_dtype.name} to {self.value_dtype.name}."
            )
        with name_scope(scope, values=[table.resource_handle]):
            op = apply_op(op_type, [table.resource_handle, *inputs], **attrs)
        add_to_collection(GraphKeys.TABLE_INITIALIZERS, op)
        return op


class KeyValueTensorInitializer(TableInitializerBase):
    """Keys and values from two vectors."""

    def __init__(
        self,
        keys: TensorLike,
        values: TensorLike,
        key_dtype: Any = None,
        value_dtype: Any = None,
        name: str | None = None,
    ) -> None:
        with init_scope():
            self._keys = convert_to_tensor(keys, key_dtype, "keys")
            self._values = convert_to_tensor(values, value_dtype, "values")
        self._name = name or "key_value_init"
        super().__init__(self._keys.dtype.base_dtype, self._values.dtype.base_dtype)

    def initialize(self, table: Any) -> Operation:
        if not executing_eagerly():
            self._keys.shape[:1].assert_is_compatible_with(self._values.shape[:1])
        return self._fill(table, "LookupTableImportV2", [self._keys, self._values], self._name)


def _check_column(role: str, index: int, dtype: Any) -> None:
    if index < WHOLE_LINE:
        raise ValueError(f"Invalid {role} index {index}.")
    if index == LINE_NUMBER and dtype != dtypes.int64:
        raise ValueError(f"Signature mismatch. A line number as {role} must be int64, got {dtype.name}.")
    if index == WHOLE_LINE and dtype != dtypes.string and not (role == "key" and dtype.is_integer):
        raise ValueError(f"Signature mismatch. A whole line as {role} cannot be {dtype.name}.")


class TextFileInitializer(TableInitializerBase):
    """One entry for each line of a file. The file becomes an asset of a SavedModel."""

    def __init__(
        self,
        filename: TensorLike,
        key_dtype: Any,
        key_index: int,
        value_dtype: Any,
        value_index: int,
        vocab_size: int | None = None,
        delimiter: str = "\t",
        name: str | None = None,
    ) -> None:
        super().__init__(key_dtype, value_dtype)
        if isinstance(filename, (str, bytes, type(None))) and not filename:
            raise ValueError("Filename required for a TextFileInitializer.")
        _check_column("key", key_index, self.key_dtype)
        _check_column("value", value_index, self.value_dtype)
        if vocab_size is not None and vocab_size <= 0:
            raise ValueError(
                f"Invalid vocab_size: vocab_size must be greater than 0, got {vocab_size}. "
                f"vocabulary_file: {filename}"
            )
        with init_scope():
            self._filename = convert_to_tensor(filename, dtypes.string, "asset_path")
        self._filename.shape.assert_has_rank(0)
        self._name = name or "text_file_init"
        self._layout = {"key_index": key_index, "value_index": value_index, "delimiter": delimiter}
        self._vocab_size = vocab_size
        parts = [filename, *([vocab_size] if vocab_size else []), key_index, value_index]
        self._shared_name = "_".join(["hash_table", *map(str, parts)])

    def initialize(self, table: Any) -> Operation:
        attrs = {**self._layout, "vocab_size": self._vocab_size}
        op = self._fill(table, "InitializeTableFromTextFileV2", [self._filename], self._name, **attrs)
        if not executing_eagerly() and self._filename.op.type == "Const":
            add_to_collection(GraphKeys.ASSET_FILEPATHS, self._filename)
        return op


class TextFileIdTableInitializer(TextFileInitializer):
    """From words to their line numbers, unless other columns are chosen."""

    def __init__(
        self,
        filename: TensorLike,
        key_column_index: int = WHOLE_LINE,
        value_column_index: int = LINE_NUMBER,
        vocab_size: int | None = None,
        delimiter: str = "\t",
        name: str = "text_file_id_table_init",
        key_dtype: Any = dtypes.string,
    ) -> None:
        columns = key_dtype, key_column_index, dtypes.int64, value_column_index
        super().__init__(filename, *columns, vocab_size, delimiter, name)


class TextFileStringTableInitializer(TextFileInitializer):
    """From line numbers to words, unless other columns are chosen."""

    def __init__(
        self,
        filename: TensorLike,
        key_column_index: int = LINE_NUMBER,
        value_column_index: int = WHOLE_LINE,
        vocab_size: int | None = None,
        delimiter: str = "\t",
        name: str = "text_file_string_table_init",
    ) -> None:
        columns = dtypes.int64, key_column_index, dtypes.string, value_column_index
        super().__init__(filename, *columns, vocab_size, delimiter, name)
