"""Comparing a graph's gradients with finite differences, in the default session."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from evergraph import ops
from evergraph.autodiff import gradients
from evergraph.graph import Tensor, convert_to_tensor, get_default_session

_Function = Callable[[np.ndarray], Any]
_Jacobians = tuple[np.ndarray, np.ndarray]


def _coordinates(array: np.ndarray) -> np.ndarray:
    """A flat view of a contiguous array as real numbers, two for each complex one."""
    return array.reshape(-1).view(array.real.dtype)


def _responses(function: _Function, point: np.ndarray, step: float, size: int) -> np.ndarray:
    """One row for each coordinate of `point`: the `size` coordinates of `function` after a step along it."""
    rows = np.zeros([_coordinates(point).size, size])
    for i, row in enumerate(rows):
        moved = point.copy()
        _coordinates(moved)[i] += step
        row[:] = _coordinates(np.array(function(moved), order="C"))
    return rows


def jacobians_of(
    forward: _Function, backward: _Function, point: np.ndarray, no_weights: np.ndarray, delta: float
) -> _Jacobians:
    """From `backward`, which takes weights shaped like `no_weights`, and from differences of `forward`."""
    x_size, y_size = _coordinates(point).size, _coordinates(no_weights).size
    theoretical = _responses(backward, no_weights, 1, x_size).T
    rise = _responses(forward, point, delta, y_size) - _responses(forward, point, -delta, y_size)
    return theoretical.astype(point.real.dtype), (rise / (2 * delta)).astype(point.real.dtype)


def _jacobians(
    x: Tensor, x_shape: Any, y: Tensor, y_shape: Any, start: Any, delta: float, feeds: dict[Any, Any]
) -> _Jacobians:
    session = get_default_session()
    if session is None:
        raise ValueError("Checking a gradient needs a default session. Use `with tf.Session():`.")
    x_dtype, y_dtype = x.dtype.base_dtype, y.dtype.base_dtype
    if start is None:
        start = np.random.random_sample(x_shape)
        if x_dtype.is_complex:
            start = start + 1j * np.random.random_sample(x_shape)
    point, no_weights = np.array(start, x_dtype.numpy, order="C"), np.zeros(y_shape, y_dtype.numpy)
    if list(point.shape) != list(x_shape):
        raise AssertionError(f"x_shape is {list(x_shape)}, but x_init_value has shape {list(point.shape)}.")

    weights = ops.placeholder(y_dtype, y_shape)
    # `y_shape` need only have the right size, as [1] has for a scalar.
    (gradient,) = gradients(y, x, ops.reshape(weights, y.shape) if y.shape.is_fully_defined() else weights)
    if gradient is None:
        raise AssertionError(f"No gradient flows from {y.name} to {x.name}.")
    gradient = convert_to_tensor(gradient)

    def backward(value: np.ndarray) -> Any:
        return session.run(gradient, {**feeds, x: point, weights: value})

    def forward(value: np.ndarray) -> Any:
        return session.run(y, {**feeds, x: value})

    return jacobians_of(forward, backward, point, no_weights, delta)


def compute_gradient(
    x: Any,
    x_shape: Any,
    y: Tensor,
    y_shape: Any,
    x_init_value: Any = None,
    delta: float = 1e-3,
    init_targets: Sequence[Any] | None = None,
    extra_feed_dict: dict[Any, Any] | None = None,
) -> _Jacobians | list[_Jacobians]:
    """The Jacobian of `y` from `tf.gradients` and from central differences; a pair for each `x` in a list.

    Rows follow the elements of `x` and columns those of `y`. A complex element takes two.
    """
    for target in init_targets or ():
        target.run()
    feeds = extra_feed_dict or {}
    if not isinstance(x, list):
        return _jacobians(x, x_shape, y, y_shape, x_init_value, delta, feeds)
    starts = [None] * len(x) if x_init_value is None else x_init_value
    return [
        _jacobians(one, shape, y, y_shape, start, delta, feeds)
        for one, shape, start in zip(x, x_shape, starts)
    ]


def compute_gradient_error(
    x: Any,
    x_shape: Any,
    y: Tensor,
    y_shape: Any,
    x_init_value: Any = None,
    delta: float = 1e-3,
    init_targets: Sequence[Any] | None = None,
    extra_feed_dict: dict[Any, Any] | None = None,
) -> float:
    """The largest difference between the Jacobians that `compute_gradient` gives."""
    pairs = compute_gradient(x, x_shape, y, y_shape, x_init_value, delta, init_targets, extra_feed_dict)
    return np.max([np.abs(a - b).max(initial=0) for a, b in (pairs if isinstance(pairs, list) else [pairs])])
