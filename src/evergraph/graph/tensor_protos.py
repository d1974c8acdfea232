"""Arrays to and from TensorProto messages."""

from __future__ import annotations

import itertools
import math
from typing import Any

import numpy as np

from evergraph.formats.encoding import Malformed, read_varint, varint
from evergraph.graph import dtypes
from evergraph.graph.dtypes import DType, as_dtype
from evergraph.graph.limits import MAX_TENSOR_BYTES, Allowance, current_allowance
from evergraph.graph.literals import pad_to_shape, target_sizes, to_array
from evergraph.graph.shapes import TensorShape

# A message cannot hold more. One repeated value may stand for a larger tensor.
_MAX_CONTENT_BYTES = 2**31
_SMALLEST_VIEW_BYTES = 2**12

_VALUE_FIELDS = {
    dtypes.float16: "half_val",
    dtypes.bfloat16: "half_val",
    dtypes.float32: "float_val",
    dtypes.float64: "double_val",
    dtypes.complex64: "scomplex_val",
    dtypes.complex128: "dcomplex_val",
    dtypes.int64: "int64_val",
    dtypes.uint32: "uint32_val",
    dtypes.uint64: "uint64_val",
    dtypes.bool: "bool_val",
    dtypes.string: "string_val",
}
# TensorFlow's Python writer lists these value by value, and programs read those fields.
_NEVER_PACKED = {
    dtypes.float16,
    dtypes.bfloat16,
    dtypes.complex64,
    dtypes.complex128,
    dtypes.uint16,
    dtypes.bool,
    dtypes.string,
}


def _value_field(proto: Any, dtype: DType) -> Any:
    return getattr(proto, _VALUE_FIELDS.get(dtype, "int_val"))


def _stored_dtype(dtype: DType) -> np.dtype[Any]:
    """What a message counts in: bit patterns for 16-bit floats, and parts for complex numbers."""
    if dtype in (dtypes.float16, dtypes.bfloat16):
        return np.dtype(np.uint16)
    return dtype.real_dtype.numpy


def _to_stored(array: np.ndarray, dtype: DType) -> np.ndarray:
    flat = array.ravel()
    if dtype is dtypes.bfloat16:
        return (flat.view(np.uint32) >> 16).astype(np.uint16)
    return flat if dtype is dtypes.string else flat.view(_stored_dtype(dtype))


def _from_stored(stored: np.ndarray, dtype: DType) -> np.ndarray:
    if dtype is dtypes.bfloat16:
        stored = stored.astype(np.uint32) << 16
    return stored if dtype is dtypes.string else stored.view(dtype.numpy)


def make_tensor_proto(
    values: Any,
    dtype: Any = None,
    shape: Any = None,
    verify_shape: bool = False,
    allow_broadcast: bool = False,
) -> Any:
    """A TensorProto of `values`. Fewer values than `shape` holds stand for the last repeated.

    With `allow_broadcast`, only a single value may be repeated.
    """
    from tensorboard.compat.proto.tensor_pb2 import TensorProto

    if isinstance(values, TensorProto):
        return values
    if allow_broadcast and verify_shape:
        raise ValueError("allow_broadcast and verify_shape are not both allowed.")
    array, dtype = to_array(values, dtype)
    shape = array.shape if shape is None else shape
    sizes = target_sizes(array, shape, verify_shape, may_pad=not allow_broadcast)
    proto = TensorProto(dtype=dtype.as_datatype_enum, tensor_shape=TensorShape(sizes).as_proto())
    if array.size == math.prod(sizes) > 1 and dtype not in _NEVER_PACKED:
        if array.nbytes >= _MAX_CONTENT_BYTES:
            raise ValueError("Cannot create a tensor proto whose content is larger than 2GB.")
        proto.tensor_content = array.tobytes()
    else:
        _value_field(proto, dtype).extend(_to_stored(array, dtype).tolist())
    return proto


def make_ndarray(tensor: Any) -> np.ndarray:
    """The array that a TensorProto holds. Raises ValueError if its shape and values disagree."""
    return _read_array(tensor, None)


