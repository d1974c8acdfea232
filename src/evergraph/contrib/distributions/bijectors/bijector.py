"""The base class of bijectors: the cache of results, and the sum of a Jacobian over an event."""

from __future__ import annotations

import contextlib
import re
import weakref
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from evergraph import ops
from evergraph.graph import (
    DType,
    Tensor,
    TensorLike,
    TensorShape,
    convert_to_tensor,
    dtypes,
    executing_eagerly,
    is_tensor,
    name_scope,
    nest,
    static_value,
)
from evergraph.ops.distributions.distribution import checked

_OPPOSITE = {"forward": "inverse", "inverse": "forward"}
Rank = int | Tensor


@dataclass
class _Point:
    """What is known of one `x` and its `y`. Each dictionary is by the direction that starts there."""

    inputs: dict[str, Tensor]
    log_dets: dict[str, Tensor]
    # Held so that the identities in the cache's keys are not used again.
    conditions: Mapping[str, Any]


def _conditions_key(conditions: Mapping[str, Any]) -> Hashable:
    leaves = nest.flatten(dict(conditions))
    plain = (each if isinstance(each, str | int | float) else (id(each),) for each in leaves)
    return tuple(sorted(conditions)), tuple(plain)


def static_rank(count: TensorLike) -> Rank:
    """A number of axes: an int where that is known already, and otherwise a tensor."""
    if not is_tensor(count):
        if not hasattr(count, "__index__") or np.ndim(count):
            raise ValueError(f"Expected a scalar integer for event_ndims, got {count!r}")
        return int(count)
    tensor = convert_to_tensor(count)
    if not tensor.dtype.is_integer or tensor.rank:
        raise ValueError(f"Expected a scalar integer for event_ndims, got {tensor}")
    known = static_value(tensor)
    return ops.cast(tensor, dtypes.int32) if known is None else int(known)


def last_axes(count: Rank) -> TensorLike:
    """The axes to reduce over for the last `count`."""
    return (
        ops.constant(list(range(-count, 0)), dtypes.int32) if isinstance(count, int) else ops.range(-count, 0)
    )


