"""Dataset: a sequence of elements, as a variant tensor and the spec of its elements."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from evergraph import ops
from evergraph.data.datasets import elements, iterators, operands
from evergraph.data.datasets.elements import Nest, VariantSpec
from evergraph.data.datasets.generators import Passes
from evergraph.data.datasets.operands import flag, int64
from evergraph.data.datasets.optionals import get_next_as_optional
from evergraph.data.datasets.options import Options
from evergraph.data.datasets.stages.pipeline import AUTOTUNE
from evergraph.data.datasets.tracing import Traced, trace, trace_fold
from evergraph.graph import (
    SparseTensor,
    Tensor,
    TensorLike,
    TensorShape,
    TensorSpec,
    apply_op,
    control_dependencies,
    convert_n_to_tensor,
    convert_to_tensor,
    dtypes,
    executing_eagerly,
    get_default_graph,
    name_scope,
)
from evergraph.graph.signatures import signature_of
from evergraph.platform import tf2

Function = Callable[..., Any]


def build(op_type: str, inputs: Sequence[Any], spec: Nest, **attrs: Any) -> Dataset:
    """The dataset that a new op gives, with the options of those among `inputs` and the first's version."""
    options = Options()

    def operand(value: Any) -> Any:
        nonlocal options
        if isinstance(value, list):
            return [operand(item) for item in value]
        if not isinstance(value, Dataset):
            return value
        options = options.merge(value._options)
        return value._variant_tensor

    signature = signature_of(op_type)
    assert signature
    attrs |= {name: value for name, value in elements.output_attrs(spec).items() if name in signature.attrs}
    variant = apply_op(op_type, operand(list(inputs)), **attrs)
    version = inputs[0]._version if inputs and isinstance(inputs[0], Dataset) else 1
    return Dataset(variant, spec, options)._as_version(version)


def _state_outlasts_iterators() -> bool:
    """With version 2's behaviour, each `for` over a dataset shuffles anew and shares the dataset's cache."""
    return tf2.enabled() and (executing_eagerly() or get_default_graph().building_function)


def trace_predicate(predicate: Function, spec: Nest, caller: str) -> Traced:
    traced = trace(predicate, spec, caller)
    if not traced.returns(TensorSpec([], dtypes.bool)):
        raise ValueError(f"`predicate` must return a scalar boolean tensor, not {traced.output_spec}.")
    return traced


def trace_to_dataset(function: Function, spec: Nest, caller: str, parameter: str = "map_func") -> Traced:
    traced = trace(function, spec, caller)
    if not isinstance(traced.output_spec, DatasetSpec):
        raise TypeError(f"`{parameter}` must return a `Dataset` object. Got {traced.output_spec}")
    return traced


