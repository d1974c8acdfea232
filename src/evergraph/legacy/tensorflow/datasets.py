"""What datasets had in `tf.contrib.data`, and in the first releases of `tf.data`."""

from __future__ import annotations

from collections.abc import Callable

from evergraph.graph import TensorLike
from evergraph.legacy.tensorflow.reporting import report
from evergraph.legacy.tensorflow.table import V1_12
from evergraph.tf.data import Dataset, Iterator, experimental


def _method(transformation: Callable[..., Callable[[Dataset], Dataset]]) -> Callable[..., Dataset]:
    return lambda dataset, *args, **kwargs: dataset.apply(transformation(*args, **kwargs))


ignore_errors = _method(experimental.ignore_errors)
group_by_window = _method(experimental.group_by_window)
dense_to_sparse_batch = _method(experimental.dense_to_sparse_batch)


def _from_dataset(dataset: Dataset, shared_name: str | None = None) -> Iterator:
    return dataset.make_initializable_iterator(shared_name)


from_dataset = staticmethod(_from_dataset)


def map_and_prefetch(
    current: Callable[..., Dataset], output_buffer_size: TensorLike = None, **others: object
) -> Dataset:
    mapped = current(**others)
    return mapped if output_buffer_size is None else mapped.prefetch(output_buffer_size)


def without_arguments(
    current: Callable[..., None], dataset: Dataset, *args: object, **kwargs: object
) -> None:
    """Python 3 did not see that the class was abstract, so programs wrote `Dataset().from_generator(...)`."""
    if args or kwargs:
        current(dataset, *args, **kwargs)
    else:
        report("tf.data.Dataset()", V1_12, "tf.data.Dataset, without the brackets")
