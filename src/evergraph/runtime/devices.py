"""The devices that a session has, and on which of them each op runs."""

from __future__ import annotations

import copy
import dataclasses
import os
import sys
import warnings
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import torch

from evergraph import errors
from evergraph.graph import DeviceSpec, DType, Operation, Tensor, dtypes
from evergraph.ops.core import Effect
from evergraph.ops.core.binding import Bindable
from evergraph.ops.core.values import CPU
from evergraph.ops.nn.autotuning import configure_cudnn
from evergraph.platform.switches import switch
from evergraph.runtime.program import Node, Program

LOCAL_TASK = "/job:localhost/replica:0/task:0"
_NOT_ON_APPLE = (dtypes.string, dtypes.float64, dtypes.complex128)
_COUNTING = (dtypes.int32, dtypes.int64, dtypes.bool)
_STATELESS = Effect.CHECKS | Effect.DRAWS
BLOCKING = Effect.WAITS | Effect.CALLS
_ENQUEUES = ("QueueEnqueue", "QueueEnqueueV2", "QueueEnqueueMany", "QueueEnqueueManyV2")


class DeviceAttributes(NamedTuple):
    name: str
    device_type: str
    memory_limit_bytes: int = 1 << 28
    incarnation: int = 0
    physical_device_desc: str = ""


@dataclasses.dataclass
class _Defaults:
    """What `tf.config` has chosen."""

    hidden_gpus: set[int] = dataclasses.field(default_factory=set)
    soft_placement: bool = False
    log_placement: bool = False


DEFAULTS = _Defaults()


def accelerators() -> list[torch.device]:
    """This machine's GPUs. PyTorch counts ROCm's as CUDA's, and applies `CUDA_VISIBLE_DEVICES`."""
    if torch.cuda.is_available():
        return [torch.device("cuda", index) for index in range(torch.cuda.device_count())]
    is_hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    # No real Apple GPU has been run yet, and MPS is known for wrong results that raise no error.
    is_asked_for = switch("EVERGRAPH_MPS", False) or os.environ.get("EVERGRAPH_DEVICE", "")[:3] in (
        "gpu",
        "mps",
    )
    is_usable = is_asked_for and not is_hidden and torch.backends.mps.is_available()
    return [torch.device("mps", 0)] if is_usable else []


def dtypes_of(op: Bindable) -> list[DType]:
    """Of an op's inputs and outputs, and of what the resource that it makes will hold."""
    held = [value for value in op.attrs.values() if isinstance(value, DType)]
    return held + [tensor.dtype.base_dtype for tensor in (*op.inputs, *op.outputs)]


def is_tensor_list(op: Bindable) -> bool:
    """A list is a scalar, but what it holds is not, and all lists of a program must agree on a device."""
    return "element_dtype" in op.attrs


def can_hold(device: torch.device, effects: Effect, kinds: Iterable[DType]) -> bool:
    """Whether an op with these effects, on these dtypes, may be on the device."""
    if device.type == "mps":  # An op that blocks lets other threads have the device.
        return not effects & BLOCKING and all(kind not in _NOT_ON_APPLE for kind in kinds)
    return dtypes.string not in kinds


def is_counting(effects: Effect, kinds: Iterable[DType]) -> bool:
    """Whether an op works out lengths, indices or masks. Loops and kernels read those on the host."""
    return effects in _STATELESS and all(kind in _COUNTING for kind in kinds)


def chosen_device() -> torch.device | None:
    """The device that `--device` or `EVERGRAPH_DEVICE` names for all ops, if any."""
    name = os.environ.get("EVERGRAPH_DEVICE") or "auto"
    if name == "auto":
        return None
    choices = {"cpu": CPU}
    for index, device in enumerate(accelerators()):
        choices |= {str(device): device, f"gpu:{index}": device}
        choices |= {} if index else {device.type: device, "gpu": device}
    if name not in choices:
        raise ValueError(f"There is no device {name!r} here. Choose auto or one of: {', '.join(choices)}.")
    return choices[name]


def _visible(config: Any) -> list[torch.device]:
    gpus = accelerators()
    if gpus and config is not None and (listed := config.gpu_options.visible_device_list):
        if not all(index.strip().isdigit() and int(index) < len(gpus) for index in listed.split(",")):
            raise errors.InvalidArgumentError.of(
                f"'visible_device_list' is {listed!r}, with {len(gpus)} GPUs here."
            )
        gpus = [gpus[int(index)] for index in listed.split(",")]
    else:
        gpus = [gpu for index, gpu in enumerate(gpus) if index not in DEFAULTS.hidden_gpus]
    return gpus if config is None else gpus[: config.device_count.get("GPU", len(gpus))]


def _described(index: int, gpu: torch.device) -> DeviceAttributes:
    attributes = DeviceAttributes(
        f"{LOCAL_TASK}/device:GPU:{index}", "GPU", physical_device_desc=f"device: {gpu}"
    )
    if gpu.type != "cuda":
        return attributes
    facts = torch.cuda.get_device_properties(gpu)
    description = f"device: {gpu.index}, name: {facts.name}"
    return attributes._replace(memory_limit_bytes=facts.total_memory, physical_device_desc=description)


