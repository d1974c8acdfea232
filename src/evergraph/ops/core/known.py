"""What shape rules can know of their inputs' values, by running the kernels of constant subgraphs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from evergraph import errors
from evergraph.graph import Dims, DType, Operation, Tensor, static_dims
from evergraph.graph.limits import current_allowance, is_too_large, may_evaluate
from evergraph.graph.static import value_from_shape
from evergraph.ops.core.binding import Bindable, bind, prefers_host
from evergraph.ops.core.context import KernelContext, Store
from evergraph.ops.core.definition import DEFINITIONS
from evergraph.ops.core.values import Form, convert, natural_form

KERNEL_FAILURES = (errors.OpError, RuntimeError, ValueError, IndexError, ArithmeticError)
_FORWARDS_HANDLE = {"Identity", "Switch", "Enter", "Exit", "Merge", "NextIteration", "PlaceholderWithDefault"}
# Besides the ops with a formula or a host kernel, those with which graphs work out sizes.
_SIZE_OPS = """AddN ArgMax ArgMin BroadcastArgs BroadcastGradientArgs BroadcastTo ClipByValue Concat Const
    Cumprod Cumsum DynamicPartition Gather GatherNd Identity IdentityN InvertPermutation ListDiff Mean Mod
    OneHot Pad PadV2 Pow Range Reverse ScatterNd ShapeN Snapshot SparseToDense Split SplitV StopGradient
    TruncateDiv TruncateMod Unique Where"""


def is_pure(op: Bindable) -> bool:
    """Whether the op's results depend on its inputs alone, and running it changes nothing."""
    definition = DEFINITIONS.get(op.type)
    if definition is None or definition.kernel is None or definition.effects:
        return False
    return not any(
        item.dtype._is_ref_dtype or natural_form(item.dtype) is Form.OBJECT for item in op.inputs + op.outputs
    )


def evaluate(op: Bindable, origin: Operation, arrays: Sequence[Any]) -> list[np.ndarray]:
    """The results of a pure op on host arrays."""
    kernel = bind(op, KernelContext(origin, Store()), prefers_host(op))
    given = zip(arrays, kernel.inputs, op.inputs)
    with np.errstate(all="ignore"):
        results = kernel([convert(array, Form.ARRAY, form, item.dtype) for array, form, item in given])
    made = zip(results, kernel.outputs, op.outputs)
    return [np.asarray(convert(result, form, Form.ARRAY, item.dtype)) for result, form, item in made]


class _KnownValues(dict[Tensor, np.ndarray]):
    """A graph's evaluated tensors."""


def _immediate(tensor: Tensor) -> np.ndarray | None:
    if tensor.op.type == "Const":
        return tensor.op.attrs["value"]
    return value_from_shape(tensor) if tensor.op.type in ("Shape", "ShapeN", "Size", "Rank") else None


def _is_size_arithmetic(op: Operation) -> bool:
    """An import evaluates only these. What others cost can lie in their values, as with a pool's window."""
    definition = DEFINITIONS.get(op.type)
    return op.type in _SIZE_OPS.split() or bool(definition and (definition.host or definition.formula))


def known_value(tensor: Tensor) -> np.ndarray | None:
    """The value of a tensor that depends only on constants and static shapes, else None. Do not change it."""
    if tensor.is_eager:
        return np.asarray(tensor)
    # TensorFlow sees what a loop takes from outside, but not what the loop computes from it.
    if tensor.op.type == "Enter" and tensor.op.attrs["is_constant"]:
        tensor = tensor.op.inputs[0]
    if is_too_large(tensor):
        return None
    if (value := _immediate(tensor)) is not None:
        return value
    known, pending = tensor.graph.extension(_KnownValues), [tensor]
    while pending:
        current = pending.pop()
        op = current.op
        if current in known:
            continue
        if current_allowance() and (is_too_large(current) or not _is_size_arithmetic(op)):
            return None
        if (value := _immediate(current)) is not None:
            known[current] = value
        elif op.type == "PlaceholderWithDefault" or not is_pure(op):  # a default is there to be fed
            return None
        elif missing := [operand for operand in op.inputs if operand not in known]:
            pending += [current, *missing]
        elif not may_evaluate(*op.outputs):
            return None
        else:
            try:
                known.update(zip(op.outputs, evaluate(op, op, [known[operand] for operand in op.inputs])))
            except KERNEL_FAILURES:
                return None
    return known[tensor]


def known_dims(vector: Tensor) -> Dims:
    """What is known of a tensor that holds a shape."""
    return static_dims(vector, known_value)


def handle_dims_and_dtype(handle: Tensor) -> tuple[Dims, DType | None]:
    """The shape and dtype of the variable behind a resource handle, as far as they can be traced."""
    while not handle.is_eager:
        op = handle.op
        if op.type == "VarHandleOp":
            return op.attrs["shape"], op.attrs["dtype"]
        if op.captured is None and op.type not in _FORWARDS_HANDLE:
            return None, None
        handle = op.inputs[0] if op.captured is None else op.captured
    return handle.variable_type  # type: ignore[attr-defined]


def TF_TryEvaluateConstant_wrapper(graph: object, output: Tensor) -> np.ndarray | None:
    """`known_value`, as libraries call it through `pywrap_tensorflow`."""
    return known_value(output)
