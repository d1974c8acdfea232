"""Computing what does not depend on the inputs' values: constants, and the known parts of shapes."""

from __future__ import annotations

import math

import numpy as np

from evergraph.graph import Dims, Operation, Tensor, dtypes
from evergraph.graph.literals import repeats_one_element
from evergraph.ops.core import element_count
from evergraph.ops.core.known import KERNEL_FAILURES, evaluate, is_pure
from evergraph.runtime.backends.onnx.nodes import value_of

# Stands for an open size among the known ones. It fits an int32.
OPEN = -(2**31) + 12345
_LONGEST_SHAPE = 64
# A result may have this many elements more than its operands. Larger fills and tiles are left to the run.
_MOST_ADDED = 4096
# Ops that only move elements, with the inputs whose elements they move.
_MOVED = {
    **dict.fromkeys(["StridedSlice", "Slice", "Gather", "GatherV2", "Unpack", "SplitV", "Cast"], slice(1)),
    **dict.fromkeys(["Reshape", "Squeeze", "ExpandDims", "ReverseV2"], slice(1)),
    **dict.fromkeys(["Concat", "Split"], slice(1, None)),
    "ConcatV2": slice(-1),
    "Pack": slice(None),
}


def _stored_count(tensor: Tensor) -> int:
    value = value_of(tensor)
    return 1 if value is None or repeats_one_element(value) else value.size


def inflates(op: Operation) -> bool:
    made = sum(element_count(tensor.dims) or 0 for tensor in op.outputs)
    return made > _MOST_ADDED + sum(map(_stored_count, op.inputs))


def _evaluated(op: Operation, values: list[np.ndarray | None]) -> list[np.ndarray] | None:
    if not is_pure(op) or any(value is None for value in values):
        return None
    try:
        return evaluate(op, op, values)
    except KERNEL_FAILURES:
        return None  # It may be in a branch that never runs.


def folded(op: Operation) -> list[np.ndarray] | None:
    """The results of a pure op whose inputs are all constants."""
    return _evaluated(op, [value_of(tensor) for tensor in op.inputs])


class Sizes:
    """What is known of the small integer tensors that shapes are made of."""

    def __init__(self) -> None:
        self._parts: dict[Tensor, np.ndarray] = {}

    def known_in(self, shape: Tensor) -> Dims:
        part = self._part(shape)
        return None if part is None else tuple(None if size < 0 else size for size in part.ravel().tolist())

    def _part(self, tensor: Tensor) -> np.ndarray | None:
        if (value := value_of(tensor)) is not None:
            return value
        count = element_count(tensor.dims)
        if tensor in self._parts or count is None or count > _LONGEST_SHAPE:
            return self._parts.get(tensor)
        return np.full(np.array(tensor.dims, int), OPEN, tensor.dtype.numpy)

    def folded(self, op: Operation) -> list[np.ndarray | None]:
        """Each result of `op` that static shapes settle. What they tell of the others is kept."""
        parts = self._parts_of(op)
        if parts is None:
            return [None] * len(op.outputs)
        self._parts.update(zip(op.outputs, parts))
        return [None if OPEN in part else part for part in parts]

    def _parts_of(self, op: Operation) -> list[np.ndarray] | None:
        if op.type in ("Shape", "Size", "Rank"):
            dims = op.inputs[0].dims
            if dims is None:
                return None
            sizes = [OPEN if size is None else size for size in dims]
            found = {"Shape": sizes, "Rank": len(sizes), "Size": OPEN if None in dims else math.prod(sizes)}
            return [np.array(found[op.type]).astype(op.outputs[0].dtype.numpy)]
        if op.type not in _MOVED:
            return None
        moved = op.inputs[_MOVED[op.type]]
        if any(tensor.dtype not in (dtypes.int32, dtypes.int64) for tensor in (*moved, *op.outputs)):
            return None
        positions = range(len(op.inputs))[_MOVED[op.type]]
        parts = [self._part(x) if at in positions else value_of(x) for at, x in enumerate(op.inputs)]
        return _evaluated(op, parts)
