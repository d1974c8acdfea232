"""Splitting strings into tokens, and tokens into n-grams."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from evergraph import ops
from evergraph.graph import (
    Dims,
    Operation,
    SparseTensor,
    Tensor,
    TensorLike,
    apply_op,
    convert_to_tensor,
    dtypes,
    name_scope,
    renamed,
)
from evergraph.ops.core import PURE, UNDEFINED, Ints, define_op, require, with_rank
from evergraph.ops.ragged.tensor import RaggedTensor, shaped_like
from evergraph.ops.strings.mapping import Sparse, row_indices, sparse_rows


def _split_shape(op: Operation) -> list[Dims]:
    with_rank(op.inputs[0].dims, 1)
    with_rank(op.inputs[1].dims, 0)
    return [(None, 2), (None,), (2,)]


def _lines(strings: np.ndarray) -> list[bytes]:
    require(strings.ndim == 1, "input must be a vector, got shape: {}", list(strings.shape))
    return strings.tolist()


def _splitter(delimiter: bytes, skip_empty: bool) -> Callable[[bytes], list[bytes]]:
    if not delimiter:
        return re.compile(b".", re.DOTALL).findall
    marks = re.escape(delimiter)
    return re.compile(b"[^%s]+" % marks).findall if skip_empty else re.compile(b"[%s]" % marks).split


@define_op("StringSplit", shape=_split_shape, gradient=None, effects=PURE)
def _split_kernel(strings: np.ndarray, marks_given: np.ndarray, *, skip_empty: bool) -> Sparse:
    require(marks_given.ndim == 0, "delimiter must be a scalar, got shape: {}", list(marks_given.shape))
    lines, delimiter = _lines(strings), marks_given.item()
    # All lines in one call, unless that gives empty tokens, which need care.
    if len(delimiter) == 1 and b"" not in (tokens := delimiter.join(lines).split(delimiter)):
        lengths = [line.count(delimiter) + 1 for line in lines]
        return row_indices(lengths), np.array(tokens, object), np.array([len(lines), max(lengths)], np.int64)
    split = _splitter(delimiter, skip_empty)
    return sparse_rows([split(line) if line else [] for line in lines], dtypes.string)


@define_op("StringSplitV2", shape=_split_shape, gradient=UNDEFINED, effects=PURE)
def _split_v2_kernel(strings: np.ndarray, sep: bytes, *, maxsplit: int) -> Sparse:
    def tokens(line: bytes) -> list[bytes]:
        parts = line.split(sep or None, maxsplit) if maxsplit else [line]
        # Unlike Python, TensorFlow keeps an empty rest after the last split at whitespace.
        return [*parts, b""] if not sep and len(parts) == maxsplit else parts

    return sparse_rows(list(map(tokens, _lines(strings))), dtypes.string)


def _wants_ragged(result_type: str) -> bool:
    if result_type not in ("RaggedTensor", "SparseTensor"):
        raise ValueError(f"result_type must be 'RaggedTensor' or 'SparseTensor', not {result_type!r}.")
    return result_type == "RaggedTensor"


def string_split(
    source: TensorLike,
    sep: TensorLike = None,
    skip_empty: bool = True,
    delimiter: TensorLike = None,
    result_type: str = "SparseTensor",
    name: str | None = None,
) -> Any:
    """Split a vector of strings at each of the bytes in `sep`, or into single bytes if it is empty."""
    sep = renamed("sep", sep, "delimiter", delimiter)
    with name_scope(name, "StringSplit", [source]):
        sep = convert_to_tensor(" " if sep is None else sep, dtypes.string)
        source = convert_to_tensor(source, dtypes.string)
        tokens = SparseTensor(*apply_op("StringSplit", [source, sep], skip_empty=skip_empty))
        return RaggedTensor.from_sparse(tokens) if _wants_ragged(result_type) else tokens


def split(
    input: TensorLike = None,
    sep: TensorLike = None,
    maxsplit: int = -1,
    result_type: str = "SparseTensor",
    source: TensorLike = None,
    name: str | None = None,
) -> Any:
    """Split as Python's `str.split` does: at the whole of `sep`, or else at runs of whitespace."""
    input = renamed("input", input, "source", source)
    with name_scope(name, "StringSplit", [input]):
        if isinstance(input, RaggedTensor):
            rows = input.with_flat_values(split(input.flat_values, sep, maxsplit, "RaggedTensor"))
            return rows if _wants_ragged(result_type) else rows.to_sparse()
        strings = convert_to_tensor(input, dtypes.string, "input")
        sep = convert_to_tensor("" if sep is None else sep, dtypes.string)
        if _wants_ragged(result_type):
            tokens = split(ops.reshape(strings, [-1]), sep, maxsplit)
            return shaped_like(RaggedTensor.from_sparse(tokens), strings)
        if (strings.rank or 1) == 1:
            return SparseTensor(*apply_op("StringSplitV2", [strings, sep], maxsplit=maxsplit))
        flat = SparseTensor(*apply_op("StringSplitV2", [ops.reshape(strings, [-1]), sep], maxsplit=maxsplit))
        shape = ops.concat([ops.shape(strings, out_type=dtypes.int64), flat.dense_shape[1:]], 0)
        return ops.sparse.reshape(flat, shape)


