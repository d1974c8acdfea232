"""Datasets of the lines, records and rows in files."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from evergraph import ops
from evergraph.data.datasets import elements
from evergraph.data.datasets.dataset import Dataset, build
from evergraph.data.datasets.elements import Nest
from evergraph.data.datasets.operands import flag, int64, text
from evergraph.data.datasets.transformations import parallel_interleave
from evergraph.graph import (
    DType,
    Tensor,
    TensorLike,
    TensorSpec,
    constant,
    convert_n_to_tensor,
    convert_to_tensor,
    dtypes,
)

_STRING = TensorSpec([], dtypes.string)
_BUFFER_BYTES = 256 * 1024


def _over_files(filenames: Any, num_parallel_reads: TensorLike, read: Callable[[Tensor], Dataset]) -> Dataset:
    if not isinstance(filenames, Dataset):
        flat = ops.reshape(convert_to_tensor(filenames, dtypes.string), [-1], name="flat_filenames")
        filenames = Dataset.from_tensor_slices(flat)
    elif filenames.output_types != dtypes.string:
        raise TypeError("`filenames` must be a `tf.data.Dataset` of `tf.string` elements.")
    elif not _STRING.is_compatible_with(filenames.element_spec):
        raise ValueError("`filenames` must be a `tf.data.Dataset` of scalar `tf.string` elements.")
    if num_parallel_reads is None:
        return Dataset.flat_map(filenames, read)
    return parallel_interleave(read, num_parallel_reads)(filenames)


class _DelimitedRecords(Dataset):
    _op_type: str

    def __init__(
        self,
        filenames: Any,
        compression_type: TensorLike = None,
        buffer_size: TensorLike = None,
        num_parallel_reads: TensorLike = None,
    ) -> None:
        def read(path: Tensor) -> Dataset:
            settings = (
                text(compression_type, "compression_type"),
                int64(buffer_size, "buffer_size", _BUFFER_BYTES),
            )
            return build(self._op_type, [path, *settings], _STRING)

        self._become(_over_files(filenames, num_parallel_reads, read))


class TextLineDataset(_DelimitedRecords):
    """The lines of text files, as bytes without their ends. `num_parallel_reads` files take turns."""

    _op_type, _shown_as = "TextLineDataset", "TextLineDatasetV1"


class TFRecordDataset(_DelimitedRecords):
    """The records of TFRecord files. `num_parallel_reads` files take turns."""

    _op_type, _shown_as = "TFRecordDataset", "TFRecordDatasetV1"


class FixedLengthRecordDataset(Dataset):
    """Pieces of `record_bytes` bytes, from between each file's header and footer."""

    _shown_as = "FixedLengthRecordDatasetV1"

    def __init__(
        self,
        filenames: Any,
        record_bytes: TensorLike,
        header_bytes: TensorLike = None,
        footer_bytes: TensorLike = None,
        buffer_size: TensorLike = None,
        compression_type: TensorLike = None,
        num_parallel_reads: TensorLike = None,
    ) -> None:
        def read(path: Tensor) -> Dataset:
            settings = [
                int64(header_bytes, "header_bytes", 0),
                int64(record_bytes, "record_bytes"),
                int64(footer_bytes, "footer_bytes", 0),
                int64(buffer_size, "buffer_size", _BUFFER_BYTES),
                text(compression_type, "compression_type"),
            ]
            return build("FixedLengthRecordDatasetV2", [path, *settings], _STRING)

        self._become(_over_files(filenames, num_parallel_reads, read))


class CsvDataset(Dataset):
    """A tuple of scalars for each CSV record. A column whose default is a dtype, or empty, is required."""

    _shown_as = "CsvDatasetV1"

    def __init__(
        self,
        filenames: TensorLike,
        record_defaults: Sequence[Any],
        compression_type: TensorLike = None,
        buffer_size: TensorLike = None,
        header: TensorLike = False,
        field_delim: TensorLike = ",",
        use_quote_delim: TensorLike = True,
        na_value: TensorLike = "",
        select_cols: TensorLike = None,
    ) -> None:
        paths, compression = text(filenames, "filenames"), text(compression_type, "compression_type")
        given = [
            constant([], default) if isinstance(default, DType) else default for default in record_defaults
        ]
        defaults = convert_n_to_tensor(given, name="record_defaults")
        settings = [
            int64(buffer_size, "buffer_size", _BUFFER_BYTES),
            flag(header, "header"),
            text(field_delim, "field_delim"),
            flag(use_quote_delim, "use_quote_delim"),
            text(na_value, "na_value"),
            int64([] if select_cols is None else select_cols, "select_cols"),
        ]
        specs = tuple(TensorSpec([], default.dtype) for default in defaults)
        self._become(build("CSVDataset", [paths, compression, *settings, defaults], specs))


class SqlDataset(Dataset):
    """The rows that a query gives on a SQLite file."""

    _shown_as = "SqlDatasetV1"

    def __init__(
        self, driver_name: TensorLike, data_source_name: TensorLike, query: TensorLike, output_types: Nest
    ) -> None:
        inputs = (
            text(driver_name, "driver_name"),
            text(data_source_name, "data_source_name"),
            text(query, "query"),
        )
        self._become(
            build("SqlDataset", inputs, elements.map_structure(lambda t: TensorSpec([], t), output_types))
        )
