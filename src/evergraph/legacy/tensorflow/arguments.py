"""Telling old forms of call from today's, by their positional arguments.

These also judge source code, where an argument that is no literal is an opaque object.
"""

from __future__ import annotations

from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

Arguments = Sequence[Any]


def _is_count(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def _dtype_name(value: object) -> str:
    return str(getattr(getattr(value, "dtype", None), "name", ""))


def _rank(value: object) -> int | None:
    return getattr(getattr(value, "shape", None), "ndims", None)


def axis_first(args: Arguments) -> bool:
    return bool(args) and _is_count(args[0]) and not (len(args) > 1 and _is_count(args[1]))


def concat_axis_first(args: Arguments) -> bool:
    is_tensor_axis = len(args) > 1 and _rank(args[0]) == 0 and isinstance(args[1], list | tuple)
    if axis_first(args) and len(args) > 1:
        rank = 0 if isinstance(args[1], Real) else _rank(args[1])
        return rank is None or bool(args[0] < rank)  # One tensor in place of a list must have that axis.
    return axis_first(args) or is_tensor_axis


def split_axis_first(args: Arguments) -> bool:
    return bool(args) and _is_count(args[0])


def _is_learned(value: Any) -> bool:
    """Whether a tensor is computed from a variable."""
    pending = [value.op] if hasattr(value, "op") else []
    seen = set(pending)
    while pending:
        op = pending.pop()
        if op.type in ("VariableV2", "VarHandleOp"):
            return True
        new = {tensor.op for tensor in op.inputs} - seen
        seen |= new
        pending += new
    return False


def logits_first(args: Arguments) -> bool:
    """Today's programs also pass `(labels, logits)` by position, by mistake. They keep 1.15's error."""
    if not args or "int" in _dtype_name(args[0]):
        return False
    return len(args) == 1 or _is_learned(args[0]) or not _is_learned(args[1])


def inputs_before_labels(args: Arguments) -> bool:
    return len(args) > 2 and "float" in _dtype_name(args[2]) and "int" in "".join(map(_dtype_name, args[3:4]))


def sparse_second(args: Arguments) -> bool:
    return len(args) > 1 and hasattr(args[1], "dense_shape") and not hasattr(args[0], "dense_shape")


def mask_second(args: Arguments) -> bool:
    if len(args) > 1 and isinstance(args[1], list | tuple):
        return bool(args[1]) and all(
            isinstance(each, bool) or _dtype_name(each) == "bool" for each in args[1]
        )
    return len(args) > 1 and _dtype_name(args[1]) == "bool"


def shape_first(args: Arguments) -> bool:
    return bool(args) and (
        isinstance(args[0], list | tuple) or hasattr(args[0], "ndims") or _rank(args[0]) == 1
    )


def height_and_width(args: Arguments) -> bool:
    # A third argument of 0 is no width, but today's bilinear method.
    is_method = len(args) > 2 and isinstance(args[2], int) and args[2] == 0
    return len(args) > 2 and not is_method and (_is_count(args[1]) or _rank(args[1]) == 0)


def size_second(args: Arguments) -> bool:
    return len(args) > 1 and _is_count(args[1]) and args[1] > 1


def size_third(args: Arguments) -> bool:
    return size_second(args[1:])


def count_fourth(args: Arguments) -> bool:
    return len(args) > 3 and _is_count(args[3])


def more_than_two(args: Arguments) -> bool:
    return len(args) > 2


def fractional_default(args: Arguments) -> bool:
    return len(args) > 1 and isinstance(args[1], Real) and not _is_count(args[1])
