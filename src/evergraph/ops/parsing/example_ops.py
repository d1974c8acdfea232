"""The ops that parse Example and SequenceExample records."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, ParamSpec

import numpy as np
from google.protobuf.message import DecodeError

from evergraph import errors
from evergraph.graph import Dims, DType, Operation, dtypes
from evergraph.ops.core import PURE, define_op, require, with_rank
from evergraph.ops.parsing.columns import dense_column, padded, sparse_column
from evergraph.ops.strings.mapping import Sparse, row_indices

P = ParamSpec("P")
# Sparse indices, values and shapes, then dense values.
Parsed = tuple[list[np.ndarray], ...]


# Serialized Feature or FeatureList messages, by their keys.
_Map = dict[bytes, bytes]


@functools.cache
def _messages() -> Any:
    from evergraph.formats.protos import example_entries_pb2

    return example_entries_pb2


def _refusing_broken_records(parse: Callable[P, Parsed]) -> Callable[P, Parsed]:
    @functools.wraps(parse)
    def checked(*args: P.args, **kwargs: P.kwargs) -> Parsed:
        try:
            return parse(*args, **kwargs)
        except DecodeError as error:
            message = f"Could not parse example input: a record is not a whole message ({error})"
            raise errors.InvalidArgumentError.of(message) from None

    return checked


def _map_at(record: bytes, field: str) -> _Map:
    """Entry by entry. `Entries` reads any message's first field as `key`, and its second as `value`."""
    read = _messages().Entries.FromString
    entries = map(read, read(b"".join(getattr(read(record), field))).key)
    return {entry.key[-1] if entry.key else b"": b"".join(entry.value) for entry in entries}


def _feature_maps(records: Sequence[bytes]) -> list[_Map]:
    merged = (example.features.entries for example in map(_messages().ExampleEntries.FromString, records))
    maps = [dict(zip(entries.key[:], entries.value[:])) for entries in merged]
    # A writer may leave out an empty key or value, and then the two lists are out of step.
    count = len(_messages().EntriesOfMap.FromString(b"".join(records)).entries.key)
    return maps if sum(map(len, maps)) == count else [_map_at(record, "key") for record in records]


def _feature(maps: Sequence[_Map], key: str) -> list[bytes]:
    encoded = key.encode()
    return [features.get(encoded, b"") for features in maps]


def _batch(serialized: np.ndarray, names: np.ndarray) -> list[bytes]:
    require(serialized.ndim == 1, "Expected serialized to be a vector, got shape: {}", serialized.shape)
    require(names.size in (0, serialized.size), "Expected {} names, got {}", serialized.size, names.size)
    return serialized.tolist()


def _text(keys: Any) -> list[str]:
    return [key.decode() for key in keys]


def _by_part(columns: Sequence[Sparse]) -> Parsed:
    return tuple([column[part] for column in columns] for part in range(3))


@_refusing_broken_records
def _features(
    records: Sequence[bytes],
    sparse_keys: Sequence[str],
    sparse_types: Sequence[DType],
    dense_keys: Sequence[str],
    dense_types: Sequence[DType],
    dense_shapes: Sequence[Dims],
    defaults: Sequence[np.ndarray],
) -> Parsed:
    maps = _feature_maps(records)
    sparse = [sparse_column(_feature(maps, key), key, dtype) for key, dtype in zip(sparse_keys, sparse_types)]
    dense = [
        dense_column(_feature(maps, key), key, dtype, dims, default)
        for key, dtype, dims, default in zip(dense_keys, dense_types, dense_shapes, defaults)
    ]
    return *_by_part(sparse), dense


def _only_record(parsed: Parsed) -> Parsed:
    indices, values, shapes, dense = parsed[:4]
    return [x[:, 1:] for x in indices], values, [x[1:] for x in shapes], [x[0, ...] for x in dense]


def _shapes(sparse_count: int, dense_shapes: Sequence[Any], leading: tuple[int | None, ...]) -> list[Dims]:
    rank = len(leading) + 1
    sparse: list[Dims] = [dims for dims in [(None, rank), (None,), (rank,)] for _ in range(sparse_count)]
    return sparse + [(*leading, *dims) for dims in dense_shapes]


def _example_shape(rank: int, op: Operation) -> list[Dims]:
    batch = with_rank(op.inputs[0].dims, rank)
    return _shapes(len(op.attrs["sparse_types"]), op.attrs["dense_shapes"], batch)


@define_op("ParseExample", shape=functools.partial(_example_shape, 1), gradient=None, effects=PURE)
def _parse_example_kernel(
    serialized: np.ndarray,
    names: np.ndarray,
    sparse_keys: list[bytes],
    dense_keys: list[bytes],
    defaults: list[np.ndarray],
    *,
    sparse_types: list[DType],
    Tdense: list[DType],
    dense_shapes: list[Dims],
) -> Parsed:
    return _features(
        _batch(serialized, names),
        _text(sparse_keys),
        sparse_types,
        _text(dense_keys),
        Tdense,
        dense_shapes,
        defaults,
    )


