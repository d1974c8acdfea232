"""Strings that encode bytes or tensors: raw numbers, TensorProtos, base64, compression and JSON."""

from __future__ import annotations

import base64
import re
import zlib
from typing import Any

import numpy as np

from evergraph import errors
from evergraph.graph import Dims, DType, Operation, Tensor, TensorLike, apply_op, dtypes, renamed
from evergraph.graph.tensor_protos import make_tensor_proto, parse_array, serialize_array
from evergraph.ops.core import (
    PURE,
    define_op,
    known_value,
    require,
    same_shape,
    scalar_shape,
    unknown_shape,
)
from evergraph.ops.strings.mapping import each, shown

_BASE64 = re.compile(rb"(?:[\w-]{4})*+(?:[\w-]{2}(?:==)?|[\w-]{3}=?)?")
_WINDOW_BITS = {"ZLIB": zlib.MAX_WBITS, "GZIP": zlib.MAX_WBITS + 16}
_LARGEST_DECOMPRESSED = 2**31


def _decode_raw_shape(op: Operation) -> Dims:
    dims = op.inputs[0].dims
    return None if dims is None else (*dims, None)


@define_op("DecodeRaw", shape=_decode_raw_shape, gradient=None, effects=PURE)
def _decode_raw_kernel(strings: np.ndarray, *, out_type: DType, little_endian: bool) -> np.ndarray:
    items = strings.reshape(-1).tolist()
    sizes = set(map(len, items))
    require(len(sizes) <= 1, "DecodeRaw requires input strings to all be the same size, got {}", sizes)
    size = max(sizes, default=0)
    count, rest = divmod(size, out_type.size)
    message = "Input to DecodeRaw has length {} that is not a multiple of {}, the size of {}"
    require(not rest, message, size, out_type.size, out_type.name)
    stored = out_type.numpy.newbyteorder("<" if little_endian else ">")
    numbers = np.frombuffer(bytearray().join(items), stored)
    return numbers.astype(out_type.numpy, copy=False).reshape(*strings.shape, count)


def _numbers_in(length: int, dtype: DType) -> int:
    if length <= 0 or length % dtype.size:
        raise ValueError(f"fixed_length ({length}) must be a positive multiple of {dtype.size}")
    return length // dtype.size


def _decode_padded_shape(op: Operation) -> Dims:
    dims, length = op.inputs[0].dims, known_value(op.inputs[1])
    count = None if length is None else _numbers_in(int(length), op.attrs["out_type"])
    return None if dims is None else (*dims, count)


@define_op("DecodePaddedRaw", shape=_decode_padded_shape, gradient=None, effects=PURE)
def _decode_padded_kernel(
    strings: np.ndarray, length: int, *, out_type: DType, little_endian: bool
) -> np.ndarray:
    count = _numbers_in(length, out_type)
    padded = np.array([item[:length].ljust(length, b"\0") for item in strings.flat], object)
    numbers = _decode_raw_kernel(padded, out_type=out_type, little_endian=little_endian)
    return numbers.reshape(*strings.shape, count)


def decode_raw(
    input_bytes: TensorLike = None,
    out_type: Any = None,
    little_endian: bool = True,
    name: str | None = None,
    bytes: TensorLike = None,
) -> Tensor:
    """Read strings of one length as numbers, along a new last axis."""
    if out_type is None:
        raise ValueError("decode_raw() needs the argument 'out_type'")
    strings = renamed("input_bytes", input_bytes, "bytes", bytes)
    return apply_op("DecodeRaw", [strings], name, out_type=out_type, little_endian=little_endian)


@define_op("SerializeTensor", shape=scalar_shape, gradient=None, effects=PURE)
def _serialize_tensor_kernel(tensor: np.ndarray, *, T: DType) -> np.ndarray:
    if T is dtypes.string:
        return np.array(make_tensor_proto(tensor, T).SerializeToString(), object)
    return np.array(serialize_array(tensor, T), object)


def serialize_tensor(tensor: TensorLike, name: str | None = None) -> Tensor:
    """The tensor as a serialized TensorProto."""
    return apply_op("SerializeTensor", [tensor], name)


@define_op("ParseTensor", shape=unknown_shape, gradient=None, effects=PURE)
def _parse_tensor_kernel(serialized: bytes, *, out_type: DType) -> np.ndarray:
    return parse_array(serialized, out_type)


def parse_tensor(serialized: TensorLike, out_type: Any, name: str | None = None) -> Tensor:
    """The tensor in a serialized TensorProto, which must be of `out_type`."""
    return apply_op("ParseTensor", [serialized], name, out_type=out_type)


@define_op("EncodeBase64", shape=same_shape, gradient=None, effects=PURE)
def _encode_base64_kernel(strings: np.ndarray, *, pad: bool) -> np.ndarray:
    return each(lambda text: base64.urlsafe_b64encode(text).rstrip(b"" if pad else b"="), strings)


def encode_base64(input: TensorLike, pad: bool = False, name: str | None = None) -> Tensor:
    """Web-safe base64, with - and _ in place of + and /."""
    return apply_op("EncodeBase64", [input], name, pad=pad)


@define_op("DecodeBase64", shape=same_shape, gradient=None, effects=PURE)
def _decode_base64_kernel(strings: np.ndarray) -> np.ndarray:
    def decode(text: bytes) -> bytes:
        message = "Invalid character found in web-safe base64, or a wrong length: {}"
        require(_BASE64.fullmatch(text), message, shown(text))
        return base64.urlsafe_b64decode(text + b"==")

    return each(decode, strings)


def decode_base64(input: TensorLike, name: str | None = None) -> Tensor:
    """Decode web-safe base64, padded or not."""
    return apply_op("DecodeBase64", [input], name)


@define_op("DecodeCompressed", shape=same_shape, gradient=None, effects=PURE)
def _decode_compressed_kernel(strings: np.ndarray, *, compression_type: str) -> np.ndarray:
    if not compression_type:
        return strings
    require(compression_type in _WINDOW_BITS, "Only ZLIB, GZIP or '' are supported, not {}", compression_type)

    def decompress(data: bytes) -> bytes:
        stream = zlib.decompressobj(_WINDOW_BITS[compression_type])
        try:
            result = stream.decompress(data, _LARGEST_DECOMPRESSED)
        except zlib.error as error:
            raise errors.DataLossError.of(f"The string is not {compression_type} data: {error}") from None
        require(not stream.unconsumed_tail, "A string decompresses to more than the limit of 2 GiB")
        return result

    return each(decompress, strings)


def decode_compressed(bytes: TensorLike, compression_type: str = "", name: str | None = None) -> Tensor:
    """Decompress each string as "ZLIB" or "GZIP", or leave it with ""."""
    return apply_op("DecodeCompressed", [bytes], name, compression_type=compression_type)


@define_op("DecodeJSONExample", shape=same_shape, gradient=None, effects=PURE)
def _decode_json_example_kernel(strings: np.ndarray) -> np.ndarray:
    from google.protobuf import json_format

    from evergraph.formats.protos.example_pb2 import Example

    try:
        return each(lambda text: json_format.Parse(text, Example()).SerializeToString(), strings)
    except json_format.ParseError as error:
        raise errors.InvalidArgumentError.of(f"Error while parsing JSON: {error}") from None


def decode_json_example(json_examples: TensorLike, name: str | None = None) -> Tensor:
    """Turn Examples in protobuf's JSON form into serialized ones."""
    return apply_op("DecodeJSONExample", [json_examples], name)
