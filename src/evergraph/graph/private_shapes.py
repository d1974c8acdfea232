"""A tensor's private shape fields. FID and Inception score programs open the batch size through them."""

from __future__ import annotations

from collections import UserDict
from typing import TYPE_CHECKING

from evergraph.graph.private_names import TensorKind, TensorPrivates
from evergraph.graph.shapes import Dims, TensorShape, as_dims

if TYPE_CHECKING:
    from evergraph.graph.operation import Operation


class _Fields(UserDict[str, object]):
    """A tensor's `__dict__`, which notices a write of `_shape_val`."""

    def __init__(self, tensor: PrivateShapes) -> None:
        self._tensor, self.data = tensor, vars(TensorKind)["__dict__"].__get__(tensor)

    def __setitem__(self, name: str, value: object) -> None:
        if name == "_shape_val":
            setattr(self._tensor, name, value)
        else:
            self.data[name] = value


class PrivateShapes(TensorPrivates):
    dims: Dims
    has_claimed_shape: bool
    _consumers: list[Operation]

    __dict__ = property(_Fields)

    def __dir__(self) -> list[str]:
        return [*{*super().__dir__(), *vars(self)}]  # Python's own looks only into a real dict.

    @property
    def _shape_val(self) -> TensorShape:
        return TensorShape(self.dims)

    @_shape_val.setter
    def _shape_val(self, shape: TensorShape | None) -> None:
        """Unlike `set_shape` this can forget a size, so what was inferred from it is now only a claim."""
        if shape is not None:
            self.dims, self.has_claimed_shape = as_dims(shape), True
            for output in (output for op in self._consumers for output in op.outputs):
                output.has_claimed_shape = True

    @property
    def _shape(self) -> TensorShape:
        return self._shape_val

    @_shape.setter
    def _shape(self, shape: TensorShape) -> None:
        raise ValueError("Tensor._shape cannot be assigned, use Tensor.set_shape instead.")
