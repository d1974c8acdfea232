"""The helpers with which programs write distributions of their own."""

from __future__ import annotations

import hashlib
import inspect
import sys
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, convert_to_tensor, name_scope, static_value

F = TypeVar("F", bound=Callable[..., Any])


def prefer_static_value(x: Tensor) -> np.ndarray | Tensor:
    known = static_value(x)
    return x if known is None else known


def prefer_static_rank(x: TensorLike) -> np.ndarray | Tensor:
    return prefer_static_value(ops.rank(x))


def prefer_static_shape(x: TensorLike) -> np.ndarray | Tensor:
    return prefer_static_value(ops.shape(x))


def dimension_size(x: Tensor, axis: int) -> int | Tensor:
    known = None if x.dims is None else x.dims[axis]
    return ops.shape(x)[axis] if known is None else known


def log_combinations(n: TensorLike, counts: TensorLike, name: str = "log_combinations") -> Tensor:
    """The logarithm of the multinomial coefficient, with the classes along the last axis."""
    with name_scope(name, values=[n, counts]):
        n, counts = convert_to_tensor(n, name="n"), convert_to_tensor(counts, name="counts")
        return ops.lgamma(n + 1) - ops.reduce_sum(ops.lgamma(counts + 1), -1)


def rotate_transpose(x: TensorLike, shift: TensorLike, name: str = "rotate_transpose") -> Tensor:
    """Move each axis `shift` places to the right, in a circle."""
    with name_scope(name, values=[x, shift]):
        x, shift = convert_to_tensor(x, name="x"), convert_to_tensor(shift, name="shift")
        if x.rank is not None and (known := static_value(shift)) is not None:
            return ops.transpose(x, np.roll(np.arange(x.rank), known))
        rank = ops.rank(x)
        return ops.transpose(x, (ops.range(rank) - shift) % ops.maximum(rank, 1))


def pick_vector(
    cond: TensorLike, true_vector: TensorLike, false_vector: TensorLike, name: str = "pick_vector"
) -> TensorLike:
    """One of two vectors, which may differ in length."""
    with name_scope(name, values=[cond, true_vector, false_vector]):
        cond = convert_to_tensor(cond, name="cond")
        if (known := static_value(cond)) is not None:
            return true_vector if known else false_vector
        return ops.cond(cond, lambda: ops.identity(true_vector), lambda: ops.identity(false_vector))


def gen_new_seed(seed: int | None, salt: str) -> int | None:
    """Another seed for each `salt`."""
    if seed is None:
        return None
    digest = hashlib.md5(f"{seed}{salt}".encode(), usedforsecurity=False).digest()
    return int.from_bytes(digest[:4]) % 2**31


def parent_frame_arguments() -> dict[str, Any]:
    """The caller's arguments by name, with its `**kwargs` spread among them."""
    names, _, keywords, values = inspect.getargvalues(sys._getframe(1))
    return {name: values[name] for name in names} | (values[keywords] if keywords else {})


class AppendDocstring:
    """A decorator that adds a note, and a list of keywords, to a method's docstring."""

    def __init__(self, additional_note: str = "", kwargs_dict: Mapping[str, str] | None = None) -> None:
        keywords = (f"\n*  `{key}`: {text}" for key, text in sorted((kwargs_dict or {}).items()))
        self._note = additional_note + "".join(keywords)

    def __call__(self, fn: F) -> F:
        fn.__doc__ = f"{fn.__doc__}\n{self._note}" if fn.__doc__ else self._note
        return fn
