"""Version 1 checkpoints: tables whose values hold the tensors themselves."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np
from tensorboard.compat.proto import types_pb2 as types

from evergraph import errors
from evergraph.formats.checkpoint.reader import Reader, parsing
from evergraph.formats.checkpoint.tensors import (
    STORAGE_TYPES,
    Piece,
    Region,
    add_tensor,
    describe_pieces,
    dtype_name,
    region_key,
    region_proto,
    region_shape,
    shape_proto,
    tensor_from_protos,
    whole,
)
from evergraph.formats.encoding import Malformed
from evergraph.formats.protos.checkpoint_pb2 import SavedTensorSlices
from evergraph.formats.table import Table, write_table
from evergraph.platform.files import replacing
from evergraph.platform.locks import locking_folder_of

_RAW_FIELDS = {
    types.DT_FLOAT: "float_val",
    types.DT_DOUBLE: "double_val",
    types.DT_COMPLEX64: "scomplex_val",
    types.DT_COMPLEX128: "dcomplex_val",
}
# Each with the type of the list's elements. A half is stored as its bits.
_LIST_FIELDS = {
    types.DT_STRING: ("string_val", "O"),
    types.DT_BOOL: ("bool_val", "?"),
    types.DT_INT64: ("int64_val", "i8"),
    types.DT_HALF: ("half_val", "u2"),
    **{
        dtype: ("int_val", STORAGE_TYPES[dtype].str)
        for dtype in [types.DT_INT8, types.DT_INT16, types.DT_INT32, types.DT_UINT8, types.DT_UINT16]
        + [types.DT_QINT8, types.DT_QUINT8, types.DT_QINT32]
    },
}
_LARGEST_MESSAGE = 2**31 - 1


class Version1Reader(Reader):
    """Reads the files that `pattern` matched as one checkpoint."""

    def __init__(self, pattern: str, paths: Sequence[str]) -> None:
        super().__init__(pattern)
        self._tables: dict[tuple[str, Region | None], Table] = {}
        for path in paths:
            table = Table(path)
            with parsing(path):
                for meta in SavedTensorSlices.FromString(table.get(b"") or b"").meta.tensor:
                    tensor = tensor_from_protos(meta.type, meta.shape, meta.slice)
                    if not tensor.regions:
                        raise Malformed(f"{meta.name} has no slices")
                    add_tensor(self.tensors, meta.name, tensor)
                    self._tables.update({(meta.name, region): table for region in tensor.regions})

    def _read_stored(self, name: str, region: Region | None, mapped: bool) -> np.ndarray:
        dtype, full_shape, _ = self.tensors[name]
        table = self._tables[name, region]
        shape = region_shape(region or (), full_shape)
        storage = STORAGE_TYPES[dtype]
        with parsing(table.path):
            values = SavedTensorSlices.FromString(table.get(region_key(name, region or ())) or b"").data.data
            if dtype in _RAW_FIELDS:
                content = np.frombuffer(getattr(values, _RAW_FIELDS[dtype]), np.uint8).copy()
            elif dtype in _LIST_FIELDS:
                field, element = _LIST_FIELDS[dtype]
                content = np.array(list(getattr(values, field)), "O" if element == "O" else "i8").astype(
                    element
                )
            else:
                raise Malformed(f"version 1 cannot hold the type of {name}")
            if content.nbytes != math.prod(shape) * storage.itemsize:
                raise Malformed(f"the values of {name} do not fill its shape {list(shape)}")
        return (content if storage.hasobject else content.view(storage)).reshape(shape)


def write_version1(path: str, pieces: Sequence[Piece]) -> None:
    tensors, regions = describe_pieces(pieces)
    for piece in pieces:
        _require_storable(piece)
    index = SavedTensorSlices(meta={"versions": {"producer": 1}})
    for name, (dtype, shape, parts) in tensors.items():
        slices = map(region_proto, parts or [whole(shape)])
        index.meta.tensor.add(name=name, shape=shape_proto(shape), type=dtype, slice=slices)
    placed = [(piece, region or whole(piece.value.shape)) for piece, region in zip(pieces, regions)]
    by_key = {region_key(piece.name, region): (piece, region) for piece, region in placed}

    def items() -> Iterator[tuple[bytes, bytes]]:
        yield b"", index.SerializeToString()
        for key in sorted(by_key):
            yield key, _encode(*by_key[key])

    with locking_folder_of(path), replacing(path) as file:
        write_table(file, items())


def _require_storable(piece: Piece) -> None:
    if piece.dtype not in _RAW_FIELDS and piece.dtype not in _LIST_FIELDS:
        raise errors.UnimplementedError.of(
            f"Saving data type {dtype_name(piece.dtype)} ({piece.name}) needs write_version=SaverDef.V2"
        )
    if piece.value.nbytes > _LARGEST_MESSAGE:
        raise errors.InvalidArgumentError.of(
            f"Tensor slice is too large to serialize: {piece.name} exceeds 2 GB. Use SaverDef.V2."
        )


def _encode(piece: Piece, region: Region) -> bytes:
    if piece.dtype in _RAW_FIELDS:
        values = {_RAW_FIELDS[piece.dtype]: piece.value.tobytes()}
    else:
        field, element = _LIST_FIELDS[piece.dtype]
        values = {field: np.ravel(piece.value).view(element).tolist()}
    data = {"name": piece.name, "slice": region_proto(region), "data": values}
    return SavedTensorSlices(data=data).SerializeToString()
