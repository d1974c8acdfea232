"""How many floating-point operations TensorFlow's profiler counts for an op."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from evergraph.graph import Operation, Tensor

Rule = Callable[[Operation], float]


def _sizes(tensor: Tensor) -> list[Any]:
    tensor.shape.assert_is_fully_defined()
    return tensor.shape.as_list()


def _count(tensor: Tensor) -> int:
    return math.prod(_sizes(tensor))


def _per_output(cost: Rule) -> Rule:
    return lambda op: _count(op.outputs[0]) * cost(op)


def _window(op: Operation) -> int:
    return math.prod(op.attrs["ksize"])


def _inner_size(op: Operation) -> int:
    return _sizes(op.inputs[0])[-2 if op.attrs.get("transpose_a") or op.attrs.get("adj_x") else -1]


def _conv_gradient(op: Operation, images: Tensor, kernel: Tensor) -> float:
    return 2 * _count(images) * _count(kernel) / (_sizes(images)[-1] * math.prod(op.attrs["strides"]))


_BY_TYPES: dict[str, Rule] = {
    """Add AssignAdd AssignSub BiasAdd Equal Greater GreaterEqual Less LessEqual Log Maximum Minimum Mul Neg
    NotEqual Pow RealDiv Reciprocal Square Sub""": _per_output(lambda op: 1),
    "Rsqrt SquaredDifference": _per_output(lambda op: 2),
    "RsqrtGrad": _per_output(lambda op: 4),
    "Softmax": _per_output(lambda op: 5),
    "AddN": _per_output(lambda op: len(op.inputs) - 1),
    "MatMul BatchMatMul": _per_output(lambda op: 2 * _inner_size(op)),
    "Conv2D Conv3D": _per_output(lambda op: 2 * math.prod(_sizes(op.inputs[1])[:-1])),
    "DepthwiseConv2dNative Dilation2D": _per_output(lambda op: 2 * math.prod(_sizes(op.inputs[1])[:2])),
    "AvgPool MaxPool": _per_output(_window),
    "AvgPoolGrad": lambda op: 2 * _window(op) * _count(op.inputs[1]),
    "MaxPoolGrad": lambda op: (_window(op) + 1) * _count(op.inputs[1]),
    "Conv2DBackpropInput": lambda op: _conv_gradient(op, op.outputs[0], op.inputs[1]),
    "Conv2DBackpropFilter": lambda op: _conv_gradient(op, op.inputs[0], op.outputs[0]),
    "L2Loss": lambda op: 3 * _count(op.inputs[0]) - 1,
    "Mean": lambda op: _count(op.inputs[0]),
    "ArgMax ArgMin BiasAddGrad Sum": lambda op: _count(op.inputs[0]) - _count(op.outputs[0]),
}
_RULES = {op_type: rule for types, rule in _BY_TYPES.items() for op_type in types.split()}


def flops_of(op: Operation) -> int | None:
    """Zero for the types that 1.15 does not count, `AddV2` among them. None for unknown sizes."""
    try:
        return int(_RULES[op.type](op)) if op.type in _RULES else 0
    except ValueError:
        return None
