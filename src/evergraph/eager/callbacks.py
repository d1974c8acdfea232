"""`py_function`: eager code inside a graph, with its gradient."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from evergraph import errors, ops
from evergraph.autodiff import GradientTape
from evergraph.eager.execution import EAGER
from evergraph.graph import (
    DType,
    Operation,
    Tensor,
    TensorLike,
    constant,
    control_dependencies,
    convert_to_tensor,
    dtypes,
    executing_eagerly,
)
from evergraph.graph.recording import reporting_to
from evergraph.ops.control_flow.py_func import callback_error
from evergraph.variables import Variable


def _results(func: Callable[..., Any], inputs: list[Tensor], types: list[DType]) -> list[Tensor]:
    results = func(*inputs)
    if not isinstance(results, list | tuple):
        results = [results] if types else []
    if any(isinstance(result, Variable) for result in results):
        raise RuntimeError("Attempting to return a variable from a py_function. Return its read_value().")
    return [convert_to_tensor(result, dtype) for result, dtype in zip(results, types, strict=True)]


class _Callback:
    """The forward and backward halves of one `py_function`, as functions of arrays."""

    def __init__(self, func: Callable[..., Any], input_types: list[DType], output_types: list[DType]) -> None:
        self._func, self._input_types, self._output_types = func, input_types, output_types
        self._latest: tuple[GradientTape, list[Any], list[Any]] | None = None

    def _record(self, arrays: Sequence[Any]) -> tuple[GradientTape, list[Any], list[Any]]:
        with EAGER.as_default(), reporting_to(), GradientTape(True, watch_accessed_variables=False) as tape:
            inputs = list(map(constant, arrays, self._input_types))
            tape.watch(inputs)
            return tape, inputs, _results(self._func, inputs, self._output_types)

    def forward(self, *arrays: Any) -> list[Any]:
        self._latest = latest = self._record(arrays)
        return [output.numpy() for output in latest[2]]

    def backward(self, *arrays: Any) -> list[Any]:
        count, latest = len(self._input_types), self._latest
        if latest is None or not all(map(np.array_equal, latest[1], arrays)):  # An earlier iteration's.
            latest = self._record(arrays[:count])
        tape, inputs, outputs = latest
        with EAGER.as_default(), reporting_to():
            grads = tape.gradient(_floats(outputs), _floats(inputs), list(arrays[count:]), "zero")
            return [np.array(convert_to_tensor(grad)) for grad in grads]

    def gradient(self, op: Operation, *grads: Any) -> list[Tensor | None]:
        weights = [grad for grad, output in zip(grads, op.outputs) if output.dtype.is_floating]
        types = [tensor.dtype.base_dtype for tensor in _floats(op.inputs)]
        with control_dependencies(op.outputs):
            found = iter(ops.py_func(self.backward, [*op.inputs, *weights], types))
        return [next(found) if tensor.dtype.is_floating else None for tensor in op.inputs]


def _floats(tensors: list[Tensor]) -> list[Tensor]:
    return [tensor for tensor in tensors if tensor.dtype.is_floating]


def py_function(
    func: Callable[..., Any], inp: Sequence[TensorLike], Tout: Any, name: str | None = None
) -> Any:
    """Call `func` in each run, with `inp` as eager tensors. It can be differentiated once."""
    if not callable(func):
        raise ValueError(f"Expected func to be callable, got {func!r}")
    is_list = isinstance(Tout, list | tuple)
    types = [dtypes.as_dtype(dtype) for dtype in (Tout if is_list else [Tout])]
    inputs = [convert_to_tensor(value) for value in inp]
    if executing_eagerly():
        try:
            results = _results(func, inputs, types)
        except errors.OpError:
            raise
        except Exception as error:
            raise callback_error(error) from error
    else:
        callback = _Callback(func, [tensor.dtype.base_dtype for tensor in inputs], types)
        results = ops.py_func(callback.forward, inputs, types, name=name or "EagerPyFunc")
        if types:
            results[0].op.own_gradient = callback.gradient
    return results if is_list else results[0]
