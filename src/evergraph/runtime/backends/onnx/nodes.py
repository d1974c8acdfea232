"""What a conversion is made of: ONNX nodes, which are operations of a private graph, and their values."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from evergraph.graph import Dims, DType, Operation, Tensor

OPSET = 18
# The node of a graph's input, and of an op that has no conversion. That is an error only if it is needed.
INPUT, REFUSED = "_Input", "_Refused"

# The predicates that have a value where a node runs. A loop's body counts as a predicate that is True.
Guard = frozenset[tuple[Tensor, bool]]


class Unsupported(Exception):
    """Why an op cannot be converted, as words that follow its name."""


class OnnxNode(Operation):
    """Its `type` is "onnx." and the `kind`, so that nothing takes it for TensorFlow's op of that name."""

    kind: str
    guard: Guard
    # The user's op that it is a part of.
    blamed: Operation
    # The inputs, with None for each optional one that is left out.
    operands: list[Tensor | None]


class Subgraph(NamedTuple):
    """A branch or a loop's body. It holds those of the nodes behind `outputs` that need `condition`."""

    condition: tuple[Tensor, bool]
    inputs: list[Tensor]
    outputs: list[Tensor]


class TensorSequence(Tensor):
    """An ONNX sequence of tensors of `dtype`."""


class Composite(Tensor):
    """A value that ONNX holds as several. Its own node is a refused one."""


class Complex(Composite):
    real: Tensor
    imaginary: Tensor


class Array(Composite):
    """A TensorArray's flow, or a TensorList, with all that has been written to it."""

    # The elements in the order of their writing, and how many they are.
    items: Tensor
    count: Tensor
    # For each index, the place of its element in `items`, or -1.
    places: Tensor
    # `items` as one tensor, where that is at hand.
    stacked: Tensor | None = None
    # What the elements' shapes have in common. While `is_blank`, what was declared of them.
    element: Dims = None
    is_blank: bool = False
    has_one_shape: bool = False
    can_grow: bool = False
    element_dtype: DType

    def copy(self) -> Array:
        twin = Array(self.op, self.value_index, self.dtype)
        vars(twin).update(vars(self))
        return twin


def value_of(tensor: Tensor) -> np.ndarray | None:
    return tensor.op.attrs["value"] if tensor.op.type == "Const" else None


def has_onnx_type(dtype: DType) -> bool:
    return dtype.name == "string" or (
        dtype.name != "bfloat16"
        and (dtype.is_bool or dtype.is_integer or dtype.is_floating or dtype.is_quantized)
    )
