"""Projections that an optimizer applies to a weight after each update."""

from __future__ import annotations

from typing import Any

import numpy as np

from evergraph import ops
from evergraph.graph import TensorLike
from evergraph.keras.backend.settings import epsilon, floatx
from evergraph.keras.utils import catalog


class Constraint:
    """The base class: a callable from a weight to its allowed value."""

    def __call__(self, w: TensorLike) -> TensorLike:
        return w

    def get_config(self) -> dict[str, Any]:
        return {}


class NonNeg(Constraint):
    """Negative values become zero."""

    def __call__(self, w: TensorLike) -> TensorLike:
        return w * ops.cast(ops.greater_equal(w, 0.0), floatx())


class _NormConstraint(Constraint):
    axis: Any

    def __call__(self, w: TensorLike) -> TensorLike:
        norms = self._norms(w)
        return w * (self._allowed(norms) / (epsilon() + norms))

    def _norms(self, w: TensorLike) -> TensorLike:
        return ops.sqrt(
            ops.clip_by_value(ops.reduce_sum(ops.square(w), self.axis, keepdims=True), 0.0, np.inf)
        )

    def _allowed(self, norms: TensorLike) -> TensorLike:
        raise NotImplementedError

    def get_config(self) -> dict[str, Any]:
        return dict(vars(self))


class UnitNorm(_NormConstraint):
    """The norms along `axis` become one."""

    def __init__(self, axis: Any = 0) -> None:
        self.axis = axis

    def __call__(self, w: TensorLike) -> TensorLike:
        return w / (epsilon() + self._norms(w))


class MaxNorm(_NormConstraint):
    """The norms along `axis` stay at or below `max_value`."""

    def __init__(self, max_value: float = 2, axis: Any = 0) -> None:
        self.max_value, self.axis = max_value, axis

    def _allowed(self, norms: TensorLike) -> TensorLike:
        return ops.clip_by_value(norms, 0, self.max_value)


class MinMaxNorm(_NormConstraint):
    """The norms along `axis` move the fraction `rate` of the way into an interval."""

    def __init__(
        self, min_value: float = 0.0, max_value: float = 1.0, rate: float = 1.0, axis: Any = 0
    ) -> None:
        self.min_value, self.max_value, self.rate, self.axis = min_value, max_value, rate, axis

    def _allowed(self, norms: TensorLike) -> TensorLike:
        return self.rate * ops.clip_by_value(norms, self.min_value, self.max_value) + (1 - self.rate) * norms


class RadialConstraint(Constraint):
    """Makes each square ring of a `Conv2D` kernel one value, which 1.15 takes from the diagonal."""

    def __call__(self, w: TensorLike) -> TensorLike:
        dims = w.shape.as_list() if w.shape.ndims == 4 else None
        if dims is None or dims[0] != dims[1]:
            raise ValueError(f"The weight tensor must be of rank 4 and square, but is of shape: {w.shape}")
        size = dims[0]
        distances = np.abs(2 * np.arange(size) + 1 - size) // 2
        rings = np.maximum.outer(distances, distances)
        # The diagonal is read from one place before the middle, and an even kernel skips the next place.
        places = np.maximum(size // 2 - 1 + rings + (rings > 0) * (1 - size % 2), 0)
        return ops.gather_nd(w, np.stack([places, places], -1))


_catalog = catalog.Catalog(
    "constraint", MaxNorm=MaxNorm, MinMaxNorm=MinMaxNorm, NonNeg=NonNeg, UnitNorm=UnitNorm
)
_catalog.update(max_norm=MaxNorm, min_max_norm=MinMaxNorm, non_neg=NonNeg, unit_norm=UnitNorm)
_catalog.update(RadialConstraint=RadialConstraint, radial_constraint=RadialConstraint)
_catalog.update(maxnorm=MaxNorm, nonneg=NonNeg, unitnorm=UnitNorm)
get, deserialize = _catalog.resolve, _catalog.deserialize


def serialize(constraint: object) -> Any:
    return catalog.serialize(constraint)
