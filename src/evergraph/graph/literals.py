"""Python and NumPy values as arrays, by the rules of `tf.constant`."""

from __future__ import annotations

import math
import numbers
import reprlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from evergraph.graph import dtypes
from evergraph.graph.dimension import Dimension
from evergraph.graph.dtypes import DType, as_dtype
from evergraph.graph.shapes import TensorShape

_INT32_RANGE = range(-(2**31), 2**31)
_LARGE = 1 << 20


def to_array(
    value: Any,
    dtype: DType | None = None,
    shape: Any = None,
    verify_shape: bool = False,
    allow_broadcast: bool = True,
    compact: bool = False,
) -> tuple[np.ndarray, DType]:
    """A fresh array for `value`, and its DType. Strings become object arrays of bytes.

    NumPy values are cast to `dtype`, while Python values have to be of its kind already. Too few
    values for `shape` are padded with the last; without `allow_broadcast`, only a lone value is.
    With `compact`, a lone number that fills a large shape gives a read-only view, which takes no memory.
    """
    if dtype is not None:
        dtype = as_dtype(dtype).base_dtype
    array, dtype = _from_common(value, dtype) or _from_any(value, dtype)
    if dtype is dtypes.bfloat16:
        array = round_to_bfloat16(array)
    if shape is None:
        return array, dtype
    sizes = tuple(int(size) for size in shape)
    if 0 in sizes and not isinstance(value, np.ndarray | np.generic):
        # Python values may fill a shape that has no room for them, as in `constant(0, shape=[0])`.
        return np.empty(sizes, array.dtype), dtype
    sizes = target_sizes(array, sizes, verify_shape, allow_broadcast)
    if compact and array.size == 1 and array.dtype != object and math.prod(sizes) > _LARGE:
        return np.broadcast_to(array.reshape(()), sizes), dtype
    return pad_to_shape(array, sizes), dtype


def repeats_one_element(array: np.ndarray) -> bool:
    """Whether the array is such a compact view."""
    return array.size > 1 and not any(array.strides)


def target_sizes(
    array: np.ndarray, shape: Any, verify_shape: bool = False, may_pad: bool = True
) -> tuple[int, ...]:
    """`shape` as plain sizes, after a check that `array` can fill it."""
    sizes = tuple(int(size) for size in shape)
    count = math.prod(sizes)
    if (verify_shape and sizes != array.shape) or not (may_pad or array.size in (1, count)):
        raise TypeError(f"Expected Tensor's shape: {sizes}, got {array.shape}.")
    if array.size > count:
        raise ValueError(f"Too many elements provided. Needed at most {count}, but received {array.size}")
    return sizes


def pad_to_shape(array: np.ndarray, sizes: tuple[int, ...]) -> np.ndarray:
    """Reshape, repeating the last value as often as needed. With no value at all, zeros."""
    count = math.prod(sizes)
    if array.size == count:
        return array.reshape(sizes)
    zero = b"" if array.dtype == object else 0
    padded = np.empty(count, array.dtype)
    padded.fill(array.flat[-1] if array.size else zero)
    padded[: array.size] = array.ravel()
    return padded.reshape(sizes)


def round_to_bfloat16(array: np.ndarray) -> np.ndarray:
    """Round float32 values to the nearest bfloat16, ties to even, keeping them in float32."""
    bits = array.view(np.uint32).astype(np.uint64)
    rounded = ((bits + 0x7FFF + ((bits >> 16) & 1)) >> 16 << 16).astype(np.uint32)
    return np.where(np.isnan(array), array, rounded.view(np.float32))


def _from_common(value: Any, dtype: DType | None) -> tuple[np.ndarray, DType] | None:
    """The quick way for what most constants are: axes, shapes and float32 scalars."""
    kind = type(value)
    if kind is float:
        if (dtype is None or dtype is dtypes.float32) and abs(value) < 1e38:
            return np.array(value, np.float32), dtypes.float32
    elif kind is int and dtype is dtypes.float32:
        if value in _INT32_RANGE:
            return np.array(value, np.float32), dtype
    elif dtype is None or dtype is dtypes.int32:
        items = value if (kind is list or kind is tuple) and (value or dtype is not None) else (value,)
        if all(type(item) is int and item in _INT32_RANGE for item in items):
            return np.array(value, np.int32), dtypes.int32
    return None


def _from_any(value: Any, dtype: DType | None) -> tuple[np.ndarray, DType]:
    if value is None:
        raise ValueError("None values not supported.")
    if isinstance(value, range):
        raise ValueError(f"Argument must be a dense tensor: {value}. Wrap it in list().")
    if dtype is not None and not dtype.is_numpy_compatible:
        raise TypeError(f"Expected {dtype.name}, got {reprlib.repr(value)} instead.")
    # Values that do not fit wrap around or become infinite, silently.
    with np.errstate(over="ignore", invalid="ignore"):
        if hasattr(value, "__array__") and not _is_symbolic(value):
            return _from_numpy(np.asarray(value), dtype)
        return _from_python(value, dtype)


