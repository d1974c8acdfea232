"""The structure of a dataset's elements, and how each component travels as one tensor.

Unlike in `tf.nest`, a list is not structure here: it is a value, which becomes a tensor.
"""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import evergraph.ops.sparse  # noqa: F401
from evergraph.graph import (
    DType,
    SparseTensor,
    SparseTensorSpec,
    SparseTensorValue,
    Tensor,
    TensorShape,
    TensorSpec,
    TypeSpec,
    apply_op,
    convert_to_tensor,
    dtypes,
    name_scope,
    nest,
)
from evergraph.graph.specs import spec_of
from evergraph.ops import TensorArray
from evergraph.ops.ragged import RaggedTensor, RaggedTensorSpec, RaggedTensorValue, from_variant, to_variant
from evergraph.ops.ragged.tensor import as_values
from evergraph.ops.tensor_lists.tensor_array import TensorArraySpec, from_list, to_list

# Tuples, named tuples and dicts, nested in any way around leaves.
Nest = Any


class VariantSpec(TypeSpec):
    """The spec of a value that is held by one variant tensor, as datasets and optionals are."""

    shape = TensorShape([])

    def _wrap(self, variant: Tensor) -> Any:
        raise NotImplementedError(f"{type(self).__name__} is a VariantSpec that lacks _wrap().")


@dataclasses.dataclass(frozen=True, eq=False)
class VariantBatch:
    """Several datasets as one value, which can only be passed on and unbatched."""

    _variant_tensor: Tensor
    _type_spec: TypeSpec


def is_sequence(seq: Any) -> bool:
    return isinstance(seq, tuple | Mapping) and not isinstance(seq, SparseTensorValue)


def _children(node: Nest) -> list[Any]:
    return [node[key] for key in sorted(node)] if isinstance(node, Mapping) else list(node)


def flatten(nested: Nest) -> list[Any]:
    return (
        [leaf for child in _children(nested) for leaf in flatten(child)] if is_sequence(nested) else [nested]
    )


def pack_sequence_as(structure: Nest, flat_sequence: Iterable[Any]) -> Nest:
    def pack(node: Nest, leaves: Iterator[Any]) -> Nest:
        if not is_sequence(node):
            return next(leaves)
        return nest._sequence_like(node, [pack(child, leaves) for child in _children(node)])

    flat = list(flat_sequence)
    if len(flat) != (count := len(flatten(structure))):
        raise ValueError(f"Could not pack sequence. Structure had {count} elements, but got {len(flat)}.")
    return pack(structure, iter(flat))


def map_structure(func: Callable[..., Any], *structure: Nest) -> Nest:
    for other in structure[1:]:
        assert_same_structure(structure[0], other)
    return pack_sequence_as(structure[0], map(func, *map(flatten, structure)))


def assert_same_structure(nest1: Nest, nest2: Nest, check_types: bool = True) -> None:
    first, second = (pack_sequence_as(node, [0] * len(flatten(node))) for node in (nest1, nest2))
    nest.assert_same_structure(first, second, check_types=check_types)


def flatten_up_to(shallow_tree: Nest, input_tree: Nest) -> list[Any]:
    """The parts of `input_tree` that are where `shallow_tree` has leaves."""
    if not is_sequence(shallow_tree):
        return [input_tree]
    if not is_sequence(input_tree):
        raise TypeError(
            "If shallow structure is a sequence, input must also be a sequence. "
            f"Input has type: {type(input_tree)}. Use a tuple or a dict, not a list."
        )
    if isinstance(shallow_tree, Mapping) != isinstance(input_tree, Mapping):
        raise TypeError(
            "The two structures don't have the same sequence type: "
            f"{type(input_tree).__name__} was given for {type(shallow_tree).__name__}."
        )
    if len(shallow_tree) != len(input_tree):
        raise ValueError(
            f"The structures don't have the same sequence length: {len(input_tree)}, {len(shallow_tree)}."
        )
    if isinstance(shallow_tree, Mapping) and set(shallow_tree) != set(input_tree):
        raise ValueError(
            f"The two structures don't have the same keys: {list(input_tree)}, {list(shallow_tree)}"
        )
    return [
        leaf for pair in zip(_children(shallow_tree), _children(input_tree)) for leaf in flatten_up_to(*pair)
    ]


def normalized(element: Nest) -> Nest:
    """`element` with a tensor, a sparse or ragged tensor, a TensorArray or a dataset for each leaf."""

    def component(position: int, value: Any) -> Any:
        if isinstance(value, SparseTensor | SparseTensorValue):
            return value if isinstance(value, SparseTensor) else SparseTensor.from_value(value)
        if isinstance(value, RaggedTensor | RaggedTensorValue):
            return as_values(value)
        if isinstance(value, list) and value and all(hasattr(each, "_variant_tensor") for each in value):
            spec = functools.reduce(TypeSpec.most_specific_compatible_type, map(spec_of, value))
            variants = apply_op("Pack", [[each._variant_tensor for each in value]])
            return VariantBatch(variants, batched(spec, len(value)))
        return (
            value
            if hasattr(value, "_variant_tensor") or isinstance(value, TensorArray)
            else convert_to_tensor(value, name=f"component_{position}")
        )

    with name_scope("normalize_element"):
        return pack_sequence_as(element, [component(*pair) for pair in enumerate(flatten(element))])


def specs_of(element: Nest) -> Nest:
    def spec(value: object) -> TypeSpec:
        return TensorArraySpec.from_value(value) if isinstance(value, TensorArray) else spec_of(value)

    return map_structure(spec, element)


