"""Values that builders may rely on while the graph is made.

This follows only the few ops that TensorFlow's own builders follow, because what a builder knows decides
which ops it adds. Shape rules use the stronger `ops.core.known_value`.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from evergraph.graph.limits import is_too_large, may_evaluate
from evergraph.graph.operation import Operation
from evergraph.graph.shapes import Dims
from evergraph.graph.tensor import Tensor

_FROM_VALUES: dict[str, Callable[..., Any]] = {
    "Cast": lambda x: x,
    "Range": np.arange,
    "Concat": lambda axis, *parts: np.concatenate(parts, int(axis)),
    "ConcatV2": lambda *parts: np.concatenate(parts[:-1], int(parts[-1])),
    "Pack": lambda *parts: np.stack(parts),
    "Fill": lambda dims, value: np.full(dims, value),
    "Equal": np.equal,
    "NotEqual": np.not_equal,
}


def value_from_shape(tensor: Tensor) -> np.ndarray | None:
    """The result of a Shape, Size or Rank op, where the static shape of its input settles it."""
    op = tensor.op
    dims = op.inputs[tensor.value_index].dims
    if dims is None or (None in dims and op.type != "Rank"):
        return None
    found = len(dims) if op.type == "Rank" else np.prod(dims) if op.type == "Size" else dims  # type: ignore[arg-type]
    return np.array(found, tensor.dtype.numpy)


def _evaluate(tensor: Tensor, partial: bool) -> np.ndarray | None:
    op = tensor.op
    if op.type == "Const":
        return None if is_too_large(tensor) else op.attrs["value"].copy()
    if op.type in ("Shape", "Size", "Rank"):
        return value_from_shape(tensor)
    if op.type not in _FROM_VALUES or (op.type == "Pack" and op.attrs["axis"]) or not may_evaluate(tensor):
        return None
    parts = [static_value(operand, partial and op.type == "Pack") for operand in op.inputs]
    if any(part is None for part in parts):
        return np.array(parts, object) if partial and op.type == "Pack" else None
    return np.asarray(_FROM_VALUES[op.type](*parts)).astype(tensor.dtype.numpy)


def static_value(tensor: Any, partial: bool = False) -> Any:
    """The value of `tensor` if it is cheaply known, else None. A known tensor can no longer be fed."""
    if not isinstance(tensor, Tensor):
        return None if hasattr(tensor, "graph") else tensor
    if tensor.is_eager:
        return np.asarray(tensor)
    value = _evaluate(tensor, partial)
    if value is not None:
        tensor.graph.prevent_feeding(tensor)
    return value


def _sliced(op: Operation, value_of: Callable[[Tensor], Any]) -> Dims:
    whole, bounds = static_dims(op.inputs[0], value_of), [value_of(bound) for bound in op.inputs[1:]]
    plain = not (op.attrs["ellipsis_mask"] or op.attrs["new_axis_mask"] or op.attrs["shrink_axis_mask"])
    if whole is None or not plain or any(bound is None or bound.shape != (1,) for bound in bounds):
        return None
    begin, end, stride = (int(bound[0]) for bound in bounds)
    return whole[None if op.attrs["begin_mask"] else begin : None if op.attrs["end_mask"] else end : stride]


def static_dims(vector: Tensor, value_of: Callable[[Tensor], Any] = static_value) -> Dims:
    """What is known of a tensor that holds a shape. A negative entry counts as unknown."""
    if vector.is_eager:
        sizes: list[int] = np.ravel(vector).tolist()
        return tuple(size if size >= 0 else None for size in sizes)
    op = vector.op
    found: Any = None
    if not may_evaluate(vector):
        return None
    if op.type in ("Shape", "ShapeN"):
        return op.inputs[vector.value_index].dims
    if op.type == "Pack" and vector.rank in (1, None):
        found = [value_of(size) for size in op.inputs]
    elif op.type in ("Concat", "ConcatV2"):
        parts = [
            static_dims(part, value_of) for part in (op.inputs[1:] if op.type == "Concat" else op.inputs[:-1])
        ]
        found = None if None in parts else sum((part or () for part in parts), ())
    elif op.type == "StridedSlice" and op.inputs[0].rank == 1:
        found = _sliced(op, value_of)
    if found is None and (value := value_of(vector)) is not None:
        found = None if value.ndim == 0 and value < 0 else value.reshape(-1)
    if found is None and vector.rank == 1 and (length := (vector.dims or (None,))[0]) is not None:
        found = [None] * length
    return None if found is None else tuple(None if size is None or size < 0 else int(size) for size in found)
