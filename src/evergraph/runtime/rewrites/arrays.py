"""Small networks on NumPy, whose calls cost a fraction of PyTorch's. With few rows, calls are all the cost.

What counts as small depends on sizes alone, never on timing, so that a run gives the same numbers each time.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from evergraph.graph import dtypes
from evergraph.ops.core import Memory, to_numpy
from evergraph.ops.core.binding import Kernel, bind
from evergraph.ops.core.context import KernelContext, Store
from evergraph.ops.core.values import Form, convert
from evergraph.runtime.program import Node, Program, Slot
from evergraph.runtime.rewrites.array_kernels import MAKERS
from evergraph.runtime.rewrites.editing import SIZES

# Up to here one thread is about as good as several: elements of a value, and multiplications of a product.
_MOST_ELEMENTS, _MOST_MULTIPLICATIONS = 1 << 16, 1 << 19
_SHAPE_OPERANDS = {"Fill": 0, "BroadcastTo": 1, "Reshape": 1, "_SumTo": 1}
_VIEWS = {"Reshape", "ExpandDims", "_FixedSlice", "_SumTo"}
# Their errors have words of their own, or they have a result where NumPy has none.
_MAY_REFUSE = {"MatMul", "BatchMatMulV2", "Reshape", "Fill", "BroadcastTo", "ConcatV2", "Softmax"}
_FLOATS = (dtypes.float32, dtypes.float64)


def _known_size(slot: Slot) -> int:
    return math.prod(size for size in slot.dims or () if size)


def _is_open(slot: Slot) -> bool:
    return slot.dims is None or None in slot.dims


def most_rows(program: Program) -> int:
    """How large the open sizes of a feed may be together in a small network. 0 if the program is none."""
    nodes = program.nodes()
    types = {node.type for node in nodes}
    if "MatMul" not in types or types.isdisjoint(("VariableV2", "VarHandleOp")):
        return 0
    rows = _MOST_ELEMENTS
    for node in nodes:
        floats = [slot for slot in node.outputs if slot.dtype.is_floating]
        if "Conv" in node.type or (node.waits and any(map(_is_open, node.outputs))):
            return 0
        work = [(_known_size(slot), _MOST_ELEMENTS, _is_open(slot)) for slot in floats]
        if node.type == "MatMul":
            operands = node.inputs + node.outputs
            count = max(math.isqrt(math.prod(map(_known_size, operands))), *map(_known_size, operands))
            work.append((count, _MOST_MULTIPLICATIONS, any(map(_is_open, operands))))
        for count, most, grows in work:
            if count > most:
                return 0
            rows = min(rows, most // count) if grows else rows
    return rows


def size_limits(program: Program) -> list[tuple[int, int]] | None:
    """For a small network, the position and the most elements of each feed whose size is open."""
    if not (rows := most_rows(program)):
        return None
    return [(index, rows * _known_size(slot)) for index, slot in enumerate(program.feeds) if _is_open(slot)]


def _or_else(function: Callable[..., Any], original: Node, forms: list[Form]) -> Callable[..., Any]:
    def kernel(*values: Any) -> Any:
        try:
            return function(*values)
        except ValueError:
            usual = bind(original, KernelContext(original.op, Store()))
            given = zip(values, forms, usual.inputs, original.inputs)
            return to_numpy(
                usual([convert(value, old, new, slot.dtype) for value, old, new, slot in given])[0]
            )

    return kernel


def use_arrays(program: Program) -> None:
    for node in program.nodes():
        if node.type == SIZES and node.kernel and node.inputs[0].dtype in _FLOATS:
            node.kernel = node.kernel._replace(inputs=(None,))  # type: ignore[arg-type]
        if node.type not in MAKERS:
            continue
        kinds = {slot.dtype.base_dtype for slot in node.inputs + node.outputs if not slot.dtype.is_integer}
        # Only a tensor can be told from a variable's own buffer.
        is_view = node.type in _VIEWS
        if kinds.difference(_FLOATS) - {dtypes.bool} or kinds.isdisjoint(_FLOATS):
            continue
        if (is_view and node.inputs[0].may_be_variable) or not (function := MAKERS[node.type](node)):
            continue
        forms = [Form.ARRAY] * len(node.inputs)
        if node.type in _SHAPE_OPERANDS:
            forms[_SHAPE_OPERANDS[node.type]] = Form.INTS
        if node.type in _MAY_REFUSE:
            function = _or_else(function, node, forms)
        node.kernel = Kernel(function, tuple(forms), (Form.ARRAY,), (None,) * len(forms), (None,))
        node.memory = node.memory if is_view else Memory.NEW
