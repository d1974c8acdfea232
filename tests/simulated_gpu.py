"""A stand-in for CUDA or MPS that computes on the CPU, refuses what they refuse, and counts the host's waits.

Tensors "on" it are marked. What has no kernel there, by PyTorch's tables in device_kernels.txt, raises as
it would on the device. What would crash or give wrong numbers raises `Fault`, which evergraph never catches.
"""

import collections
import contextlib
import functools
import re
import threading
import warnings
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode

from evergraph.eager import devices, dispatch, kernels

KINDS = ("cuda", "mps")
CPU = torch.device("cpu")
COMPOSITE = torch._C.DispatchKey.CompositeImplicitAutograd
# These take indices or a source from the CPU as well.
MAY_MIX = {"__getitem__", "__setitem__", "copy_", "index_put_", "index_put"}
# For packed sequences, these take the batch sizes second, and only from the CPU.
RECURRENT = {"lstm", "gru", "rnn_tanh", "rnn_relu"}
READS = {"item", "tolist", "numpy", "__bool__", "__int__", "__float__", "__index__", "__complex__"}
# These ask about a tensor, and run nothing.
QUESTIONS = {"size", "dim", "numel", "stride", "__len__", "is_contiguous", "_is_alias_of", "untyped_storage"}
# Operators that PyTorch's tests list under another name.
TESTED_AS = {"convolution": "conv2d"}
BAD_INDEX = re.compile(r"index.* out of (range|bounds)|Index \d+ of input", re.I)


class Fault(SystemError):
    """On a real device this would have been a crash, a wrong result, or a mistake of evergraph's."""


@functools.cache
def refused(kind):
    """For each operator that lacks kernels on the device, the names of the dtypes or "any"."""
    table = collections.defaultdict(set)
    for section in Path(__file__).with_name("device_kernels.txt").read_text("utf-8").split("\n\n")[1:]:
        heading, names = section.split(":")
        backend, _, *dtypes = heading.split()
        for name in names.split() if backend == kind else ():
            table[name].update(dtypes)
    return dict(table)


def device_of(tensor):
    return getattr(tensor, "simulated_device", CPU)


def tensors_in(values):
    if isinstance(values, torch.Tensor):
        return [values]
    is_nest = isinstance(values, list | tuple)
    return [tensor for value in values for tensor in tensors_in(value)] if is_nest else []


def as_device(value):
    """The device that an argument names, if it does."""
    if isinstance(value, str) and value.partition(":")[0] in ("cpu", *KINDS):
        value = torch.device(value)
    if not isinstance(value, torch.device):
        return None
    return CPU if value.type == "cpu" else torch.device(value.type, value.index or 0)


class Machine:
    """`waits` counts how often the host has stopped for work that the device had yet to finish."""

    def __init__(self, kind):
        self.kind, self.waits, self.is_busy, self.warns = kind, 0, False, False
        # The names of the operators that were run, and of those that were refused.
        self.launches, self.refusals = collections.Counter(), collections.Counter()
        self._in_use = threading.Lock()

    def wait(self):
        if self.warns and self.is_busy:
            warnings.warn("called a synchronizing CUDA operation", stacklevel=2)
        self.waits += self.is_busy
        self.is_busy = False

    def check_kernel(self, name, tensors):
        lacking = refused(self.kind).get(name, ())
        dtype = str(tensors[0].dtype).removeprefix("torch.") if tensors else None
        if dtype in lacking:
            self.refusals[name] += 1
            raise NotImplementedError(f'"{name}_{self.kind}" not implemented for {dtype}')

    def check_dtypes(self, name, tensors):
        if self.kind == "mps" and any(x.dtype in (torch.float64, torch.complex128) for x in tensors):
            self.refusals[name] += 1
            raise TypeError("MPS has no float64")

    def check_layout(self, name, args):
        """See pytorch#188344 for CUDA, and pytorch#175189, #175190 and #188371 for MPS."""
        is_wrong = name == "avg_pool2d_backward" or (
            self.kind == "mps" and re.search(r"(pool.*|batch_norm)_backward", name)
        )
        if is_wrong and not all(x.is_contiguous() for x in tensors_in(args)):
            raise Fault(f"{name} gives wrong gradients on {self.kind} for channels-last tensors")

    @contextlib.contextmanager
    def in_use(self):
        """Two threads on MPS at once crash the process: see pytorch#197805."""
        if self.kind != "mps":
            yield
        elif self._in_use.acquire(blocking=False):
            try:
                yield
            finally:
                self._in_use.release()
        else:
            raise Fault("Two threads use MPS at once")


