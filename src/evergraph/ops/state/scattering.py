"""Ops that change some rows of a variable, and touch no others."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from evergraph import ops
from evergraph.graph import Dims, Operation, TensorLike, convert_to_tensor, merge_dims, name_scope
from evergraph.ops.array.bounds import Rows
from evergraph.ops.array.replacing import replace_rows
from evergraph.ops.core import UNDEFINED, Cell, Value, require, with_rank_at_least
from evergraph.ops.state.writing import apply_write, define_write, signed

# Changes `table` in place, given some rows and one update for each.
RowUpdate = Callable[[Any, Rows, Any], Any]


def _replace(table: Any, rows: Rows, updates: Any) -> None:
    if isinstance(table, np.ndarray):
        table[rows.numbers.numpy()] = updates
    else:
        replace_rows(signed(table), *rows.for_replacing(signed(table), signed(updates)))


def _add(table: torch.Tensor, rows: Rows, updates: torch.Tensor, sign: int = 1) -> None:
    if table.dtype is torch.float16 and table.is_cpu:  # 1.15 rounds after each update of a row.
        _in_turns(functools.partial(torch.add, alpha=sign), table, rows, updates)
    else:
        signed(table).index_add_(0, rows.numbers, rows.zeroed(signed(updates)), alpha=sign)


def _in_turns(
    combine: Callable[..., torch.Tensor], table: torch.Tensor, chosen: Rows, updates: torch.Tensor
) -> None:
    """Apply each row's first update, then each row's second, and so on."""
    rows, bad = chosen
    if bad is not None:
        rows, updates = rows[~bad], updates[~bad]
    rows, order = rows.sort(stable=True)
    turns = torch.arange(len(rows), device=rows.device) - torch.searchsorted(rows, rows)
    for turn in turns.unique():
        due = turns == turn
        combined = combine(table.index_select(0, rows[due]), updates.index_select(0, order[due]))
        _replace(table, Rows(rows[due]), combined)


def _divide(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    if x.is_floating_point() or x.is_complex():
        return x / y
    return torch.div(x.long(), y.long(), rounding_mode="trunc").to(x.dtype)


_subtract = functools.partial(_add, sign=-1)


def _check_rows(op: Operation, dims: Dims) -> None:
    indices, updates = op.inputs[1].dims, op.inputs[2].dims
    if dims is not None and indices is not None and updates != ():
        merge_dims(updates, indices + dims[1:])


def _define_scatter(op_type: str, update: RowUpdate, gradient: Any = None) -> None:
    @define_write(op_type, "Resource" + op_type, _check_rows, gradient)
    def kernel(cell: Cell, indices: torch.Tensor, updates: Value, *, on_gpu: bool) -> Cell:
        with cell.lock:
            table = cell.writable()
            require(table.ndim > 0, "params must be at least 1-D, but {} is a scalar", cell.name)
            rows = Rows.at(indices, len(table), on_gpu)
            shape = (indices.numel(), *table.shape[1:])
            if updates.ndim == 0:
                updates = updates if isinstance(updates, np.ndarray) else updates.expand(shape)
            else:
                _check_updates(updates, indices.shape + table.shape[1:])
                updates = updates.reshape(shape)
            update(table, rows, _apart_from(table, updates))
        return cell


def _check_coordinates(op: Operation, dims: Dims) -> None:
    indices, updates = (with_rank_at_least(tensor.dims, 1) for tensor in op.inputs[1:])
    if dims is not None and indices is not None and indices[-1] is not None:
        merge_dims(updates, indices[:-1] + dims[indices[-1] :])


def _define_scatter_nd(op_type: str, update: RowUpdate) -> None:
    @define_write(op_type, "Resource" + op_type, _check_coordinates)
    def kernel(cell: Cell, indices: torch.Tensor, updates: Value, *, on_gpu: bool) -> Cell:
        with cell.lock:
            buffer = cell.writable()
            rows, depth = Rows.at_coordinates(indices, buffer.shape, on_gpu), indices.shape[-1]
            rest = buffer.shape[depth:]
            _check_updates(updates, indices.shape[:-1] + rest)
            table = buffer.reshape(math.prod(buffer.shape[:depth]), *rest)  # a view: cells are contiguous
            update(table, rows, _apart_from(table, updates.reshape(len(rows.numbers), *rest)))
        return cell


def _check_updates(updates: Any, expected: torch.Size) -> None:
    require(
        tuple(updates.shape) == tuple(expected),
        "Must have updates.shape = {} for these indices and this variable, got {}",
        list(expected),
        list(updates.shape),
    )


def _apart_from(table: Any, updates: Any) -> Any:
    """`updates`, copied if it is a view of the table, as a slice of a reference variable is."""
    if (
        isinstance(table, torch.Tensor)
        and table.untyped_storage().data_ptr() == updates.untyped_storage().data_ptr()
    ):
        return updates.clone()
    return updates


_define_scatter("ScatterUpdate", _replace, UNDEFINED)
_define_scatter("ScatterAdd", _add)
_define_scatter("ScatterSub", _subtract)
_define_scatter("ScatterMul", functools.partial(_in_turns, torch.mul))
_define_scatter("ScatterDiv", functools.partial(_in_turns, _divide))
_define_scatter("ScatterMin", functools.partial(_in_turns, torch.minimum), UNDEFINED)
_define_scatter("ScatterMax", functools.partial(_in_turns, torch.maximum), UNDEFINED)
_define_scatter_nd("ScatterNdUpdate", _replace)
_define_scatter_nd("ScatterNdAdd", _add)
_define_scatter_nd("ScatterNdSub", _subtract)


def _builder(function_name: str, locks: bool, summary: str) -> Callable[..., Any]:
    op_type = function_name.title().replace("_", "")

    def build(
        ref: Any, indices: TensorLike, updates: TensorLike, use_locking: bool = locks, name: str | None = None
    ) -> Any:
        return apply_write(op_type, ref, [indices, updates], name, use_locking)

    build.__name__ = build.__qualname__ = function_name
    build.__doc__ = f"An op that {summary}, and gives the whole variable. Repeated indices all take effect."
    return build


scatter_update = _builder("scatter_update", True, "replaces the rows `indices` of `ref`")
scatter_add = _builder("scatter_add", False, "adds to the rows `indices` of `ref`")
scatter_sub = _builder("scatter_sub", False, "subtracts from the rows `indices` of `ref`")
scatter_mul = _builder("scatter_mul", False, "multiplies the rows `indices` of `ref`")
scatter_div = _builder("scatter_div", False, "divides the rows `indices` of `ref`, integers towards zero")
scatter_min = _builder("scatter_min", False, "lowers the rows `indices` of `ref` to at most `updates`")
scatter_max = _builder("scatter_max", False, "raises the rows `indices` of `ref` to at least `updates`")
scatter_nd_update = _builder("scatter_nd_update", True, "replaces the slices at the coordinates `indices`")
scatter_nd_add = _builder("scatter_nd_add", False, "adds to the slices at the coordinates `indices`")
scatter_nd_sub = _builder("scatter_nd_sub", False, "subtracts from the slices at the coordinates `indices`")


def batch_scatter_update(
    ref: Any, indices: TensorLike, updates: TensorLike, use_locking: bool = True, name: str | None = None
) -> Any:
    """`scatter_update` along the last axis of `indices`, whose other axes match the leading ones of `ref`."""
    with name_scope(name):
        indices = convert_to_tensor(indices, name="indices")
        if indices.rank is None:
            raise ValueError("batch_scatter_update does not allow indices with unknown shape.")
        shape, last = ops.shape(indices, out_type=indices.dtype), ops.expand_dims(indices, -1)
        coordinates = []
        for axis in range(indices.rank - 1):
            size = shape[axis]
            line = ops.reshape(ops.range(size), [1] * axis + [size] + [1] * (indices.rank - axis))
            coordinates.append(line * ops.ones_like(last))
        return scatter_nd_update(ref, ops.concat([*coordinates, last], -1), updates, use_locking)
