"""What standalone Keras and other libraries of layers take from the insides of `tf.keras`."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from evergraph import ops
from evergraph.graph import (
    Dimension,
    Operation,
    Tensor,
    TensorShape,
    VariableLike,
    convert_to_tensor,
    get_default_graph,
    is_tensor,
    nest,
)
from evergraph.graph.composites import CompositeTensor
from evergraph.graph.walks import reachable

Element = Tensor | Operation | VariableLike

_SYMBOLIC_TYPES: list[type] = []


def _next_elements(element: Any) -> list[Any]:
    if isinstance(element, Operation):
        return [*element.outputs, *element._control_outputs]
    if isinstance(element, VariableLike):
        return [] if get_default_graph().executes_eagerly else [element.op]  # type: ignore[attr-defined]
    if isinstance(element, Tensor):
        return element.consumers()
    if is_registered(element):
        return []
    raise TypeError(f"Expected Operation, Variable, or Tensor, got {element!r}")


def get_reachable_from_inputs(inputs: Iterable[Element], targets: object = None) -> set[Element]:
    """The inputs and all that depends on them. `targets` only lets TensorFlow stop early."""
    return set(reachable(nest.flatten(inputs, expand_composites=True), _next_elements))


def register_symbolic_tensor_type(cls: type) -> None:
    """Let the instances of `cls`, which convert to tensors, pass between the layers of a model."""
    _SYMBOLIC_TYPES.append(cls)


def is_registered(value: object) -> bool:
    return isinstance(value, tuple(_SYMBOLIC_TYPES))


def is_symbolic_tensor(tensor: object) -> bool:
    if is_registered(tensor):
        tensor = convert_to_tensor(tensor)
    if isinstance(tensor, CompositeTensor):
        return any(map(is_symbolic_tensor, nest.flatten(tensor, expand_composites=True)))
    if isinstance(tensor, VariableLike):
        return not get_default_graph().executes_eagerly
    return isinstance(tensor, Tensor) and not tensor.is_eager


def constant_value(pred: object) -> Any:
    """A condition's value if it is known already. That of a variable is not."""
    return None if isinstance(pred, VariableLike) else ops.smart_constant_value(pred)


def smart_cond(
    pred: object,
    true_fn: Callable[[], Any] | None = None,
    false_fn: Callable[[], Any] | None = None,
    name: str | None = None,
) -> Any:
    """`cond`, which builds only one branch if `pred` is known already."""
    choose = ops.cond if isinstance(pred, VariableLike) else ops.smart_cond
    return choose(pred, true_fn, false_fn, name=name)


def is_tensor_or_tensor_list(v: object) -> bool:
    return isinstance(next(iter(nest.flatten(v)), None), Tensor)


def is_tensor_or_variable(x: object) -> bool:
    return is_tensor(x)


def are_all_symbolic_tensors(tensors: Iterable[object]) -> bool:
    return all(map(is_symbolic_tensor, tensors))


def _is_size(value: object) -> bool:
    return isinstance(value, int | np.integer | Dimension | None)


def convert_shapes(input_shape: Any, to_tuples: bool = True) -> Any:
    """A structure of shapes with each of them as a tuple, or else as a `TensorShape`."""
    if isinstance(input_shape, dict):
        return {key: convert_shapes(shape, to_tuples) for key, shape in input_shape.items()}
    if isinstance(input_shape, list | tuple) and not all(map(_is_size, input_shape)):
        return nest._sequence_like(input_shape, [convert_shapes(shape, to_tuples) for shape in input_shape])
    shape = TensorShape(input_shape)
    return tuple(shape.as_list()) if to_tuples else shape


def shape_type_conversion(fn: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """Decorate `build` or `compute_output_shape`, so that it takes tuples and may return them."""

    @functools.wraps(fn)
    def converting(instance: object, input_shape: Any) -> Any:
        shapes = fn(instance, None if input_shape is None else convert_shapes(input_shape))
        return None if shapes is None else convert_shapes(shapes, to_tuples=False)

    return converting


def to_list(x: object) -> list[Any]:
    return x if isinstance(x, list) else [x]