class Kernels(TorchDispatchMode):
    """Sees the operators behind one call on the device."""

    def __init__(self, machine):
        super().__init__()
        self._machine = machine

    @classmethod
    def _should_skip_dynamo(cls):
        return False  # Or it is imported, which takes seconds.

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        machine, kwargs = self._machine, kwargs or {}
        name, tensors = operator.overloadpacket.__name__, tensors_in(args)
        family = re.sub(r"(_with_indices)?(_backward)?_?$", "", name)
        machine.check_kernel(TESTED_AS.get(family, family), tensors)
        # The CPU's own choice of a recurrent kernel says nothing about the device's.
        if "any" in refused(machine.kind).get(operator.name()[6:], ()) and not name.startswith("mkldnn"):
            machine.refusals[name] += 1
            raise NotImplementedError(f"The operator '{operator.name()}' has no kernel for {machine.kind}")
        if torch._C._dispatch_has_kernel_for_dispatch_key(operator.name(), COMPOSITE):
            with self:
                return operator._op_dk(COMPOSITE, *args, **kwargs)
        machine.check_layout(name, args)
        if not operator.is_view and "empty" not in name:
            machine.launches[name] += 1
            machine.is_busy = True
        if _depends_on_data(operator, name, args):
            machine.wait()
        try:
            result = operator(*args, **kwargs)
        except (IndexError, RuntimeError) as error:
            if BAD_INDEX.search(str(error)):
                raise Fault(f"{name} fails an assertion on the device, which ends the process") from error
            raise
        machine.check_dtypes(name, tensors_in(result))
        return result


def _depends_on_data(operator, name, args):
    """Whether the host must read from the device to go on, which PyTorch's tags mostly tell."""
    if name in ("index", "index_put_", "index_put", "_index_put_impl_"):
        return any(index.dtype is torch.bool for index in tensors_in(args[1]))
    tags = {torch.Tag.dynamic_output_shape, torch.Tag.data_dependent_output}
    return name == "_linalg_check_errors" or not tags.isdisjoint(operator.tags)


