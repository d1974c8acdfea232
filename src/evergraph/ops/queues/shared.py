"""What queues, readers and accumulators have in common: their handles, and how they wait."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from evergraph.graph import Dims, Operation
from evergraph.ops.core import KernelContext, define_op

K = TypeVar("K", bound=Callable[..., Any])

# How late a timeout or a closed session may be noticed. Anything else wakes a waiter at once.
_POLL_SECS = 0.05


def wait_for(acquire: Callable[..., bool], context: KernelContext) -> None:
    """Call `acquire(timeout=...)` until it succeeds, or the run is cancelled."""
    while not acquire(timeout=_POLL_SECS):
        context.check_cancelled()


class Shared:
    """The object behind a handle. It also serves as the older kind of handle, a reference to two strings."""

    def __init__(self, op: Operation) -> None:
        self.name: str = op.attrs.get("shared_name") or op.name
        self._container: str = op.attrs.get("container", "")

    def read(self) -> np.ndarray:
        return np.array([self._container.encode(), self.name.encode()], object)


def handle_shape(op: Operation) -> Dims:
    return (2,) if op.outputs[0].dtype._is_ref_dtype else ()


def unknown_shapes(op: Operation) -> list[Dims]:
    return [None] * len(op.outputs)


def scalar_shapes(op: Operation) -> list[Dims]:
    return [()] * len(op.outputs)


def define_both(
    op_type: str, shape: Callable[[Operation], Any], newer: str = "{}V2", **options: Any
) -> Callable[[K], K]:
    """Define an op on reference handles, and its newer twin on resource handles."""

    def register(kernel: K) -> K:
        for name in op_type, newer.format(op_type):
            define_op(name, shape=shape, **{"gradient": None, **options})(kernel)
        return kernel

    return register
