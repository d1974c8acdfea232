"""Running a kernel written for torch tensors on strings, and on types for which torch has few kernels."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch

from evergraph.graph import DType, dtypes
from evergraph.ops.core.values import Form, to_numpy, to_strings, torch_dtype

WIDER = {
    dtypes.float16: dtypes.float32,
    dtypes.bfloat16: dtypes.float32,
    dtypes.uint16: dtypes.int32,
    dtypes.uint32: dtypes.int64,
    dtypes.uint64: dtypes.int64,
}


class _Pool:
    """Stands integers in for strings. 0 is the empty string, so zero padding comes out right."""

    def __init__(self) -> None:
        self._parts = [np.array([b""], object)]
        self._size = 1

    def indices(self, strings: np.ndarray) -> torch.Tensor:
        self._parts.append(strings.reshape(-1))
        self._size += strings.size
        return torch.arange(self._size - strings.size, self._size).reshape(strings.shape)

    def strings(self, indices: torch.Tensor) -> np.ndarray:
        return to_strings(np.concatenate(self._parts)[to_numpy(indices)])


def adapted(
    kernel: Callable[[Sequence[Any]], list[Any]],
    inputs: tuple[Form, ...],
    outputs: tuple[Form, ...],
    input_types: tuple[DType, ...],
    output_types: tuple[DType, ...],
    widens: bool,
) -> tuple[Callable[..., Any], tuple[Form, ...], tuple[Form, ...]]:
    """A function from a list of inputs to a list of outputs, with the forms that it takes and gives."""

    def run(values: Sequence[Any]) -> list[Any]:
        pool, given = _Pool(), list(values)
        for index, (form, dtype) in enumerate(zip(inputs, input_types)):
            if form is Form.TENSOR and dtype is dtypes.string:
                given[index] = pool.indices(given[index])
            elif form is Form.TENSOR and widens and dtype in WIDER:
                given[index] = given[index].to(torch_dtype(WIDER[dtype]))
        results = kernel(given)
        for index, (form, dtype) in enumerate(zip(outputs, output_types)):
            if dtype is dtypes.string and form is not Form.CELL:
                results[index] = (pool.strings if form is Form.TENSOR else to_strings)(results[index])
            elif form is Form.TENSOR and widens and dtype in WIDER:
                results[index] = results[index].to(torch_dtype(dtype))
        return results

    def outside(forms: tuple[Form, ...], types: tuple[DType, ...]) -> tuple[Form, ...]:
        pooled = (form is Form.TENSOR and dtype is dtypes.string for form, dtype in zip(forms, types))
        return tuple(Form.ARRAY if is_pooled else form for form, is_pooled in zip(forms, pooled))

    return run, outside(inputs, input_types), outside(outputs, output_types)
