"""Einstein summation, lowered to transposes and matrix products."""

from __future__ import annotations

import math
import re
import string
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import torch

from evergraph import ops
from evergraph.graph import Dims, Operation, Tensor, TensorLike, convert_to_tensor, name_scope
from evergraph.ops.core import PURE, UNDEFINED, define_op, merge_size

_TERM = r"[a-zA-Z]*(?:\.\.\.)?[a-zA-Z]*"
_EQUATION = re.compile(rf"({_TERM}(?:,{_TERM})*)(?:->({_TERM}))?")


class _Labelled(NamedTuple):
    """A tensor with one letter for each axis."""

    tensor: Tensor
    labels: str

    def arranged(self, labels: str) -> Tensor:
        order = [self.labels.index(label) for label in labels]
        return self.tensor if labels == self.labels else ops.transpose(self.tensor, order)


def _parse(equation: str, ranks: Sequence[int | None]) -> tuple[list[str], str]:
    """The labels of the inputs and of the output, with spare letters in place of each ellipsis."""
    match = _EQUATION.fullmatch(equation.replace(" ", ""))
    if match is None:
        raise ValueError(f"Indices have incorrect format: {equation}")
    terms, output = match[1].split(","), match[2]
    if len(terms) != len(ranks):
        raise ValueError(f'Got {len(ranks)} arguments for equation "{equation}", expecting {len(terms)}')
    if output is None:
        output = "..." + "".join(
            sorted(label for label in match[1] if label.isalpha() and match[1].count(label) == 1)
        )
    spare = [letter for letter in string.ascii_letters if letter not in equation]
    inputs, widest = [], ""
    for term, rank in zip(terms, ranks):
        if "..." in term:
            if rank is None or rank < len(term) - 3:
                raise ValueError(f"Unable to resolve ellipsis in {term!r} for an input of rank {rank}.")
            filler = "".join(spare[len(spare) - (rank - len(term) + 3) :])
            term, widest = term.replace("...", filler), max(widest, filler, key=len)
        if rank not in (None, len(term)):
            raise ValueError(f"Tensor of rank {rank} does not match the subscripts {term!r} in {equation}")
        inputs.append(term)
    output = output.replace("...", widest)
    if len(set(output)) != len(output) or not set(output) <= set("".join(inputs)):
        raise ValueError(f"Invalid equation: {equation}. Each output label must occur once, and in an input.")
    return inputs, output


def _sizes(x: Tensor, rank: int) -> list[Any]:
    """The sizes of `x`, as Python integers where they are known."""
    dims = (None,) * rank if x.dims is None else x.dims
    if None not in dims:
        return list(dims)
    shape = ops.shape(x)
    return [shape[axis] if size is None else size for axis, size in enumerate(dims)]


def _reshaped(x: Tensor, sizes: list[Any]) -> Tensor:
    return x if x.dims == tuple(sizes) else ops.reshape(x, sizes)


def _ordered(labels: Iterable[str]) -> str:
    return "".join(sorted(labels))


def _contract(left: _Labelled, right: _Labelled, needed: set[str]) -> _Labelled:
    """Multiply two operands, and sum over the labels they share that are not `needed` later."""
    shared = set(left.labels) & set(right.labels)
    batch, summed = _ordered(shared & needed), _ordered(shared - needed)
    rows, columns = _ordered(set(left.labels) - shared), _ordered(set(right.labels) - shared)
    a, b = left.arranged(batch + rows + summed), right.arranged(batch + summed + columns)
    start = len(batch)
    if not summed:
        for _ in columns:
            a = ops.expand_dims(a, -1)
        for _ in rows:
            b = ops.expand_dims(b, start)
        return _Labelled(ops.multiply(a, b), batch + rows + columns)

    a_sizes, a_split = _sizes(a, len(left.labels)), start + len(rows)
    height, inner = math.prod(a_sizes[start:a_split]), math.prod(a_sizes[a_split:])
    a = _reshaped(a, [*a_sizes[:start], height, inner])
    b_sizes, b_split = _sizes(b, len(right.labels)), start + len(summed)
    b = _reshaped(b, [*b_sizes[:start], inner, math.prod(b_sizes[b_split:])])
    # A batch axis of size 1 broadcasts.
    batch_sizes = [
        other if isinstance(size, int) and size == 1 else size
        for size, other in zip(a_sizes[:start], b_sizes)
    ]
    product = _reshaped(ops.matmul(a, b), batch_sizes + a_sizes[start:a_split] + b_sizes[b_split:])
    return _Labelled(product, batch + rows + columns)


def einsum(equation: str, *inputs: TensorLike, **kwargs: Any) -> Tensor:
    """The sum of products that `equation` describes, such as "ij,jk->ik". `name` is the only keyword."""
    name = kwargs.pop("name", None)
    if kwargs:
        raise TypeError(f"invalid keyword arguments for this function: {', '.join(sorted(kwargs))}")
    with name_scope(name, "einsum", list(inputs)):
        tensors = [convert_to_tensor(x) for x in inputs]
        terms, output = _parse(equation, [tensor.rank for tensor in tensors])
        for term in terms:
            # 1.15 takes any such palindrome for the trace of the last two axes.
            if (
                len(terms) == 1
                and term == term[::-1]
                and set(map(term.count, term)) == {2}
                and "->" not in equation
            ):
                return ops.linalg.trace(tensors[0])
            if len(set(term)) != len(term):
                raise ValueError(f"Subscript not supported: an axis appears more than once: {term}")
        result = _Labelled(tensors[0], terms[0])
        for i in range(1, len(terms)):
            result = _contract(result, _Labelled(tensors[i], terms[i]), set(output).union(*terms[i + 1 :]))
        leftover = [axis for axis, label in enumerate(result.labels) if label not in output]
        if leftover:
            kept = "".join(label for label in result.labels if label in output)
            result = _Labelled(ops.reduce_sum(result.tensor, leftover), kept)
        return result.arranged(output)


def _einsum_shape(op: Operation) -> Dims:
    if any(x.dims is None for x in op.inputs):
        return None
    terms, output = _parse(op.attrs["equation"], [x.rank for x in op.inputs])
    sizes: dict[str, int | None] = {}
    for term, x in zip(terms, op.inputs):
        for label, size in zip(term, x.dims or ()):
            known = sizes.get(label, 1)
            sizes[label] = size if known == 1 else known if size == 1 else merge_size(known, size)
    return tuple(sizes[label] for label in output)


@define_op("Einsum", shape=_einsum_shape, gradient=UNDEFINED, effects=PURE)
def _einsum_kernel(inputs: list[torch.Tensor], *, equation: str) -> torch.Tensor:
    return torch.einsum(equation, *inputs)
