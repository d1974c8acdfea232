"""The ops behind `Dataset.from_generator`."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from evergraph import ops
from evergraph.data.datasets import elements
from evergraph.data.datasets.elements import Nest
from evergraph.data.datasets.tracing import trace
from evergraph.graph import Tensor, TensorSpec, apply_op, dtypes

_NUMBER = TensorSpec([], dtypes.int64)


def _component(value: Any, spec: TensorSpec) -> np.ndarray:
    if spec.dtype is dtypes.string:
        array = np.array(value, object)
        if not all(isinstance(item, str | bytes) for item in array.flat):
            raise TypeError(_wrong_type(value, spec))
    else:
        try:
            array = np.asarray(value, spec.dtype.numpy)
        except (TypeError, ValueError, OverflowError):
            raise TypeError(_wrong_type(value, spec)) from None
    if not spec.shape.is_compatible_with(array.shape):
        raise ValueError(
            f"`generator` yielded an element of shape {array.shape} where an element of shape {spec.shape} "
            "was expected."
        )
    return array


def _wrong_type(value: Any, spec: TensorSpec) -> str:
    return (
        "`generator` yielded an element that could not be converted to the expected type. "
        f"The expected type was {spec.dtype.name}, but the yielded element was {value}."
    )


class Passes:
    """The running passes over one generator function, by number, since ops can hand on only tensors."""

    def __init__(self, generator: Callable[..., Iterable[Any]], specs: Nest) -> None:
        self._generator = generator
        self._specs = specs
        self._flat_specs = elements.flatten(specs)
        self._numbers = itertools.count()
        self._running: dict[int, Iterator[Any]] = {}

    def _start(self, *arguments: Any) -> np.int64:
        number = next(self._numbers)
        self._running[number] = iter(self._generator(*arguments))
        return np.int64(number)

    def _advance(self, number: int) -> list[np.ndarray]:
        element = next(self._running[number])
        try:
            values = elements.flatten_up_to(self._specs, element)
        except (TypeError, ValueError):
            types = elements.map_structure(lambda spec: spec.dtype, self._specs)
            raise TypeError(
                "`generator` yielded an element that did not match the expected structure. "
                f"The expected structure was {types}, but the yielded element was {element}."
            ) from None
        return [_component(value, spec) for value, spec in zip(values, self._flat_specs)]

    def _finish(self, number: int) -> int:
        del self._running[number]
        return number

    def variant(self, arguments: Sequence[Tensor]) -> Tensor:
        """A dataset that makes one new pass each time it is opened."""
        types = [spec.dtype for spec in self._flat_specs]
        start = trace(lambda: ops.py_func(self._start, arguments, dtypes.int64), (), "generator_start")
        advance = trace(lambda number: ops.py_func(self._advance, [number], types), _NUMBER, "generator_next")
        finish = trace(
            lambda number: ops.py_func(self._finish, [number], dtypes.int64), _NUMBER, "generator_end"
        )
        return apply_op(
            "GeneratorDataset",
            [start.captured, [], []],
            init_func=start.graph,
            next_func=advance.graph,
            finalize_func=finish.graph,
            **elements.output_attrs(self._specs),
        )