class Dataset(iterators.IterableDataset):
    """Start from a source such as `from_tensor_slices`; each transformation gives a new dataset."""

    _shown_as = "DatasetV1Adapter"
    _version = 1  # Of TensorFlow's interface, which decides what `map` makes of an OutOfRangeError.

    def __init__(self, variant_tensor: Tensor, element_spec: Nest, options: Options | None = None) -> None:
        self._variant_tensor = variant_tensor
        self.element_spec = element_spec
        self._options = options or Options()

    def _become(self, other: Dataset) -> None:
        """Initialize a subclass whose instances are pipelines of other datasets."""
        Dataset.__init__(self, other._variant_tensor, other.element_spec, other._options)

    def _as_version(self, version: int) -> Dataset:
        if version == self._version:
            return self
        other = Dataset(self._variant_tensor, self.element_spec, self._options)
        other._version = version
        return other

    @property
    def _type_spec(self) -> DatasetSpec:
        return DatasetSpec(self.element_spec)

    def __repr__(self) -> str:
        shapes = str(elements.map_structure(str, self.output_shapes)).replace("'", "")
        types = str(elements.map_structure(repr, self.output_types)).replace("'", "")
        return f"<{self._shown_as} shapes: {shapes}, types: {types}>"

    # Sources

    @staticmethod
    def from_tensors(tensors: Nest) -> Dataset:
        """A dataset of one element."""
        element = elements.normalized(tensors)
        return build("TensorDataset", [elements.encode(element)], elements.specs_of(element))

    @staticmethod
    def from_tensor_slices(tensors: Nest) -> Dataset:
        """An element for each position along the first axis, which all of `tensors` share."""
        element = elements.normalized(tensors)
        specs = elements.specs_of(element)
        row_specs, count = elements.unbatched(specs), TensorShape([None])
        for spec in elements.flatten(specs):
            if not count.is_compatible_with(spec.shape[:1]):
                raise ValueError(
                    f"Dimensions {count[0]} and {spec.shape[0]} are not compatible as numbers of rows"
                )
            count = count.merge_with(spec.shape[:1])
        return build("TensorSliceDataset", [elements.encode(element, by_row=True)], row_specs)

    @staticmethod
    def from_sparse_tensor_slices(sparse_tensor: SparseTensor) -> Dataset:
        """The indices, values and dense shape of each row."""
        if not isinstance(sparse_tensor, SparseTensor):
            raise TypeError(f"`sparse_tensor` must be a `tf.SparseTensor` object, not {sparse_tensor!r}.")
        rank = sparse_tensor.indices.shape.with_rank(2)[1] - 1
        specs = (
            TensorSpec([None, rank], dtypes.int64),
            TensorSpec([None], sparse_tensor.dtype),
            TensorSpec([rank], dtypes.int64),
        )
        return build("SparseTensorSliceDataset", sparse_tensor._components(), specs)

    @staticmethod
    def range(*args: TensorLike) -> Dataset:
        """int64 numbers, for the arguments of Python's `range`."""
        if not 1 <= len(args) <= 3:
            raise ValueError(f"Invalid arguments to RangeDataset: {args}")
        bounds = (0, *args, 1) if len(args) == 1 else (*args, 1)
        return build(
            "RangeDataset", list(map(int64, bounds, ("start", "stop", "step"))), TensorSpec([], dtypes.int64)
        )

    @staticmethod
    def from_generator(
        generator: Callable[..., Iterable[Any]],
        output_types: Nest,
        output_shapes: Nest = None,
        args: Any = None,
    ) -> Dataset:
        """What `generator(*args)` yields. It is called anew for each pass, with `args` as NumPy values."""
        if not callable(generator):
            raise TypeError("`generator` must be callable. Pass the function, not the result of calling it.")
        specs = elements.from_legacy(output_types, output_shapes)
        arguments = convert_n_to_tensor(list(() if args is None else args), name="args")
        passes = Passes(generator, specs)
        return Dataset.from_tensors(0).flat_map(lambda _: Dataset(passes.variant(arguments), specs))

    @staticmethod
    def list_files(file_pattern: TensorLike, shuffle: bool | None = None, seed: TensorLike = None) -> Dataset:
        """The paths that match one pattern or several, shuffled unless `shuffle` is False."""
        with name_scope("list_files"):
            pattern = operands.text(file_pattern, "file_pattern")
            paths = ops.io.matching_files(pattern)
            found = ops.greater(ops.shape(paths)[0], 0, name="match_not_empty")
            patterns = ops.strings.reduce_join(pattern, separator=", ")
            message = ops.add("No files matched pattern: ", patterns, name="message")
            with control_dependencies([ops.Assert(found, [message], summarize=1, name="assert_not_empty")]):
                paths = ops.identity(paths)
            dataset = build("TensorSliceDataset", [[paths]], TensorSpec([], dtypes.string))
            if shuffle is None or shuffle:
                return dataset.shuffle(ops.maximum(ops.shape(paths, out_type=dtypes.int64)[0], 1), seed)
            return dataset

    @staticmethod
    def zip(datasets: Nest) -> Dataset:
        """Elements that are nested as `datasets` is, until the shortest ends."""
        flat = elements.flatten(datasets)
        if not all(isinstance(dataset, Dataset) for dataset in flat):
            raise TypeError(
                "The argument to `Dataset.zip()` must be a nested structure of datasets, in tuples or dicts. "
                "Nested structures do not support Python lists."
            )
        return build("ZipDataset", [flat], elements.map_structure(lambda part: part.element_spec, datasets))

    # Choosing and ordering

    def _followed_by(self, op_type: str, *inputs: Tensor, **attrs: Any) -> Dataset:
        return build(op_type, [self, *inputs], self.element_spec, **attrs)

    def repeat(self, count: TensorLike = None) -> Dataset:
        """`count` passes over this dataset; endless for None or -1."""
        return self._followed_by("RepeatDataset", int64(count, "count", -1))

    def take(self, count: TensorLike) -> Dataset:
        return self._followed_by("TakeDataset", int64(count, "count"))

    def skip(self, count: TensorLike) -> Dataset:
        return self._followed_by("SkipDataset", int64(count, "count"))

    def shard(self, num_shards: TensorLike, index: TensorLike) -> Dataset:
        """Every `num_shards`-th element, from the one at `index`."""
        return self._followed_by("ShardDataset", int64(num_shards, "num_shards"), int64(index, "index"))

    def shuffle(
        self, buffer_size: TensorLike, seed: TensorLike = None, reshuffle_each_iteration: bool | None = None
    ) -> Dataset:
        """Draw each element at random from the next `buffer_size`."""
        inputs = int64(buffer_size, "buffer_size"), *operands.seeds(seed)
        if _state_outlasts_iterators() and reshuffle_each_iteration in (None, True):
            generator, _ = apply_op("AnonymousRandomSeedGenerator", inputs[1:])
            return self._followed_by("ShuffleDatasetV2", inputs[0], generator)
        return self._followed_by("ShuffleDataset", *inputs, reshuffle_each_iteration=reshuffle_each_iteration)

    def cache(self, filename: TensorLike = "") -> Dataset:
        """Keep the elements of the first whole pass, in memory or in a file named after `filename`."""
        path = operands.text(filename, "filename")
        if _state_outlasts_iterators():
            return self._followed_by("CacheDatasetV2", path, apply_op("AnonymousMemoryCache", [])[0])
        return self._followed_by("CacheDataset", path)

    def prefetch(self, buffer_size: TensorLike) -> Dataset:
        """Make up to `buffer_size` elements ahead, in a background thread."""
        return self._followed_by("PrefetchDataset", int64(buffer_size, "buffer_size", AUTOTUNE))

    def filter(self, predicate: Function) -> Dataset:
        traced = trace_predicate(predicate, self.element_spec, "Dataset.filter")
        return build("FilterDataset", [self, traced.captured], self.element_spec, predicate=traced.graph)

    def concatenate(self, dataset: Dataset) -> Dataset:
        """This dataset's elements, then the other's. Only their static shapes may differ."""
        ours, theirs = self.element_spec, dataset.element_spec
        try:
            specs = elements.map_structure(lambda a, b: a.most_specific_compatible_type(b), ours, theirs)
        except (TypeError, ValueError):
            raise TypeError(f"Two datasets to concatenate have different types {ours} and {theirs}") from None
        return build("ConcatenateDataset", [self, dataset], specs)

    def enumerate(self, start: TensorLike = 0) -> Dataset:
        return Dataset.zip((Dataset.range(start, np.iinfo(np.int64).max), self))

    # Batches and windows

    def batch(self, batch_size: TensorLike, drop_remainder: TensorLike = False) -> Dataset:
        """Stack consecutive elements. The batch size is static only with `drop_remainder`."""
        size, drop = int64(batch_size, "batch_size"), flag(drop_remainder, "drop_remainder")
        specs = elements.batched(self.element_spec, operands.static_batch_size(size, drop))
        return build("BatchDatasetV2", [self, size, drop], specs)

    def padded_batch(
        self,
        batch_size: TensorLike,
        padded_shapes: Nest,
        padding_values: Nest = None,
        drop_remainder: TensorLike = False,
    ) -> Dataset:
        """As `batch`, after padding to `padded_shapes`. None or -1 stands for the batch's largest size."""
        if any(map(elements.is_sparse, elements.flatten(self.element_spec))):
            raise TypeError("Batching of padded sparse tensors is not currently supported")
        size = int64(batch_size, "batch_size")
        shapes, specs = operands.padded_shapes(self.element_spec, padded_shapes)
        values = operands.padding_values(specs, padding_values)
        drop = flag(drop_remainder, "drop_remainder")
        specs = elements.batched(specs, operands.static_batch_size(size, drop))
        return build("PaddedBatchDatasetV2", [self, size, shapes, values, drop], specs)

    def unbatch(self) -> Dataset:
        """Split each element along its first axis."""
        specs = self.element_spec
        if any(spec.shape.ndims == 0 for spec in elements.flatten(specs)):
            raise ValueError("Cannot unbatch an input with scalar components.")
        if len({spec.shape[0].value for spec in elements.flatten(specs) if spec.shape.ndims} - {None}) > 1:
            raise ValueError("Cannot unbatch an input whose components have different batch sizes.")
        traced = trace(lambda element: element, (specs,), "Dataset.unbatch", by_row=True)
        split = build("MapDataset", [self, []], specs, f=traced.graph)
        return build("UnbatchDataset", [split], elements.unbatched(specs))

    def window(
        self,
        size: TensorLike,
        shift: TensorLike = None,
        stride: TensorLike = 1,
        drop_remainder: TensorLike = False,
    ) -> Dataset:
        """Windows of `size` elements, each component as a small dataset."""
        counts = (
            int64(size, "size"),
            int64(size if shift is None else shift, "shift"),
            int64(stride, "stride"),
        )
        specs = elements.map_structure(DatasetSpec, self.element_spec)
        return build("WindowDataset", [self, *counts, flag(drop_remainder, "drop_remainder")], specs)

    # Functions of elements

    def map(self, map_func: Function, num_parallel_calls: TensorLike = None) -> Dataset:
        """Apply `map_func`, which is called now to build its graph. By default the order is kept.

        An OutOfRangeError in it, such as a `py_func`'s StopIteration, ends a dataset of version 1. In one of
        version 2 it becomes an InvalidArgumentError.
        """
        traced = trace(map_func, self.element_spec, "Dataset.map")
        attrs = {"f": traced.graph, "preserve_cardinality": self._version == 2}
        if num_parallel_calls is None:
            return build("MapDataset", [self, traced.captured], traced.output_spec, **attrs)
        calls = convert_to_tensor(num_parallel_calls, dtypes.int32, "num_parallel_calls")
        return build("ParallelMapDataset", [self, traced.captured, calls], traced.output_spec, **attrs)

    map_with_legacy_function = map
    filter_with_legacy_function = filter

    def flat_map(self, map_func: Function) -> Dataset:
        """The elements of the datasets that `map_func` returns, one dataset after another."""
        traced = trace_to_dataset(map_func, self.element_spec, "Dataset.flat_map")
        return build(
            "FlatMapDataset", [self, traced.captured], traced.output_spec.element_spec, f=traced.graph
        )

    def interleave(
        self,
        map_func: Function,
        cycle_length: TensorLike = AUTOTUNE,
        block_length: TensorLike = 1,
        num_parallel_calls: TensorLike = None,
    ) -> Dataset:
        """As `flat_map`, but taking `block_length` elements in turn from `cycle_length` datasets."""
        traced = trace_to_dataset(map_func, self.element_spec, "Dataset.interleave")
        inputs = [
            self,
            traced.captured,
            int64(cycle_length, "cycle_length"),
            int64(block_length, "block_length"),
        ]
        op_type = "InterleaveDataset"
        if num_parallel_calls is not None:
            op_type = "ParallelInterleaveDatasetV2"
            inputs.append(int64(num_parallel_calls, "num_parallel_calls"))
        return build(op_type, inputs, traced.output_spec.element_spec, f=traced.graph)

    def reduce(self, initial_state: Nest, reduce_func: Function) -> Nest:
        """The state after `state = reduce_func(state, element)` for every element."""
        with name_scope("initial_state"):
            state = elements.normalized(initial_state)
        traced, specs = trace_fold(reduce_func, elements.specs_of(state), self.element_spec, "Dataset.reduce")
        inputs = [self._variant_tensor, elements.encode(state), traced.captured]
        return elements.decode(
            specs, apply_op("ReduceDataset", inputs, f=traced.graph, **elements.output_attrs(specs))
        )

    def apply(self, transformation_func: Callable[[Dataset], Dataset]) -> Dataset:
        result = transformation_func(self)
        if not isinstance(result, Dataset):
            raise TypeError(f"`transformation_func` must return a Dataset. Got {result!r}.")
        return result._as_version(min(self._version, result._version))

    def options(self) -> Options:
        return self._options.merge(Options())

    def with_options(self, options: Options) -> Dataset:
        merged = Dataset(self._variant_tensor, self.element_spec, self._options.merge(options))
        return merged._as_version(self._version)

    # Iterating

    def _optimized(self) -> Tensor:
        # TensorFlow cannot optimize a dataset whose functions use reference variables.
        names = [] if iterators.captures_reference(self._variant_tensor) else self._options._optimizations()
        dataset = self
        if names:
            dataset = self._followed_by("OptimizeDataset", operands.text(names, "optimizations"))
        return dataset._followed_by("ModelDataset")._variant_tensor

    def _over(self, variant: Tensor) -> Dataset:
        return Dataset(variant, self.element_spec).with_options(self._options)

    def make_one_shot_iterator(self) -> Any:
        """An iterator that starts by itself, once in each session. The dataset may capture no state."""
        return iter(self) if executing_eagerly() else iterators.one_shot(self)

    def make_initializable_iterator(self, shared_name: str | None = None) -> iterators.Iterator:
        """An iterator that starts, or starts again, when its `initializer` runs."""
        if executing_eagerly():
            raise RuntimeError(
                "dataset.make_initializable_iterator is not supported when eager execution is enabled."
            )
        return iterators.initializable(self, shared_name)

    def _optional_elements(self) -> Callable[[], Any]:
        """What a `for` statement in a traced function calls for each element."""
        iterator = iterators.EagerIterator(self)
        return lambda: get_next_as_optional(iterator)

    def __iter__(self) -> iterators.EagerIterator:
        if not executing_eagerly():
            raise RuntimeError(
                "__iter__() is only supported when eager execution is enabled. "
                "In a graph, use make_one_shot_iterator().get_next()."
            )
        return iterators.EagerIterator(self)


class DatasetSpec(VariantSpec):
    """Datasets with the given elements."""

    value_type = Dataset

    def __init__(self, element_spec: Nest, dataset_shape: Any = ()) -> None:
        self.element_spec = element_spec
        self.shape = TensorShape(dataset_shape)

    @staticmethod
    def from_value(value: Dataset) -> DatasetSpec:
        return value._type_spec

    def _serialize(self) -> tuple[Any, ...]:
        return self.element_spec, self.shape

    def _wrap(self, variant: Tensor) -> Dataset:
        return Dataset(variant, self.element_spec)._as_version(2)


def make_one_shot_iterator(dataset: Dataset) -> Any:
    return dataset.make_one_shot_iterator()


def make_initializable_iterator(dataset: Dataset, shared_name: str | None = None) -> iterators.Iterator:
    return dataset.make_initializable_iterator(shared_name)
