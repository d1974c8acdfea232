"""Plain PyTorch for the ops whose usual kernels look at values, or choose their way by sizes."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch.nn import functional
from torch.utils._python_dispatch import _disable_current_modes

from evergraph.ops.core import Value, torch_dtype
from evergraph.ops.core.known import evaluate
from evergraph.ops.nn import windows
from evergraph.porting.exporting.values import Step, is_known

Kernel = Callable[[Step], Value]
KERNELS: dict[str, Kernel] = {}


def _kernel(*op_types: str) -> Callable[[Kernel], Kernel]:
    def register(kernel: Kernel) -> Kernel:
        KERNELS.update(dict.fromkeys(op_types, kernel))
        return kernel

    return register


def _of_tensors(function: Callable[..., torch.Tensor], step: Step) -> torch.Tensor:
    return function(*map(step.tensor, range(len(step.values))))


_PLAIN: dict[str, Callable[..., torch.Tensor]] = {
    "Maximum": torch.maximum,
    "Minimum": torch.minimum,
    "Relu": torch.relu,
    "Relu6": functional.relu6,
    "FloorDiv": torch.floor_divide,
    "FloorMod": torch.remainder,
    "Pow": torch.pow,
    "Less": torch.lt,
    "LessEqual": torch.le,
    "Greater": torch.gt,
    "GreaterEqual": torch.ge,
    "Equal": torch.eq,
    "NotEqual": torch.ne,
    "IsFinite": torch.isfinite,
    "IsInf": torch.isinf,
    "IsNan": torch.isnan,
    "DivNoNan": lambda x, y: torch.where(y == 0, 0, x / y),
    "SelectV2": torch.where,
    "CheckNumerics": lambda x: x,
}
for _type, _function in _PLAIN.items():
    KERNELS[_type] = functools.partial(_of_tensors, _function)


@_kernel("Cast")
def _cast(step: Step) -> torch.Tensor:
    if step.attrs["Truncate"]:
        raise NotImplementedError("PyTorch's casts round")
    x = step.tensor(0)
    return (x.real if x.is_complex() and not step.dtype.is_complex else x).to(torch_dtype(step.dtype))


@_kernel("Select")
def _select(step: Step) -> torch.Tensor:
    condition, x, y = map(step.tensor, range(3))
    return torch.where(condition[(..., *[None] * (x.ndim - condition.ndim))], x, y)


@_kernel("RandomUniform", "RandomStandardNormal")
def _draw(step: Step) -> torch.Tensor:
    draw = torch.rand if step.node.type == "RandomUniform" else torch.randn
    return draw(step.ints(0), dtype=torch_dtype(step.dtype), device=step.device)


@_kernel("Fill")
def _fill(step: Step) -> torch.Tensor:
    return step.tensor(1).expand(step.ints(0))


@_kernel("Range")
def _range(step: Step) -> torch.Tensor:
    bounds = (step.array(position).item() for position in range(3))
    return torch.arange(*bounds, dtype=torch_dtype(step.dtype), device=step.device)


@_kernel("BroadcastTo")
def _broadcast(step: Step) -> torch.Tensor:
    return step.tensor(0).expand(step.ints(1))


@_kernel("Reshape")
def _reshape(step: Step) -> torch.Tensor:
    return step.tensor(0).reshape(step.ints(1))


@_kernel("PadV2")
def _pad(step: Step) -> torch.Tensor:
    return functional.pad(step.tensor(0), step.array(1)[::-1].ravel().tolist(), value=step.array(2).item())


@_kernel("Max", "Min")
def _extreme(step: Step) -> torch.Tensor:
    x, axes = step.tensor(0), step.ints(1)
    return (
        (torch.amax if step.node.type == "Max" else torch.amin)(x, axes, step.attrs["keep_dims"])
        if axes
        else x
    )


@_kernel("ArgMax", "ArgMin")
def _extreme_index(step: Step) -> torch.Tensor:
    find = torch.argmax if step.node.type == "ArgMax" else torch.argmin
    return find(step.tensor(0), step.ints(1)[0]).to(torch_dtype(step.dtype))


@_kernel("TopKV2")
def _top_k(step: Step) -> list[torch.Tensor]:
    if not step.attrs["sorted"]:
        raise NotImplementedError("the order of sorted=False depends on the values")
    x, (count,) = step.tensor(0), step.ints(1)
    # The first of equal values must win. ONNX's TopK sees to that, and PyTorch's does not.
    values, indices = (
        x.topk(count) if torch.onnx.is_in_onnx_export() else x.sort(descending=True, stable=True)
    )
    return [part.narrow(-1, 0, count) for part in (values, indices.int())]


@_kernel("OneHot")
def _one_hot(step: Step) -> torch.Tensor:
    is_on = step.tensor(0)[..., None] == torch.arange(*step.ints(1), device=step.device)
    return torch.where(is_on, step.tensor(2), step.tensor(3)).movedim(-1, step.attrs["axis"])


@_kernel("GatherV2")
def _gather(step: Step) -> torch.Tensor:
    x, indices, count = step.tensor(0), step.tensor(1).long(), step.attrs["batch_dims"]
    axis, count = step.ints(2)[0] % x.ndim, count + indices.ndim * (count < 0)
    if not count:
        return x.index_select(axis, indices.flatten()).reshape(
            [*x.shape[:axis], *indices.shape, *x.shape[axis + 1 :]]
        )
    spread = indices.reshape(*x.shape[:count], *[1] * (axis - count), -1, *[1] * (x.ndim - axis - 1))
    picked = x.gather(axis, spread.expand(*x.shape[:axis], -1, *x.shape[axis + 1 :]))
    return picked.reshape(*x.shape[:axis], *indices.shape[count:], *x.shape[axis + 1 :])


@_kernel("ReverseSequence")
def _reverse_sequence(step: Step) -> torch.Tensor:
    axes = step.attrs["batch_dim"], step.attrs["seq_dim"]
    x, lengths = step.tensor(0).movedim(axes, (0, 1)), step.tensor(1).long()[:, None]
    places = torch.arange(x.shape[1], device=step.device)
    sources = torch.where(places < lengths, lengths - 1 - places, places)
    return x.gather(1, sources[(..., *[None] * (x.ndim - 2))].expand(x.shape)).movedim((0, 1), axes)


@_kernel("GatherNd")
def _gather_nd(step: Step) -> torch.Tensor:
    return step.tensor(0)[step.tensor(1).long().unbind(-1)]


def _channels_first(x: torch.Tensor, step: Step) -> torch.Tensor:
    return x.movedim(windows.channel_axis(step.attrs["data_format"]), 1)


def _restored(y: torch.Tensor, step: Step) -> torch.Tensor:
    return y.movedim(1, windows.channel_axis(step.attrs["data_format"]))


def _spatial(step: Step, name: str) -> list[int]:
    return list(windows.spatial(step.attrs[name], step.attrs["data_format"]))


def _margins(step: Step, sizes: Sequence[int], window: Sequence[int], dilations: Sequence[int]) -> list[int]:
    """The padding before and after each spatial axis, with the last axis first."""
    pairs = [(0, 0)] * len(sizes)
    if step.attrs["padding"] == "EXPLICIT":
        explicit = np.reshape(step.attrs["explicit_paddings"], (-1, 2)).tolist()
        pairs = list(windows.spatial(explicit, step.attrs["data_format"]))
    elif step.attrs["padding"] == "SAME":
        axes = zip(sizes, window, dilations, _spatial(step, "strides"))
        totals = [
            torch.sym_max((width - 1) * gap - (size - 1) % stride, 0) for size, width, gap, stride in axes
        ]
        pairs = [(total // 2, total - total // 2) for total in totals]
    return [amount for pair in reversed(pairs) for amount in pair]


def _padded(x: torch.Tensor, margins: list[int], value: float = 0) -> torch.Tensor:
    return x if all(type(n) is int and not n for n in margins) else functional.pad(x, margins, value=value)


@_kernel("Conv2D", "Conv3D", "DepthwiseConv2dNative")
def _convolve(step: Step) -> torch.Tensor:
    x, filter, dilations = _channels_first(step.tensor(0), step), step.tensor(1), _spatial(step, "dilations")
    if step.node.type == "DepthwiseConv2dNative":
        filter, dilations = filter.flatten(2)[:, :, None], [1, 1]  # 1.15 ignores its dilations.
    x = _padded(x, _margins(step, x.shape[2:], filter.shape[:-2], dilations))
    convolve = functional.conv2d if x.ndim == 4 else functional.conv3d
    weight, groups = filter.movedim((-1, -2), (0, 1)), x.shape[1] // filter.shape[-2]
    return _restored(convolve(x, weight, None, _spatial(step, "strides"), 0, dilations, groups), step)


@_kernel("Conv2DBackpropInput", "Conv3DBackpropInputV2")
def _convolve_transposed(step: Step) -> torch.Tensor:
    filter, x, dilations = step.tensor(1), _channels_first(step.tensor(2), step), _spatial(step, "dilations")
    sizes = windows.spatial(step.ints(0), step.attrs["data_format"])
    spread = functional.conv_transpose2d if x.ndim == 4 else functional.conv_transpose3d
    y = spread(x, filter.movedim((-1, -2), (0, 1)), None, _spatial(step, "strides"), dilation=dilations)
    # The last rows of the result may lie beyond every window.
    y = functional.pad(y, [n for stride in reversed(_spatial(step, "strides")) for n in (0, stride - 1)])
    before = _margins(step, sizes, filter.shape[:-2], dilations)[-2::-2]
    kept = (slice(start, start + size) for start, size in zip(before, sizes))
    return _restored(y[slice(None), slice(None), *kept], step)


@_kernel("MaxPool", "MaxPool3D", "AvgPool", "AvgPool3D")
def _pool(step: Step) -> torch.Tensor:
    x, window, strides = (
        _channels_first(step.tensor(0), step),
        _spatial(step, "ksize"),
        _spatial(step, "strides"),
    )
    if np.prod([*window, *strides]) != np.prod([*step.attrs["ksize"], *step.attrs["strides"]]):
        raise NotImplementedError("it pools over the channels or the batch")
    margins = _margins(step, x.shape[2:], window, [1] * len(window))
    if step.node.type.startswith("Max"):
        pool = functional.max_pool2d if x.ndim == 4 else functional.max_pool3d
        return _restored(pool(_padded(x, margins, step.dtype.min), window, strides), step)
    average = functional.avg_pool2d if x.ndim == 4 else functional.avg_pool3d
    y = average(padded := _padded(x, margins), window, strides)
    if padded is not x:  # The padding does not count.
        y = y / average(_padded(x.new_ones(1, 1, *x.shape[2:]), margins), window, strides)
    return _restored(y, step)


@_kernel("FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3")
def _batch_norm(step: Step) -> list[torch.Tensor]:
    x, scale, offset, mean, variance = _channels_first(step.tensor(0), step), *map(step.tensor, range(1, 5))
    reported = variance
    if step.attrs["is_training"]:
        variance, mean = torch.var_mean(x.float(), (0, 2, 3), correction=0)
        count = x.numel() // x.shape[1]
        reported = variance * count / torch.sym_max(count - 1, 1)
    y = functional.batch_norm(x, mean, variance, scale, offset, eps=step.attrs["epsilon"])
    return [_restored(y, step), mean, reported, mean, variance, variance]


@_kernel("ResizeBilinear", "ResizeNearestNeighbor", "ResizeBicubic", "ResizeArea")
def _resize(step: Step) -> torch.Tensor:
    """Each axis is resized by a matrix: what the op's own kernel makes of an identity matrix."""
    x, size = step.tensor(0), step.array(1)
    if not is_known(size) or any(isinstance(old, torch.SymInt) for old in x.shape[1:3]):
        raise NotImplementedError("the images' height and width must be fixed")
    for axis, new in zip((2, 1), size[::-1].tolist()):
        with _disable_current_modes():
            unit = np.eye(x.shape[axis], dtype=step.node.inputs[0].dtype.numpy)[None, :, None]
            matrix = evaluate(step.node, step.node.op, [unit, np.array([new, 1], np.int32)])[0][0, :, 0]
            # Of each row, only the few weights that are not zero.
            sources = np.argsort(matrix == 0, 1, "stable")[:, : np.count_nonzero(matrix, axis=1).max()]
            weights = np.take_along_axis(matrix, sources, 1).T.reshape(-1, new, *[1] * (3 - axis))
            taps = [
                [torch.tensor(part, device=step.device) for part in tap] for tap in zip(sources.T, weights)
            ]
        first, *others = (x.index_select(axis, source) for source, _ in taps)
        # The weights add up to one. Written so, an even area stays exactly even.
        x = sum(((part.float() - first) * tap[1] for part, tap in zip(others, taps[1:])), first)
    return x.to(torch_dtype(step.dtype))
