"""Inputs that are made up to check a conversion, where the user gave none."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from evergraph.graph import Dims, DType
from evergraph.runtime.backends.onnx.translation import Input


class Recipe(NamedTuple):
    """The sizes that open axes get, the rank of an input that has none, and the largest integer."""

    batch: int
    other: int
    channels: int
    rank: int
    highest: int


# The batch, the other sizes and the channels. An image or a sequence may have a smallest size, or only one.
_SIZES = [
    *((2, 64, 3), (3, 5, 3), (1, 96, 3), (2, 64, 1), (3, 5, 1), (1, 7, 7), (4, 4, 4)),
    *((1, size, 3) for size in (224, 299, 256, 300, 416, 512, 1024, 16000, 16384, 3)),
    *((2, 2, 2), (1, 1, 1)),
]
_HIGHEST_RANK = 5
# Open sizes never make an input larger than this.
_MOST_ELEMENTS = 2**20
_LARGEST = 2**27


def recipes(inputs: Mapping[str, Input]) -> Iterator[list[Recipe]]:
    """Groups of those worth a try, best first. Within one, only the sizes differ."""
    has_integers = any(each.tensor.dtype.is_integer for each in inputs.values())
    ranks = range(_HIGHEST_RANK + 1 if any(each.dims is None for each in inputs.values()) else 1)
    # Integers may be lengths or indices, so they stay small.
    for highest, rank in itertools.product((3, 1, 0) if has_integers else (0,), ranks):
        found: dict[tuple[tuple[int, ...], ...], Recipe] = {}
        for recipe in (Recipe(*sizes, rank, highest) for sizes in _SIZES):
            shapes = tuple(_shape(each.dims, recipe) for each in inputs.values())
            if recipe.other < 10 or all(math.prod(shape) <= _MOST_ELEMENTS for shape in shapes):
                found.setdefault(shapes, recipe)
        yield list(found.values())


def _shape(dims: Dims, recipe: Recipe) -> tuple[int, ...]:
    dims = (None,) * recipe.rank if dims is None else dims
    guesses = [recipe.batch, *[recipe.other] * (len(dims) - 1)]
    if len(dims) >= 4:
        guesses[-1] = recipe.channels
    return tuple(guess if size is None else size for size, guess in zip(dims, guesses))


def _values(
    dtype: DType, shape: tuple[int, ...], highest: int, turn: int, random: np.random.Generator
) -> Any:
    if dtype.name == "string":
        return random.choice(np.array([b"a", b"the", b"1"], object), shape)
    if dtype.is_floating:
        # A scalar may be a rate or a probability.
        return random.uniform(0 if shape else 0.5, 1, shape)
    if dtype.is_bool:
        return random.random(shape) < 0.5 if shape else turn % 2
    if dtype.name == "uint8" and highest > 1:
        return random.integers(256, size=shape)
    return random.integers(int(highest > 1), highest + 1, shape)


def _checked(name: str, shape: tuple[int, ...]) -> tuple[int, ...]:
    if math.prod(shape) > _LARGEST:
        raise ValueError(
            f"The input {name} has more than {_LARGEST:,} elements, too many to make up. Give a sample "
            "of it, or leave the check out."
        )
    return shape


def made_up(
    inputs: Mapping[str, Input], recipe: Recipe, turn: int, random: np.random.Generator
) -> dict[str, np.ndarray]:
    """A switch is False in an even `turn`, and True in an odd one."""
    return {
        name: np.asarray(
            _values(x.dtype.base_dtype, _checked(name, _shape(dims, recipe)), recipe.highest, turn, random),
            x.dtype.base_dtype.numpy,
        )
        for name, (x, dims) in inputs.items()
    }
