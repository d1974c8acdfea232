"""How both checkpoint versions describe a tensor: its type, its shape and the regions that it is cut into."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from tensorboard.compat.proto import types_pb2 as types

from evergraph import errors
from evergraph.formats.encoding import Malformed
from evergraph.formats.protos.checkpoint_pb2 import TensorSliceProto

Shape = tuple[int, ...]
# A start and a length for each axis.
Region = tuple[tuple[int, int], ...]
WHOLE_AXIS = (0, -1)

# Types that NumPy lacks are held as integers with the same bits.
STORAGE_TYPES: dict[int, np.dtype] = {
    number: np.dtype(code)
    for code, numbers in {
        "?": [types.DT_BOOL],
        "O": [types.DT_STRING],
        "<f2": [types.DT_HALF],
        "<f4": [types.DT_FLOAT],
        "<f8": [types.DT_DOUBLE],
        "<c8": [types.DT_COMPLEX64],
        "<c16": [types.DT_COMPLEX128],
        "<i1": [types.DT_INT8, types.DT_QINT8],
        "<i2": [types.DT_INT16, types.DT_QINT16],
        "<i4": [types.DT_INT32, types.DT_QINT32],
        "<i8": [types.DT_INT64],
        "<u1": [types.DT_UINT8, types.DT_QUINT8],
        "<u2": [types.DT_UINT16, types.DT_QUINT16, types.DT_BFLOAT16],
        "<u4": [types.DT_UINT32],
        "<u8": [types.DT_UINT64],
    }.items()
    for number in numbers
}
_MAX_RANK = 32


class StoredTensor(NamedTuple):
    """What a checkpoint says about one name. `dtype` is the number of a DataType."""

    dtype: int
    shape: Shape
    regions: tuple[Region, ...] = ()  # Empty if it is stored in one piece under its own name.


def dtype_name(number: int) -> str:
    return types.DataType.Name(number) if number in types.DataType.values() else f"DT_{number}"


class Piece(NamedTuple):
    """Something to save: a whole tensor, or with `spec` a part of one. `value` has the storage type."""

    name: str
    dtype: int
    value: np.ndarray
    spec: str = ""


def parse_slice_spec(spec: str) -> tuple[Shape, Region]:
    """The full shape and the region in a text such as `"7 3 0,4:-"`."""
    match = re.fullmatch(r"((?:\d+ )+)((?:-|\d+,\d+)(?::(?:-|\d+,\d+))*)", spec)
    if match:
        shape = tuple(map(int, match[1].split()))
        extents = [WHOLE_AXIS if text == "-" else text.split(",") for text in match[2].split(":")]
        region = tuple((int(start), int(length)) for start, length in extents)
        if _fits(region, shape):
            return shape, region
    raise errors.InvalidArgumentError.of(
        f"Invalid slice specification {spec!r}: expected a shape and a part inside it, like '7 3 0,4:-'"
    )


def slice_spec(shape: Shape, region: Region) -> str:
    """The inverse of `parse_slice_spec`."""
    extents = ("-" if extent == WHOLE_AXIS else "{},{}".format(*extent) for extent in region)
    return f"{' '.join(map(str, shape))} {':'.join(extents)}"


def _fits(region: Region, shape: Shape) -> bool:
    return len(region) == len(shape) and all(
        extent == WHOLE_AXIS or (min(extent) >= 0 and sum(extent) <= size)
        for extent, size in zip(region, shape)
    )


def whole(shape: Shape) -> Region:
    return (WHOLE_AXIS,) * len(shape)


def bounds(region: Region, shape: Shape) -> list[range]:
    return [
        range(size) if length < 0 else range(start, start + length)
        for (start, length), size in zip(region, shape)
    ]


def region_shape(region: Region, shape: Shape) -> Shape:
    return tuple(map(len, bounds(region, shape)))


def describe_pieces(pieces: Iterable[Piece]) -> tuple[dict[str, StoredTensor], list[Region | None]]:
    """The tensors that `pieces` make up, and each piece's region (None for a whole tensor)."""
    tensors: dict[str, StoredTensor] = {}
    regions: list[Region | None] = []
    for name, dtype, value, spec in pieces:
        shape, region = parse_slice_spec(spec) if spec else (value.shape, None)
        if region is not None and region_shape(region, shape) != value.shape:
            raise errors.InvalidArgumentError.of(
                f"Slice in shape_and_slice specification {spec!r} does not match the shape of the tensor "
                f"to save as {name}: {list(value.shape)}"
            )
        if region == whole(shape):
            region = None
        add_tensor(tensors, name, StoredTensor(dtype, shape, () if region is None else (region,)))
        regions.append(region)
    return tensors, regions


def add_tensor(tensors: dict[str, StoredTensor], name: str, tensor: StoredTensor) -> None:
    """Enter `tensor`, joining it with other regions of the same one."""
    earlier = tensors.get(name)
    if earlier is not None:
        if not (earlier.regions and tensor.regions) or set(earlier.regions) & set(tensor.regions):
            raise errors.InvalidArgumentError.of(f"Adding duplicate key: {name}")
        if earlier[:2] != tensor[:2]:
            raise errors.InvalidArgumentError.of(
                f"The parts of {name} disagree about its dtype or full shape"
            )
        tensor = tensor._replace(regions=earlier.regions + tensor.regions)
    tensors[name] = tensor


def shape_proto(shape: Shape) -> Any:
    return {"dim": [{"size": size} for size in shape]}


def region_proto(region: Region) -> TensorSliceProto:
    extent = TensorSliceProto.Extent
    return TensorSliceProto(
        extent=[extent() if length < 0 else extent(start=start, length=length) for start, length in region]
    )


def tensor_from_protos(dtype: int, shape: Any, slices: Iterable[TensorSliceProto]) -> StoredTensor:
    sizes = tuple(dim.size for dim in shape.dim)
    # NumPy limits the product of the sizes even when one of them is zero.
    if len(sizes) > _MAX_RANK or min(sizes, default=0) < 0 or math.prod(filter(None, sizes)) >= 2**59:
        raise Malformed(f"Invalid tensor shape {list(sizes[:_MAX_RANK])}")
    regions = tuple(
        tuple(
            (extent.start, extent.length) if extent.HasField("length") else WHOLE_AXIS
            for extent in proto.extent
        )
        for proto in slices
    )
    if not all(_fits(region, sizes) for region in regions):
        raise Malformed(f"a slice lies outside its tensor of shape {list(sizes)}")
    return StoredTensor(dtype, sizes, regions)


def region_key(name: str, region: Region) -> bytes:
    """The table key of a region. It starts with a zero byte, which no tensor's name does."""
    # UTF-8 never holds 0xff, the other byte that would need an escape.
    text = name.encode().replace(b"\0", b"\0\xff")
    rank = bytes([1, len(region)]) if region else b"\0"
    numbers = b"".join(_ordered(number) for extent in region for number in extent)
    return b"\0" + text + b"\0\1" + rank + numbers


def _ordered(number: int) -> bytes:
    """A signed integer whose bytes sort as it does: its length in unary, then seven bits for each byte."""
    size = max(number, ~number).bit_length() // 7 + 1
    return (number % 256**size ^ (2**size - 1) << 7 * size).to_bytes(size, "big")
