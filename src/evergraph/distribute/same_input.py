"""Making the workers agree on their input, so that their shares of it hold each example once."""

from __future__ import annotations

import json
from collections.abc import Iterator

import numpy as np

from evergraph import errors
from evergraph.data.datasets import elements
from evergraph.data.datasets.dataset import Dataset
from evergraph.data.datasets.operands import int64
from evergraph.data.datasets.stages.pipeline import Failure, Item, Pipeline, Trait, stage
from evergraph.data.datasets.stages.scope import Choices, Scope
from evergraph.distribute.collectives import chiefs_parts
from evergraph.graph import DType, as_dims, dtypes, get_default_graph
from evergraph.graph.tensor_protos import parse_array, serialize_array
from evergraph.graph.walks import ancestors
from evergraph.ops.core import Effect
from evergraph.ops.core.definition import effects_of

# With one of these, equal seeds do not give equal elements.
_UNPREDICTABLE = Trait.CALLS | Trait.STATE | Trait.CORES


def _agreed(dataset: Dataset, worker_count: int, agreement: str) -> Dataset:
    # With one shard the op changes nothing in TensorFlow, which also ignores private attributes.
    inputs = [dataset._variant_tensor, int64(1, "num_workers"), int64(0, "index")]
    specs = elements.encoded_specs(dataset.element_spec)
    attrs = {
        "output_types": [spec.dtype for spec in specs],
        "output_shapes": [as_dims(spec.shape) for spec in specs],
        "_agreement": agreement,
        "_group_size": worker_count,
    }
    (variant,) = get_default_graph().make_op("AutoShardDataset", inputs, attrs=attrs).outputs
    return Dataset(variant, dataset.element_spec, dataset._options)


def same_on_all_workers(dataset: Dataset, worker_count: int) -> Dataset:
    """The chief's elements in the chief's order, whatever `dataset` leaves to chance."""
    variant = dataset._variant_tensor
    needed = [] if variant.is_eager else ancestors([variant])
    tensor_ops = (op for op in needed if all(output.dtype is not dtypes.variant for output in op.outputs))
    starts_at_random = any(effects_of(op.type) & (Effect.DRAWS | Effect.CALLS) for op in tensor_ops)
    return _agreed(dataset, worker_count, "elements" if starts_at_random else "order")


def same_before_shards(dataset: Dataset, worker_count: int) -> Dataset:
    """A worker's own dataset, in which what comes before a `shard` is shuffled as on the other workers."""
    return _agreed(dataset, worker_count, "shards")


def _encoded(value: object) -> list[bytes]:
    """A component as its layout and its TensorProtos. A sparse one is an array of arrays."""
    array = np.asarray(value, object if isinstance(value, bytes) else None)
    if array.dtype == object and array.size and not isinstance(array.flat[0], bytes):
        if not isinstance(array.flat[0], np.ndarray):
            raise errors.UnimplementedError.of("The chief cannot send datasets as elements to other workers")
        return [json.dumps(array.shape).encode(), *(part for inner in array.flat for part in _encoded(inner))]
    dtype: DType = dtypes.string if array.dtype == object else dtypes.as_dtype(array.dtype)
    return [json.dumps(dtype.name).encode(), serialize_array(array, dtype)]


def _decoded(layout: bytes, parts: Iterator[bytes]) -> np.ndarray:
    if isinstance(kind := json.loads(layout), str):
        return parse_array(next(parts), dtypes.as_dtype(kind))
    inner = (_decoded(next(parts), parts) for _ in np.ndindex(*kind))
    return np.fromiter(inner, object).reshape(kind)


def _message(item: Item) -> list[bytes]:
    """An error code, which is zero for an element, and the details. Nothing stands for the end."""
    if isinstance(item, Failure):
        return [b"%d" % item.error_code, item.message.encode()]
    return [] if item is None else [b"0", *(part for value in item for part in _encoded(value))]


def _item(message: list[bytes]) -> Item:
    if not message:
        return None
    if code := int(message[0]):
        return errors.exception_type_from_error_code(code).of(message[1].decode())
    parts = iter(message[1:])
    return tuple(_decoded(layout, parts)[()] for layout in parts)


def _from_the_chief(source: Pipeline, group_size: int) -> Pipeline:
    """Only the chief reads `source`."""

    def open_sent(scope: Scope) -> Iterator[Item]:
        # A generator opens nothing until the first call, which only the chief makes.
        items = (item for opened in map(source.open, [scope]) for item in opened)

        def receive() -> Item:
            check = scope.check_cancelled
            return _item(chiefs_parts(lambda: _message(next(items, None)), group_size, "an element", check))

        while (item := receive()) is not None:
            yield item

    return Pipeline.using([source], open_sent, source.size, Trait.STATE)


def _with_chiefs_choices(source: Pipeline, group_size: int, only_before_shards: bool) -> Pipeline:
    seeds = [each for each in source.seeds if each.are_drawn or not only_before_shards]

    def open_agreed(scope: Scope) -> Iterator[Item]:
        own = json.dumps(scope.choices.as_numbers(seeds)).encode()
        what = f"the start of a dataset with {len(seeds)} shuffles"
        (numbers,) = chiefs_parts(lambda: [own], group_size, what, scope.check_cancelled)
        shared = Choices.from_numbers(json.loads(numbers), seeds)
        return source.open(
            scope._replace(shared_choices=shared) if only_before_shards else scope._replace(choices=shared)
        )

    # One worker cannot read it again on its own.
    return Pipeline.using([source], open_agreed, source.size, Trait.STATE)


@stage("AutoShardDataset")
def _agreeing(source: Pipeline, *shards: int, _agreement: str = "", _group_size: int = 1) -> Pipeline:
    if not _agreement:
        raise errors.UnimplementedError.of("evergraph cannot run an AutoShardDataset that TensorFlow built")
    if _agreement == "shards":
        needs_choices = source.traits & Trait.RANDOM_SHARDS
    elif _agreement == "elements" or source.traits & _UNPREDICTABLE:
        return _from_the_chief(source, _group_size)
    else:
        needs_choices = source.traits & (Trait.SHUFFLES | Trait.UNSEEDED)
    return (
        _with_chiefs_choices(source, _group_size, _agreement == "shards")
        if needs_choices
        else source.unchanged()
    )
