"""Loops over the first axis: `map_fn`, `vectorized_map`, `scan`, `foldl` and `foldr`."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from evergraph import ops
from evergraph.graph import (
    SparseTensor,
    Tensor,
    TensorLike,
    constant,
    convert_to_tensor,
    executing_eagerly,
    merge_dims,
    name_scope,
    nest,
)
from evergraph.ops.control_flow.contexts import revisiting
from evergraph.ops.control_flow.tensor_array import TensorArray
from evergraph.ops.control_flow.while_loop import while_loop


class _Rows:
    """A nest of tensors, unstacked along the first axis."""

    def __init__(self, fn: Any, elems: Any) -> None:
        if not callable(fn):
            raise TypeError(f"fn must be callable, but is {fn!r}.")
        if isinstance(elems, SparseTensor):
            raise TypeError("Cannot loop over a SparseTensor. Loop over its `values`, and build a new one.")
        self._structure = elems
        self.tensors = [convert_to_tensor(elem, name="elem") for elem in nest.flatten(elems)]
        self.static_count: int | None = None
        for tensor in self.tensors:
            if tensor.dims == ():
                raise ValueError(
                    f"elems must be 1+ dimensional Tensors, not scalars. Give rows, not a scalar: {tensor}"
                )
            if tensor.dims:
                (self.static_count,) = merge_dims((self.static_count,), tensor.dims[:1]) or ()
        first = self.tensors[0]
        self.count: Any = (first.dims and first.dims[0]) or ops.shape(first)[0]
        arrays = [TensorArray(tensor.dtype, self.count) for tensor in self.tensors]
        self._arrays = [array.unstack(tensor) for array, tensor in zip(arrays, self.tensors)]

    def read(self, index: Any) -> Any:
        return nest.pack_sequence_as(self._structure, [array.read(index) for array in self._arrays])

    def stack(self, arrays: list[TensorArray]) -> list[Tensor]:
        """Stack arrays that have one element for each row."""
        results = [array.stack() for array in arrays]
        for result in results:
            if result.dims:
                result.set_shape((self.static_count, *result.dims[1:]))
        return results


def _written(arrays: list[TensorArray], index: Any, values: Any) -> list[TensorArray]:
    return [array.write(index, value) for array, value in zip(arrays, nest.flatten(values))]


def map_fn(
    fn: Callable[[Any], Any],
    elems: Any,
    dtype: Any = None,
    parallel_iterations: int | None = None,
    back_prop: bool = True,
    swap_memory: bool = False,
    infer_shape: bool = True,
    name: str | None = None,
) -> Any:
    """`fn` of each row of `elems`, stacked. `dtype` gives the results' dtypes, if not those of `elems`."""
    with name_scope(name, "map", nest.flatten(elems)):
        rows = _Rows(fn, elems)
        if dtype is None:
            dtype = nest.pack_sequence_as(elems, [tensor.dtype for tensor in rows.tensors])
        start = constant(0)
        empty = [TensorArray(each, rows.count, infer_shape=infer_shape) for each in nest.flatten(dtype)]

        def step(index: Tensor, arrays: list[TensorArray]) -> Any:
            values = fn(rows.read(index))
            nest.assert_same_structure(dtype, values)
            arrays = _written(arrays, index, values)
            return index + 1, arrays

        _, filled = while_loop(
            lambda index, _: index < rows.count,
            step,
            (start, empty),
            parallel_iterations=10 if parallel_iterations is None else parallel_iterations,
            back_prop=back_prop,
            swap_memory=swap_memory,
            maximum_iterations=rows.count,
        )
        return nest.pack_sequence_as(dtype, rows.stack(filled))


def pfor(
    loop_fn: Callable[[Tensor], object], iters: TensorLike, parallel_iterations: int | None = None
) -> object:
    """The results of `loop_fn` for each index below `iters`, stacked."""
    return vectorized_map(loop_fn, ops.range(iters))


def for_loop(
    loop_fn: Callable[[Tensor], object],
    loop_fn_dtypes: object,
    iters: TensorLike,
    parallel_iterations: int | None = None,
) -> object:
    return nest.pack_sequence_as(loop_fn_dtypes, nest.flatten(pfor(loop_fn, iters)))