class Bijector:
    """A differentiable function with an inverse.

    A subclass defines `_forward`, `_inverse`, and for events of its least rank `_forward_log_det_jacobian` or
    `_inverse_log_det_jacobian`. `inverse(forward(x))` is `x` itself, so samples need no inverse.
    """

    _is_injective = True

    def __init__(
        self,
        graph_parents: Sequence[Tensor] | None = None,
        is_constant_jacobian: bool = False,
        validate_args: bool = False,
        dtype: DType | None = None,
        forward_min_event_ndims: int | None = None,
        inverse_min_event_ndims: int | None = None,
        name: str | None = None,
    ) -> None:
        given = [rank for rank in (forward_min_event_ndims, inverse_min_event_ndims) if rank is not None]
        if not given:
            raise ValueError(
                "Must specify at least one of `forward_min_event_ndims` and `inverse_min_event_ndims`."
            )
        if not all(isinstance(rank, int) for rank in given):
            raise TypeError(f"Expected the min_event_ndims to be of type int, got {given}")
        if min(given) < 0:
            raise ValueError(f"The min_event_ndims must be a non-negative integer, got {given}")
        self._graph_parents = list(graph_parents or [])
        if not all(map(is_tensor, self._graph_parents)):
            raise ValueError(f"A graph parent is not a Tensor: {graph_parents}")
        self._forward_min_event_ndims, self._inverse_min_event_ndims = given[0], given[-1]
        self._is_constant_jacobian, self._validate_args, self._dtype = (
            is_constant_jacobian,
            validate_args,
            dtype,
        )
        words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=.)(?=[A-Z][a-z])", "_", type(self).__name__.lstrip("_"))
        self._name = name or words.lower()
        self._points: dict[Hashable, _Point] = {}

    @property
    def graph_parents(self) -> list[Tensor]:
        return self._graph_parents

    @property
    def forward_min_event_ndims(self) -> int:
        """How many last axes of `x` the function mixes."""
        return self._forward_min_event_ndims

    @property
    def inverse_min_event_ndims(self) -> int:
        """How many last axes of `y` the inverse mixes."""
        return self._inverse_min_event_ndims

    @property
    def is_constant_jacobian(self) -> bool:
        return self._is_constant_jacobian

    @property
    def validate_args(self) -> bool:
        return self._validate_args

    @property
    def dtype(self) -> DType | None:
        """The only dtype that inputs may have, if there is one."""
        return self._dtype

    @property
    def name(self) -> str:
        return self._name

    def forward(self, x: TensorLike, name: str = "forward", **condition_kwargs: Any) -> Tensor:
        """The function's value."""
        return self._evaluate("forward", x, name, condition_kwargs)

    def inverse(self, y: TensorLike, name: str = "inverse", **condition_kwargs: Any) -> Tensor:
        """The `x` that gives `y`; a tuple of them if the function is not injective."""
        return self._evaluate("inverse", y, name, condition_kwargs)

    def forward_log_det_jacobian(
        self,
        x: TensorLike,
        event_ndims: TensorLike,
        name: str = "forward_log_det_jacobian",
        **condition_kwargs: Any,
    ) -> Tensor:
        """log |det dy/dx| for events that are the last `event_ndims` axes of `x`."""
        if not self._is_injective:
            raise NotImplementedError(
                "forward_log_det_jacobian cannot be implemented for non-injective transforms."
            )
        return self._log_det("forward", x, event_ndims, name, condition_kwargs)

    def inverse_log_det_jacobian(
        self,
        y: TensorLike,
        event_ndims: TensorLike,
        name: str = "inverse_log_det_jacobian",
        **condition_kwargs: Any,
    ) -> Tensor:
        """log |det dx/dy| for events that are the last `event_ndims` axes of `y`."""
        return self._log_det("inverse", y, event_ndims, name, condition_kwargs)

    def forward_event_shape(self, input_shape: Any) -> TensorShape:
        """The static shape of `y` for that of `x`."""
        return self._forward_event_shape(TensorShape(input_shape))

    def inverse_event_shape(self, output_shape: Any) -> TensorShape:
        """The static shape of `x` for that of `y`."""
        return self._inverse_event_shape(TensorShape(output_shape))

    def forward_event_shape_tensor(
        self, input_shape: TensorLike, name: str = "forward_event_shape_tensor"
    ) -> Tensor:
        """`forward_event_shape` at run time."""
        with self._name_scope(name, [input_shape]):
            return self._forward_event_shape_tensor(convert_to_tensor(input_shape, dtypes.int32))

    def inverse_event_shape_tensor(
        self, output_shape: TensorLike, name: str = "inverse_event_shape_tensor"
    ) -> Tensor:
        """`inverse_event_shape` at run time."""
        with self._name_scope(name, [output_shape]):
            return self._inverse_event_shape_tensor(convert_to_tensor(output_shape, dtypes.int32))

    def _forward(self, x: Tensor) -> Tensor:
        raise NotImplementedError(f"forward not implemented: {type(self).__name__}")

    def _inverse(self, y: Tensor) -> Tensor:
        raise NotImplementedError(f"inverse not implemented: {type(self).__name__}")

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        raise NotImplementedError(f"forward_log_det_jacobian not implemented: {type(self).__name__}")

    def _inverse_log_det_jacobian(self, y: Tensor) -> Tensor:
        raise NotImplementedError(f"inverse_log_det_jacobian not implemented: {type(self).__name__}")

    def _forward_event_shape(self, input_shape: TensorShape) -> TensorShape:
        return input_shape

    def _inverse_event_shape(self, output_shape: TensorShape) -> TensorShape:
        return output_shape

    def _forward_event_shape_tensor(self, input_shape: Tensor) -> Tensor:
        return input_shape

    def _inverse_event_shape_tensor(self, output_shape: Tensor) -> Tensor:
        return output_shape

    @contextlib.contextmanager
    def _name_scope(self, name: str | None = None, values: Sequence[Any] | None = None) -> Iterator[str]:
        with name_scope(self.name), name_scope(name, values=[*(values or []), *self.graph_parents]) as scope:
            yield scope

    def _valid(self, value: Tensor, holds: Callable[[Tensor], Tensor], complaint: str) -> Tensor:
        """`value`, checked at run time under `validate_args`."""
        return checked(value, holds(value), complaint) if self.validate_args else value

    def _parameter(self, value: TensorLike, name: str, positive: bool = False) -> Tensor:
        with name_scope(self.name, values=[value]):
            tensor = convert_to_tensor(value, name=name)
            if positive:
                return self._valid(tensor, lambda each: each > 0, f"Argument {name} was not positive:")
            return tensor

    def _input(self, value: TensorLike) -> Tensor:
        tensor = convert_to_tensor(value, name="value")
        if self.dtype is not None and self.dtype.base_dtype != tensor.dtype.base_dtype:
            raise TypeError(f"Input had dtype {tensor.dtype.name} but expected {self.dtype.name}.")
        return tensor

    def _point(self, direction: str, value: Tensor, conditions: Mapping[str, Any]) -> _Point:
        key = direction, id(value), _conditions_key(conditions)
        fresh = _Point({direction: value}, {}, conditions)
        if not executing_eagerly():
            return self._points.setdefault(key, fresh)
        # Eager results are not kept: variables and tapes change between calls. Only their sources are.
        if key in self._points:
            fresh.inputs |= self._points[key].inputs
        return fresh

    def _remember(self, direction: str, result: Tensor, point: _Point) -> None:
        key, source = (direction, id(result), _conditions_key(point.conditions)), _OPPOSITE[direction]
        if not executing_eagerly():
            self._points[key] = point
        elif result is not point.inputs[source]:
            self._points[key] = _Point({source: point.inputs[source]}, {}, point.conditions)
            weakref.finalize(result, self._points.pop, key, None)

    def _evaluate(
        self, direction: str, value: TensorLike, name: str, conditions: Mapping[str, Any]
    ) -> Tensor:
        function, back = getattr(self, f"_{direction}"), _OPPOSITE[direction]
        with self._name_scope(name, [value]):
            value = self._input(value)
            if not self._is_injective:
                return function(value, **conditions)
            point = self._point(direction, value, conditions)
            if back not in point.inputs:
                result = point.inputs[back] = function(value, **conditions)
                self._remember(back, result, point)
            return point.inputs[back]

    def _least_log_det(self, direction: str, value: Tensor, conditions: Mapping[str, Any]) -> Tensor:
        """For events of the least rank, from whichever direction is known or defined."""
        known, back = self._point(direction, value, conditions).log_dets, _OPPOSITE[direction]
        if direction in known:
            return known[direction]
        if back in known:
            return -known[back]
        try:
            known[direction] = getattr(self, f"_{direction}_log_det_jacobian")(value, **conditions)
        except NotImplementedError as missing:
            try:
                image = self._evaluate(direction, value, direction, conditions)
                known[direction] = -getattr(self, f"_{back}_log_det_jacobian")(image, **conditions)
            except NotImplementedError:
                raise missing from None
        return known[direction]

    def _log_det(
        self,
        direction: str,
        value: TensorLike,
        event_ndims: TensorLike,
        name: str,
        conditions: Mapping[str, Any],
    ) -> Tensor:
        with self._name_scope(name, [value]):
            value, rank = self._input(value), static_rank(event_ndims)
            least = getattr(self, f"{direction}_min_event_ndims")
            complaint = f"event_ndims ({rank}) must be larger than min_event_ndims ({least})"
            if not isinstance(rank, int):
                rank = self._valid(rank, lambda each: each >= least, complaint)
            elif rank < least:
                raise ValueError(complaint)
            log_dets = self._least_log_det(direction, value, conditions)
            if self._is_injective:
                return _summed_over_event(log_dets, value, least, rank)
            return nest.map_structure(lambda each: _summed_over_event(each, value, least, rank), log_dets)


def _summed_over_event(log_det: TensorLike, value: Tensor, least: int, rank: Rank) -> Tensor:
    """A term that is the same along an axis of the event still counts once for each place on it."""
    log_det = convert_to_tensor(log_det, preferred_dtype=value.dtype.base_dtype)
    if isinstance(rank, int) and rank == least:
        return log_det
    total = ops.rank(value) if value.rank is None else value.rank
    ones = ops.ones(ops.shape(value)[total - rank : total - least], log_det.dtype.base_dtype)
    return ops.reduce_sum(log_det * ones, last_axes(rank - least))


class ConditionalBijector(Bijector):
    """A bijector whose private methods take the keywords that the public ones are given."""
