"""Between encoded strings and Unicode code points."""

from __future__ import annotations

import codecs
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from evergraph import ops
from evergraph.errors import InvalidArgumentError
from evergraph.graph import (
    Dims,
    Operation,
    Tensor,
    TensorLike,
    apply_op,
    convert_to_tensor,
    dtypes,
    name_scope,
)
from evergraph.ops.core import (
    PURE,
    UNDEFINED,
    Ints,
    define_op,
    element_count,
    require,
    same_shape,
    with_rank,
)
from evergraph.ops.ragged import map_flat_values
from evergraph.ops.ragged.tensor import RaggedTensor, shaped_like
from evergraph.ops.strings.mapping import each

_REPLACEMENT = 0xFFFD


def _characters(text: bytes, encoding: str) -> Iterator[tuple[int, int | None]]:
    """Each character's first byte and code point, with None for a malformed sequence."""
    try:
        b"a".decode(encoding, "ignore")
    except LookupError:
        raise InvalidArgumentError.of(f"Could not create converter for input encoding: {encoding}") from None
    decoder, start, end = codecs.getincrementaldecoder(encoding)(), 0, 0
    while end < len(text):
        end += 1
        try:
            decoded = decoder.decode(text[end - 1 : end], final=end == len(text))
        except UnicodeDecodeError as error:
            yield start, None
            start = end = end - len(error.object) + error.end
            decoder.setstate((b"", decoder.getstate()[1]))
            continue
        yield from ((start, ord(character)) for character in decoded)
        start = end if decoded else start


def _decoded(text: bytes, attrs: dict[str, Any]) -> Iterator[tuple[int, int]]:
    for start, code in _characters(text, attrs["input_encoding"]):
        require(
            code is not None or attrs["errors"] != "strict", "Invalid formatting on input string {!r}", text
        )
        if code is not None and (code >= 0x20 or not attrs["replace_control_characters"]):
            yield start, code
        elif attrs["errors"] != "ignore":
            yield start, attrs["replacement_char"]


def _decode_shape(op: Operation) -> list[Dims]:
    count = element_count(op.inputs[0].dims)
    shapes: list[Dims] = [(None if count is None else count + 1,), (None,), (None,)]
    return shapes[: len(op.outputs)]


@define_op("UnicodeDecodeWithOffsets", shape=_decode_shape, gradient=UNDEFINED, effects=PURE)
def _decode_with_offsets_kernel(strings: np.ndarray, **attrs: Any) -> tuple[np.ndarray, ...]:
    rows = [list(_decoded(text, attrs)) for text in strings.flat]
    starts, codes = np.array(list(itertools.chain.from_iterable(rows)), np.int64).reshape(-1, 2).T
    return np.cumsum([0, *map(len, rows)], dtype=attrs["Tsplits"].numpy), codes.astype(np.int32), starts


@define_op("UnicodeDecode", shape=_decode_shape, gradient=UNDEFINED, effects=PURE)
def _decode_kernel(strings: np.ndarray, **attrs: Any) -> tuple[np.ndarray, ...]:
    return _decode_with_offsets_kernel(strings, **attrs)[:2]


@define_op("UnicodeTranscode", shape=same_shape, gradient=UNDEFINED, effects=PURE)
def _transcode_kernel(strings: np.ndarray, **attrs: Any) -> np.ndarray:
    def transcode(text: bytes) -> bytes:
        return "".join(chr(code) for _, code in _decoded(text, attrs)).encode(attrs["output_encoding"])

    return each(transcode, strings)


def _encode_shape(op: Operation) -> Dims:
    (count,) = with_rank(op.inputs[1].dims, 1)
    return (None if count is None else count - 1,)


@define_op("UnicodeEncode", shape=_encode_shape, gradient=UNDEFINED, effects=PURE)
def _encode_kernel(
    codes: Ints, splits: Ints, *, errors: str, output_encoding: str, replacement_char: int
) -> np.ndarray:
    def character(code: int) -> str:
        is_reserved = 0xD800 <= code <= 0xDFFF or 0xFDD0 <= code <= 0xFDEF or code & 0xFFFE == 0xFFFE
        if 0 <= code <= 0x10FFFF and not is_reserved:
            return chr(code)
        require(errors != "strict", "Code point {} is out of range for Unicode, or a noncharacter.", code)
        if errors == "replace":
            return chr(replacement_char)
        return chr(_REPLACEMENT) if 0xD800 <= code <= 0xDFFF else chr(code) if 0 <= code <= 0x10FFFF else ""

    rows = ("".join(map(character, codes[start:end])) for start, end in itertools.pairwise(splits))
    return np.array([row.encode(output_encoding) for row in rows], object)


