"""Turning Python values, arrays and variables into tensors."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from evergraph.graph import dtypes
from evergraph.graph.dtypes import DType
from evergraph.graph.literals import to_array
from evergraph.graph.operators import VariableLike
from evergraph.graph.scopes import get_default_graph, name_scope
from evergraph.graph.shapes import Dimension, TensorShape
from evergraph.graph.tensor import Tensor, TensorLike
from evergraph.graph.tensor_protos import read_constant

_PLAIN = {int, float, bool, str, bytes}
_OTHER_CONTAINERS = (list, tuple, str, bytes, range, TensorShape, Mapping)
_registered: list[tuple[int, Any, Callable[..., Any]]] = []


def constant(
    value: Any, dtype: Any = None, shape: Any = None, name: str | None = "Const", verify_shape: bool = False
) -> Tensor:
    """A tensor that holds a copy of `value`. In a graph, the last element is repeated to fill `shape`.

    Args:
        value: A number, a string, a nested list or an array.
        dtype: By default an array's own, and otherwise float32 or int32.
        shape: The result's, with at least as many elements as `value`.
        verify_shape: Refuse a `value` that has another shape.
    """
    dtype = None if dtype is None else dtypes.as_dtype(dtype).base_dtype
    if isinstance(value, Tensor) and value.is_eager:
        if dtype not in (None, value.dtype):
            raise TypeError(f"Expected tensor with type {dtype!r} not {value.dtype!r}")
        if shape is None:
            return value
        value, dtype = np.asarray(value), value.dtype
    graph = get_default_graph()
    try:
        if type(value).__name__ == "TensorProto":  # As in TensorFlow, it settles the dtype and shape itself.
            array, dtype = read_constant(value), dtypes.as_dtype(value.dtype)
        else:
            array, dtype = (_eager_array if graph.executes_eagerly else _graph_array)(
                value, dtype, shape, verify_shape
            )
    except TypeError as error:
        if graph.executes_eagerly and dtype is None and shape is None:
            raise ValueError(f"Attempt to convert a value with an unsupported type. {error}") from None
        raise
    attrs = {"value": array, "dtype": dtype}
    return graph.make_op("Const", [], [dtype], name, attrs).outputs[0]


def _graph_array(value: Any, dtype: DType | None, shape: Any, verify_shape: bool) -> tuple[np.ndarray, DType]:
    return to_array(value, dtype, shape, verify_shape, compact=True)


def _eager_array(value: Any, dtype: DType | None, shape: Any, verify_shape: bool) -> tuple[np.ndarray, DType]:
    """Under eager execution any sequence converts, and only a lone value is repeated to fill a shape."""
    if type(value) not in _PLAIN and _is_own_sequence(value):
        value = list(value)
    try:
        return to_array(value, dtype, shape, verify_shape, allow_broadcast=False)
    except OverflowError as error:
        raise ValueError(f"Cannot convert an out-of-range integer: {error}") from None


def _is_own_sequence(value: object) -> bool:
    if hasattr(value, "__array__") or isinstance(value, _OTHER_CONTAINERS):
        return False
    return hasattr(type(value), "__len__") and hasattr(type(value), "__getitem__")


def register_tensor_conversion_function(
    base_type: Any, conversion_func: Callable[..., Any], priority: int = 100
) -> None:
    """Convert instances of `base_type` by `conversion_func(value, dtype=, name=, as_ref=)`."""
    if not all(
        isinstance(kind, type) for kind in (base_type if isinstance(base_type, tuple) else [base_type])
    ):
        raise TypeError("base_type must be a type or a tuple of types.")
    if not callable(conversion_func):
        raise TypeError("conversion_func must be callable.")
    _registered.append((priority, base_type, conversion_func))
    _registered.sort(key=lambda entry: entry[0])


def convert_to_tensor(
    value: TensorLike,
    dtype: Any = None,
    name: str | None = None,
    preferred_dtype: Any = None,
    dtype_hint: Any = None,
    *,
    as_ref: bool = False,
) -> Tensor:
    """`value` as a tensor. A tensor is never cast; `preferred_dtype` holds only where the value fits it.

    Args:
        value: A tensor, a variable, an array, a Python value, or a nested list of those.
        dtype: The dtype that the result must have.
        preferred_dtype, dtype_hint: One that it has if it can, in either spelling.
        as_ref: Give a reference variable's own buffer.
    """
    if dtype is not None and type(dtype) is not DType:
        dtype = dtypes.as_dtype(dtype)
    if not isinstance(value, Tensor):
        preferred = preferred_dtype or dtype_hint
        if dtype is None and preferred is not None:
            try:
                return convert_to_tensor(value, preferred, name, as_ref=as_ref)
            except (TypeError, ValueError):
                pass
        value = _convert(value, dtype, name, as_ref)
    if dtype is not None and dtype.base_dtype is not value.dtype.base_dtype:
        raise ValueError(
            f"Tensor conversion requested dtype {dtype.name} "
            f"for Tensor with dtype {value.dtype.name}: {value!r}"
        )
    return value


def convert_n_to_tensor(
    values: Sequence[TensorLike],
    dtype: Any = None,
    name: str | None = None,
    preferred_dtype: Any = None,
    *,
    as_ref: bool = False,
) -> list[Tensor]:
    if not isinstance(values, Sequence):
        raise TypeError("values must be a sequence.")
    return [
        convert_to_tensor(value, dtype, name and f"{name}_{index}", preferred_dtype, as_ref=as_ref)
        for index, value in enumerate(values)
    ]


def _convert(value: Any, dtype: DType | None, name: str | None, as_ref: bool) -> Tensor:
    if type(value) in _PLAIN:
        return constant(value, dtype, name=name)
    for _, base_type, convert in _registered:
        if isinstance(value, base_type):
            converted = convert(value, dtype=dtype, name=name, as_ref=as_ref)
            if converted is not NotImplemented:
                return converted
    if hasattr(type(value), "_to_tensor"):
        return value._to_tensor(dtype, name, as_ref)
    if isinstance(value, (TensorShape, Dimension)):
        return _sizes(value, dtype, name)
    if isinstance(value, (list, tuple)) and (found := _dtype_inside(value)):
        return _pack(value, (dtype or found).base_dtype, name or "packed", cast=dtype is not None)
    return constant(value, dtype, name=name)


def _sizes(value: TensorShape | Dimension, dtype: DType | None, name: str | None) -> Tensor:
    sizes: Any
    if isinstance(value, Dimension):
        if value.value is None:
            raise ValueError(f"Cannot convert an unknown Dimension to a Tensor: {value}. Use tf.shape.")
        sizes = value.value
    elif value.is_fully_defined():
        sizes = value.as_list()
    else:
        raise ValueError(f"Cannot convert a partially known TensorShape to a Tensor: {value}. Use tf.shape.")
    if dtype not in (None, dtypes.int32, dtypes.int64):
        raise TypeError(f"Cannot convert a TensorShape to dtype: {dtype}")
    fitting = dtypes.int64 if np.max(sizes, initial=0) >= 2**31 else dtypes.int32
    if dtype is dtypes.int32 and fitting is dtypes.int64:
        raise ValueError(f"Cannot convert a TensorShape to dtype int32, since a size is too large: {value}")
    return constant(sizes, dtype or fitting, name=name or "shape_as_tensor")


def _dtype_inside(items: Sequence[Any]) -> DType | None:
    """The dtype of the first tensor or variable in nested lists."""
    if _PLAIN.issuperset(map(type, items)):
        return None
    for item in items:
        if isinstance(item, (Tensor, VariableLike)):
            return item.dtype.base_dtype  # type: ignore[union-attr]
        if isinstance(item, (list, tuple)) and (found := _dtype_inside(item)):
            return found
    return None


def _pack(items: Sequence[Any], dtype: DType, name: str, cast: bool) -> Any:
    """Stack nested lists that hold tensors. A list that holds none is returned as it is."""
    graph = get_default_graph()
    if cast and _dtype_inside(items) is not dtype:
        items = _cast_inside(items, dtype)
    with name_scope(name) as scope:
        parts = [
            _pack(item, dtype, str(index), False) if isinstance(item, (list, tuple)) else item
            for index, item in enumerate(items)
        ]
        if not _dtype_inside(parts):
            return parts
        for index, part in enumerate(parts):
            if not isinstance(part, (Tensor, VariableLike)):
                parts[index] = constant(part, dtype, name=str(index))
            elif part.dtype.base_dtype is not dtype:  # type: ignore[union-attr]
                raise TypeError(f"Cannot convert a list containing {part!r} to a tensor of {dtype.name}")
        with name_scope(scope):
            tensors = convert_n_to_tensor(parts, name="values")
        graph = graph if graph.building_function else tensors[0].owning_graph
        return graph.make_op(
            "Pack", tensors, [dtype], scope, {"N": len(parts), "T": dtype, "axis": 0}
        ).outputs[0]


def _cast_inside(item: Any, dtype: DType) -> Any:
    if isinstance(item, (list, tuple)):
        return [_cast_inside(inner, dtype) for inner in item]
    if not isinstance(item, (Tensor, VariableLike)):
        return item
    tensor = convert_to_tensor(item)
    if tensor.dtype.base_dtype is dtype:
        return tensor
    attrs = {"SrcT": tensor.dtype.base_dtype, "DstT": dtype, "Truncate": False}
    return get_default_graph().make_op("Cast", [tensor], [dtype], attrs=attrs).outputs[0]
