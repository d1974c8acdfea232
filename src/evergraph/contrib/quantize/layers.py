"""Finding the layers whose weights and results are quantized."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from evergraph.contrib.quantize.edges import ADDS, LAYERS
from evergraph.graph import Graph, Operation, Tensor

_ACTIVATIONS = ("Relu", "Relu6", "Identity")
_READS = ("Identity", "ReadVariableOp")
_VARIABLES = ("Variable", "VariableV2", "VarHandleOp")


@dataclass(frozen=True)
class Layer:
    """A product with weights and what follows it, in the order of the fields."""

    product: Operation
    weights: Tensor
    bias_add: Operation | None = None
    bypass: Operation | None = None
    activation: Operation | None = None
    late_bypass: Operation | None = None


def _is_stored(op: Operation) -> bool:
    """Whether this reads a variable, all the parts of one, or a frozen one."""
    if op.type not in _READS:
        return False
    origin = op.inputs[0].op
    if origin.type == "ConcatV2":
        return _is_stored(origin.inputs[0].op) or _is_stored(origin.inputs[0].op.inputs[0].op)
    return origin.type in (*_VARIABLES, "Const")


def _product(op: Operation) -> Iterator[Layer]:
    if op.type in LAYERS:
        for weights in reversed(op.inputs):
            if _is_stored(weights.op) or weights.op.type == "Mul":
                yield Layer(op, weights)


def _unbatched(op: Operation) -> Iterator[Layer]:
    return _product(op.inputs[0].op if op.type == "BatchToSpaceND" else op)


def _operands(op: Operation, *types: str) -> list[Operation]:
    return [tensor.op for tensor in op.inputs] if op.type in types else []


def _biased(op: Operation) -> Iterator[Layer]:
    for operand in _operands(op, *ADDS, "BiasAdd"):
        # Folding a batch norm for training puts a product and a sum between the layer and its bias.
        corrected = [each for scaled in _operands(operand, *ADDS) for each in _operands(scaled, "Mul")]
        for candidate in (operand, *corrected):
            yield from (replace(layer, bias_add=op) for layer in _unbatched(candidate))


def _normalized(op: Operation) -> Iterator[Layer]:
    """A biased layer, which a batch norm may have left behind an Identity."""
    is_wrapped = op.type == "Identity" and op.inputs[0].op.type in ADDS
    return _biased(op.inputs[0].op if is_wrapped else op)


def _activated(op: Operation) -> Iterator[Layer]:
    for operand in _operands(op, *_ACTIVATIONS):
        bypassed = (
            replace(layer, bypass=operand)
            for each in _operands(operand, *ADDS)
            for layer in _normalized(each)
        )
        for layer in (*_normalized(operand), *bypassed, *_product(operand)):
            yield replace(layer, activation=op)


def _bypassed_late(op: Operation) -> Iterator[Layer]:
    for operand in reversed(_operands(op, *ADDS)):
        yield from (replace(layer, late_bypass=op) for layer in _activated(operand))


def _last(op: Operation) -> Iterator[Layer]:
    return (replace(layer, activation=op) for layer in _biased(op))


def _before_another(op: Operation) -> Iterator[Layer]:
    """The first half of a separable convolution."""
    if any(_product(op)):
        for operand in _operands(op, *LAYERS):
            yield from (replace(layer, activation=layer.product) for layer in _unbatched(operand))


def find_layers(graph: Graph) -> list[Layer]:
    """Each layer once, with the longest tail that it has."""
    found: dict[Operation, Layer] = {}
    for ending_at in (_bypassed_late, _activated, _last, _before_another):
        for op in graph.get_operations():
            if layer := next(ending_at(op), None):
                found.setdefault(layer.product, layer)
    return list(found.values())
