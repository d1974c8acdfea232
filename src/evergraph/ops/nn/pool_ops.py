"""The max and average pooling ops, in two and three dimensions, and their gradient ops."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch

from evergraph import errors, ops
from evergraph.graph import Dims, DType, Operation, Tensor, apply_op
from evergraph.ops.array.bounds import check_indices
from evergraph.ops.core import (
    PURE,
    UNDEFINED,
    Ints,
    Memory,
    define_op,
    known_dims,
    known_value,
    require,
    shape_of_input,
    with_rank,
)
from evergraph.ops.math.nonfinite import is_surely_finite, without_nan
from evergraph.ops.nn import windows

_aten = torch.ops.aten
_MAX = {4: _aten.max_pool2d_with_indices.default, 5: _aten.max_pool3d_with_indices.default}
_MAX_BACKWARD = _aten.max_pool2d_with_indices_backward.default
_TIE_IN_VOLUMES = 1e-5


class _Pooling(NamedTuple):
    """The attributes of a pooling op."""

    ksize: Sequence[int]
    strides: Sequence[int]
    padding: str
    data_format: str = "NHWC"

    @classmethod
    def of(cls, attrs: dict[str, Any], *window: Ints) -> _Pooling:
        """The V2 ops give the sizes and strides of the `window` as inputs."""
        ksize, strides = window or (attrs["ksize"], attrs["strides"])
        return cls(ksize, strides, attrs["padding"], attrs.get("data_format", "NHWC"))


class _Call(NamedTuple):
    """A pooling as torch takes it, with no padded copy of the input.

    Torch pads both ends alike. Where SAME wants one more cell at the end, rounding the output size up
    supplies it. At a stride of one nothing rounds, so both ends get that cell, and the first output
    along the axis is `surplus`.
    """

    window: Sequence[int]
    placement: windows.Placement
    padding: list[int]
    round_up: bool
    surplus: list[int]

    @property
    def arguments(self) -> tuple[Sequence[int], ...]:
        return self.window, self.placement.strides, self.padding

    def trim(self, pooled: torch.Tensor) -> torch.Tensor:
        return windows.crop_spatial(pooled, self.surplus, [0] * len(self.surplus))

    def untrim(self, grad: torch.Tensor) -> torch.Tensor:
        require(
            list(grad.shape[2:]) == self.placement.output,
            "Expected a gradient with spatial sizes {}, got {}",
            self.placement.output,
            grad.shape[2:],
        )
        return windows.pad_spatial(grad, self.surplus, [0] * len(self.surplus))


def _refuse_batch(ksize: Sequence[int], strides: Sequence[int], op: Operation | None = None) -> None:
    if ksize[0] != 1 or strides[0] != 1:
        raise errors.UnimplementedError(None, op, "Pooling is not yet supported on the batch dimension.")


def _check_windows(pools: list[Operation]) -> None:
    for op in pools:
        _refuse_batch(op.attrs["ksize"], op.attrs["strides"], op)


def _prepare(sizes: Sequence[int], pooling: _Pooling) -> _Call:
    ksize, strides, padding, data_format = pooling
    require(
        len(ksize) == len(strides) == len(data_format) and min(*ksize, *strides) > 0,
        "Sliding window ksize and strides must specify {} positive dimensions",
        len(data_format),
    )
    _refuse_batch(ksize, strides)
    if ksize[windows.channel_axis(data_format)] != 1:
        raise errors.UnimplementedError.of("Only the forward pass of MaxPool can pool the depth dimension.")
    window = windows.spatial(ksize, data_format)
    placement = windows.place(sizes, window, strides, padding, data_format)
    surplus = [int(s == 1 and a > b) for s, b, a in zip(placement.strides, placement.before, placement.after)]
    return _Call(
        window, placement, list(map(sum, zip(placement.before, surplus))), padding == "SAME", surplus
    )


def _empty_result(x: torch.Tensor, call: _Call) -> torch.Tensor | None:
    shape = (*x.shape[:2], *call.placement.output)
    return x.new_zeros(shape) if 0 in shape else None


def _torch_maxima(x: torch.Tensor, call: _Call) -> tuple[torch.Tensor, torch.Tensor]:
    """The untrimmed maxima, and where in its plane each was found."""
    if (empty := _empty_result(x, call)) is not None:
        empty = call.untrim(empty)
        return empty, empty.long()
    # Torch counts positions in integers as narrow as the values.
    wide = x if x.is_floating_point() else x.long()
    values, winners = _MAX[x.ndim](wide, *call.arguments, call.placement.dilations, call.round_up)
    return values if wide is x else values.to(x.dtype), winners


def _picked(x: torch.Tensor, positions: torch.Tensor) -> torch.Tensor:
    return x.flatten(2).gather(2, positions.flatten(2)).reshape(positions.shape)


def _unless_first_is_nan(best: torch.Tensor, x: torch.Tensor, call: _Call) -> torch.Tensor:
    first = _torch_maxima(torch.zeros_like(x[:1, :1]), call)[1].expand_as(best)
    return torch.where(_picked(x, first).isnan(), first, best)


def _maxima(x: torch.Tensor, call: _Call) -> tuple[torch.Tensor, torch.Tensor]:
    """The search behind gradients and argmax, in which NaN wins only as a window's first cell."""
    if is_surely_finite(x):
        return _torch_maxima(x, call)
    winners = _unless_first_is_nan(_torch_maxima(without_nan(x, -math.inf), call)[1], x, call)
    return _picked(x, winners), winners