def parse_features(records: Sequence[bytes], defaults: list[np.ndarray], attrs: dict[str, Any]) -> Parsed:
    """For the ops that have the features' keys among their attributes."""
    sparse = attrs["sparse_keys"], attrs["sparse_types"]
    dense = attrs["dense_keys"], attrs["Tdense"], attrs["dense_shapes"]
    return _features(records, *sparse, *dense, defaults)


@define_op("ParseSingleExample", shape=functools.partial(_example_shape, 0), gradient=None, effects=PURE)
def _parse_single_example_kernel(serialized: bytes, defaults: list[np.ndarray], **attrs: Any) -> Parsed:
    return _only_record(parse_features([serialized], defaults, attrs))


def _steps(examples: Sequence[_Map], key: str, required: bool) -> tuple[list[bytes], list[int]]:
    """The features of one list in all examples, and how many each example has."""
    found = [example.get(key.encode()) for example in examples]
    require(
        not required or all(item is not None for item in found),
        "Feature list '{}' is required but could not be found. To take it as empty, pass allow_missing=True.",
        key,
    )
    lists = [_messages().FeatureListEntries.FromString(item or b"").feature[:] for item in found]
    return [feature for steps in lists for feature in steps], list(map(len, lists))


def _sparse_list(examples: Sequence[_Map], key: str, dtype: DType) -> Sparse:
    steps, lengths = _steps(examples, key, required=False)
    indices, values, shape = sparse_column(steps, key, dtype)
    indices = np.concatenate([row_indices(lengths)[indices[:, 0]], indices[:, 1:]], 1)
    return indices, values, np.array([len(examples), max(lengths, default=0), shape[1]], np.int64)


@_refusing_broken_records
def _sequences(records: Sequence[bytes], defaults: list[np.ndarray], attrs: dict[str, Any]) -> Parsed:
    examples = [_map_at(record, "value") for record in records]
    context = _features(
        records,
        attrs["context_sparse_keys"],
        attrs["context_sparse_types"],
        attrs["context_dense_keys"],
        attrs["Tcontext_dense"],
        attrs["context_dense_shapes"],
        defaults,
    )
    keys_and_types = zip(attrs["feature_list_sparse_keys"], attrs["feature_list_sparse_types"])
    sparse = [_sparse_list(examples, key, dtype) for key, dtype in keys_and_types]
    dense, all_lengths = [], []
    for key, dtype, dims in zip(
        *(attrs[f"feature_list_dense_{part}"] for part in ("keys", "types", "shapes"))
    ):
        steps, lengths = _steps(examples, key, key not in attrs["feature_list_dense_missing_assumed_empty"])
        filler = b"" if dtype is dtypes.string else 0
        dense.append(padded(dense_column(steps, key, dtype, dims), lengths, filler))
        all_lengths.append(np.array(lengths, np.int64))
    return *context, *_by_part(sparse), dense, all_lengths


def _sequence_shape(rank: int, op: Operation) -> list[Dims]:
    attrs, batch = op.attrs, with_rank(op.inputs[0].dims, rank)
    context = _shapes(attrs["Ncontext_sparse"], attrs["context_dense_shapes"], batch)
    lists = _shapes(attrs["Nfeature_list_sparse"], attrs["feature_list_dense_shapes"], (*batch, None))
    return [*context, *lists, *[batch] * (attrs["Nfeature_list_dense"] if rank else 0)]


@define_op("ParseSequenceExample", shape=functools.partial(_sequence_shape, 1), gradient=None, effects=PURE)
def _parse_sequence_example_kernel(
    serialized: np.ndarray, names: np.ndarray, defaults: list[np.ndarray], **attrs: Any
) -> Parsed:
    return _sequences(_batch(serialized, names), defaults, attrs)


@define_op(
    "ParseSingleSequenceExample", shape=functools.partial(_sequence_shape, 0), gradient=None, effects=PURE
)
def _parse_single_sequence_example_kernel(
    serialized: bytes,
    optional: np.ndarray,
    context_sparse_keys: list[bytes],
    context_dense_keys: list[bytes],
    list_sparse_keys: list[bytes],
    list_dense_keys: list[bytes],
    defaults: list[np.ndarray],
    name: np.ndarray,
    **attrs: Any,
) -> Parsed:
    attrs.update(
        feature_list_dense_missing_assumed_empty=_text(optional.flat),
        context_sparse_keys=_text(context_sparse_keys),
        context_dense_keys=_text(context_dense_keys),
        feature_list_sparse_keys=_text(list_sparse_keys),
        feature_list_dense_keys=_text(list_dense_keys),
    )
    parsed = _sequences([serialized], defaults, attrs)
    return *_only_record(parsed[:4]), *_only_record(parsed[4:])