def read_constant(tensor: Any) -> np.ndarray:
    """As `make_ndarray`, for a value that nothing changes. In an import, a repeated value is a view."""
    if tensor.dtype == dtypes.variant.as_datatype_enum:
        from evergraph.graph.variants import read_variants  # It loads the protocol buffers.

        return read_variants(tensor)
    if (allowance := current_allowance()) is None:
        return make_ndarray(tensor)
    if id(tensor) not in allowance.constants:
        allowance.constants[id(tensor)] = tensor, _read_array(tensor, allowance)
    return allowance.constants[id(tensor)][1]


def _read_array(tensor: Any, allowance: Allowance | None) -> np.ndarray:
    dtype = as_dtype(tensor.dtype).base_dtype
    if not dtype.is_numpy_compatible:
        raise TypeError(f"Unsupported tensor type: {dtype.name}")
    sizes = tuple(dim.size for dim in tensor.tensor_shape.dim)
    if any(size < 0 for size in sizes):
        raise ValueError(f"A TensorProto needs a fully known shape, got {sizes}")
    declared_bytes = math.prod(sizes) * dtype.size
    content = tensor.tensor_content
    if content:
        if dtype is dtypes.string:
            return _unpack_strings(content, math.prod(sizes)).reshape(sizes)
        if len(content) != declared_bytes:
            raise ValueError(
                f"A {dtype.name} TensorProto of shape {sizes} needs {declared_bytes} bytes, "
                f"but holds {len(content)}"
            )
        stored = np.frombuffer(content, _stored_dtype(dtype)).copy()
        return _from_stored(stored, dtype).reshape(sizes)
    if declared_bytes > MAX_TENSOR_BYTES:
        raise ValueError(
            f"A TensorProto of shape {sizes} would take {declared_bytes} bytes; "
            f"the limit is {MAX_TENSOR_BYTES}"
        )
    field = _value_field(tensor, dtype)
    try:
        stored = np.fromiter(field, _stored_dtype(dtype), len(field))
    except OverflowError as error:
        raise ValueError(f"A TensorProto holds a value that is no {dtype.name}: {error}") from None
    values = _from_stored(stored, dtype)
    sizes = target_sizes(values, sizes)
    if allowance and values.size <= 1 and declared_bytes >= _SMALLEST_VIEW_BYTES:
        return np.broadcast_to(pad_to_shape(values, ()), sizes)
    if allowance:
        allowance.count_padding(declared_bytes - values.nbytes)
    return pad_to_shape(values, sizes)


def _unpack_strings(content: bytes, count: int) -> np.ndarray:
    """Packed strings are all their lengths, and then all their bytes."""
    lengths, start = [], 0
    try:
        for _ in range(count):
            length, start = read_varint(content, start)
            lengths.append(length)
    except Malformed:
        raise ValueError(f"A TensorProto holds fewer than its {count} strings") from None
    edges = list(itertools.accumulate(lengths, initial=start))
    if edges[-1] != len(content):
        raise ValueError(f"A TensorProto's strings need {edges[-1]} bytes, but it holds {len(content)}")
    return np.array([content[a:b] for a, b in itertools.pairwise(edges)], object)


def serialize_array(array: np.ndarray, dtype: DType) -> bytes:
    """The bytes of a TensorProto as TensorFlow's kernels write it, with every dtype packed."""
    from tensorboard.compat.proto.tensor_pb2 import TensorProto

    stored = _to_stored(np.asarray(array, dtype.numpy), dtype)
    if dtype is dtypes.string:
        content = b"".join([*(varint(len(text)) for text in stored), *stored])
    else:
        content = stored.tobytes()
    shape = TensorShape(np.shape(array)).as_proto()
    proto = TensorProto(dtype=dtype.as_datatype_enum, tensor_shape=shape, tensor_content=content)
    return proto.SerializeToString()


def parse_array(serialized: bytes, dtype: DType) -> np.ndarray:
    """The array in a serialized TensorProto. Raises ValueError unless it is one, of `dtype`."""
    from google.protobuf.message import DecodeError
    from tensorboard.compat.proto.tensor_pb2 import TensorProto

    try:
        proto = TensorProto.FromString(serialized)
    except DecodeError:
        raise ValueError(f"Could not parse {serialized[:40]!r} as a TensorProto") from None
    if proto.dtype != dtype.as_datatype_enum:
        raise ValueError(
            f"Type mismatch: the serialized tensor has dtype number {proto.dtype}, not {dtype.name}"
        )
    return make_ndarray(proto)