def _is_symbolic(value: Any) -> bool:
    return isinstance(getattr(value, "dtype", None), DType)


def _from_numpy(array: np.ndarray, dtype: DType | None) -> tuple[np.ndarray, DType]:
    dtype = dtype or as_dtype(array.dtype)
    if dtype is dtypes.string:
        return _encoded(array.astype(object)), dtype
    return array.astype(dtype.numpy, order="C"), dtype


def _encoded(texts: np.ndarray) -> np.ndarray:
    array = np.empty(texts.size, object)
    array[:] = [_as_bytes(text) for text in texts.flat]
    return array.reshape(texts.shape)


def _as_bytes(text: Any) -> bytes:
    if isinstance(text, str):
        return text.encode()
    if isinstance(text, bytes):
        return bytes(text)
    raise TypeError(f"Expected binary or unicode string, got {text!r}")


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, list | tuple | range | TensorShape):
        for item in value:
            if type(item) in (int, float):
                yield item
            else:
                yield from _leaves(item)
    elif isinstance(value, np.ndarray):
        # One element speaks for a whole array of numbers.
        yield from value.flat if value.dtype == object else value.flat[:1]
    else:
        yield value


def _accepted_types(dtype: DType) -> tuple[type, ...]:
    if dtype is dtypes.string:
        return (str, bytes)
    if dtype.is_bool:
        return (bool, np.bool_)
    if dtype.is_floating:
        return (numbers.Real,)
    return (numbers.Complex,) if dtype.is_complex else (numbers.Integral, Dimension)


def _from_python(value: Any, dtype: DType | None) -> tuple[np.ndarray, DType]:
    if dtype is not None and dtype.is_quantized:
        value = _without_records(value)
    samples = {type(leaf): leaf for leaf in _leaves(value)}
    if samples and all(kind.__name__ == "bfloat16" for kind in samples):  # They are no `numbers.Real`.
        return _from_numpy(np.array(value), dtype)
    if dtype is not None:
        for kind, leaf in samples.items():
            if not issubclass(kind, _accepted_types(dtype)):
                raise TypeError(f"Expected {dtype.name}, got {leaf!r} of type {kind.__name__!r} instead.")
    elif any(map(_is_symbolic, samples.values())):
        raise TypeError("List of Tensors when single Tensor expected")
    elif samples and all(issubclass(kind, str | bytes) for kind in samples):
        dtype = dtypes.string
    elif not all(issubclass(kind, numbers.Complex | np.bool_ | Dimension) for kind in samples):
        raise _unconvertible(value)

    if dtype is dtypes.string:
        texts = np.array(value, object)
        if any(isinstance(text, list | tuple | np.ndarray) for text in texts.flat):
            raise _ragged(value)
        return _encoded(texts), dtype
    try:
        array = np.array(_plain_sizes(value) if Dimension in samples else value)
    except ValueError:
        raise _ragged(value) from None
    if array.dtype == object and dtype is None and samples.keys() == {int}:
        raise TypeError(f"Failed to convert an out-of-range integer to Tensor: {reprlib.repr(value)}")
    if array.dtype == object and (dtype is None or Dimension in samples):
        raise _unconvertible(value)
    if isinstance(value, TensorShape):
        array = array.astype(np.int64)  # NumPy takes an empty shape for floats.
    return _from_numpy(array, dtype or _narrowed(array))


def _without_records(value: Any) -> Any:
    """NumPy's quantized types are records, so a program writes each element as a tuple of one."""
    if isinstance(value, tuple) and len(value) == 1 and isinstance(value[0], numbers.Integral):
        return value[0]
    return list(map(_without_records, value)) if isinstance(value, list | tuple) else value


def _plain_sizes(value: Any) -> Any:
    if isinstance(value, list | tuple | TensorShape):
        return [_plain_sizes(item) for item in value]
    return value.value if isinstance(value, Dimension) else value


def _narrowed(array: np.ndarray) -> DType:
    """Python numbers take 32 bits, except for integers that need more."""
    if array.dtype == np.float64:
        return dtypes.float32
    if array.dtype == np.int64 and np.array_equal(array, array.astype(np.int32)):
        return dtypes.int32
    return as_dtype(array.dtype)


def _unconvertible(value: Any) -> TypeError:
    if hasattr(value, "control_inputs"):
        return TypeError(f"Can't convert Operation '{value.name}' to Tensor. Take one of its `outputs`.")
    return TypeError(
        f"Failed to convert object of type {type(value)} to Tensor. "
        f"Contents: {reprlib.repr(value)}. The elements must be all numbers or all strings; "
        "write an unknown size as -1 or take it from tf.shape."
    )


def _ragged(value: Any) -> ValueError:
    return ValueError(
        f"Argument must be a dense tensor, not a non-rectangular Python sequence: {reprlib.repr(value)}"
    )