def _max_over_depth(x: torch.Tensor, pooling: _Pooling) -> torch.Tensor:
    axis = windows.channel_axis(pooling.data_format)
    size = pooling.ksize[axis]
    if max(windows.spatial(pooling.ksize, pooling.data_format)) > 1:
        raise errors.UnimplementedError.of(
            "MaxPooling supports exactly one of pooling across depth or pooling across width/height."
        )
    if pooling.strides[axis] != size or x.shape[axis] % size:
        raise errors.UnimplementedError.of(
            "Depthwise max pooling requires the depth window to equal the depth stride and to evenly divide "
            f"the input depth, got {size}, {pooling.strides[axis]} and {x.shape[axis]}."
        )
    return without_nan(x, -math.inf).unfold(axis, size, size).amax(-1)


def _max_pool(x: torch.Tensor, call: _Call, dtype: DType) -> tuple[torch.Tensor, torch.Tensor | None]:
    """The maxima, and their untrimmed places unless a NaN on a CPU makes those of the gradient differ."""
    lowest = float(dtype.min) if x.ndim == 4 and x.is_floating_point() else -math.inf
    values, winners = _torch_maxima(x if x.is_cpu else without_nan(x, lowest), call)
    if x.is_cpu and not is_surely_finite(values):
        return call.trim(_torch_maxima(without_nan(x, lowest), call)[0]), None
    return call.trim(values), winners


def max_pool_kernel(input: torch.Tensor, *window: Ints, **attrs: Any) -> torch.Tensor:
    pooling = _Pooling.of(attrs, *window)
    if pooling.ksize[windows.channel_axis(pooling.data_format)] > 1:
        return _max_over_depth(input, pooling)
    x = windows.torch_layout(input, pooling.data_format)
    values, _ = _max_pool(x, _prepare(x.shape[2:], pooling), attrs["T"])
    return windows.op_layout(values, pooling.data_format)


def max_pool_with_winners(input: torch.Tensor, **attrs: Any) -> tuple[torch.Tensor, torch.Tensor]:
    """`MaxPool` of float images, and what spares `max_pool_grad_from_winners` a second search."""
    pooling = _Pooling.of(attrs)
    x = windows.torch_layout(input, pooling.data_format)
    call = _prepare(x.shape[2:], pooling)
    values, winners = _max_pool(x, call, attrs["T"])
    if winners is None:
        winners = _maxima(x, call)[1]
    elif not x.is_cpu and winners.numel():  # A GPU cannot tell without waiting that there is no NaN.
        winners = _unless_first_is_nan(winners, x, call)
    return windows.op_layout(values, pooling.data_format), winners


