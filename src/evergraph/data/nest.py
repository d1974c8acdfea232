"""Nested structures as `tf.data` sees them: a list or a sparse value is a leaf."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from evergraph.graph import SparseTensorValue, nest


@dataclass
class _Leaf:
    value: Any


def is_sequence(o: object) -> bool:
    return isinstance(o, Sequence | Mapping) and not isinstance(o, list | str | bytes | SparseTensorValue)


def _mapped(function: Callable[[Any], Any], node: Any) -> Any:
    if not is_sequence(node):
        return function(node)
    return nest._sequence_like(node, [_mapped(function, child) for _, child in nest._children(node)])


def _boxed(structure: Any) -> Any:
    """`structure` with leaves that `graph.nest` does not look into."""
    return _mapped(_Leaf, structure)


def _unboxed(structure: Any) -> Any:
    return _mapped(lambda leaf: leaf.value, structure)


def flatten(nested: Any) -> list[Any]:
    return [leaf.value for leaf in nest.flatten(_boxed(nested))]


def pack_sequence_as(structure: Any, flat_sequence: Sequence[Any]) -> Any:
    return nest.pack_sequence_as(_boxed(structure), flat_sequence)


def assert_same_structure(nest1: Any, nest2: Any, check_types: bool = True) -> None:
    nest.assert_same_structure(_boxed(nest1), _boxed(nest2), check_types)


def map_structure(func: Callable[..., Any], *structure: Any, check_types: bool = True) -> Any:
    return nest.map_structure(
        lambda *leaves: func(*map(_unboxed, leaves)), *map(_boxed, structure), check_types=check_types
    )


def assert_shallow_structure(shallow_tree: Any, input_tree: Any, check_types: bool = True) -> None:
    nest.assert_shallow_structure(_boxed(shallow_tree), _boxed(input_tree), check_types)


def flatten_up_to(shallow_tree: Any, input_tree: Any) -> list[Any]:
    return [_unboxed(part) for part in nest.flatten_up_to(_boxed(shallow_tree), _boxed(input_tree))]


def map_structure_up_to(shallow_tree: Any, func: Callable[..., Any], *inputs: Any) -> Any:
    return nest.map_structure_up_to(
        _boxed(shallow_tree), lambda *parts: func(*map(_unboxed, parts)), *map(_boxed, inputs)
    )