def vectorized_map(fn: Callable[[Any], Any], elems: Any) -> Any:
    """Like `map_fn`, but the results' dtypes need not be given. It is a loop here as well."""
    with name_scope(None, "vectorized_map", nest.flatten(elems)):
        rows = _Rows(fn, elems)
        if executing_eagerly():
            results = [fn(rows.read(index)) for index in range(rows.count)]
            return nest.map_structure(lambda *parts: ops.stack(parts), *results)
        filled: list[Any] = []

        def collect(index: Tensor, value: Any) -> TensorArray:
            # Only now is the dtype known, so the array joins a loop that is already open.
            value, loop = convert_to_tensor(value), index.op.control_flow_context
            with revisiting(loop.outer):
                array = TensorArray(value.dtype, rows.count)
                flow = loop.add_variable(array.flow, ())
            loop.carry(flow, array.with_flow(flow.current).write(index, value).flow)
            return array.with_flow(loop.leave(flow))

        def step(index: Tensor) -> Tensor:
            filled.append(nest.map_structure(partial(collect, index), fn(rows.read(index))))
            return index + 1

        while_loop(lambda index: index < rows.count, step, [0])
        return nest.pack_sequence_as(filled[0], rows.stack(nest.flatten(filled[0])))


def scan(
    fn: Callable[[Any, Any], Any],
    elems: Any,
    initializer: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    infer_shape: bool = True,
    reverse: bool = False,
    name: str | None = None,
) -> Any:
    """Each value of `state = fn(state, row)`, stacked. Without `initializer`, the first row is the first."""
    with name_scope(name, "scan", nest.flatten(elems)):
        rows = _Rows(fn, elems)
        taken = int(initializer is None)
        if initializer is None:
            state = rows.read(rows.count - 1 if reverse else 0)
        else:
            state = nest.map_structure(convert_to_tensor, initializer)
        started = [
            TensorArray(
                part.dtype,
                rows.count,
                element_shape=part.dims if infer_shape else None,
                infer_shape=infer_shape,
            )
            for part in nest.flatten(state)
        ]
        if initializer is None:
            started = _written(started, rows.count - 1 if reverse else 0, state)

        def step(index: Tensor, state: Any, arrays: list[TensorArray]) -> Any:
            following = fn(state, rows.read(index))
            nest.assert_same_structure(state, following)
            arrays = _written(arrays, index, following)
            return index - 1 if reverse else index + 1, following, arrays

        _, _, filled = while_loop(
            lambda index, *_: index >= 0 if reverse else index < rows.count,
            step,
            (rows.count - 1 - taken if reverse else taken, state, started),
            parallel_iterations=parallel_iterations,
            back_prop=back_prop,
            swap_memory=swap_memory,
            maximum_iterations=rows.count,
        )
        return nest.pack_sequence_as(state, rows.stack(filled))


def foldl(
    fn: Callable[[Any, Any], Any],
    elems: Any,
    initializer: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    name: str | None = None,
) -> Any:
    """The last value of `state = fn(state, row)`, from the first row on."""
    with name_scope(name, "foldl", nest.flatten(elems)):
        rows = _Rows(fn, elems)
        state = rows.read(0) if initializer is None else initializer

        def step(index: Tensor, state: Any) -> Any:
            state = fn(state, rows.read(index))
            return index + 1, state

        return while_loop(
            lambda index, _: index < rows.count,
            step,
            (constant(int(initializer is None)), state),
            parallel_iterations=parallel_iterations,
            back_prop=back_prop,
            swap_memory=swap_memory,
            maximum_iterations=rows.count,
        )[1]


def foldr(
    fn: Callable[[Any, Any], Any],
    elems: Any,
    initializer: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    name: str | None = None,
) -> Any:
    """The last value of `state = fn(state, row)`, from the last row back."""
    with name_scope(name, "foldr", nest.flatten(elems)):
        rows = _Rows(fn, elems)
        remaining = rows.count - 1 if initializer is None else rows.count
        state = rows.read(remaining) if initializer is None else initializer

        def step(remaining: Tensor, state: Any) -> Any:
            index = remaining - 1
            return index, fn(state, rows.read(index))

        return while_loop(
            lambda remaining, _: remaining > 0,
            step,
            (remaining, state),
            parallel_iterations=parallel_iterations,
            back_prop=back_prop,
            swap_memory=swap_memory,
            maximum_iterations=rows.count,
        )[1]