class Rules(TorchFunctionMode):
    """Keeps track of which tensor is where."""

    def __init__(self, machine):
        super().__init__()
        self._machine = machine

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, kwargs = getattr(function, "__name__", "").partition(".")[0], kwargs or {}
        if name == "__get__":
            return self._attribute(function, *args)
        if name in QUESTIONS or function is torch.device:
            return function(*args, **kwargs)
        if name == "pin_memory":
            pinned = args[0].clone()
            pinned.simulated_pin = True
            return pinned
        operands = tensors_in([args, list(kwargs.values())])
        if name in ("to", "cpu"):
            return self._copy(name, operands[0], args[1:], kwargs)
        named = as_device(kwargs.get("device"))
        device = named or self._common_device(name, operands)
        if named:
            kwargs = kwargs | {"device": CPU}
        if device is CPU:
            return function(*args, **kwargs)
        if name in ("numpy", "__array__") and not kwargs.get("force"):
            raise Fault("A tensor on the GPU was handed to NumPy")
        with self._machine.in_use():
            if name in READS:
                self._machine.wait()
                return function(args[0].clone(), *args[1:], **kwargs)
            if name in ("tensor", "as_tensor", "new_tensor") or _has_list_index(name, args):
                self._machine.wait()
            self._machine.check_kernel(name.strip("_"), operands)
            with Kernels(self._machine):
                result = function(*args, **kwargs)
            self._machine.check_dtypes(name, tensors_in(result))
        if name in ("as_tensor", "asarray") and all(result is not x or device_of(x) is CPU for x in operands):
            result = result.clone()
        for tensor in tensors_in(result):
            tensor.simulated_device = device
        return result

    def _attribute(self, getter, tensor):
        name, device = getter.__self__.__name__, device_of(tensor)
        if name == "device":
            return device
        if name in ("is_cpu", "is_cuda", "is_mps"):
            return name == f"is_{device.type}"
        result = getter(tensor)
        if isinstance(result, torch.Tensor) and device is not CPU:
            result.simulated_device = device
        return result

    def _common_device(self, name, operands):
        if all(device_of(x) is CPU for x in operands):
            return CPU
        if name in RECURRENT and operands[1].dtype is torch.int64 and device_of(operands.pop(1)) is not CPU:
            raise Fault(f"{name} got batch sizes from the GPU")
        first = device_of(operands[0])
        if name in MAY_MIX:
            if first is CPU and name != "copy_":
                raise Fault(f"{name} got operands from the GPU for a tensor on the CPU")
            if any(device_of(x) != first and (x.ndim or name == "copy_") for x in operands):
                self._machine.wait()
            return first
        # Only a scalar on the CPU may join tensors on a GPU, and not as the one that is written.
        writes = name.endswith("_") and not name.endswith("__")
        devices = {device_of(x) for x in operands if x.ndim or device_of(x) is not CPU}
        if len(devices | ({first} if writes else set())) > 1:
            raise Fault(f"{name} got tensors from two devices")
        return devices.pop()

    def _copy(self, name, tensor, args, kwargs):
        source, given = device_of(tensor), [*args, kwargs.get("device")]
        targets = [device_of(x) if isinstance(x, torch.Tensor) else as_device(x) for x in given]
        target = CPU if name == "cpu" else next(filter(None, targets), source)
        args = [CPU if as_device(x) else x for x in args]
        result = tensor.to(*args, **(kwargs | {"device": CPU} if "device" in kwargs else kwargs))
        if source is CPU and target is CPU:
            return result
        with self._machine.in_use():
            if target is not CPU:
                self._machine.check_dtypes(name, [result])
            # Only CUDA copies in the background, and only from pinned memory.
            is_queued = kwargs.get("non_blocking") and hasattr(tensor, "simulated_pin")
            if (source is CPU) != (target is CPU) and not (is_queued and target.type == "cuda"):
                self._machine.wait()
            if source != target:
                result = result.clone()
        if target is not CPU:
            result.simulated_device = target
        return result


def _has_list_index(name, args):
    keys = args[1] if name in ("__getitem__", "__setitem__") else ()
    keys = keys if isinstance(keys, tuple) else [keys]
    return any(isinstance(key, list) or type(key).__name__ == "ndarray" for key in keys)


class _Generator(torch.Generator):
    def __new__(cls, device=None):
        return super().__new__(cls)


def _forget_eager_devices():
    devices.gpus.cache_clear()
    kernels.restart_streams()
    dispatch._calls.clear()


@contextlib.contextmanager
def simulated_gpu(kind="cuda", count=1):
    """Give the machine `count` GPUs, in this thread and in those that start meanwhile."""
    machine, start = Machine(kind), threading.Thread.start

    def start_under_rules(thread):
        run = thread.run

        def run_under_rules():
            with Rules(machine):
                run()

        thread.run = run_under_rules
        start(thread)

    facts = SimpleNamespace(name="simulated", total_memory=1 << 33, major=8, minor=0)
    with (
        mock.patch.multiple(
            torch.cuda,
            is_available=lambda: kind == "cuda",
            device_count=lambda: count,
            get_device_properties=lambda device: facts,
            set_per_process_memory_fraction=lambda fraction, device: None,
            set_sync_debug_mode=lambda mode: setattr(machine, "warns", mode == "warn"),
            synchronize=lambda device=None: machine.wait(),
        ),
        mock.patch.object(torch.backends.mps, "is_available", lambda: kind == "mps"),
        mock.patch.object(torch, "Generator", _Generator),
        mock.patch.dict("os.environ", EVERGRAPH_MPS="1"),
        mock.patch.object(threading.Thread, "start", start_under_rules),
        Rules(machine),
    ):
        try:
            _forget_eager_devices()
            yield machine
        finally:
            _forget_eager_devices()
