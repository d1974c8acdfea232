"""`keras.datasets.imdb` and `reuters`: texts as lists of word numbers, the commonest word first."""

from __future__ import annotations

import dataclasses
import itertools
import json
from collections.abc import Mapping, Sequence

import numpy as np

from evergraph.keras.datasets.cache import Part, fetch, read_arrays, reading, shuffled


@dataclasses.dataclass(frozen=True)
class _Coding:
    num_words: int | None
    skip_top: int
    maxlen: int | None
    start_char: int | None
    oov_char: int | None
    index_from: int

    def apply(self, texts: np.ndarray, labels: np.ndarray) -> tuple[list[list[int]], np.ndarray | list]:
        """The texts that are shorter than `maxlen`, renumbered, and their labels."""
        start = [] if self.start_char is None else [self.start_char]
        kept = [not self.maxlen or len(start) + len(text) < self.maxlen for text in texts]
        if not any(kept):
            raise ValueError(f"No sequence is shorter than maxlen={self.maxlen}. Increase maxlen.")
        texts, targets = (texts[kept], list(labels[kept])) if self.maxlen else (texts, labels)
        shifted = [start + [word + self.index_from for word in text] for text in texts]
        # Without a limit the rarest word still counts as unknown, as in 1.15.
        low, high = self.skip_top, self.num_words or max(itertools.chain.from_iterable(shifted))
        if (unknown := self.oov_char) is None:
            return [[word for word in text if low <= word < high] for text in shifted], targets
        return [[word if low <= word < high else unknown for word in text] for text in shifted], targets


def _word_limit(num_words: int | None, kwargs: Mapping[str, int]) -> int | None:
    if unknown := sorted(kwargs.keys() - {"nb_words"}):
        raise TypeError(f"Unrecognized keyword arguments: {unknown}")
    return kwargs.get("nb_words", num_words)


def _as_array(texts: Sequence[list[int]]) -> np.ndarray:
    return np.array(texts) if len(set(map(len, texts))) <= 1 else np.fromiter(texts, object)


def _split(texts: list[list[int]], labels: np.ndarray | list, count: int) -> tuple[Part, Part]:
    return (_as_array(texts[:count]), np.array(labels[:count])), (
        _as_array(texts[count:]),
        np.array(labels[count:]),
    )


def load_imdb(
    path: str = "imdb.npz",
    num_words: int | None = None,
    skip_top: int = 0,
    maxlen: int | None = None,
    seed: int = 113,
    start_char: int | None = 1,
    oov_char: int | None = 2,
    index_from: int = 3,
    **kwargs: int,
) -> tuple[Part, Part]:
    """Training and test reviews with their sentiments.

    As in 1.15, `seed` seeds NumPy's global generator, and test reviews fill the places in the training set
    of those that `maxlen` removes.
    """
    coding = _Coding(_word_limit(num_words, kwargs), skip_top, maxlen, start_char, oov_char, index_from)
    arrays = read_arrays("imdb.npz", path, "x_train y_train x_test y_test")
    np.random.seed(seed)
    joined = map(np.concatenate, zip(shuffled(*arrays[:2]), shuffled(*arrays[2:])))
    return _split(*coding.apply(*joined), len(arrays[0]))


def load_reuters(
    path: str = "reuters.npz",
    num_words: int | None = None,
    skip_top: int = 0,
    maxlen: int | None = None,
    test_split: float = 0.2,
    seed: int = 113,
    start_char: int | None = 1,
    oov_char: int | None = 2,
    index_from: int = 3,
    **kwargs: int,
) -> tuple[Part, Part]:
    """Training and test newswires with their topics. As in 1.15, `seed` seeds NumPy's global generator."""
    coding = _Coding(_word_limit(num_words, kwargs), skip_top, maxlen, start_char, oov_char, index_from)
    arrays = read_arrays("reuters.npz", path, "x y")
    np.random.seed(seed)
    texts, labels = coding.apply(*shuffled(*arrays))
    return _split(texts, labels, int(len(texts) * (1 - test_split)))


def _word_index(name: str, path: str) -> dict[str, int]:
    with reading(fetch(name, path)) as found:
        return json.loads(found.read_bytes())


def imdb_word_index(path: str = "imdb_word_index.json") -> dict[str, int]:
    """Each word's number, before `index_from` is added."""
    return _word_index("imdb_word_index.json", path)


def reuters_word_index(path: str = "reuters_word_index.json") -> dict[str, int]:
    """Each word's number, before `index_from` is added."""
    return _word_index("reuters_word_index.json", path)