def _to_every_tie(x: torch.Tensor, maxima: torch.Tensor, grad: torch.Tensor, call: _Call) -> torch.Tensor:
    """In three dimensions, every cell that is close to its window's maximum gets the whole gradient."""
    strides, _, before, after, counts = call.placement
    padded = windows.pad_spatial(x, before, after, math.nan)
    result = torch.zeros_like(padded)
    for offsets in itertools.product(*map(range, call.window)):
        cells = (
            slice(None),
            slice(None),
            *(slice(o, o + n * s, s) for o, n, s in zip(offsets, counts, strides)),
        )
        result[cells] += grad * ((padded[cells] - maxima).abs_() < _TIE_IN_VOLUMES)
    return windows.crop_spatial(result, before, after)


def max_pool_grad_from_winners(
    input: torch.Tensor, winners: torch.Tensor | None, grad: torch.Tensor, *window: Ints, **attrs: Any
) -> torch.Tensor:
    """`MaxPoolGrad` of images. Without `winners`, it searches the windows again."""
    pooling = _Pooling.of(attrs, *window)
    if not grad.numel():
        return torch.zeros_like(input)
    x = windows.torch_layout(input, pooling.data_format)
    call = _prepare(x.shape[2:], pooling)
    grad = call.untrim(windows.torch_layout(grad, pooling.data_format))
    grad, x, winners = windows.for_gradient(grad, x, _maxima(x, call)[1] if winners is None else winners)
    result = _MAX_BACKWARD(grad, x, *call.arguments, call.placement.dilations, call.round_up, winners)
    return windows.op_layout(result, pooling.data_format)


def _max_pool_grad_kernel(
    input: torch.Tensor, output: torch.Tensor, grad: torch.Tensor, *window: Ints, **attrs: Any
) -> torch.Tensor:
    if input.ndim != 5 or not grad.numel():
        return max_pool_grad_from_winners(input, None, grad, *window, **attrs)
    pooling = _Pooling.of(attrs, *window)
    x, output, grad = (windows.torch_layout(each, pooling.data_format) for each in (input, output, grad))
    result = _to_every_tie(x, output, grad, _prepare(x.shape[2:], pooling))
    return windows.op_layout(result, pooling.data_format)


def _max_pool_grad_grad_kernel(
    input: torch.Tensor, output: torch.Tensor, grad: torch.Tensor, *window: Ints, **attrs: Any
) -> torch.Tensor:
    pooling = _Pooling.of(attrs, *window)
    x = windows.torch_layout(input, pooling.data_format)
    call = _prepare(x.shape[2:], pooling)
    winners = call.trim(_maxima(x, call)[1])
    return windows.op_layout(
        _picked(windows.torch_layout(grad, pooling.data_format), winners), pooling.data_format
    )


def pooled_shape(op: Operation) -> Dims:
    """The static shape of the first output of a pooling op."""
    attrs = dict(op.attrs)
    data_format = attrs.get("data_format", "NHWC")
    if data_format == "NCHW_VECT_C":
        raise ValueError("The data format NCHW_VECT_C is not supported; use NHWC or NCHW")
    dims = with_rank(op.inputs[0].dims, len(data_format))
    if "ksize" not in attrs:
        ksize, strides = map(known_value, op.inputs[1:])
        if ksize is None or strides is None:
            return None
        attrs.update(ksize=ksize.tolist(), strides=strides.tolist())
    ksize, axis = attrs["ksize"], windows.channel_axis(data_format)
    if len(ksize) != len(dims):
        raise ValueError(f"The ksize attribute must contain {len(dims)} values, but got: {len(ksize)}")
    sizes = windows.static_output_sizes(
        windows.spatial(dims, data_format), windows.spatial(ksize, data_format), attrs
    )
    depth = dims[axis]
    if depth is not None and ksize[axis] > 1:
        depth //= attrs["strides"][axis]
    return tuple(windows.arrange(dims[0], sizes, depth, data_format))


