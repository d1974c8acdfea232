"""Whole pipelines from files to batches of named features."""

from __future__ import annotations

import collections
import itertools
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from evergraph import errors, ops
from evergraph.data.datasets import transformations
from evergraph.data.datasets.dataset import Dataset
from evergraph.data.datasets.readers import CsvDataset, TFRecordDataset
from evergraph.data.datasets.stages.files import compression_named, opened
from evergraph.data.datasets.stages.tables import csv_records
from evergraph.data.datasets.transformations import Transformation, parallel_interleave
from evergraph.graph import DType, constant, dtypes
from evergraph.platform import gfile

# From the narrowest to the widest. A column gets the first that holds all its values.
_COLUMN_TYPES = [dtypes.int32, dtypes.int64, dtypes.float32, dtypes.float64, dtypes.string]


def _shuffled_epochs(dataset: Dataset, epochs: Any, shuffle: bool, buffer_size: Any, seed: Any) -> Dataset:
    dataset = dataset.shuffle(buffer_size, seed) if shuffle else dataset
    return dataset if epochs == 1 else dataset.repeat(epochs)


def parse_example_dataset(features: Mapping[str, Any], num_parallel_calls: Any = 1) -> Transformation:
    """Parse each batch of serialized Examples into a dict."""
    if features is None:
        raise ValueError("Missing: features was None.")

    def transform(dataset: Dataset) -> Dataset:
        if dataset.output_types != dtypes.string or not dataset.output_shapes.is_compatible_with([None]):
            raise TypeError("Input dataset should be a dataset of vectors of strings")
        return dataset.map(
            lambda serialized: ops.parsing.parse_example(serialized, features), num_parallel_calls
        )

    return transform


def make_batched_features_dataset(
    file_pattern: Any,
    batch_size: Any,
    features: Mapping[str, Any],
    reader: Callable[..., Dataset] = TFRecordDataset,
    label_key: str | None = None,
    reader_args: Sequence[Any] | None = None,
    num_epochs: Any = None,
    shuffle: bool = True,
    shuffle_buffer_size: Any = 10000,
    shuffle_seed: Any = None,
    prefetch_buffer_size: Any = None,
    reader_num_threads: Any = None,
    parser_num_threads: Any = None,
    sloppy_ordering: bool = False,
    drop_final_batch: bool = False,
) -> Dataset:
    """Batches of parsed Examples from record files; with `label_key`, pairs of features and that label."""
    if label_key and label_key not in features:
        raise ValueError(f"The `label_key` provided ({label_key!r}) must be one of the `features` keys.")
    paths = Dataset.list_files(file_pattern, shuffle, shuffle_seed)
    read = parallel_interleave(
        lambda path: reader(path, *(reader_args or ())), reader_num_threads or 1, sloppy=sloppy_ordering
    )
    records = read(paths)
    if records.output_types == (dtypes.string, dtypes.string):
        records = records.map(lambda key, value: value)
    records = _shuffled_epochs(records, num_epochs, shuffle, shuffle_buffer_size, shuffle_seed)
    batches = records.batch(batch_size, drop_remainder=drop_final_batch or num_epochs is None)
    parsed = batches.apply(parse_example_dataset(features, parser_num_threads or 2))
    if label_key:
        parsed = parsed.map(lambda found: (found, found.pop(label_key)))
    return parsed.prefetch(prefetch_buffer_size)


def read_batch_features(
    file_pattern: Any,
    batch_size: Any,
    features: Mapping[str, Any],
    reader: Callable[..., Dataset] = TFRecordDataset,
    reader_args: Sequence[Any] | None = None,
    randomize_input: bool = True,
    num_epochs: Any = None,
    capacity: Any = 10000,
) -> Any:
    """The tensors of the next batch from `make_batched_features_dataset`."""
    dataset = make_batched_features_dataset(
        file_pattern, batch_size, features, reader, None, reader_args, num_epochs, randomize_input, capacity
    )
    return dataset.make_one_shot_iterator().get_next()


def _narrowest_type(text: str) -> int:
    """A position in `_COLUMN_TYPES`."""
    for position, dtype in enumerate(_COLUMN_TYPES[:-1]):
        try:
            number = int(text) if dtype.is_integer else float(text)
        except ValueError:
            continue
        if dtype.min <= number <= dtype.max:
            return position
    return len(_COLUMN_TYPES) - 1


