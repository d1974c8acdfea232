"""Lengths, parts, case and whitespace of strings."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from evergraph.graph import Dims, Operation, Tensor, TensorLike, apply_op, merge_dims
from evergraph.ops.core import PURE, UNDEFINED, broadcast_dims, define_op, require, same_shape
from evergraph.ops.strings.mapping import each

# A byte with the UTF-8 continuation bytes after it, which also holds for malformed text.
_CHARACTER = re.compile(rb"[^\x80-\xbf][\x80-\xbf]*")


@define_op("StringLength", shape=same_shape, gradient=UNDEFINED, effects=PURE)
def _length_kernel(strings: np.ndarray, *, unit: str) -> np.ndarray:
    return each(len if unit == "BYTE" else lambda text: len(_CHARACTER.findall(text)), strings, np.int32)


def length(input: TensorLike, name: str | None = None, unit: str = "BYTE") -> Tensor:
    """The length of each string, in bytes or in "UTF8_CHAR"s."""
    return apply_op("StringLength", [input], name, unit=unit)


def _substr_shape(op: Operation) -> Dims:
    strings, positions, lengths = (tensor.dims for tensor in op.inputs)
    return broadcast_dims(strings, merge_dims(positions, lengths))


@define_op("Substr", shape=_substr_shape, gradient=UNDEFINED, effects=PURE)
def _substr_kernel(strings: np.ndarray, pos: np.ndarray, count: np.ndarray, *, unit: str) -> np.ndarray:
    require(
        pos.shape == count.shape, "pos and len should have the same shape: {}, {}", pos.shape, count.shape
    )

    def cut(text: bytes, start: int, size: int) -> bytes:
        units: Any = text if unit == "BYTE" else _CHARACTER.findall(text)
        require(abs(start) <= len(units), "pos {} out of range for string {!r}", start, text)
        # A negative length means the rest in bytes, but nothing in characters.
        part = units[start:] if size < 0 and unit == "BYTE" else units[start:][: max(size, 0)]
        return part if unit == "BYTE" else b"".join(part)

    return np.frompyfunc(cut, 3, 1)(strings, pos, count)


def substr(
    input: TensorLike, pos: TensorLike, len: TensorLike, name: str | None = None, unit: str = "BYTE"
) -> Tensor:
    """Up to `len` units from `pos` on. A negative position counts from the end."""
    return apply_op("Substr", [input, pos, len], name, unit=unit)


@define_op("StringStrip", shape=same_shape, gradient=UNDEFINED, effects=PURE)
def _strip_kernel(strings: np.ndarray) -> np.ndarray:
    return each(bytes.strip, strings)


def strip(input: TensorLike, name: str | None = None) -> Tensor:
    """Remove ASCII whitespace from both ends."""
    return apply_op("StringStrip", [input], name)


def _case_change(op_type: str, method: str) -> Callable[..., Tensor]:
    @define_op(op_type, shape=same_shape, gradient=UNDEFINED, effects=PURE)
    def kernel(strings: np.ndarray, *, encoding: str) -> np.ndarray:
        require(encoding in ("", "utf-8"), "only utf-8 or '' (no encoding) is supported, not {}", encoding)
        if not encoding:
            return each(getattr(bytes, method), strings)
        return each(lambda text: getattr(text.decode(errors="replace"), method)().encode(), strings)

    def build(input: TensorLike, encoding: str = "", name: str | None = None) -> Tensor:
        return apply_op(op_type, [input], name, encoding=encoding)

    build.__name__ = build.__qualname__ = method
    build.__doc__ = f'Put ASCII letters in {method} case, or all letters with encoding="utf-8".'
    return build


lower = _case_change("StringLower", "lower")
upper = _case_change("StringUpper", "upper")
