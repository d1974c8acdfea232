"""Constants of dtype `variant`. All are imported and exported whole; those that hold a number also run."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from tensorboard.compat.proto.tensor_pb2 import TensorProto, VariantTensorDataProto

from evergraph import errors
from evergraph.graph import dtypes
from evergraph.graph.shapes import TensorShape

# The metadata of these types is just the number.
_NUMBERS = {"int": "<i4", "float": "<f4", "double": "<f8", "bool": "?"}


@dataclass(frozen=True, eq=False)
class EncodedVariant:
    stored: VariantTensorDataProto
    shape: ClassVar[tuple[int, ...]] = ()

    @property
    def holds_number(self) -> bool:
        kind = _NUMBERS.get(self.stored.type_name)
        return kind is not None and np.dtype(kind).itemsize == len(self.stored.metadata)

    def __str__(self) -> str:
        name = self.stored.type_name
        value = f"{np.frombuffer(self.stored.metadata, _NUMBERS[name])[0]:g}" if self.holds_number else "?"
        return f"Variant<type: {name} value: {value}>"

    @classmethod
    def __torch_function__(
        cls,
        function: Callable[..., object],
        types: object,
        args: tuple[EncodedVariant],
        kwargs: object = None,
    ) -> EncodedVariant:
        """For `ZerosLike`, the one op that looks inside."""
        if function.__name__ != "zeros_like" or not args[0].holds_number:
            raise errors.UnimplementedError.of("evergraph cannot compute with a stored variant constant.")
        stored = args[0].stored
        return cls(VariantTensorDataProto(type_name=stored.type_name, metadata=bytes(len(stored.metadata))))


def read_variants(tensor: TensorProto) -> np.ndarray:
    sizes = [dim.size for dim in tensor.tensor_shape.dim]
    if min(sizes, default=0) < 0 or math.prod(sizes) != len(tensor.variant_val):
        raise ValueError(f"A variant TensorProto of shape {sizes} holds {len(tensor.variant_val)} values")
    copies = (VariantTensorDataProto.FromString(each.SerializeToString()) for each in tensor.variant_val)
    return np.fromiter(map(EncodedVariant, copies), object).reshape(sizes)


def variants_proto(array: np.ndarray) -> TensorProto:
    return TensorProto(
        dtype=dtypes.variant.as_datatype_enum,
        tensor_shape=TensorShape(array.shape).as_proto(),
        variant_val=[each.stored for each in array.flat],
    )