def _inferred_defaults(
    rows: Iterator[list[str]], width: int, selected: Sequence[int], missing: str
) -> list[Any]:
    widest = dict.fromkeys(selected, -1)
    for row in rows:
        if len(row) != width:
            raise ValueError(
                f"Problem inferring types: CSV row has different number of fields than expected: {row} "
                f"does not have {width}."
            )
        for column in selected:
            if row[column] not in ("", missing):
                widest[column] = max(widest[column], _narrowest_type(row[column]))
    # A column without any value keeps -1, which is string.
    types = [_COLUMN_TYPES[position] for position in widest.values()]
    return [constant(["" if dtype is dtypes.string else 0], dtype) for dtype in types]


def _column_numbers(selection: Sequence[int | str], names: Sequence[str]) -> list[int]:
    numbers = []
    for column in selection:
        if column not in (range(len(names)) if isinstance(column, int | np.integer) else names):
            raise ValueError(f"{column!r} in select_columns is not a valid column index or name: {names}")
        numbers.append(names.index(column) if isinstance(column, str) else int(column))
    if len(set(numbers)) != len(numbers):
        raise ValueError("select_columns contains duplicate columns")
    return sorted(numbers)


def _header(first_rows: list[list[str] | None]) -> list[str]:
    names = first_rows[0]
    if names is None or None in first_rows:
        raise ValueError("Received StopIteration when reading the header line: a CSV file is empty.")
    if any(row != names for row in first_rows):
        raise ValueError("Files have different column names in the header row.")
    return names


def make_csv_dataset(
    file_pattern: Any,
    batch_size: Any,
    column_names: Sequence[str] | None = None,
    column_defaults: Sequence[Any] | None = None,
    label_name: str | None = None,
    select_columns: Sequence[int | str] | None = None,
    field_delim: str = ",",
    use_quote_delim: bool = True,
    na_value: str = "",
    header: bool = True,
    num_epochs: Any = None,
    shuffle: bool = True,
    shuffle_buffer_size: Any = 10000,
    shuffle_seed: Any = None,
    prefetch_buffer_size: Any = None,
    num_parallel_reads: Any = None,
    sloppy: bool = False,
    num_rows_for_inference: int | None = 100,
    compression_type: str | None = None,
    ignore_errors: bool = False,
) -> Dataset:
    """Batches of CSV columns by name. Names and types that are not given are read from the files now."""
    patterns = file_pattern if isinstance(file_pattern, list) else [file_pattern]
    paths = [path for pattern in patterns for path in sorted(gfile.glob(os.fspath(pattern)))]
    if not paths:
        raise ValueError(f"No files match {file_pattern}.")

    def rows_of(path: str) -> Iterator[list[str]]:
        with opened(path, compression_named((compression_type or "").encode())) as file:
            for record in csv_records(file, field_delim.encode(), use_quote_delim):
                if not isinstance(record, errors.OpError):
                    yield [field.decode() for field in record]

    if column_names is None and not header:
        raise ValueError("Cannot infer column names without a header line.")
    names = (
        _header([next(rows_of(path), None) for path in paths]) if column_names is None else list(column_names)
    )
    if len(set(names)) != len(names):
        raise ValueError("Cannot have duplicate column names.")
    selected = list(range(len(names))) if select_columns is None else _column_numbers(select_columns, names)
    if column_defaults is None:
        rows = (row for path in paths for row in itertools.islice(rows_of(path), int(header), None))
        defaults = _inferred_defaults(
            itertools.islice(rows, num_rows_for_inference), len(names), selected, na_value
        )
    else:
        defaults = [constant([], given) if isinstance(given, DType) else given for given in column_defaults]
    if select_columns is not None and len(defaults) != len(selected):
        raise ValueError("If specified, column_defaults and select_columns must have same length.")
    names = [names[column] for column in selected]
    if label_name is not None and label_name not in names:
        raise ValueError(
            f"`label_name` provided must be one of the columns: {label_name!r} is not in {names}."
        )

    def read(path: Any) -> Dataset:
        columns = None if select_columns is None else selected
        dataset = CsvDataset(
            path, defaults, compression_type, None, header, field_delim, use_quote_delim, na_value, columns
        )
        return dataset.apply(transformations.ignore_errors()) if ignore_errors else dataset

    def named(*columns: Any) -> Any:
        found = collections.OrderedDict(zip(names, columns))
        return found if label_name is None else (found, found.pop(label_name))

    files = Dataset.from_tensor_slices(paths)
    files = files.shuffle(len(paths), shuffle_seed) if shuffle else files
    records = files.apply(parallel_interleave(read, num_parallel_reads or 1, sloppy=sloppy))
    records = _shuffled_epochs(records, num_epochs, shuffle, shuffle_buffer_size, shuffle_seed)
    return (
        records.batch(batch_size, drop_remainder=num_epochs is None).map(named).prefetch(prefetch_buffer_size)
    )