def _sibling(op: Operation, op_type: str, *inputs: Tensor) -> Tensor:
    attrs = {
        name: op.attrs[name] for name in (*_Pooling._fields, "include_batch_in_index") if name in op.attrs
    }
    return apply_op(op_type, list(inputs), **attrs)


def _define_max_pool(forward: str, backward: str, twice: str, window_inputs: int = 0) -> None:
    """Given the winners, `backward` scatters and `twice` gathers, so each is the other's gradient."""

    def forward_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
        x, *window = op.inputs
        return [_sibling(op, backward, x, op.outputs[0], grad, *window), *[None] * window_inputs]

    def transposed_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
        x, y, _, *window = op.inputs
        zeros = [ops.zeros(ops.shape(each), each.dtype) for each in (x, y)]
        routed = _sibling(op, twice if op.type == backward else backward, x, y, grad, *window)
        return [*zeros, routed, *[None] * window_inputs]

    define_op(forward, shape=pooled_shape, gradient=forward_gradient, effects=PURE)(max_pool_kernel)
    define_op(
        backward, shape=shape_of_input(0), gradient=transposed_gradient, effects=PURE, memory=Memory.NEW
    )(_max_pool_grad_kernel)
    define_op(twice, shape=shape_of_input(1), gradient=transposed_gradient, effects=PURE)(
        _max_pool_grad_grad_kernel
    )


_define_max_pool("MaxPool", "MaxPoolGrad", "MaxPoolGradGrad")
_define_max_pool("MaxPoolV2", "MaxPoolGradV2", "MaxPoolGradGradV2", window_inputs=2)
_define_max_pool("MaxPool3D", "MaxPool3DGrad", "MaxPool3DGradGrad")


def _argmax_gradient(op: Operation, grad: Tensor, _: Tensor | None) -> list[Tensor | None]:
    return [_sibling(op, "MaxPoolGradWithArgmax", op.inputs[0], grad, op.outputs[1])]


def _image_offsets(input: torch.Tensor) -> torch.Tensor:
    return torch.arange(len(input), device=input.device).view(-1, 1, 1, 1) * input.shape[1:].numel()


@define_op(
    "MaxPoolWithArgmax", shape=lambda op: [pooled_shape(op)] * 2, gradient=_argmax_gradient, effects=PURE
)
def _max_pool_with_argmax_kernel(
    input: torch.Tensor,
    *,
    ksize: list[int],
    strides: list[int],
    padding: str,
    include_batch_in_index: bool,
    Targmax: torch.dtype,
) -> tuple[torch.Tensor, torch.Tensor]:
    x = windows.torch_layout(input, "NHWC")
    call = _prepare(x.shape[2:], _Pooling(ksize, strides, padding))
    values, winners = (windows.op_layout(call.trim(part), "NHWC") for part in _maxima(x, call))
    depth = input.shape[-1]
    argmax = winners * depth + torch.arange(depth, device=input.device)
    if include_batch_in_index:
        argmax += _image_offsets(input)
    return values, argmax.to(Targmax)


def _flat_positions(input: torch.Tensor, argmax: torch.Tensor, include_batch_in_index: bool) -> torch.Tensor:
    positions = (argmax if include_batch_in_index else argmax + _image_offsets(input)).flatten()
    if not positions.is_cpu:  # There torch's own check would end the process.
        check_indices(positions, input.numel(), "argmax")
    return positions


