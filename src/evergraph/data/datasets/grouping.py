"""The transformations that collect elements by a key."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from evergraph import ops
from evergraph.data.datasets import elements
from evergraph.data.datasets.dataset import Dataset, Function, build, trace_to_dataset
from evergraph.data.datasets.elements import Nest
from evergraph.data.datasets.tracing import Traced, trace, trace_fold
from evergraph.data.datasets.transformations import Transformation
from evergraph.graph import Tensor, TensorLike, TensorShape, TensorSpec, constant, convert_to_tensor, dtypes

_KEY = TensorSpec([], dtypes.int64)


def _trace_number(function: Function, spec: Nest, parameter: str) -> Traced:
    traced = trace(lambda *given: convert_to_tensor(function(*given), dtypes.int64), spec, parameter)
    if not traced.returns(_KEY):
        raise ValueError(
            f"`{parameter}` must return a single tf.int64 scalar tensor, not {traced.output_spec}."
        )
    return traced


def _build(op_type: str, dataset: Dataset, spec: Nest, **functions: Traced) -> Dataset:
    captured = [traced.captured for traced in functions.values()]
    return build(
        op_type, [dataset, *captured], spec, **{name: traced.graph for name, traced in functions.items()}
    )


def group_by_window(
    key_func: Function,
    reduce_func: Function,
    window_size: TensorLike = None,
    window_size_func: Function | None = None,
) -> Transformation:
    """Collect elements by key, and pass each window, full or last, to `reduce_func(key, window)`."""
    if (window_size is None) == (window_size_func is None):
        raise ValueError("Must pass either window_size or window_size_func.")

    def transform(dataset: Dataset) -> Dataset:
        key = _trace_number(key_func, dataset.element_spec, "key_func")
        reduce = trace_to_dataset(reduce_func, (_KEY, dataset._type_spec), "group_by_window", "reduce_func")
        size = _trace_number(window_size_func or (lambda _: window_size), _KEY, "window_size_func")
        specs = reduce.output_spec.element_spec
        return _build(
            "GroupByWindowDataset", dataset, specs, key_func=key, reduce_func=reduce, window_size_func=size
        )

    return transform


class Reducer(NamedTuple):
    """A fold: `init_func(key)` gives a state, `reduce_func` adds an element, `finalize_func` the result."""

    init_func: Function
    reduce_func: Function
    finalize_func: Function


def group_by_reducer(key_func: Function, reducer: Reducer) -> Transformation:
    """One element for each key, in the order of the keys."""

    def transform(dataset: Dataset) -> Dataset:
        key = _trace_number(key_func, dataset.element_spec, "key_func")
        start = trace(reducer.init_func, _KEY, "group_by_reducer")
        reduce, state = trace_fold(
            reducer.reduce_func, start.output_spec, dataset.element_spec, "group_by_reducer"
        )
        finalize = trace(reducer.finalize_func, state, "group_by_reducer")
        functions = {"key_func": key, "init_func": start, "reduce_func": reduce, "finalize_func": finalize}
        return _build("ExperimentalGroupByReducerDataset", dataset, finalize.output_spec, **functions)

    return transform


def reduce_dataset(dataset: Dataset, reducer: Reducer) -> Nest:
    """The result of `reducer` over all elements."""
    return reducer.finalize_func(dataset.reduce(reducer.init_func(np.int64(0)), reducer.reduce_func))


def bucket_by_sequence_length(
    element_length_func: Function,
    bucket_boundaries: Sequence[int],
    bucket_batch_sizes: Sequence[int],
    padded_shapes: Nest = None,
    padding_values: Nest = None,
    pad_to_bucket_boundary: bool = False,
    no_padding: bool = False,
    drop_remainder: TensorLike = False,
) -> Transformation:
    """Padded batches of elements with similar lengths. A length equal to a boundary goes above it."""
    if len(bucket_batch_sizes) != len(bucket_boundaries) + 1:
        raise ValueError("len(bucket_batch_sizes) must equal len(bucket_boundaries) + 1")

    def boundaries() -> Tensor:
        return constant(list(bucket_boundaries), dtypes.int64)

    def bucket_of(*element: Any) -> Tensor:
        length = ops.cast(element_length_func(*element), dtypes.int64)
        return ops.reduce_sum(ops.cast(boundaries() <= length, dtypes.int64))

    def batch_size_of(bucket: Tensor) -> Any:
        return constant(list(bucket_batch_sizes), dtypes.int64)[bucket]

    def longest_in(bucket: Tensor) -> Any:
        message = "When pad_to_bucket_boundary=True, elements must have length < max(bucket_boundaries)."
        check = ops.assert_less(bucket, np.int64(len(bucket_boundaries)), message=message)
        with bucket.graph.control_dependencies([check]):
            return boundaries()[bucket] - 1

    def batched(bucket: Tensor, window: Dataset) -> Dataset:
        if no_padding:
            return window.batch(batch_size_of(bucket), drop_remainder)
        free = longest_in(bucket) if pad_to_bucket_boundary else None
        shapes = elements.flatten_up_to(window.element_spec, padded_shapes or window.output_shapes)
        filled = [
            [free if size is None else size for size in TensorShape(shape).as_list()] for shape in shapes
        ]
        nested = elements.pack_sequence_as(window.element_spec, filled)
        return window.padded_batch(batch_size_of(bucket), nested, padding_values, drop_remainder)

    return group_by_window(bucket_of, batched, window_size_func=batch_size_of)
