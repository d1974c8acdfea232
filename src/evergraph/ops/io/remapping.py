"""Loading a stored matrix in the order of another vocabulary."""

from __future__ import annotations

import os

import numpy as np

from evergraph.graph import dtypes
from evergraph.ops.core import Effect, define_op, require
from evergraph.platform.gfile import GFile


def _words(path: bytes, needed: int) -> list[bytes]:
    with GFile(path, "rb") as file:
        words = [line.removesuffix(b"\n") for line in file]
    message = "{} has {} lines, which is fewer than the vocabulary's {} words"
    require(needed <= len(words), message, os.fsdecode(path), len(words), needed)
    return words


@define_op(
    "GenerateVocabRemapping",
    shape=lambda op: [(op.attrs["num_new_vocab"],), ()],
    gradient=None,
    effects=Effect.READS,
)
def _generate_vocab_remapping_kernel(
    new_path: bytes, old_path: bytes, *, new_vocab_offset: int, num_new_vocab: int, old_vocab_size: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each new word's line in the old file or else -1, and how many have one."""
    end = new_vocab_offset + num_new_vocab
    old_words = _words(old_path, old_vocab_size)[: None if old_vocab_size < 0 else old_vocab_size]
    lines = {word: line for line, word in enumerate(old_words)}
    require(len(lines) == len(old_words), "A word is repeated in {}", os.fsdecode(old_path))
    remapping = np.array(
        [lines.get(word, -1) for word in _words(new_path, end)[new_vocab_offset:end]], np.int64
    )
    return remapping, np.array(np.count_nonzero(remapping >= 0), np.int32)


@define_op(
    "LoadAndRemapMatrix",
    shape=lambda op: (op.attrs["num_rows"], op.attrs["num_cols"]),
    gradient=None,
    effects=Effect.READS,
)
def _load_and_remap_matrix_kernel(
    prefix: bytes,
    key: bytes,
    rows: np.ndarray,
    columns: np.ndarray,
    fresh: np.ndarray,
    *,
    num_rows: int,
    num_cols: int,
) -> np.ndarray:
    """The stored rows and columns at the given places, with values from `fresh` wherever one is -1."""
    from evergraph.formats.checkpoint import open_checkpoint

    reader, name = open_checkpoint(prefix), key.decode()
    stored = reader.find(name)
    is_matrix = stored.dtype == dtypes.float32.as_datatype_enum and len(stored.shape) == 2
    require(is_matrix, "{} in {} must be a float32 matrix", name, reader.path)
    if not columns.size:
        columns = np.arange(stored.shape[1])
    sizes, largest = (rows.size, columns.size), (int(rows.max(initial=-1)), int(columns.max(initial=-1)))
    require(
        sizes == (num_rows, num_cols), "The remappings have sizes {}, not {}", sizes, (num_rows, num_cols)
    )
    fits = all(index < size for index, size in zip(largest, stored.shape))
    require(fits, "The remappings reach {}, outside {} of shape {}", largest, name, stored.shape)
    new = (rows < 0)[:, None] | (columns < 0)
    require(fresh.size == new.sum(), "initializing_values has {} elements for {} gaps", fresh.size, new.sum())
    matrix = reader.read(name, mapped=True)[np.ix_(rows.clip(0), columns.clip(0))]
    matrix[new] = fresh.reshape(-1)
    return matrix
