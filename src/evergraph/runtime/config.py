"""`tf.config`: which devices and how many threads the sessions of this process get."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from typing import Any, NamedTuple

import torch

from evergraph.runtime.devices import DEFAULTS, Placement, accelerators


class PhysicalDevice(NamedTuple):
    name: str
    device_type: str


class LogicalDevice(NamedTuple):
    name: str
    device_type: str


@dataclasses.dataclass
class _Hints:
    """Requests that change no result. PyTorch always grows its memory, and a plan is one thread."""

    growing: dict[PhysicalDevice, bool] = dataclasses.field(default_factory=dict)
    rewrites: dict[str, Any] = dataclasses.field(default_factory=dict)
    inter_op_threads: int = 0
    intra_op_threads: int = 0
    jit: bool = False


_hints = _Hints()


def list_physical_devices(device_type: str | None = None) -> list[PhysicalDevice]:
    """The CPU and all GPUs, visible or not."""
    names = ["CPU:0", *(f"GPU:{index}" for index in range(len(accelerators())))]
    return [
        PhysicalDevice(f"/physical_device:{name}", name[:3])
        for name in names
        if device_type in (None, name[:3])
    ]


def list_logical_devices(device_type: str | None = None) -> list[LogicalDevice]:
    """The devices that ops can be placed on."""
    devices = Placement(None).devices()
    return [LogicalDevice(*device[:2]) for device in devices if device_type in (None, device.device_type)]


def list_devices() -> list[str]:
    return [device.name for device in list_logical_devices()]


def _checked(device: PhysicalDevice) -> PhysicalDevice:
    if device not in list_physical_devices():
        raise ValueError(f"Unrecognized device: {device!r}. The devices here are {list_physical_devices()}.")
    return device


def get_visible_devices(device_type: str | None = None) -> list[PhysicalDevice]:
    hidden = [list_physical_devices("GPU")[index] for index in DEFAULTS.hidden_gpus]
    return [device for device in list_physical_devices(device_type) if device not in hidden]


def set_visible_devices(devices: Any, device_type: str | None = None) -> None:
    """Hide all other GPUs from later sessions. The CPU is always visible."""
    shown = [_checked(device) for device in ([devices] if isinstance(devices, PhysicalDevice) else devices)]
    if device_type in (None, "GPU"):
        gpus = list_physical_devices("GPU")
        DEFAULTS.hidden_gpus = {index for index, gpu in enumerate(gpus) if gpu not in shown}


def get_memory_growth(device: PhysicalDevice) -> bool | None:
    return _hints.growing.get(_checked(device))


def set_memory_growth(device: PhysicalDevice, enable: bool) -> None:
    if _checked(device).device_type != "GPU":
        raise ValueError("Cannot set memory growth on non-GPU devices")
    _hints.growing[device] = enable


def get_soft_device_placement() -> bool:
    return DEFAULTS.soft_placement


def set_soft_device_placement(enabled: bool) -> None:
    """Let sessions without a `ConfigProto` run ops whose device is not here."""
    DEFAULTS.soft_placement = enabled


def get_log_device_placement() -> bool:
    return DEFAULTS.log_placement


def set_log_device_placement(enabled: bool) -> None:
    """Make sessions without a `ConfigProto` print each op's device."""
    DEFAULTS.log_placement = enabled


def get_intra_op_parallelism_threads() -> int:
    return _hints.intra_op_threads


def set_intra_op_parallelism_threads(num_threads: int) -> None:
    """The threads that one op may use. Zero leaves the choice to PyTorch."""
    _hints.intra_op_threads = num_threads
    if num_threads > 0:
        torch.set_num_threads(num_threads)


def get_inter_op_parallelism_threads() -> int:
    return _hints.inter_op_threads


def set_inter_op_parallelism_threads(num_threads: int) -> None:
    """At most this many ops run at once, which always holds."""
    _hints.inter_op_threads = num_threads


def get_jit() -> bool:
    return _hints.jit


def set_jit(enabled: bool) -> None:
    _hints.jit = enabled


def get_experimental_options() -> dict[str, Any]:
    return {"disable_model_pruning": False, "disable_meta_optimizer": False} | _hints.rewrites


def set_experimental_options(options: Mapping[str, Any]) -> None:
    _hints.rewrites |= options