def bytes_split(input: TensorLike, name: str | None = None) -> Any:
    """The bytes of each string, as strings along a new ragged axis."""
    with name_scope(name, "StringsByteSplit", [input]):
        if isinstance(input, RaggedTensor):
            return input.with_flat_values(bytes_split(input.flat_values))
        text = convert_to_tensor(input, dtypes.string, "input")
        if text.rank != 0:
            return shaped_like(string_split(ops.reshape(text, [-1]), "", result_type="RaggedTensor"), text)
        return string_split(ops.stack([text]), "").values


def _ngrams_of(tokens: list[bytes], attrs: dict[str, Any]) -> list[bytes]:
    glue, left, right = (attrs[key].encode() for key in ("separator", "left_pad", "right_pad"))
    grams, most = [], attrs["pad_width"]
    for width in attrs["ngram_widths"]:
        count = width - 1 if most < 0 else min(most, width - 1)
        padded = [left] * count + tokens + [right] * count
        grams += [glue.join(padded[start : start + width]) for start in range(len(padded) - width + 1)]
    if attrs["preserve_short_sequences"] and tokens and not grams:
        return [glue.join([left] * most + tokens + [right] * most)]
    return grams


@define_op("StringNGrams", shape=lambda op: [(None,), op.inputs[1].dims], gradient=UNDEFINED, effects=PURE)
def _ngrams_kernel(data: np.ndarray, splits: Ints, **attrs: Any) -> tuple[np.ndarray, np.ndarray]:
    rows = [_ngrams_of(data[start:end].tolist(), attrs) for start, end in itertools.pairwise(splits)]
    grams = np.array([gram for row in rows for gram in row], object)
    return grams, np.cumsum([0, *map(len, rows)], dtype=attrs["Tsplits"].numpy)


def ngrams(
    data: TensorLike,
    ngram_width: int | Sequence[int],
    separator: str = " ",
    pad_values: Any = None,
    padding_width: int | None = None,
    preserve_short_sequences: bool = False,
    name: str | None = None,
) -> Tensor:
    """Join each run of `ngram_width` neighbours along the last axis."""
    widths = np.ravel(ngram_width).tolist()
    if min(widths) < 1 or (padding_width is not None and padding_width < 1):
        raise ValueError(f"Widths must be greater than 0, got {ngram_width} and {padding_width}")
    if pad_values is None and padding_width is not None:
        raise ValueError("pad_values must be provided if padding_width is set.")
    left, right = pad_values if isinstance(pad_values, (list, tuple)) else [pad_values or ""] * 2
    with name_scope(name, "StringNGrams", [data]):
        data = convert_to_tensor(data, dtypes.string, "data")
        if not data.rank:
            raise ValueError(f"Data must have a known rank above 0, but has shape {data.shape}")
        shape = ops.shape(data)
        splits = ops.range(ops.reduce_prod(shape[:-1]) + 1) * shape[-1]
        grams, _ = apply_op(
            "StringNGrams",
            [ops.reshape(data, [-1]), splits],
            separator=separator,
            ngram_widths=widths,
            left_pad=left,
            right_pad=right,
            pad_width=0 if pad_values is None else padding_width or -1,
            preserve_short_sequences=preserve_short_sequences,
        )
        return ops.reshape(grams, ops.concat([shape[:-1], [-1]], 0))


def string_split_v2(source: TensorLike, sep: str | None = None, maxsplit: int = -1) -> SparseTensor:
    """`tf.strings.split`, which here always gives a sparse tensor."""
    return split(source, sep, maxsplit)
