"""Collects the gradients that reach each tensor, and adds them up."""

from __future__ import annotations

import functools
from collections.abc import Iterable

from evergraph import ops
from evergraph.graph import IndexedSlices, Tensor, colocate_with, name_scope
from evergraph.ops.core import element_count

Gradient = Tensor | IndexedSlices


class AggregationMethod:
    """Ways to add gradients up. They build different ops, which plans run alike."""

    ADD_N = 0
    DEFAULT = ADD_N
    EXPERIMENTAL_TREE = 1
    EXPERIMENTAL_ACCUMULATE_N = 2


class GradientSums:
    """The terms of each tensor's gradient so far."""

    def __init__(self, method: int | None = None) -> None:
        self._method = method
        self._terms: dict[Tensor, list[Gradient]] = {}

    def add(self, tensor: Tensor, gradient: Gradient) -> None:
        self._terms.setdefault(tensor, []).append(gradient)

    def forget(self, tensors: Iterable[Tensor]) -> None:
        for tensor in tensors:
            self._terms.pop(tensor, None)

    def total(self, tensor: Tensor) -> Gradient | None:
        """The sum of the terms, or None if there are none. It stays sparse if all of them are."""
        if (terms := self._terms.get(tensor)) is None:
            return None
        if len(terms) > 1:
            terms[:] = [_add_up(terms, tensor, self._method)]
        return terms[0]


def _sum_beside(terms: list[Tensor]) -> Tensor:
    with colocate_with(terms[0], ignore_existing=True):
        return ops.add_n(terms)


def _dense_sum(terms: list[Tensor], of: Tensor, method: int | None) -> Tensor:
    if not method:
        devices = sorted({term.device or "" for term in terms})
        return ops.add_n([_sum_beside([t for t in terms if (t.device or "") == each]) for each in devices])
    is_static = any(element_count(term.dims) is not None for term in terms)
    if method == AggregationMethod.EXPERIMENTAL_ACCUMULATE_N and len(terms) > 2 and is_static:
        return ops.accumulate_n(terms)
    with name_scope(of.op.name + "_gradient_sum"):
        return functools.reduce(lambda total, term: ops.add_n([total, term]), terms)


def _add_up(terms: list[Gradient], of: Tensor, method: int | None) -> Gradient:
    slices = [term for term in terms if isinstance(term, IndexedSlices)]
    if len(slices) < len(terms):
        dense = [term for term in terms if isinstance(term, Tensor)]
        return ops.add_n(terms) if slices or of.is_eager else _dense_sum(dense, of, method)
    indices = [term.indices for term in slices]
    if len({index.dtype for index in indices}) > 1:
        indices = [ops.cast(index, "int64") for index in indices]
    values = ops.concat([term.values for term in slices], 0)
    return IndexedSlices(values, ops.concat(indices, 0), slices[0].dense_shape)
