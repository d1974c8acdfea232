"""The transformations for `Dataset.apply` that work on one element or one batch at a time."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from evergraph import ops
from evergraph.data.datasets import elements, operands
from evergraph.data.datasets.dataset import Dataset, Function, build, trace_predicate, trace_to_dataset
from evergraph.data.datasets.elements import Nest
from evergraph.data.datasets.operands import flag, int64
from evergraph.data.datasets.tracing import trace, trace_fold
from evergraph.graph import (
    DeviceSpec,
    SparseTensorSpec,
    TensorLike,
    TensorShape,
    TensorSpec,
    dtypes,
    name_scope,
    static_dims,
)

Transformation = Callable[[Dataset], Dataset]


def map_and_batch(
    map_func: Function,
    batch_size: TensorLike,
    num_parallel_batches: TensorLike = None,
    drop_remainder: TensorLike = False,
    num_parallel_calls: TensorLike = None,
) -> Transformation:
    """`map` and then `batch`, as one op."""
    if num_parallel_calls is None:
        num_parallel_calls = batch_size if num_parallel_batches is None else batch_size * num_parallel_batches
    elif num_parallel_batches is not None:
        raise ValueError(
            "The `num_parallel_batches` and `num_parallel_calls` arguments are mutually exclusive."
        )

    def transform(dataset: Dataset) -> Dataset:
        traced = trace(map_func, dataset.element_spec, "map_and_batch")
        size, calls = int64(batch_size, "batch_size"), int64(num_parallel_calls, "num_parallel_calls")
        drop = flag(drop_remainder, "drop_remainder")
        specs = elements.batched(traced.output_spec, operands.static_batch_size(size, drop))
        return build(
            "MapAndBatchDataset",
            [dataset, traced.captured, size, calls, drop],
            specs,
            f=traced.graph,
            preserve_cardinality=True,
        )

    return transform


def parallel_interleave(
    map_func: Function,
    cycle_length: TensorLike,
    block_length: TensorLike = 1,
    sloppy: TensorLike = False,
    buffer_output_elements: TensorLike = None,
    prefetch_input_elements: TensorLike = None,
) -> Transformation:
    """`interleave`. The order is the strict one even with `sloppy`."""

    def transform(dataset: Dataset) -> Dataset:
        traced = trace_to_dataset(map_func, dataset.element_spec, "parallel_interleave")
        settings = [
            int64(cycle_length, "cycle_length"),
            int64(block_length, "block_length"),
            flag(sloppy, "sloppy"),
            int64(buffer_output_elements, "buffer_output_elements", 2 * block_length),
            int64(prefetch_input_elements, "prefetch_input_elements", 2 * cycle_length),
        ]
        specs = traced.output_spec.element_spec
        return build(
            "ParallelInterleaveDataset", [dataset, traced.captured, *settings], specs, f=traced.graph
        )

    return transform


def sloppy_interleave(
    map_func: Function, cycle_length: TensorLike, block_length: TensorLike = 1
) -> Transformation:
    return parallel_interleave(map_func, cycle_length, block_length, sloppy=True)


def shuffle_and_repeat(
    buffer_size: TensorLike, count: TensorLike = None, seed: TensorLike = None
) -> Transformation:
    """`shuffle` and then `repeat`, as one op."""

    def transform(dataset: Dataset) -> Dataset:
        size, epochs = int64(buffer_size, "buffer_size"), int64(count, "count", -1)
        return dataset._followed_by("ShuffleAndRepeatDataset", size, *operands.seeds(seed), epochs)

    return transform


def ignore_errors() -> Transformation:
    """Leave out the elements that fail."""
    return lambda dataset: dataset._followed_by("IgnoreErrorsDataset")


def unique() -> Transformation:
    """Leave out the elements that came before."""

    def transform(dataset: Dataset) -> Dataset:
        if dataset.output_types not in (dtypes.int32, dtypes.int64, dtypes.string):
            raise TypeError("`unique()` only supports inputs with a single int32, int64 or string component.")
        return dataset._followed_by("UniqueDataset")

    return transform


def take_while(predicate: Function) -> Transformation:
    """End before the first element that does not pass."""

    def transform(dataset: Dataset) -> Dataset:
        traced = trace_predicate(predicate, dataset.element_spec, "take_while")
        return build(
            "TakeWhileDataset", [dataset, traced.captured], dataset.element_spec, predicate=traced.graph
        )

    return transform


def scan(initial_state: Nest, scan_func: Function) -> Transformation:
    """A map with a state: `state, output = scan_func(state, element)`."""

    def transform(dataset: Dataset) -> Dataset:
        with name_scope("initial_state"):
            state = elements.normalized(initial_state)
        traced, _ = trace_fold(
            scan_func, elements.specs_of(state), dataset.element_spec, "scan", also_emits=True
        )
        inputs = [dataset, elements.encode(state), traced.captured]
        return build("ScanDataset", inputs, traced.output_spec[1], f=traced.graph, preserve_cardinality=True)

    return transform


def dense_to_sparse_batch(batch_size: TensorLike, row_shape: Any) -> Transformation:
    """Batch elements of differing sizes into a sparse tensor whose rows have `row_shape`."""

    def transform(dataset: Dataset) -> Dataset:
        if not isinstance(dataset.element_spec, TensorSpec):
            raise TypeError(f"dense_to_sparse_batch requires elements with a single component: {dataset}")
        shape = operands.shape_vector(row_shape)
        spec = SparseTensorSpec(TensorShape([None]).concatenate(static_dims(shape)), dataset.output_types)
        return build("DenseToSparseBatchDataset", [dataset, int64(batch_size, "batch_size"), shape], spec)

    return transform


def sliding_window_batch(
    window_size: TensorLike,
    stride: TensorLike = None,
    window_shift: TensorLike = None,
    window_stride: TensorLike = 1,
) -> Transformation:
    """Whole, overlapping batches. `stride` is the old name of `window_shift`."""
    if stride is not None and window_shift is not None:
        raise ValueError("Cannot specify both `stride` and `window_shift`")

    def transform(dataset: Dataset) -> Dataset:
        shift = int64(window_shift if stride is None else stride, "window_shift", 1)
        inputs = [dataset, int64(window_size, "window_size"), shift, int64(window_stride, "window_stride")]
        return build("SlidingWindowDataset", inputs, elements.batched(dataset.element_spec, None))

    return transform


def assert_element_shape(expected_shapes: Nest) -> Transformation:
    """Check each element's shapes as it passes, and make them static."""

    def checked(element: Nest) -> Nest:
        shapes = elements.flatten_up_to(element, expected_shapes)
        return elements.pack_sequence_as(element, map(ops.ensure_shape, elements.flatten(element), shapes))

    def transform(dataset: Dataset) -> Dataset:
        traced = trace(checked, (dataset.element_spec,), "assert_element_shape")
        return build("MapDataset", [dataset, traced.captured], traced.output_spec, f=traced.graph)

    return transform


def unbatch() -> Transformation:
    return Dataset.unbatch


def enumerate_dataset(start: TensorLike = 0) -> Transformation:
    return lambda dataset: dataset.enumerate(start)


def batch_and_drop_remainder(batch_size: TensorLike) -> Transformation:
    return lambda dataset: dataset.batch(batch_size, drop_remainder=True)


def padded_batch_and_drop_remainder(
    batch_size: TensorLike, padded_shapes: Nest, padding_values: Nest = None
) -> Transformation:
    return lambda dataset: dataset.padded_batch(
        batch_size, padded_shapes, padding_values, drop_remainder=True
    )


def copy_to_device(target_device: str, source_device: str = "/cpu:0") -> Transformation:
    """The same elements. They stay on the host until an op that uses them needs them elsewhere."""
    for name in target_device, source_device:
        DeviceSpec.from_string(name)
    return lambda dataset: dataset


def prefetch_to_device(device: str, buffer_size: TensorLike = None) -> Transformation:
    """`prefetch`, into the host's memory."""
    return lambda dataset: dataset.apply(copy_to_device(device)).prefetch(buffer_size)
