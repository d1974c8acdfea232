"""Ops that report on a GPU's memory. Where there is no GPU they give zero."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import torch

from evergraph.graph import DeviceSpec, Tensor, apply_op
from evergraph.ops.core import UNDEFINED, Effect, KernelContext, define_op, scalar_shape


def _statistic(op_type: str, measure: Callable[[int], int]) -> Callable[[], Tensor]:
    @define_op(op_type, shape=scalar_shape, gradient=UNDEFINED, effects=Effect.READS)
    def kernel(*, context: KernelContext) -> np.ndarray:
        # Ops on scalars run on the CPU, so the GPU that is meant has to be read from the op.
        spec = DeviceSpec.from_string(context.op.device)
        index = spec.device_index or 0
        is_gpu = spec.device_type != "CPU" and index < torch.cuda.device_count()
        return np.array(measure(index) if is_gpu else 0, np.int64)

    return lambda: apply_op(op_type, [])


BytesInUse = _statistic("BytesInUse", torch.cuda.memory_allocated)
MaxBytesInUse = _statistic("MaxBytesInUse", torch.cuda.max_memory_allocated)
BytesLimit = _statistic("BytesLimit", lambda index: torch.cuda.get_device_properties(index).total_memory)
