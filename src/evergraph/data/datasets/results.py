"""Tensors, files and checkpoint entries from datasets and iterators."""

from __future__ import annotations

from typing import Any

from evergraph.data.datasets import elements, operands
from evergraph.data.datasets.dataset import Dataset
from evergraph.data.datasets.elements import Nest
from evergraph.data.datasets.iterators import Iterator
from evergraph.data.datasets.positions import SaveablePosition
from evergraph.graph import (
    Operation,
    SaveableObject,
    SparseTensorSpec,
    Tensor,
    TensorLike,
    TensorSpec,
    apply_op,
    dtypes,
)


def _variant_of(dataset: Dataset) -> Tensor:
    if not isinstance(dataset, Dataset):
        raise TypeError(f"`dataset` must be a `tf.data.Dataset` object, not {type(dataset).__name__}.")
    return dataset._variant_tensor


def to_variant(dataset: Dataset) -> Tensor:
    return _variant_of(dataset)


def from_variant(variant: Tensor, structure: Nest) -> Dataset:
    return Dataset(variant, structure)._as_version(2)


def cardinality(dataset: Dataset) -> Tensor:
    """The number of elements if it is known without reading them; -1 for endless and -2 for unknown."""
    return apply_op("DatasetCardinality", [_variant_of(dataset)])


def get_single_element(dataset: Dataset) -> Nest:
    """The only element, made anew in each run."""
    inputs = [_variant_of(dataset)]
    specs = dataset.element_spec
    return elements.decode(specs, apply_op("DatasetToSingleElement", inputs, **elements.output_attrs(specs)))


class TFRecordWriter:
    """Writes a dataset of strings to a record file."""

    def __init__(self, filename: TensorLike, compression_type: TensorLike = None) -> None:
        self._settings = (
            operands.text(filename, "filename"),
            operands.text(compression_type, "compression_type"),
        )

    def write(self, dataset: Dataset) -> Operation:
        variant, spec = _variant_of(dataset), dataset.element_spec
        if not (isinstance(spec, TensorSpec) and spec.is_compatible_with(TensorSpec([], dtypes.string))):
            raise TypeError(f"`dataset` must produce scalar string tensors, but it produces {spec}")
        op: Operation = apply_op("DatasetToTFRecord", [variant, *self._settings])
        return op


def TensorStructure(dtype: Any, shape: Any) -> TensorSpec:
    return TensorSpec(shape, dtype)


def SparseTensorStructure(dtype: Any, shape: Any) -> SparseTensorSpec:
    return SparseTensorSpec(shape, dtype)


def make_saveable_from_iterator(iterator: Iterator) -> SaveableObject:
    """The iterator's position, for a Saver. Restoring reads the dataset again up to there."""
    resource = iterator._iterator_resource
    return SaveablePosition(resource, resource.op.name, f"{resource.op.name}_POSITION")
