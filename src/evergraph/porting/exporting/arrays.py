"""TensorArrays and TensorLists in an export, as Python lists with None for an element that is not set."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
import torch

from evergraph.ops.core import Value
from evergraph.porting.exporting.values import Step, is_known

Items = list[torch.Tensor | None]
_FLOW = np.zeros((), np.float32)


def _numbers(step: Step, position: int) -> list[int]:
    if not is_known(step.values[position]):
        raise NotImplementedError("its size and its indices must be fixed")
    return step.ints(position)


def _taken(items: Items, indices: Sequence[int]) -> list[torch.Tensor]:
    model = next((item for item in items if item is not None), None)
    if model is None:
        raise NotImplementedError("it reads an array in which nothing was written")
    return [torch.zeros_like(model) if (item := items[index]) is None else item for index in indices]


def _write(step: Step, items: Items, rows: Sequence[torch.Tensor], active: torch.Tensor | None) -> np.ndarray:
    """`active` says whether the write really happens, if that depends on a tensor's values."""
    for index, row in zip(_numbers(step, 1), rows, strict=True):
        if index >= len(items) and active is not None:
            raise NotImplementedError("the array's size would depend on a tensor's values")
        items += [None] * (index + 1 - len(items))
        if active is not None:
            row = torch.where(active, row, torch.zeros_like(row) if (old := items[index]) is None else old)
        items[index] = row
    return _FLOW


def _rows(tensor: torch.Tensor) -> list[torch.Tensor]:
    if isinstance(tensor.shape[0], torch.SymInt):
        raise NotImplementedError("the number of its elements must be fixed")
    return list(tensor.unbind())


def _with_item(step: Step, active: torch.Tensor | None) -> list[Value]:
    items = list(step.values[0])
    _write(step, items, [step.tensor(2)], None)
    return [items]


def _read(step: Step, active: torch.Tensor | None) -> list[Value]:
    return list(_taken(step.values[0], _numbers(step, 1)))


def _gather(step: Step, active: torch.Tensor | None) -> list[Value]:
    return [torch.stack(_read(step, active))]


def _size(step: Step, active: torch.Tensor | None) -> list[Value]:
    return [np.array(len(step.values[0]), np.int32)]


ARRAY_OPS: dict[str, Callable[[Step, torch.Tensor | None], list[Value]]] = {
    "TensorArrayV3": lambda step, _: [[None] * _numbers(step, 0)[0], _FLOW],
    "TensorArrayWriteV3": lambda step, active: [_write(step, step.values[0], [step.tensor(2)], active)],
    "TensorArrayScatterV3": lambda step, active: [
        _write(step, step.values[0], _rows(step.tensor(2)), active)
    ],
    "TensorArrayReadV3": _read,
    "TensorArrayGatherV3": _gather,
    "TensorArraySizeV3": _size,
    "TensorListReserve": lambda step, _: [[None] * _numbers(step, 1)[0]],
    "TensorListFromTensor": lambda step, _: [_rows(step.tensor(0))],
    "TensorListSetItem": _with_item,
    "TensorListGetItem": _read,
    "TensorListGather": _gather,
    "TensorListLength": _size,
    "TensorListStack": lambda step, _: [torch.stack(_taken(step.values[0], range(len(step.values[0]))))],
}
