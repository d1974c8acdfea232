"""Tensors, files and checkpoint entries from datasets and iterators."""

from __future__ import annotations

from typing import Any

from evergraph.data.datasets import elements, operands
from evergraph.data.datasets.dataset import Dataset
from evergraph.data.datasets.elements import Nest, VariantSpec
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
    name_scope,
)


def _variant_of(dataset: Dataset) -> Tensor:
    if not isinstance(dataset, Dataset):
        raise TypeError(f"`dataset` must be a `tf.data.Dataset` object, not {type(dataset).__name__}.")
    return dataset._variant_tensor


def to_variant(dataset: Dataset) -> Tensor:
    return _variant_of(dataset)


def from_variant(variant: Tensor, structure: Nest) -> Dataset:
    return Dataset(variant, structure)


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


class Optional:
    """An element that may be absent."""

    def __init__(self, variant_tensor: Tensor, value_structure: Nest) -> None:
        self._variant_tensor = variant_tensor
        self.value_structure = value_structure

    @staticmethod
    def from_value(value: Nest) -> Optional:
        with name_scope("optional") as scope:
            value = elements.normalized(value)
            variant = apply_op("OptionalFromValue", [elements.encode(value)], name=scope)
        return Optional(variant, elements.specs_of(value))

    @staticmethod
    def none_from_structure(value_structure: Nest) -> Optional:
        return Optional(apply_op("OptionalNone", []), value_structure)

    @property
    def _type_spec(self) -> OptionalSpec:
        return OptionalSpec(self.value_structure)

    def has_value(self, name: str | None = None) -> Tensor:
        return apply_op("OptionalHasValue", [self._variant_tensor], name=name)

    def get_value(self, name: str | None = None) -> Nest:
        """Running this raises InvalidArgumentError if there is no value."""
        attrs = elements.output_attrs(self.value_structure)
        return elements.decode(
            self.value_structure, apply_op("OptionalGetValue", [self._variant_tensor], name, **attrs)
        )


class OptionalSpec(VariantSpec):
    """Optionals of the given elements."""

    value_type = Optional

    def __init__(self, value_structure: Nest) -> None:
        self._value_structure = value_structure

    @staticmethod
    def from_value(value: Optional) -> OptionalSpec:
        return value._type_spec

    def _serialize(self) -> tuple[Any, ...]:
        return (self._value_structure,)

    def _wrap(self, variant: Tensor) -> Optional:
        return Optional(variant, self._value_structure)


def get_next_as_optional(iterator: Iterator) -> Optional:
    """The next element, which is absent at the end."""
    specs = iterator.element_spec
    variant = apply_op(
        "IteratorGetNextAsOptional", [iterator._iterator_resource], **elements.output_attrs(specs)
    )
    return Optional(variant, specs)


def TensorStructure(dtype: Any, shape: Any) -> TensorSpec:
    return TensorSpec(shape, dtype)


def SparseTensorStructure(dtype: Any, shape: Any) -> SparseTensorSpec:
    return SparseTensorSpec(shape, dtype)


def make_saveable_from_iterator(iterator: Iterator) -> SaveableObject:
    """The iterator's position, for a Saver. Restoring reads the dataset again up to there."""
    resource = iterator._iterator_resource
    return SaveablePosition(resource, resource.op.name, f"{resource.op.name}_POSITION")
