"""Shape arithmetic on sizes that the export leaves open."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch.utils._python_dispatch import _disable_current_modes

from evergraph.graph.signatures import signature_of
from evergraph.ops.core.known import evaluate
from evergraph.porting.exporting.values import Step, is_known, sizes

MEASURES: dict[str, Callable[[Any], Any]] = {
    "Shape": list,
    "ShapeN": list,
    "Size": math.prod,
    "Rank": len,
}
_ELEMENTWISE: dict[str, Callable[..., Any]] = {
    "Add": operator.add,
    "AddV2": operator.add,
    "Sub": operator.sub,
    "Mul": operator.mul,
    "FloorDiv": operator.floordiv,
    "FloorMod": operator.mod,
    "Neg": operator.neg,
    "Maximum": torch.sym_max,
    "Minimum": torch.sym_min,
    "Cast": lambda size: size,
}
_REDUCTIONS: dict[str, Callable[..., np.ndarray]] = {"Prod": np.prod, "Sum": np.sum}
_MOVING = {
    *("StridedSlice", "Slice", "Pack", "Unpack", "ConcatV2", "Split", "SplitV", "Gather", "GatherV2"),
    *("Reshape", "ExpandDims", "Squeeze", "Transpose", "Tile", "ReverseV2", "Fill"),
}


def measured(step: Step) -> list[np.ndarray]:
    return [sizes(MEASURES[step.node.type](x.shape), step.dtype) for x in step.values]


def on_open_sizes(step: Step) -> list[np.ndarray] | None:
    """The results of an op whose inputs are all arrays, or None unless they are sizes again."""
    op_type = step.node.type
    if not step.dtype.is_integer:
        return None
    if op_type in _ELEMENTWISE:
        function = np.frompyfunc(_ELEMENTWISE[op_type], len(step.values), 1)
        return [sizes(function(*(x.astype(object) for x in step.values)), step.dtype)]
    if op_type in _REDUCTIONS and is_known(step.values[1]):
        reduce = functools.partial(_REDUCTIONS[op_type], keepdims=step.attrs["keep_dims"])
        return [sizes(reduce(step.values[0], tuple(step.ints(1))), step.dtype)]
    return _moved(step) if op_type in _MOVING else None


def _moved(step: Step) -> list[np.ndarray] | None:
    """The op's own kernel moves the sizes' numbers."""
    signature = signature_of(step.node.type)
    assert signature
    are_moved = [
        x.type_attr in ("T", "Tparams") for x in signature.inputs for _ in range(x.count_in(step.attrs))
    ]
    pool: list[object] = []
    operands = []
    for value, is_moved in zip(step.values, are_moved):
        if not (is_moved or is_known(value)):
            return None
        numbers = np.arange(len(pool), len(pool) + value.size, dtype=step.dtype.numpy).reshape(value.shape)
        operands.append(numbers if is_moved else value)
        pool += value.ravel().tolist()
    with _disable_current_modes():
        results = evaluate(step.node, step.node.op, operands)
    return [sizes(np.asarray(pool, object)[numbers], step.dtype) for numbers in results]
