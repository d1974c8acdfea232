"""Sums of many tensors of one shape."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Sequence
from typing import Any

import torch

from evergraph import ops
from evergraph.graph import (
    Dims,
    Operation,
    Tensor,
    TensorLike,
    apply_op,
    as_dims,
    convert_to_tensor,
    convert_to_tensor_or_indexed_slices,
    dtypes,
    merge_dims,
)
from evergraph.ops.core import PURE, define_op, require


def _common_dims(tensors: Iterable[Tensor], dims: Dims = None) -> Dims:
    return functools.reduce(merge_dims, (tensor.dims for tensor in tensors), dims)


def require_one_shape(shapes: Sequence[tuple[int, ...]]) -> None:
    for shape in shapes:
        if shape != shapes[0]:
            require(False, "Inputs must have the same size and shape: {} != {}", [*shapes[0]], [*shape])


def _sum_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    return [grad] * len(op.inputs)


@define_op(
    "AddN", shape=lambda op: _common_dims(op.inputs), gradient=_sum_gradient, effects=PURE, keeps_slices=True
)
def _add_n_kernel(inputs: list[torch.Tensor]) -> torch.Tensor:
    first, *others = inputs
    total = first
    for term in others:
        if term.shape != first.shape:
            require_one_shape([first.shape, term.shape])
        total = first + term if total is first else total.add_(term)
    return total


define_op(
    "AccumulateNV2",
    shape=lambda op: op.attrs["shape"],
    gradient=_sum_gradient,
    effects=PURE,
    keeps_slices=True,
)(_add_n_kernel)


def _terms(inputs: Iterable[TensorLike]) -> list[Any]:
    terms = [convert_to_tensor_or_indexed_slices(term) for term in inputs]
    if not terms or not isinstance(inputs, list | tuple):
        raise ValueError(
            "inputs must be a list of at least one Tensor/IndexedSlices with the same dtype and shape"
        )
    return terms


def _only_term(term: TensorLike, name: str | None) -> Tensor:
    term = convert_to_tensor(term)
    return ops.identity(term, name) if name else term


def add_n(inputs: Iterable[TensorLike], name: str | None = None) -> Tensor:
    """The dense sum of a list of tensors or IndexedSlices. Nothing is broadcast.

    Args:
        inputs: They have one shape and dtype.
    """
    terms = _terms(inputs)
    return _only_term(terms[0], name) if len(terms) == 1 else apply_op("AddN", [terms], name=name)


def accumulate_n(
    inputs: Iterable[TensorLike], shape: Any = None, tensor_dtype: Any = None, name: str | None = None
) -> Tensor:
    """`add_n`, with a stated shape and dtype to check."""
    terms = [convert_to_tensor(term) for term in _terms(inputs)]
    dtype = terms[0].dtype.base_dtype
    if any(term.dtype.base_dtype != dtype for term in terms):
        raise ValueError(f"inputs must have the same dtype, got {[term.dtype.name for term in terms]}")
    dims = _common_dims(terms, as_dims(shape))
    if tensor_dtype is not None and dtypes.as_dtype(tensor_dtype) != dtype:
        raise TypeError(f"tensor_dtype is {tensor_dtype}, but input is of type {dtype}")
    return (
        _only_term(terms[0], name)
        if len(terms) == 1
        else apply_op("AccumulateNV2", [terms], name=name, shape=dims)
    )
