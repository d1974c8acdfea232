"""Checks for tests."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from evergraph import ops
from evergraph.autodiff import GradientTape
from evergraph.graph import Tensor, convert_to_tensor, executing_eagerly
from evergraph.testing import assertions, gradient_check


def assert_equal_graph_def(expected: Any, actual: Any) -> None:
    """The order of nodes, and the random parts of checkpoint and table names, do not count."""
    assertions.assert_equal_graph_def(actual, expected, checkpoint_v2=True, hash_table_shared_name=True)


def _eager_jacobians(f: Callable[..., Tensor], xs: list[Tensor], index: int, delta: float) -> Any:
    def forward(value: Any) -> Tensor:
        return f(*xs[:index], convert_to_tensor(value), *xs[index + 1 :])

    def backward(weights: np.ndarray) -> Tensor:
        with GradientTape() as tape:
            tape.watch(x := ops.identity(xs[index]))
            y = forward(x)
        return convert_to_tensor(tape.gradient(y, x, convert_to_tensor(weights), "zero"))

    point: np.ndarray = np.array(xs[index], order="C")
    return gradient_check.jacobians_of(
        forward, backward, point, np.zeros_like(np.asarray(forward(point))), delta
    )


def max_error(grad1: Iterable[np.ndarray], grad2: Iterable[np.ndarray]) -> float:
    """The largest difference between the two results of `compute_gradient`."""
    return np.max([0, *(np.abs(a - b).max(initial=0) for a, b in zip(grad1, grad2))])


def compute_gradient(f: Callable[..., Tensor], x: list[Any], delta: float = 0.001) -> Iterator[Any]:
    """The Jacobians of `f` for each argument in `x`: all those from gradients, then all from differences."""
    if not isinstance(x, list):
        raise ValueError(f"`x` must be a list of Tensors (arguments to `f`), not a {type(x)}")
    xs = [convert_to_tensor(each) for each in x]
    if executing_eagerly():
        return zip(*(_eager_jacobians(f, xs, index, delta) for index in range(len(xs))))
    feeds = {ops.placeholder(each.dtype.base_dtype, each.shape): each.eval() for each in xs}
    y, starts = f(*feeds), list(feeds.values())
    shapes = [np.shape(start) for start in starts]
    y_shape = np.shape(y.eval(feeds))
    return zip(*gradient_check.compute_gradient(list(feeds), shapes, y, y_shape, starts, delta, None, feeds))
