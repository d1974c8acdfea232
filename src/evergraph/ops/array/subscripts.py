"""Square brackets on a tensor."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, constant, dtypes, is_tensor, name_scope, register_operator
from evergraph.ops.array.slice_keys import MASKS

newaxis = None


def _is_mask(key: Any) -> bool:
    if is_tensor(key):
        return key.dtype.base_dtype == dtypes.bool
    return isinstance(key, bool) or (isinstance(key, np.ndarray) and key.dtype == bool)


def _checked_index(index: Any) -> Any:
    """A Python integer, or a tensor that may be an integer scalar."""
    if is_tensor(index):
        if index.dtype.base_dtype in (dtypes.int32, dtypes.int64) and index.shape.ndims in (0, None):
            return index
    elif hasattr(index, "__index__") and np.ndim(index) == 0:
        return operator.index(index)
    raise TypeError(
        "Only integers, slices (`:`), ellipsis (`...`), tf.newaxis (`None`) and scalar tf.int32/tf.int64 "
        f"tensors are valid indices, got {index!r}. To pick several positions, use tf.gather."
    )


def _encode(item: Any) -> tuple[tuple[Any, Any, Any], list[str]]:
    """The begin, end and stride of one subscript, and the masks that have its bit set."""
    if item is Ellipsis:
        return (0, 0, 1), ["ellipsis_mask"]
    if item is None:
        return (0, 0, 1), ["new_axis_mask"]
    if not isinstance(item, slice):
        index = _checked_index(item)
        return (index, index + 1, 1), ["shrink_axis_mask"]
    start, stop, step = (
        default if given is None else _checked_index(given)
        for given, default in ((item.start, 0), (item.stop, 0), (item.step, 1))
    )
    open_ends = [
        mask for mask, given in (("begin_mask", item.start), ("end_mask", item.stop)) if given is None
    ]
    return (start, stop, step), open_ends


def slice_tensor(tensor: TensorLike, key: Any, var: Any = None) -> Tensor:
    """`tensor[key]`: NumPy's basic indexing, or a boolean mask. A list acts as a tuple.

    With `var`, the variable that `tensor` was read from, the result has a working `assign`.
    """
    if _is_mask(key):
        return ops.boolean_mask(tensor, key)
    entries, masks = [], dict.fromkeys(MASKS, 0)
    for position, item in enumerate(key if isinstance(key, (list, tuple)) else [key]):
        entry, marked = _encode(item)
        entries.append(entry)
        for mask in marked:
            masks[mask] |= 1 << position
    with name_scope(None, "strided_slice", [tensor]) as scope:
        vectors = [ops.stack(list(column)) for column in zip(*entries)] or [constant([], dtypes.int32)] * 3
        if any(vector.dtype == dtypes.int64 for vector in vectors):
            vectors = [ops.cast(vector, dtypes.int64) for vector in vectors]
        begin, end, strides = vectors
        return ops.strided_slice(tensor, begin, end, strides, **masks, var=var, name=scope)


register_operator("__getitem__", slice_tensor)