def _decode_each(op_type: str, input: TensorLike, name: str | None, **attrs: Any) -> Any:
    with name_scope(name, op_type, [input]):
        text = convert_to_tensor(input, dtypes.string, "input")
        splits, *results = apply_op(op_type, [ops.reshape(text, [-1])], **attrs)
        return tuple(shaped_like(RaggedTensor(values, splits), text) for values in results)


def unicode_decode(
    input: TensorLike,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = _REPLACEMENT,
    replace_control_characters: bool = False,
    name: str | None = None,
) -> Any:
    """The code points of each string, along a new ragged axis."""
    faults = _faults(errors, replacement_char, replace_control_characters)
    return _decode_each("UnicodeDecode", input, name, input_encoding=input_encoding, **faults)[0]


def unicode_decode_with_offsets(
    input: TensorLike,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = _REPLACEMENT,
    replace_control_characters: bool = False,
    name: str | None = None,
) -> tuple[Any, Any]:
    """The code points of each string, and the byte at which each starts."""
    faults = _faults(errors, replacement_char, replace_control_characters)
    return _decode_each("UnicodeDecodeWithOffsets", input, name, input_encoding=input_encoding, **faults)


def _faults(errors: str, replacement_char: int, controls: bool | None = None) -> dict[str, Any]:
    return {"errors": errors, "replacement_char": replacement_char, "replace_control_characters": controls}


def unicode_encode(
    input: TensorLike,
    output_encoding: str,
    errors: str = "replace",
    replacement_char: int = _REPLACEMENT,
    name: str | None = None,
) -> Any:
    """One string from the code points along the last axis."""
    with name_scope(name, "UnicodeEncode", [input]):
        faults = _faults(errors, replacement_char)
        if isinstance(input, RaggedTensor):
            if input.values.shape.ndims != 1:
                return input.with_values(
                    unicode_encode(input.values, output_encoding, errors, replacement_char)
                )
            rows = [input.values, input.row_splits]
            return apply_op("UnicodeEncode", rows, output_encoding=output_encoding, **faults)
        codes = convert_to_tensor(input, dtypes.int32)
        if not codes.rank:
            raise ValueError(f"The input's rank must be known and at least 1, but its shape is {codes.shape}")
        shape = ops.shape(codes)
        inputs = [ops.reshape(codes, [-1]), ops.range(ops.reduce_prod(shape[:-1]) + 1) * shape[-1]]
        strings = apply_op("UnicodeEncode", inputs, output_encoding=output_encoding, **faults)
        return ops.reshape(strings, shape[:-1])


def unicode_split_with_offsets(
    input: TensorLike,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = _REPLACEMENT,
    name: str | None = None,
) -> tuple[Any, Any]:
    """The characters of each string, and the byte at which each starts."""
    with name_scope(name, "UnicodeSplitWithOffsets", [input]):
        codes, starts = unicode_decode_with_offsets(input, input_encoding, errors, replacement_char)
        characters = map_flat_values(
            lambda flat: unicode_encode(flat[:, None], input_encoding, errors, replacement_char), codes
        )
        return characters, starts


def unicode_split(
    input: TensorLike,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = _REPLACEMENT,
    name: str | None = None,
) -> Any:
    """The characters of each string, along a new ragged axis."""
    return unicode_split_with_offsets(
        input, input_encoding, errors, replacement_char, name or "UnicodeSplit"
    )[0]


def unicode_transcode(
    input: TensorLike,
    input_encoding: str,
    output_encoding: str,
    errors: str = "replace",
    replacement_char: int = _REPLACEMENT,
    replace_control_characters: bool = False,
    name: str | None = None,
) -> Tensor:
    """Each string in another encoding."""
    encodings = {"input_encoding": input_encoding, "output_encoding": output_encoding}
    faults = _faults(errors, replacement_char, replace_control_characters)
    return apply_op("UnicodeTranscode", [input], name, **encodings, **faults)
