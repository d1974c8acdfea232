"""Version 2's datasets. Their `map` raises where version 1's would end early."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import ParamSpec

from evergraph.data.datasets import dataset, readers, sampling

P = ParamSpec("P")


def _of_version_2(source: Callable[P, dataset.Dataset]) -> staticmethod[P, dataset.Dataset]:
    @functools.wraps(source)
    def make(*args: P.args, **kwargs: P.kwargs) -> dataset.Dataset:
        return source(*args, **kwargs)._as_version(2)

    return staticmethod(make)


class _IncludingVersion1(type):
    """In TensorFlow, version 1's class derives from version 2's, so libraries check for the latter."""

    def __subclasscheck__(cls, subclass: type) -> bool:
        return type.__subclasscheck__(dataset.Dataset if cls is Dataset else cls, subclass)

    def __instancecheck__(cls, instance: object) -> bool:
        return issubclass(type(instance), cls)


class Dataset(dataset.Dataset, metaclass=_IncludingVersion1):
    """As `tf.data.Dataset`. As in 1.15, `from_generator` and `list_files` give datasets of version 1."""

    _version = 2
    from_tensors = _of_version_2(dataset.Dataset.from_tensors)
    from_tensor_slices = _of_version_2(dataset.Dataset.from_tensor_slices)
    range = _of_version_2(dataset.Dataset.range)
    zip = _of_version_2(dataset.Dataset.zip)


class TextLineDataset(readers.TextLineDataset):
    _version, _shown_as = 2, "TextLineDatasetV2"


class TFRecordDataset(readers.TFRecordDataset):
    _version, _shown_as = 2, "TFRecordDatasetV2"


class FixedLengthRecordDataset(readers.FixedLengthRecordDataset):
    _version, _shown_as = 2, "FixedLengthRecordDatasetV2"


class CsvDataset(readers.CsvDataset):
    _version, _shown_as = 2, "CsvDatasetV2"


class SqlDataset(readers.SqlDataset):
    _version, _shown_as = 2, "SqlDatasetV2"


class RandomDataset(sampling.RandomDataset):
    _version, _shown_as = 2, "RandomDatasetV2"
