"""Endless sources of numbers, and choosing among datasets by them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from evergraph import ops
from evergraph.data.datasets import elements, operands
from evergraph.data.datasets.dataset import Dataset, Function, build
from evergraph.data.datasets.transformations import Transformation, scan
from evergraph.graph import (
    Tensor,
    TensorLike,
    TensorSpec,
    convert_to_tensor,
    dtypes,
    name_scope,
    static_value,
)
from evergraph.ops.random.shuffle_multinomial import stateless_multinomial

_NUMBER = TensorSpec([], dtypes.int64)
# Each class starts with this many imagined examples, so that the first estimates are not wild.
_PRIOR_COUNT = 10
_BLOCK_SIZE = 32


def Counter(start: TensorLike = 0, step: TensorLike = 1, dtype: Any = dtypes.int64) -> Dataset:
    """`start`, `start + step` and so on, without end."""
    with name_scope("counter"):
        start, step = convert_to_tensor(start, dtype, "start"), convert_to_tensor(step, dtype, "step")
        return Dataset.from_tensors(0).repeat().apply(scan(start, lambda count, _: (count + step, count)))


class RandomDataset(Dataset):
    """Endless random integers below 2**32."""

    _shown_as = "RandomDatasetV1"

    def __init__(self, seed: TensorLike = None) -> None:
        self._become(build("RandomDataset", operands.seeds(seed), _NUMBER))


def choose_from_datasets(datasets: Sequence[Dataset], choice_dataset: Dataset) -> Dataset:
    """For each number in `choice_dataset`, the next element of that dataset, unless it has ended."""
    if not (
        isinstance(choice_dataset.element_spec, TensorSpec)
        and _NUMBER.is_compatible_with(choice_dataset.element_spec)
    ):
        raise TypeError("`choice_dataset` must be a dataset of scalar `tf.int64` tensors.")
    specs = datasets[0].element_spec
    try:
        for dataset in datasets[1:]:
            specs = elements.map_structure(
                lambda a, b: a.most_specific_compatible_type(b), specs, dataset.element_spec
            )
    except ValueError:
        raise TypeError("All datasets must have the same type and class.") from None
    return build("DirectedInterleaveDataset", [choice_dataset, list(datasets)], specs)


def sample_from_datasets(
    datasets: Sequence[Dataset], weights: Any = None, seed: TensorLike = None
) -> Dataset:
    """Each element from a random one of `datasets`, until all have ended. `weights` may be a dataset."""

    def draw(logits: TensorLike, seeds: Tensor) -> Tensor:
        return ops.squeeze(stateless_multinomial(logits, 1, seeds), [0, 1])

    if isinstance(weights, Dataset):
        pairs = Dataset.zip((weights.map(ops.log), RandomDataset(seed).batch(2)))
        return choose_from_datasets(
            datasets, pairs.map(lambda logits, seeds: draw(ops.reshape(logits, [1, -1]), seeds))
        )
    logits: TensorLike = [[1.0] * len(datasets)]
    if weights is not None:
        weights = convert_to_tensor(weights, name="weights")
        if weights.dtype not in (dtypes.float32, dtypes.float64):
            raise TypeError(
                "`weights` must be convertible to a tensor of `tf.float32` or `tf.float64` elements."
            )
        if not weights.shape.is_compatible_with([len(datasets)]):
            raise ValueError("`weights` must be a vector of length `len(datasets)`.")
        logits = ops.expand_dims(ops.log(weights, name="logits"), 0)
    if len(datasets) == 1:
        return datasets[0]
    return choose_from_datasets(datasets, RandomDataset(seed).batch(2).map(lambda seeds: draw(logits, seeds)))


def _running_shares(classes: Dataset, class_count: TensorLike) -> Dataset:
    """For each element, the classes' shares up to the end of its block."""

    def count(counts: Tensor, block: Tensor) -> tuple[Tensor, Tensor]:
        counts += ops.reduce_sum(ops.one_hot(block, class_count, dtype=dtypes.int64), 0)
        return counts, ops.cast(ops.truediv(counts, ops.reduce_sum(counts)), dtypes.float32)

    prior = ops.fill([class_count], np.int64(_PRIOR_COUNT))
    shares = classes.batch(_BLOCK_SIZE).apply(scan(prior, count))
    return shares.flat_map(lambda each: Dataset.from_tensors(each).repeat(_BLOCK_SIZE))


def rejection_resample(
    class_func: Function, target_dist: TensorLike, initial_dist: TensorLike = None, seed: int | None = None
) -> Transformation:
    """Pairs of a class and an element, drawn so that the classes have `target_dist`.

    As many as can be come from the input as it is, and the rest from a copy that is thinned at random.
    Without `initial_dist`, the input's distribution is estimated from the elements so far.
    """

    def transform(dataset: Dataset) -> Dataset:
        target = convert_to_tensor(target_dist, name="target_dist")
        classes = dataset.map(class_func)
        if initial_dist is None:
            shares = _running_shares(classes, (target.dims and target.dims[0]) or ops.size(target))
            unthinned_share = None
        else:
            given = convert_to_tensor(initial_dist, name="initial_dist")
            shares = Dataset.from_tensors(given).repeat()
            wanted, found = static_value(target), static_value(given)
            unthinned_share = None if wanted is None or found is None else np.min(wanted / found)
        ratios = shares.map(lambda each: target / (each + np.finfo(each.dtype.numpy).tiny))

        def is_kept(pair: tuple[Tensor, Any], ratio: Tensor) -> Tensor:
            least = ops.reduce_min(ratio)
            chances = (ratio - least) / (ops.reduce_max(ratio) - least)
            return ops.less(ops.random_uniform([], seed=seed), ops.gather(chances, pair[0]))

        def weights(ratio: Tensor) -> Tensor:
            least = ops.reduce_min(ratio)
            return ops.stack([least, 1 - least])

        pairs = Dataset.zip((classes, dataset))
        thinned = Dataset.zip((pairs, ratios)).filter(is_kept).map(lambda pair, _: pair)
        if unthinned_share in (0, 1):
            return pairs if unthinned_share else thinned
        return sample_from_datasets([pairs, thinned], ratios.map(weights), seed)

    return transform