class Placement:
    """An op runs where `tf.device` says, and else on the first GPU. All CPU devices are the one CPU."""

    def __init__(self, config: Any) -> None:
        self._chosen = chosen_device()
        self.gpus = (
            _visible(config) if self._chosen is None else [] if self._chosen is CPU else [self._chosen]
        )
        self._soft = self._chosen is not None or getattr(
            config, "allow_soft_placement", DEFAULTS.soft_placement
        )
        self._logs = getattr(config, "log_device_placement", DEFAULTS.log_placement)
        self.timeout_ms: int = getattr(config, "operation_timeout_in_ms", 0)
        self._cpu_count = 1 if config is None else config.device_count.get("CPU", 1)
        self._fraction = 0 if config is None else config.gpu_options.per_process_gpu_memory_fraction
        self._allows_tf32 = switch("EVERGRAPH_TF32", False)
        self._by_name: dict[str, torch.device] = {}
        self._fills_queues = False

    def prepare(self) -> None:
        """Apply the settings that PyTorch keeps for the whole process."""
        for gpu in (gpu for gpu in self.gpus if gpu.type == "cuda"):
            # TF32 rounds to 10 bits, which programs from before it existed did not expect.
            torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = self._allows_tf32
            configure_cudnn()
            if 0 < self._fraction < 1:
                torch.cuda.set_per_process_memory_fraction(self._fraction, gpu)

    def devices(self) -> list[DeviceAttributes]:
        cpus = [
            DeviceAttributes(f"{LOCAL_TASK}/device:CPU:{index}", "CPU") for index in range(self._cpu_count)
        ]
        return cpus + [_described(index, gpu) for index, gpu in enumerate(self.gpus)]

    def all_devices(self) -> list[DeviceAttributes]:
        """Also those of other tasks, which must be asked."""
        return self.devices()

    @property
    def default_device(self) -> torch.device:
        return [*self.gpus, CPU][0]

    # Whether all state is in this process.
    is_local = True

    def connect(self, program: Program) -> None:
        """Point the program at state that is not the session's own. Only a cluster has any."""

    def for_run(self, fetches: Sequence[Tensor], targets: Sequence[Operation]) -> Placement:
        """In a run that only enqueues, as a queue runner's does, what comes from the CPU stays there."""
        if not self.gpus or fetches or not targets or any(op.type not in _ENQUEUES for op in targets):
            return self
        placement = copy.copy(self)
        placement._fills_queues = True
        return placement

    def has_on_gpu(self, node: Node) -> bool:
        """Whether the program has the op on a GPU, wherever it is best computed."""
        if not self.gpus or any(slot.dtype.base_dtype is dtypes.string for slot in node.inputs):
            return False
        return (self._chosen or self._named(node.op)) is not CPU

    def device_for(self, node: Node, inputs_on_cpu: bool) -> torch.device:
        if not self.gpus:
            return CPU
        # Counters, rates and predicates stay off the GPU, so that reading one never waits for it.
        outputs = node.outputs[:1] if node.type == "Merge" else node.outputs
        shapes = [node.attrs["shape"]] if node.type == "VarHandleOp" else [slot.dims for slot in outputs]
        is_scalar = all(dims == () for dims in (*shapes, *(slot.dims for slot in node.inputs)))
        if inputs_on_cpu and is_scalar and not is_tensor_list(node):
            return CPU
        kinds = dtypes_of(node)
        if inputs_on_cpu and is_counting(node.effects, kinds):
            return CPU
        is_input_work = self._fills_queues and not (Effect.HOLDS in node.effects or "GPU" in node.op.device)
        if inputs_on_cpu and is_input_work:
            return CPU
        device = self._chosen or self._named(node.op)
        return device if can_hold(device, node.effects, kinds) else CPU

    def check(self, operations: Iterable[Operation]) -> None:
        """Raise if any op names a device that is not here, whether or not a run needs that op."""
        for op in operations:
            device = self._named(op)
            if self._logs:
                index = self._cpu_count + self.gpus.index(device) if device in self.gpus else 0
                print(f"{op.name}: ({op.type}): {self.devices()[index].name}", file=sys.stderr)

    def _named(self, op: Operation) -> torch.device:
        if op.device not in self._by_name:
            self._by_name[op.device] = self._find(op)
        return self._by_name[op.device]

    def _is_here(self, spec: DeviceSpec) -> bool:
        return spec.job in (None, "localhost") and not spec.replica and not spec.task

    def _find(self, op: Operation) -> torch.device:
        spec, default = DeviceSpec.from_string(op.device), self.default_device
        is_local = self._is_here(spec)
        index = spec.device_index or 0
        kinds = {None: [default], "CPU": [CPU] * self._cpu_count, "GPU": self.gpus}.get(spec.device_type, [])
        if (is_local or self._soft) and index < len(kinds):
            return kinds[index]
        if is_local and spec.device_type == "GPU" and not index and not self._soft:
            warnings.warn(
                "There is no GPU, so the ops that are placed on /gpu:0 run on the CPU.", stacklevel=1
            )
        elif not self._soft:
            available = ", ".join(device.name for device in self.devices())
            raise errors.InvalidArgumentError(
                None,
                op,
                f"Cannot assign a device for operation {op.name}: it was explicitly assigned to {op.device} "
                f"at {op.origin}, but the available devices are [ {available} ]. "
                "ConfigProto(allow_soft_placement=True) lets it run on one of those.",
            )
        return default


class LocalDevice(NamedTuple):
    """A device as `device_lib` describes it, which is without its job and task."""

    name: str
    device_type: str
    memory_limit: int
    incarnation: int = 0
    physical_device_desc: str = ""


def list_local_devices(session_config: Any = None) -> list[LocalDevice]:
    """The devices that a session with this `ConfigProto` would have."""
    return [
        LocalDevice(device.name.removeprefix(LOCAL_TASK), *device[1:])
        for device in Placement(session_config).devices()
    ]
