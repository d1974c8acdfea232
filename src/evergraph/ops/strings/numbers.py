"""Numbers as text, and text as numbers."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from evergraph import errors
from evergraph.graph import DType, Tensor, TensorLike, apply_op, dtypes, renamed
from evergraph.ops.core import PURE, define_op, require, same_shape
from evergraph.ops.strings.mapping import each, shown

_INTEGER = re.compile(rb"\s*-?\d+\s*")
_HEXADECIMAL = re.compile(rb"\s*[-+]?0[xX][0-9a-fA-F]+\s*")
# TensorFlow refuses longer spellings of a float.
_LONGEST_FLOAT = 31


def _parse_float(text: bytes) -> float:
    if len(text) > _LONGEST_FLOAT or b"_" in text or b"infinity" in text.lower():
        raise ValueError(text)
    try:
        return float(text)
    except ValueError:
        if _HEXADECIMAL.fullmatch(text):
            return float(int(text, 16))
        raise


def number_parser(dtype: DType) -> Callable[[bytes], Any]:
    """A function that reads one number as TensorFlow does, and otherwise raises ValueError."""
    if dtype.is_floating:
        return _parse_float
    low, high = int(dtype.min), int(dtype.max)

    def parse_integer(text: bytes) -> int:
        if not _INTEGER.fullmatch(text) or not low <= (number := int(text)) <= high:
            raise ValueError(text)
        return number

    return parse_integer


def plain_numbers(texts: Sequence[bytes], dtype: DType) -> np.ndarray | None:
    """Quickly, if all are spelt so that Python reads them as TensorFlow does. Otherwise None."""
    others = b"".join(texts).translate(None, b" -0123456789.+eE" if dtype.is_floating else b" -0123456789")
    if others or max(map(len, texts), default=0) > _LONGEST_FLOAT:
        return None
    try:
        if dtype.is_floating:
            return np.fromiter(map(float, texts), dtype.numpy, len(texts))
        numbers = np.fromiter(map(int, texts), np.int64, len(texts))
    except (ValueError, OverflowError):
        return None
    narrow = numbers.astype(dtype.numpy)
    return narrow if (narrow == numbers).all() else None


@define_op("StringToNumber", shape=same_shape, gradient=None, effects=PURE)
def _to_number_kernel(strings: np.ndarray, *, out_type: DType) -> np.ndarray:
    if (numbers := plain_numbers(strings.reshape(-1).tolist(), out_type)) is not None:
        return numbers.reshape(strings.shape)
    parse = number_parser(out_type)

    def convert(text: bytes) -> Any:
        try:
            return parse(text)
        except ValueError:
            message = f"StringToNumberOp could not correctly convert string: {shown(text)}"
            raise errors.InvalidArgumentError.of(message) from None

    return each(convert, strings, out_type.numpy)


def to_number(
    string_tensor: TensorLike = None,
    out_type: Any = dtypes.float32,
    name: str | None = None,
    input: TensorLike = None,
) -> Tensor:
    """Read each string as a number. Whitespace around it is allowed."""
    strings = renamed("input", input, "string_tensor", string_tensor)
    return apply_op("StringToNumber", [strings], name, out_type=out_type)


@define_op("AsString", shape=same_shape, gradient=None, effects=PURE)
def _as_string_kernel(
    x: np.ndarray, *, T: DType, precision: int, scientific: bool, shortest: bool, width: int, fill: str
) -> np.ndarray:
    inexact = T.is_floating or T.is_complex
    require(
        inexact or not (scientific or shortest or precision >= 0),
        "scientific and shortest formats, and precision not supported for datatype {}",
        T.name,
    )
    require(not (scientific and shortest), "Cannot select both scientific and shortest notation")
    require(len(fill) <= 1, "Fill string must be one or fewer characters, not {!r}", fill)
    require(fill in ("", " ", "+", "-", "0", "#"), "Fill argument not supported: {!r}", fill)
    if T.is_bool:
        return each(lambda flag: b"true" if flag else b"false", x)
    kind = "d" if not inexact else "e" if scientific else "g" if shortest else "f"
    field = f"%{fill}{width if width > 0 else ''}{f'.{precision}' if precision >= 0 else ''}{kind}".encode()

    def spelled(number: float) -> bytes:
        if math.isfinite(number):
            return field % number
        # Unlike Python, C shows the sign of a NaN, and pads no word with zeros.
        sign = "-" if math.copysign(1, number) < 0 else fill if fill in "+ " else ""
        word = f"{sign}{abs(number)}".encode()
        return word.ljust(width) if fill == "-" else word.rjust(width)

    if T.is_complex:
        return each(lambda z: b"(%s,%s)" % (spelled(z.real), spelled(z.imag)), x)
    return each(spelled if inexact else field.__mod__, x)


def as_string(
    input: TensorLike,
    precision: int = -1,
    scientific: bool = False,
    shortest: bool = False,
    width: int = -1,
    fill: str = "",
    name: str | None = None,
) -> Tensor:
    """Write each number as C's printf does. `fill` is a printf flag, such as "0"."""
    style = {"precision": precision, "scientific": scientific, "shortest": shortest}
    return apply_op("AsString", [input], name, width=width, fill=fill, **style)
