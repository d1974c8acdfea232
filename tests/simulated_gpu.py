"""A stand-in for a GPU that computes on the CPU, but refuses what CUDA refuses.

Tensors "on" it are marked. Mixing them with CPU tensors, or handing them to NumPy, is an error.
"""

import contextlib
from unittest import mock

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

from evergraph.runtime import devices

GPU = torch.device("cpu", 1)
# These take indices or a source from the CPU as well.
MAY_MIX = {"__getitem__", "__setitem__", "copy_", "index_put_", "index_put", "_is_alias_of"}
# For packed sequences, these take the batch sizes second, and only from the CPU.
RECURRENT = {"lstm", "gru", "rnn_tanh", "rnn_relu"}


def is_on_gpu(tensor):
    return getattr(tensor, "on_gpu", False)


def tensors_in(*values):
    return [leaf for leaf in tree_leaves(values) if isinstance(leaf, torch.Tensor)]


class Rules(TorchFunctionMode):
    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, kwargs = getattr(function, "__name__", ""), kwargs or {}
        operands = tensors_in(args, kwargs)
        if name in RECURRENT and operands[1].dtype is torch.int64 and is_on_gpu(operands.pop(1)):
            raise SystemError(f"{name} got batch sizes from the GPU")
        on_gpu = any(map(is_on_gpu, operands))
        if function == torch.Tensor.device.__get__:
            return GPU if on_gpu else function(*args)
        if function == torch.Tensor.is_cpu.__get__:
            return not on_gpu
        if on_gpu and name in ("numpy", "__array__") and not kwargs.get("force"):
            raise SystemError("A tensor on the GPU was handed to NumPy")
        named = [each for each in (*args, kwargs.get("device")) if isinstance(each, torch.device)]
        if named or name == "cpu":
            on_gpu = named == [GPU]
        elif name in MAY_MIX:
            on_gpu = is_on_gpu(args[0])
            if name != "copy_" and not on_gpu and any(map(is_on_gpu, operands)):
                raise SystemError(f"{name} got indices from the GPU for a tensor on the CPU")
        elif on_gpu and any(operand.ndim and not is_on_gpu(operand) for operand in operands):
            raise SystemError(f"{name} got tensors from two devices")
        result = function(*args, **kwargs)
        if name in ("to", "cpu") and is_on_gpu(args[0]) != on_gpu:
            result = result.clone()
        for tensor in tensors_in(result):
            tensor.on_gpu = on_gpu
        return result


@contextlib.contextmanager
def simulated_gpu():
    with mock.patch.object(devices, "accelerators", lambda: [GPU]), Rules():
        yield
