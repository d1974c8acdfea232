"""The dtypes, shapes and names of an element's components, as queues and staging areas declare them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from evergraph.graph import DType, Tensor, TensorShape, convert_to_tensor
from evergraph.graph.dtypes import as_dtype


def as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, (list, tuple)) else [value]


def as_dtypes(dtypes: Any) -> list[DType]:
    return [as_dtype(dtype) for dtype in as_list(dtypes)]


def as_shapes(shapes: Any, partial: bool = False) -> list[TensorShape] | None:
    """A shape for each component. Unless sizes may be `partial`, one shape may stand without a list."""
    if shapes is None and not partial:
        return None
    if not isinstance(shapes, (list, tuple, TensorShape)) and not partial:
        raise TypeError(f"shapes must be a TensorShape or a list or tuple of TensorShapes, not {shapes!r}")
    if not isinstance(shapes, (list, tuple)) or all(isinstance(item, int | None) for item in shapes):
        if partial:
            raise ValueError("When providing partial shapes, a list of shapes must be provided.")
        shapes = [shapes]
    listed = [TensorShape(shape) for shape in shapes]
    if not partial and not all(shape.is_fully_defined() for shape in listed):
        raise ValueError(f"All shapes must be fully defined: {listed}")
    if any(shape.ndims is None for shape in listed):
        raise ValueError(f"All shapes must have a defined rank: {listed}")
    return listed


class Components:
    """With `names`, elements go in and come out as dicts; without, as lists, or as one tensor."""

    def __init__(self, dtypes: Sequence[DType], shapes: Sequence[Any] | None, names: Any) -> None:
        self.dtypes = list(dtypes)
        self.shapes = [TensorShape(shape) for shape in ([None] * len(dtypes) if shapes is None else shapes)]
        self.names = None if names is None else as_list(names)
        for what, given in ("shapes", self.shapes), ("names", self.names):
            if given is not None and len(given) != len(dtypes):
                raise ValueError(f"The {what} {given} must have the same length as dtypes, {len(dtypes)}")

    def _tensors(self, values: Any) -> list[Tensor]:
        if isinstance(values, dict):
            if not self.names:
                raise ValueError("Queue must have names to enqueue a dictionary")
            if sorted(self.names) != sorted(values):
                raise ValueError(
                    f"Keys in dictionary to enqueue do not match names of Queue: {sorted(values)} "
                    f"against {sorted(self.names)}"
                )
            values = [values[name] for name in self.names]
        elif self.names:
            raise ValueError(f"You must enqueue a dictionary in a Queue with names: {self.names}")
        # As in 1.15, values beyond the last component are dropped.
        return [
            convert_to_tensor(value, dtype, f"component_{index}")
            for index, (value, dtype) in enumerate(zip(as_list(values), self.dtypes))
        ]

    def _element(self, values: Any) -> list[Tensor]:
        tensors = self._tensors(values)
        for tensor, shape in zip(tensors, self.shapes):
            tensor.shape.assert_is_compatible_with(shape)
        return tensors

    def _packed(self, tensors: Sequence[Tensor], leading: Sequence[int | None] = ()) -> Any:
        for tensor, shape in zip(tensors, self.shapes):
            tensor.set_shape(TensorShape(leading).concatenate(shape))
        if self.names:
            return dict(zip(self.names, tensors))
        return tensors[0] if len(tensors) == 1 else list(tensors)
