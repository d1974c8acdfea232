"""Where eager ops run: on the device of the open `tf.device` block, and else on the first GPU."""

from __future__ import annotations

import contextlib
import functools
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch

from evergraph.graph import DeviceSpec, Operation, dtypes
from evergraph.graph.devices import canonical_device, merge_devices
from evergraph.ops.core import DEFINITIONS, Effect
from evergraph.ops.core.binding import Kernel, host_inputs, regroup
from evergraph.ops.core.cell import device_of
from evergraph.ops.core.transfers import holding_mps, to_device
from evergraph.ops.core.values import CPU, Form
from evergraph.runtime.devices import (
    BLOCKING,
    LOCAL_TASK,
    Placement,
    can_hold,
    dtypes_of,
    is_counting,
    is_tensor_list,
)
from evergraph.runtime.fallback import with_cpu_fallback


class _Scope(threading.local):
    name = ""
    depth = 0


_scope = _Scope()


class EagerPlacement(Placement):
    """For the plans of functions. A device that is not here is no error, as for single ops."""

    # The ConfigProto that `enable_eager_execution` was given.
    config: Any = None

    def __init__(self, default: torch.device | None = None) -> None:
        super().__init__(self.config)
        self._default, self._soft = default, True

    @property
    def default_device(self) -> torch.device:
        return self._default or super().default_device


@functools.cache
def gpus() -> Sequence[torch.device]:
    """As in TensorFlow, the first eager op settles which are visible."""
    placement = EagerPlacement()
    placement.prepare()
    return placement.gpus


@contextlib.contextmanager
def device_block(name: str | DeviceSpec | None) -> Iterator[None]:
    outer, depth = _scope.name, _scope.depth
    _scope.name = "" if name is None else merge_devices(outer, canonical_device(name))
    _scope.depth += 1
    try:
        yield
    except BaseException:
        _scope.name, _scope.depth = outer, depth
        raise
    if _scope.depth != depth + 1:
        raise RuntimeError("Exiting device scope without proper scope nesting. Leave the inner one first.")
    _scope.name, _scope.depth = outer, depth


def block_name() -> str:
    """What the open blocks ask for, or "" outside of any."""
    return _scope.name


@functools.cache
def _kind_and_index(name: str) -> tuple[str | None, int]:
    spec = DeviceSpec.from_string(name)
    return spec.device_type, spec.device_index or 0


def current_device() -> torch.device:
    (kind, index), visible = _kind_and_index(_scope.name), gpus()
    return CPU if kind == "CPU" or not visible else visible[index if index < len(visible) else 0]


def asked_gpu() -> torch.device | None:
    """The GPU that an open block names."""
    return current_device() if _scope.name and _kind_and_index(_scope.name)[0] == "GPU" and gpus() else None


def device_name(device: torch.device) -> str:
    return f"{LOCAL_TASK}/device:" + ("CPU:0" if device is CPU else f"GPU:{gpus().index(device)}")


def _is_host_scalar(value: Any) -> bool:
    return device_of(value) is CPU and not (value if type(value) is list else getattr(value, "ndim", 0))


def placed(op: Operation, bound_to: Callable[[torch.device, bool], Kernel]) -> Kernel:
    """The op's kernel, choosing a device at each call as a plan would, and copying its operands there."""
    definition, plain, on_host = DEFINITIONS[op.type], bound_to(CPU, False), host_inputs(op)
    effects, kinds = definition.effects, dtypes_of(op)
    counts, fits_gpu = is_counting(effects, kinds), can_hold(gpus()[0], effects, kinds)
    has_text = any(x.dtype is dtypes.string for x in op.inputs)
    handle = plain.inputs.index(Form.OBJECT) if Form.OBJECT in plain.inputs else None
    holds_elements = Effect.SCRATCH in effects or is_tensor_list(op)
    makes_array = holds_elements or (op.type == "VarHandleOp" and op.attrs["shape"] != ())
    if definition.any_device:
        return plain

    def chosen(values: list[Any]) -> tuple[torch.device, bool]:
        named = current_device()
        if handle is not None:
            device = named if holds_elements and fits_gpu else device_of(values[handle])
            return device, device is not CPU
        stays = all(device_of(x) is CPU for x in values) if counts else all(map(_is_host_scalar, values))
        device = named if fits_gpu and (makes_array or not stays) else CPU
        return device, named is not CPU and not has_text

    @functools.cache
    def function_for(device: torch.device, on_gpu: bool) -> Callable[..., Any]:
        kernel = bound_to(device, on_gpu)
        if device is CPU:
            return kernel.function
        return with_cpu_fallback(op.type, effects, kernel, device, lambda: bound_to(CPU, on_gpu)).function

    def copied(values: list[Any], device: torch.device) -> list[Any]:
        return [
            to_device(x, CPU if position in on_host else device) if isinstance(x, torch.Tensor) else x
            for position, x in enumerate(values)
        ]

    locked = holding_mps if gpus()[0].type == "mps" else lambda function: function
    copy = locked(copied)

    def run(*arguments: Any) -> Any:
        groups = zip(arguments, plain.input_groups)
        values = [item for value, count in groups for item in ([value] if count is None else value)]
        device, on_gpu = chosen(values)
        return function_for(device, on_gpu)(*regroup(copy(values, device), plain.input_groups))

    return plain._replace(function=run if effects & BLOCKING else locked(run))