def reshaped(spec: Any, shape: Any, new_axes: int = 0) -> TypeSpec:
    """`spec` with another shape, which has `new_axes` more axes in front."""
    if isinstance(spec, RaggedTensorSpec):
        return RaggedTensorSpec(shape, spec.dtype, spec.ragged_rank + new_axes, spec.row_splits_dtype)
    if isinstance(spec, TensorArraySpec):
        raise TypeError("A TensorArray cannot be batched or unbatched. Make it a tensor with stack() first.")
    if isinstance(spec, TensorSpec | SparseTensorSpec):
        return type(spec)(shape, spec.dtype)
    return type(spec)(spec._serialize()[0], shape)


def batched(specs: Nest, size: int | None) -> Nest:
    return map_structure(lambda spec: reshaped(spec, TensorShape([size]).concatenate(spec.shape), 1), specs)


def unbatched(specs: Nest) -> Nest:
    if any(spec.shape.ndims == 0 for spec in flatten(specs)):
        raise ValueError("Unbatching a tensor is only supported for rank >= 1")
    return map_structure(lambda spec: reshaped(spec, spec.shape[1:], -1), specs)


def encoded_specs(specs: Nest) -> list[TensorSpec]:
    """The specs of the tensors that carry an element."""

    def carrier(spec: TypeSpec) -> TensorSpec:
        if isinstance(spec, TensorArraySpec):
            return TensorSpec([], dtypes.variant)
        return TensorSpec(spec.shape if isinstance(spec, VariantSpec) else None, dtypes.variant)

    return [spec if isinstance(spec, TensorSpec) else carrier(spec) for spec in flatten(specs)]


def is_sparse(spec: TypeSpec) -> bool:
    return isinstance(spec, SparseTensorSpec)


def output_attrs(specs: Nest) -> dict[str, Any]:
    flat = encoded_specs(specs)
    return {"output_types": [spec.dtype for spec in flat], "output_shapes": [spec.shape for spec in flat]}


def encode(element: Nest, by_row: bool = False) -> list[Tensor]:
    """One tensor for each component. `by_row` gives sparse tensors a first axis that can be sliced."""

    def tensor(value: Any) -> Any:
        if isinstance(value, RaggedTensor):
            return to_variant(value, by_row)
        if isinstance(value, TensorArray):
            return to_list(value)
        if not isinstance(value, SparseTensor):
            return getattr(value, "_variant_tensor", value)
        op_type = "SerializeManySparse" if by_row else "SerializeSparse"
        return apply_op(op_type, [value.indices, value.values, value.dense_shape], out_type=dtypes.variant)

    return [tensor(value) for value in flatten(element)]


def _decode_sparse(spec: SparseTensorSpec, tensor: Tensor) -> SparseTensor:
    indices, values, dense_shape = apply_op("DeserializeSparse", [tensor], dtype=spec.dtype)
    rank = spec.shape.ndims
    indices.set_shape([None, rank])
    dense_shape.set_shape([rank])
    return SparseTensor(indices, values, dense_shape)


def decode(specs: Nest, tensors: Iterable[Tensor]) -> Nest:
    def value(spec: TypeSpec, tensor: Tensor) -> Any:
        if isinstance(spec, SparseTensorSpec):
            return _decode_sparse(spec, tensor)
        if isinstance(spec, RaggedTensorSpec):
            return from_variant(spec, tensor)
        if isinstance(spec, TensorArraySpec):
            return from_list(spec, tensor)
        if isinstance(spec, VariantSpec):
            return VariantBatch(tensor, spec) if spec.shape.ndims else spec._wrap(tensor)
        return tensor

    return pack_sequence_as(specs, map(value, flatten(specs), tensors))


def from_legacy(output_types: Nest, output_shapes: Nest = None, output_classes: Nest = None) -> Nest:
    """Specs from the three parallel structures that described elements before specs existed."""
    types = flatten(output_types)
    shapes = [None] * len(types) if output_shapes is None else flatten_up_to(output_types, output_shapes)
    classes = [Tensor] * len(types) if output_classes is None else flatten_up_to(output_types, output_classes)

    def spec(dtype: DType, shape: Any, kind: Any) -> TypeSpec:
        if isinstance(kind, TypeSpec):
            return kind
        if kind is TensorArray:
            dynamic_size, infer_shape = (
                TensorShape(shape)[:2].as_list() if TensorShape(shape).ndims else (1, 0)
            )
            return TensorArraySpec(TensorShape(shape)[2:], dtype, bool(dynamic_size), bool(infer_shape))
        return (SparseTensorSpec if kind is SparseTensor else TensorSpec)(shape, dtype)

    return pack_sequence_as(output_types, map(spec, types, shapes, classes))


class Described:
    """Something with an `element_spec`, which it also gives in the older three parts."""

    element_spec: Nest

    def _part(self, name: str) -> Nest:
        return map_structure(
            lambda s: s if isinstance(s, VariantSpec | RaggedTensorSpec) else getattr(s, name),
            self.element_spec,
        )

    @property
    def output_types(self) -> Nest:
        return self._part("dtype")

    @property
    def output_shapes(self) -> Nest:
        return self._part("shape")

    @property
    def output_classes(self) -> Nest:
        return self._part("value_type")


def get_output_types(dataset_or_iterator: Described) -> Nest:
    return dataset_or_iterator.output_types


def get_output_shapes(dataset_or_iterator: Described) -> Nest:
    return dataset_or_iterator.output_shapes


def get_output_classes(dataset_or_iterator: Described) -> Nest:
    return dataset_or_iterator.output_classes


def get_structure(dataset_or_iterator: Described) -> Nest:
    if not isinstance(dataset_or_iterator, Described):
        raise TypeError(
            f"`dataset_or_iterator` must be a Dataset or Iterator, but got {type(dataset_or_iterator)}."
        )
    return dataset_or_iterator.element_spec
