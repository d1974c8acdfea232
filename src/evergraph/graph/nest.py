"""Nested structures: sequences, named tuples, mappings and attrs classes around leaves.

Mappings are walked in the order of their sorted keys. With `expand_composites`, an object that has
`_components()` and `_from_components(parts)`, such as a SparseTensor, is a structure too.
"""

from __future__ import annotations

import abc
import functools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, MappingView, Sequence
from typing import Any, Never, TypeAlias

import numpy as np

from evergraph.graph.tensor import Tensor

Path: TypeAlias = tuple[Any, ...]


@functools.lru_cache(maxsize=1024)
def _is_structure(kind: type, registrations: object) -> bool:
    """Tests against abstract classes are slow. They change only with the `registrations`."""
    if issubclass(kind, Sequence):
        return not issubclass(kind, str | bytes)
    return issubclass(kind, (Mapping, MappingView)) or hasattr(kind, "__attrs_attrs__")


def is_nested(seq: Any) -> bool:
    """Whether `seq` is a structure. Strings, sets and arrays are leaves."""
    registrations = abc.get_cache_token()
    kind: type = type(seq)
    # A proxy gives another `__class__`, which `isinstance` goes by too.
    return _is_structure(kind, registrations) or (
        seq.__class__ is not kind and _is_structure(seq.__class__, registrations)
    )


def is_sequence(o: Any) -> bool:
    return is_nested(o)


def is_sequence_or_composite(o: Any) -> bool:
    """Whether `o` is a structure once composites are expanded."""
    return _is_branch(o, True)


def _is_attrs(o: Any) -> bool:
    return hasattr(type(o), "__attrs_attrs__")


def _is_namedtuple(instance: Any, strict: bool = False) -> bool:
    """With `strict`, a class derived from a named tuple is not one."""
    is_named = isinstance(instance, tuple) and hasattr(instance, "_fields")
    return is_named and (not strict or type(instance).__base__ is tuple)


def _is_composite(node: Any) -> bool:
    return hasattr(type(node), "_from_components")


def _is_branch(node: Any, expand_composites: bool) -> bool:
    return is_nested(node) or (expand_composites and _is_composite(node))


def _children(node: Any) -> list[tuple[Any, Any]]:
    """A branch's keys and values, in flattening order."""
    if isinstance(node, Mapping):
        return [(key, node[key]) for key in sorted(node)]
    if _is_namedtuple(node):
        return list(zip(node._fields, node, strict=True))
    if _is_attrs(node):
        return [(field.name, getattr(node, field.name)) for field in node.__attrs_attrs__]
    return list(enumerate(node._components() if _is_composite(node) else node))


def _sequence_like(instance: Any, args: Iterable[Any]) -> Any:
    """A branch like `instance` around new children, which come in flattening order."""
    kind: Any = type(instance)
    if isinstance(instance, Mapping):
        values = dict(zip(sorted(instance), args, strict=True))
        items = [(key, values[key]) for key in instance]
        if isinstance(instance, defaultdict):
            return kind(instance.default_factory, items)
        return kind(items)
    if _is_namedtuple(instance) or _is_attrs(instance):
        return kind(*args)
    if _is_composite(instance):
        return instance._from_components(list(args))
    return list(args) if isinstance(instance, MappingView | range) else kind(args)


def flatten(structure: Any, expand_composites: bool = False) -> list[Any]:
    """The leaves, in order. A lone leaf gives a list of one."""
    if type(structure) is list or type(structure) is tuple:
        return [leaf for child in structure for leaf in flatten(child, expand_composites)]
    if isinstance(structure, Tensor) or not _is_branch(structure, expand_composites):
        return [structure]
    return [leaf for _, child in _children(structure) for leaf in flatten(child, expand_composites)]


def pack_sequence_as(structure: Any, flat_sequence: Any, expand_composites: bool = False) -> Any:
    """`structure` with its leaves replaced, in order, by those of `flat_sequence`."""
    if not is_nested(flat_sequence) and not isinstance(flat_sequence, np.ndarray):
        raise TypeError(f"flat_sequence must be a sequence, got {type(flat_sequence).__name__}")
    wanted, given = len(flatten(structure, expand_composites)), len(flat_sequence)
    if wanted != given:
        if not _is_branch(structure, expand_composites):
            raise ValueError(f"Structure is a scalar but len(flat_sequence) == {given} > 1")
        raise ValueError(
            f"Could not pack sequence. Structure had {wanted} elements, but flat_sequence had "
            f"{given} elements. Structure: {structure}, flat_sequence: {flat_sequence}."
        )
    return _pack(structure, iter(flat_sequence), expand_composites)


def _pack(node: Any, leaves: Iterator[Any], expand_composites: bool) -> Any:
    if not _is_branch(node, expand_composites):
        return next(leaves)
    children = [_pack(child, leaves, expand_composites) for _, child in _children(node)]
    return _sequence_like(node, children)


