"""Calling Python from a run: `py_func` and `numpy_function`."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch

from evergraph import errors
from evergraph.graph import (
    DType,
    TensorLike,
    apply_op,
    dtypes,
    executing_eagerly,
    get_default_graph,
    name_scope,
)
from evergraph.ops.core import Effect, KernelContext, define_op, require, unknown_shape

_numbers = itertools.count()
_ERROR_CLASSES: list[tuple[Any, type[errors.OpError]]] = [
    (StopIteration, errors.OutOfRangeError),
    ((ValueError, TypeError), errors.InvalidArgumentError),
    (MemoryError, errors.ResourceExhaustedError),
    (NotImplementedError, errors.UnimplementedError),
    (Exception, errors.UnknownError),
]


class _Callbacks(dict[str, Callable[..., Any]]):
    """A graph's functions by token. Only the token is saved with the graph, so a file cannot bring code."""


@define_op("PyFuncStateless", shape=unknown_shape, gradient=None, effects=Effect.CALLS, releases_gil=True)
@define_op("PyFunc", shape=unknown_shape, gradient=None, effects=Effect.CALLS, releases_gil=True)
def _py_func_kernel(
    input: list[np.ndarray], *, token: str, Tout: list[DType], context: KernelContext
) -> list[np.ndarray]:
    callbacks = context.op.graph.extension(_Callbacks)
    require(
        token in callbacks,
        "callback {} is not found. A saved graph does not hold its Python functions; call py_func again.",
        token,
    )
    # Copied in both directions, since the function may change or keep its arrays.
    arguments = [np.array(value)[()] for value in input]
    try:
        with torch.inference_mode(False), np.errstate(all="warn", under="ignore"):
            results = callbacks[token](*arguments)
    except Exception as error:
        raise callback_error(error) from error
    if not isinstance(results, list | tuple):
        results = [] if results is None else [results]
    require(
        len(results) == len(Tout),
        "{} returns {} values, but expects to see {} values.",
        token,
        len(results),
        len(Tout),
    )
    arrays = [_to_array(result) for result in results]
    for position, (array, dtype) in enumerate(zip(arrays, Tout)):
        found = "string" if array.dtype == object else array.dtype.name
        require(
            found == dtype.name,
            "{}-th value returned by {} is {}, but expects {}",
            position,
            token,
            found,
            dtype.name,
        )
    return arrays


def callback_error(error: Exception) -> errors.OpError:
    """What an op raises when the Python function that it calls has raised `error`."""
    kind = next(kind for raised, kind in _ERROR_CLASSES if isinstance(error, raised))
    return kind.of(f"{type(error).__name__}: {error}")


def _to_array(result: Any) -> np.ndarray:
    array = np.array(result, object if isinstance(result, bytes) else None)
    if array.dtype.kind in "VMm":
        raise errors.InternalError.of(f"Unsupported numpy data type {array.dtype}")
    if array.dtype.kind not in "OSU" or set(map(type, array.flat)) == {bytes}:
        return array
    texts = [item.encode() if isinstance(item, str) else item for item in array.reshape(-1).tolist()]
    for text in texts:
        if not isinstance(text, bytes):
            raise errors.InternalError.of(f"Unsupported object type {type(text).__name__}")
    return np.array(texts, object).reshape(array.shape)


def py_func(
    func: Callable[..., Any],
    inp: Sequence[TensorLike],
    Tout: Any,
    stateful: bool = True,
    name: str | None = None,
) -> Any:
    """Call `func` in each run, with `inp` as NumPy values. Its results must have the dtypes `Tout`."""
    if not callable(func):
        raise ValueError(f"Expected func to be callable, got func of type {type(func)}")
    is_list = isinstance(Tout, list | tuple)
    op_type, token = "PyFunc" if stateful else "PyFuncStateless", f"pyfunc_{next(_numbers)}"
    result_types = [dtypes.as_dtype(dtype) for dtype in (Tout if is_list else [Tout])]
    with name_scope(name, op_type, inp) as scope:
        callbacks = get_default_graph().extension(_Callbacks)
        callbacks[token] = func
        try:
            results = apply_op(op_type, [inp], name=scope, token=token, Tout=result_types)
        finally:
            if executing_eagerly():
                del callbacks[token]
    return results if is_list else results[0]


def numpy_function(
    func: Callable[..., Any], inp: Sequence[TensorLike], Tout: Any, name: str | None = None
) -> Any:
    """`py_func`, always stateful."""
    return py_func(func, inp, Tout, name=name)
