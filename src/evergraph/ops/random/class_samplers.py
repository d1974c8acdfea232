"""The distributions over classes from which candidate samplers draw."""

from __future__ import annotations

import math
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np

from evergraph import errors
from evergraph.ops.core import require

Words: TypeAlias = Iterator[int]


def _unbiased_below(limit: int, words: Words, bits: int) -> int:
    """A uniform integer; the few lowest draws, which would favour some remainders, are redrawn."""
    while True:
        draw = next(words) | next(words) << 32 if bits == 64 else next(words)
        if draw >= 2**bits % limit:
            return draw % limit


class ClassSampler(ABC):
    """A distribution over the classes below `size`, made from an op's attributes."""

    def __init__(self, attrs: Mapping[str, Any]) -> None:
        self.size: int = attrs["range_max"]

    @property
    def reachable(self) -> int:
        """How many classes can be drawn at all."""
        return self.size

    @abstractmethod
    def draws(self, words: Words) -> Iterator[int]:
        """Classes without end, drawn with replacement."""

    @abstractmethod
    def probabilities(self, classes: np.ndarray) -> np.ndarray:
        """Each class's chance in one draw."""

    def observe(self, true_classes: np.ndarray) -> None:  # noqa: B027
        """Learn from a batch's labels, if this distribution does."""


class UniformSampler(ClassSampler):
    """All classes are equally likely."""

    def draws(self, words: Words) -> Iterator[int]:
        while True:
            yield _unbiased_below(self.size, words, 64)

    def probabilities(self, classes: np.ndarray) -> np.ndarray:
        return np.full(classes.shape, 1 / self.size)


class LogUniformSampler(ClassSampler):
    """Zipf's law, roughly, for classes sorted by falling frequency."""

    def draws(self, words: Words) -> Iterator[int]:
        log_range = math.log1p(self.size)
        for high, low in zip(words, words, strict=True):
            unit = ((high & 0xFFFFF) << 32 | low) * 2.0**-52
            yield (int(math.exp(unit * log_range)) - 1) % self.size

    def probabilities(self, classes: np.ndarray) -> np.ndarray:
        return np.asarray(np.log((classes + 2.0) / (classes + 1.0)) / math.log1p(self.size))


class LearnedUnigramSampler(ClassSampler):
    """Classes are as likely as they have been among the labels, counting from one each."""

    def __init__(self, attrs: Mapping[str, Any]) -> None:
        super().__init__(attrs)
        self._counts = np.ones(self.size, np.int64)
        self._lock = threading.Lock()

    def draws(self, words: Words) -> Iterator[int]:
        cumulative = self._counts.cumsum()
        while True:
            target = _unbiased_below(int(cumulative[-1]), words, 32)
            yield int(cumulative.searchsorted(target, side="right"))

    def probabilities(self, classes: np.ndarray) -> np.ndarray:
        return np.asarray(self._counts[classes] / self._counts.sum())

    def observe(self, true_classes: np.ndarray) -> None:
        with self._lock:
            np.add.at(self._counts, true_classes, 1)


class FixedUnigramSampler(ClassSampler):
    """Given weights, drawn by Walker's alias method."""

    def __init__(self, attrs: Mapping[str, Any]) -> None:
        super().__init__(attrs)
        path, unigrams = attrs["vocab_file"], attrs["unigrams"]
        require(bool(path) != bool(unigrams), "Must provide exactly one of vocab_file and unigrams")
        counts = np.array(_read_counts(path) if path else unigrams, np.float32)
        reserved = np.zeros(attrs["num_reserved_ids"], np.float32)
        weights = np.concatenate([reserved, counts ** np.float32(attrs["distortion"])])
        weights = weights[attrs["shard"] :: attrs["num_shards"]].astype(np.float64)
        require(
            len(weights) == self.size,
            "range_max is {}, but there are {} weights",
            self.size,
            len(weights),
        )
        require(weights.min() >= 0 and 0 < weights.sum() < math.inf, "Invalid unigram weights")
        self._probabilities = weights / weights.sum()
        self._reachable = int(np.count_nonzero(weights))
        self._shares, self._aliases = _alias_table(weights * self.size / weights.sum())

    @property
    def reachable(self) -> int:
        return self._reachable

    def draws(self, words: Words) -> Iterator[int]:
        for coin, word in zip(words, words, strict=True):
            slot = word % self.size
            yield slot if (coin & 0x7FFFFF) * 2.0**-23 < self._shares[slot] else self._aliases[slot]

    def probabilities(self, classes: np.ndarray) -> np.ndarray:
        inside = (classes >= 0) & (classes < self.size)
        return np.where(inside, self._probabilities.take(classes, mode="clip"), 0)


def _read_counts(path: str) -> list[float]:
    """The last comma-separated field of each line."""
    try:
        with open(path, "rb") as file:
            return [float(line.rpartition(b",")[2]) for line in file if line.strip()]
    except FileNotFoundError:
        raise errors.NotFoundError.of(f"{path}; No such file or directory") from None
    except ValueError as error:
        raise errors.InvalidArgumentError.of(f"Wrong vocabulary format in {path}: {error}") from None


def _alias_table(loads: np.ndarray) -> tuple[list[float], list[int]]:
    """For each slot, the share that its own class keeps and the class that gets the rest."""
    shares, aliases = loads.tolist(), list(range(len(loads)))
    light, heavy = np.flatnonzero(loads < 1).tolist(), np.flatnonzero(loads >= 1).tolist()
    while light and heavy:
        taker, giver = light.pop(), heavy.pop()
        aliases[taker] = giver
        shares[giver] = shares[giver] + shares[taker] - 1
        (light if shares[giver] < 1 else heavy).append(giver)
    return shares, aliases
