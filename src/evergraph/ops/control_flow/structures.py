"""Takes apart and rebuilds the values that can pass through a conditional or a loop."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from evergraph import ops
from evergraph.graph import IndexedSlices, SparseTensor, Tensor, apply_op, convert_to_tensor, nest
from evergraph.graph.composites import CompositeTensor
from evergraph.ops.control_flow.tensor_array import TensorArray


def convert_leaf(value: Any, dtype: Any = None, name: str | None = None) -> Any:
    """`value` as a tensor, unless it is one of the types that are made of tensors."""
    if isinstance(value, CompositeTensor | TensorArray):
        return value
    return convert_to_tensor(value, dtype, name)


def components(leaf: Any) -> list[Any]:
    if isinstance(leaf, CompositeTensor):
        return leaf._components()
    return [leaf.flow if isinstance(leaf, TensorArray) else leaf]


def rebuild(leaf: Any, tensors: Iterator[Tensor]) -> Any:
    """A value of the same kind as `leaf`, made of the next few `tensors`."""
    parts = [next(tensors) for _ in components(leaf)]
    if isinstance(leaf, CompositeTensor):
        return leaf._from_components(parts)
    return leaf.with_flow(parts[0]) if isinstance(leaf, TensorArray) else parts[0]


def all_components(structure: Any) -> list[Any]:
    return [part for leaf in nest.flatten(structure) for part in components(leaf)]


def rebuild_all(structure: Any, tensors: list[Tensor]) -> Any:
    remaining = iter(tensors)
    return nest.pack_sequence_as(structure, [rebuild(leaf, remaining) for leaf in nest.flatten(structure)])


def check_same_structure(first: Any, second: Any, what: str) -> None:
    """Raise unless the two nest alike and hold the same kinds of value. `what` names the pair."""
    try:
        nest.assert_same_structure(first, second)
    except (TypeError, ValueError) as error:
        raise type(error)(f"{what} must have the same structure. {error}") from None
    for a, b in zip(nest.flatten(first), nest.flatten(second)):
        if len(components(a)) != len(components(b)) or isinstance(a, SparseTensor) != isinstance(
            b, SparseTensor
        ):
            raise ValueError(
                f"{what} don't have the same nested structure: one has {a} where the other has {b}."
            )


def as_slices(value: Tensor | IndexedSlices) -> IndexedSlices:
    """A dense tensor as slices that cover all its rows."""
    if isinstance(value, IndexedSlices):
        return value
    # Never a constant, which would exist whether or not the branch of the value is taken.
    shape = apply_op("Shape", [value])
    return IndexedSlices(value, ops.range(shape[0]), shape)
