"""`tf.data.experimental.Optional`, and the next element as one."""

from __future__ import annotations

from typing import Any

from evergraph.data.datasets import elements
from evergraph.data.datasets.elements import Nest, VariantSpec
from evergraph.data.datasets.iterators import EagerIterator, Iterator
from evergraph.graph import Tensor, apply_op, name_scope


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


def get_next_as_optional(iterator: Iterator | EagerIterator) -> Optional:
    """The next element, which is absent at the end."""
    specs = iterator.element_spec
    variant = apply_op(
        "IteratorGetNextAsOptional", [iterator._iterator_resource], **elements.output_attrs(specs)
    )
    return Optional(variant, specs)
