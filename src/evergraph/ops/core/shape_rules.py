"""Static shape rules that many ops share, and the arithmetic that rules are written with."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable
from typing import TypeGuard

from evergraph.graph import Dims, Operation, merge_dims
from evergraph.graph.limits import check_rank
from evergraph.ops.core.known import known_dims

Sizes = tuple[int | None, ...]


def merge_size(a: int | None, b: int | None) -> int | None:
    if a is not None and b is not None and a != b:
        raise ValueError(f"Dimensions must be equal, but are {a} and {b}")
    return b if a is None else a


def broadcast_dims(a: Dims, b: Dims) -> Dims:
    if a is None or b is None:
        return None
    if a == b:
        return a
    pairs = itertools.zip_longest(reversed(a), reversed(b), fillvalue=1)
    return tuple(y if x == 1 else x if y == 1 else merge_size(x, y) for x, y in pairs)[::-1]


def with_rank(dims: Dims, rank: int) -> Sizes:
    if dims is None:
        check_rank(rank)
        return (None,) * rank
    if len(dims) != rank:
        raise ValueError(f"Shape must be rank {rank} but is rank {len(dims)}")
    return dims


def with_rank_at_least(dims: Dims, rank: int) -> Dims:
    if dims is not None and len(dims) < rank:
        raise ValueError(f"Shape must be at least rank {rank} but is rank {len(dims)}")
    return dims


def normalize_axis(axis: int, rank: int) -> int:
    if not -rank <= axis < rank:
        raise ValueError(f"Expected an axis in the range [{-rank}, {rank}), but got {axis}")
    return int(axis) % rank


def is_fully_defined(dims: Dims) -> TypeGuard[tuple[int, ...]]:
    return dims is not None and None not in dims


def element_count(dims: Dims) -> int | None:
    return math.prod(dims) if is_fully_defined(dims) else None


def same_shape(op: Operation) -> Dims:
    return op.inputs[0].dims


def scalar_shape(op: Operation) -> Dims:
    return ()


def unknown_shape(op: Operation) -> Dims:
    return None


def no_outputs(op: Operation) -> list[Dims]:
    return []


def broadcast_shape(op: Operation) -> Dims:
    return functools.reduce(broadcast_dims, (tensor.dims for tensor in op.inputs))


def merged_shape(op: Operation) -> Dims:
    """For ops whose inputs and output all have one shape."""
    return functools.reduce(merge_dims, (tensor.dims for tensor in op.inputs))


def shape_of_input(index: int) -> Callable[[Operation], Dims]:
    return lambda op: op.inputs[index].dims


def shape_from_input(index: int) -> Callable[[Operation], Dims]:
    """For ops that take their result's shape as a vector."""

    def shape(op: Operation) -> Dims:
        if ((sizes := op.inputs[index]).rank or 0) > 1:
            with_rank(sizes.dims, 1)
        return known_dims(sizes)

    return shape