def _same_type(a: Any, b: Any) -> bool:
    if _is_namedtuple(a) and _is_namedtuple(b):
        return type(a).__name__ == type(b).__name__ and a._fields == b._fields
    return type(a) is type(b) or any(
        isinstance(a, family) and isinstance(b, family) for family in (list, Mapping)
    )


def _first_difference(a: Any, b: Any, check_types: bool, expand: bool) -> tuple[type[Exception], str] | None:
    if _is_branch(a, expand) != _is_branch(b, expand):
        branch, leaf = (a, b) if _is_branch(a, expand) else (b, a)
        return ValueError, f"Substructure {branch!r} is a sequence, while {leaf!r} is not"
    if not _is_branch(a, expand):
        return None
    if check_types and not _same_type(a, b):
        return TypeError, (
            f"The two don't have the same sequence type: {type(a).__name__} against {type(b).__name__}"
        )
    if check_types and isinstance(a, Mapping) and set(a) != set(b):
        return ValueError, (
            f"The two dictionaries don't have the same set of keys: {list(a)} against {list(b)}"
        )
    first, second = _children(a), _children(b)
    if len(first) != len(second):
        return ValueError, (
            f"The two structures don't have the same number of elements: {len(first)} against {len(second)}"
        )
    for (_, x), (_, y) in zip(first, second, strict=True):
        if difference := _first_difference(x, y, check_types, expand):
            return difference
    return None


def assert_same_structure(
    nest1: Any, nest2: Any, check_types: bool = True, expand_composites: bool = False
) -> None:
    """Raise ValueError if the nesting differs, or TypeError if the containers' types do."""
    if difference := _first_difference(nest1, nest2, check_types, expand_composites):
        error_class, reason = difference
        raise error_class(
            "The two structures don't have the same nested structure.\n"
            f"First structure: {nest1}\nSecond structure: {nest2}\n{reason}."
        )


def map_structure(
    func: Callable[..., Any],
    *structure: Any,
    check_types: bool = True,
    expand_composites: bool = False,
    **unknown: Never,
) -> Any:
    """Call `func` on matching leaves, and nest the results like the first structure."""
    if unknown:
        raise ValueError(
            f"Only valid keyword arguments are check_types and expand_composites, not {[*unknown]}"
        )
    if not callable(func):
        raise TypeError(f"func must be callable, got: {func}")
    if not structure:
        raise ValueError("Must provide at least one structure")
    for other in structure[1:]:
        assert_same_structure(structure[0], other, check_types, expand_composites)
    columns = [flatten(each, expand_composites) for each in structure]
    results = [func(*leaves) for leaves in zip(*columns, strict=True)]
    return _pack(structure[0], iter(results), expand_composites)


def _walk_up_to(
    shallow: Any, tree: Any, check_types: bool, expand: bool, check_length: bool, path: Path = ()
) -> Iterator[tuple[Path, Any]]:
    """Yield the parts of `tree` at the leaves of `shallow`, checking the nesting on the way."""
    if not _is_branch(shallow, expand):
        yield path, tree
        return
    if not _is_branch(tree, expand):
        raise TypeError(
            "If shallow structure is a sequence, input must also be a sequence. "
            f"Input has type: {type(tree)}."
        )
    if check_types and not (_same_type(shallow, tree) or isinstance(tree, type(shallow))):
        raise TypeError(
            f"The two structures don't have the same sequence type. Input structure has type "
            f"{type(tree)}, while shallow structure has type {type(shallow)}."
        )
    outline, children = _children(shallow), _children(tree)
    if len(children) < len(outline) or (check_length and len(children) > len(outline)):
        raise ValueError(
            f"The two structures don't have the same sequence length. Input structure has length "
            f"{len(children)}, while shallow structure has length {len(outline)}."
        )
    if isinstance(shallow, Mapping):
        by_key = dict(children)
        if missing := [key for key, _ in outline if key not in by_key]:
            raise ValueError(
                f"The shallow_tree's keys are not a subset of the input_tree's keys: {missing} are missing."
            )
        children = [(key, by_key[key]) for key, _ in outline]
    for (key, part), (_, child) in zip(outline, children, strict=False):
        yield from _walk_up_to(part, child, check_types, expand, check_length, (*path, key))


def flatten_with_tuple_paths_up_to(
    shallow_tree: Any,
    input_tree: Any,
    check_types: bool = True,
    expand_composites: bool = False,
    check_subtrees_length: bool = True,
) -> list[tuple[Path, Any]]:
    """Like `flatten_up_to`, with the keys that lead to each part."""
    return list(_walk_up_to(shallow_tree, input_tree, check_types, expand_composites, check_subtrees_length))