@define_op("MaxPoolGradWithArgmax", shape=shape_of_input(0), gradient=UNDEFINED, effects=PURE)
def _argmax_grad_kernel(
    input: torch.Tensor, grad: torch.Tensor, argmax: torch.Tensor, *, include_batch_in_index: bool
) -> torch.Tensor:
    positions = _flat_positions(input, argmax, include_batch_in_index)
    return grad.new_zeros(input.numel()).index_add_(0, positions, grad.flatten()).view(input.shape)


@define_op("MaxPoolGradGradWithArgmax", shape=shape_of_input(2), gradient=UNDEFINED, effects=PURE)
def _argmax_grad_grad_kernel(
    input: torch.Tensor, grad: torch.Tensor, argmax: torch.Tensor, *, include_batch_in_index: bool
) -> torch.Tensor:
    positions = _flat_positions(input, argmax, include_batch_in_index)
    return grad.flatten().index_select(0, positions).view(argmax.shape)


def _sum_volumes(x: torch.Tensor, call: _Call) -> torch.Tensor:
    # Torch's 3-D pool refuses an input that is smaller than the window before its own padding.
    padded = windows.pad_spatial(x, call.placement.before, call.placement.after)
    return _aten.avg_pool3d(padded, call.window, call.placement.strides, divisor_override=1)


def avg_pool_kernel(value: torch.Tensor, **attrs: Any) -> torch.Tensor:
    pooling = _Pooling.of(attrs)
    x = windows.torch_layout(value, pooling.data_format)
    call = _prepare(x.shape[2:], pooling)
    if (empty := _empty_result(x, call)) is not None:
        result = empty
    elif x.ndim == 4:
        result = call.trim(_aten.avg_pool2d.default(x, *call.arguments, call.round_up, False))
    else:
        result = _sum_volumes(x, call) / _sum_volumes(x.new_ones(1, *x.shape[2:]), call)
    return windows.op_layout(result, pooling.data_format)


def _avg_pool_grad_kernel(shape: Ints, grad: torch.Tensor, **attrs: Any) -> torch.Tensor:
    pooling = _Pooling.of(attrs)
    if not grad.numel():
        return grad.new_zeros(shape)
    sizes = windows.spatial(shape, pooling.data_format)
    call = _prepare(sizes, pooling)
    grad = windows.torch_layout(grad, pooling.data_format)
    if grad.ndim == 4:
        # With channels last, this gradient is wrong on CUDA (pytorch#188344) and on MPS (pytorch#175190).
        x = windows.stand_in(grad, (*grad.shape[:2], *sizes), pooling.data_format if grad.is_cpu else "NCHW")
        grad = call.untrim(grad) if grad.is_cpu else call.untrim(grad).contiguous()
        result = _aten.avg_pool2d_backward.default(grad, x, *call.arguments, call.round_up, False, None)
    else:
        strides, _, before, after, _ = call.placement
        padded = grad.new_empty(*grad.shape[:2], *map(sum, zip(sizes, before, after)))
        (shares,) = windows.for_gradient(grad / _sum_volumes(grad.new_ones(1, *sizes), call))
        spread = _aten.avg_pool3d_backward(shares, padded, call.window, strides, [0] * 3, False, True, 1)
        result = windows.crop_spatial(spread, before, after)
    return windows.op_layout(result, pooling.data_format)


def _define_avg_pool(forward: str, backward: str, rank: int) -> None:
    def forward_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
        return [_sibling(op, backward, ops.shape(op.inputs[0]), grad)]

    def backward_shape(op: Operation) -> Dims:
        return with_rank(known_dims(op.inputs[0]), rank)

    def backward_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
        return [ops.stop_gradient(op.inputs[0]), _sibling(op, forward, grad)]

    define_op(forward, shape=pooled_shape, gradient=forward_gradient, effects=PURE, check=_check_windows)(
        avg_pool_kernel
    )
    define_op(backward, shape=backward_shape, gradient=backward_gradient, effects=PURE)(_avg_pool_grad_kernel)


_define_avg_pool("AvgPool", "AvgPoolGrad", 4)
_define_avg_pool("AvgPool3D", "AvgPool3DGrad", 5)