def flatten_up_to(shallow_tree: Any, input_tree: Any, *args: bool, **kwargs: bool) -> list[Any]:
    """Flatten `input_tree` only as deep as `shallow_tree` goes."""
    parts = flatten_with_tuple_paths_up_to(shallow_tree, input_tree, *args, **kwargs)
    return [part for _, part in parts]


def assert_shallow_structure(shallow_tree: Any, input_tree: Any, *args: bool, **kwargs: bool) -> None:
    """Raise TypeError or ValueError unless `shallow_tree` is the top of `input_tree`."""
    flatten_with_tuple_paths_up_to(shallow_tree, input_tree, *args, **kwargs)


def map_structure_with_tuple_paths_up_to(
    shallow_tree: Any, func: Callable[..., Any], *inputs: Any, **kwargs: bool
) -> Any:
    """Like `map_structure_up_to`; `func` gets the keys that lead to the parts first."""
    if not inputs:
        raise ValueError("Cannot map over no sequences")
    expand = kwargs.get("expand_composites", False)
    columns = [flatten_up_to(shallow_tree, tree, **kwargs) for tree in inputs]
    rows = zip(yield_flat_paths(shallow_tree, expand), *columns, strict=True)
    return _pack(shallow_tree, iter([func(*row) for row in rows]), expand)


def map_structure_up_to(shallow_tree: Any, func: Callable[..., Any], *inputs: Any, **kwargs: bool) -> Any:
    """Call `func` on the parts of `inputs` that lie at the leaves of `shallow_tree`."""
    return map_structure_with_tuple_paths_up_to(
        shallow_tree, lambda _, *parts: func(*parts), *inputs, **kwargs
    )


def map_structure_with_tuple_paths(func: Callable[..., Any], *structure: Any, **kwargs: bool) -> Any:
    """Like `map_structure`; `func` gets the keys that lead to the leaves first."""
    return map_structure_with_tuple_paths_up_to(structure[0], func, *structure, **kwargs)


def map_structure_with_paths(func: Callable[..., Any], *structure: Any, **kwargs: bool) -> Any:
    """Like `map_structure`; `func` gets a path such as `"a/0"` first."""
    return map_structure_with_tuple_paths(
        lambda path, *leaves: func("/".join(map(str, path)), *leaves), *structure, **kwargs
    )


def flatten_with_tuple_paths(structure: Any, expand_composites: bool = False) -> list[tuple[Path, Any]]:
    """Each leaf, after the keys that lead to it."""
    return flatten_with_tuple_paths_up_to(structure, structure, False, expand_composites)


def flatten_with_joined_string_paths(
    structure: Any, separator: str = "/", expand_composites: bool = False
) -> list[tuple[str, Any]]:
    """Each leaf, after a path such as `"a/0"`."""
    leaves = flatten_with_tuple_paths(structure, expand_composites)
    return [(separator.join(map(str, path)), leaf) for path, leaf in leaves]


def yield_flat_paths(nest: Any, expand_composites: bool = False) -> Iterator[Path]:
    """The keys that lead to each leaf."""
    return (path for path, _ in flatten_with_tuple_paths(nest, expand_composites))


def flatten_dict_items(dictionary: Mapping[Any, Any]) -> dict[Any, Any]:
    """Spread a mapping of nested keys to equally nested values into one of leaves."""
    if not isinstance(dictionary, Mapping):
        raise TypeError(f"input must be a dictionary, not {dictionary!r}")
    flat: dict[Any, Any] = {}
    for keys, values in dictionary.items():
        if is_nested(keys):
            assert_same_structure(keys, values, check_types=False)
        for key, value in zip(flatten(keys), flatten_up_to(keys, values, False), strict=True):
            if key in flat:
                raise ValueError(f"Could not flatten dictionary: key {key} is not unique.")
            flat[key] = value
    return flat


def get_traverse_shallow_structure(
    traverse_fn: Callable[[Any], Any], structure: Any, expand_composites: bool = False
) -> Any:
    """A shallow tree of booleans that stops wherever `traverse_fn` says False.

    For a branch, `traverse_fn` may also return one boolean for each child.
    """
    verdict = traverse_fn(structure)
    is_branch = _is_branch(structure, expand_composites)
    if isinstance(verdict, bool) and not (verdict and is_branch):
        return verdict
    children = _children(structure) if is_branch else []
    if isinstance(verdict, bool):
        choices = [True] * len(children)
    elif is_branch and is_nested(verdict):
        assert_shallow_structure(verdict, structure, expand_composites=expand_composites)
        choices = [choice for _, choice in _children(verdict)]
    else:
        choices = [verdict]
    if not all(isinstance(choice, bool) for choice in choices):
        raise TypeError(f"traverse_fn must return a bool, or one for each child, not {verdict}")
    return _sequence_like(
        structure,
        [
            choice and get_traverse_shallow_structure(traverse_fn, child, expand_composites)
            for choice, (_, child) in zip(choices, children, strict=True)
        ],
    )
