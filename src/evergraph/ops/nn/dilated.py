"""Convolutions that get their dilation by moving space into the batch: atrous, depthwise and N-d."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from evergraph import ops
from evergraph.graph import (
    Tensor,
    TensorLike,
    as_dims,
    convert_to_tensor,
    dtypes,
    name_scope,
    renamed,
    static_value,
)
from evergraph.ops.core import with_rank
from evergraph.ops.nn import windows
from evergraph.ops.nn.convolutions import conv1d, conv2d, conv3d, depthwise_conv2d_native
from evergraph.ops.nn.windows import AxisValues


class _Dilation:
    """Runs an undilated op as a dilated one. Its constants are made once, however often it is applied."""

    def __init__(
        self,
        rate: TensorLike,
        padding: str,
        filter_shape: TensorLike,
        data_format: str | None,
        axes: Iterable[int] | None = None,
    ) -> None:
        self.rate = convert_to_tensor(rate, dtypes.int32, name="dilation_rate")
        (count,) = with_rank(self.rate.dims, 1)
        rates = static_value(self.rate)
        if count is None or rates is None:
            raise ValueError("dilation_rate must be known when the graph is built")
        if (rates < 1).any():
            raise ValueError(f"dilation_rate must be positive, got {rates.tolist()}")
        first = windows.height_axis(data_format)
        self.axes = list(range(first, first + count) if axes is None else map(int, axes))
        if self.axes != sorted(set(self.axes)) or min(self.axes) < 1:
            raise ValueError(f"spatial_dims must be an increasing sequence of positive integers: {self.axes}")
        self.rates, self.padding = rates, padding
        self.dilates = bool((rates > 1).any())
        self.base_paddings = self._base_paddings(filter_shape) if self.dilates else None

    def _base_paddings(self, filter_shape: TensorLike) -> TensorLike:
        if self.padding == "VALID":
            return np.zeros([len(self.axes), 2], np.int32)
        if self.padding != "SAME":
            raise ValueError(f"Invalid padding method {self.padding!r}")
        if filter_shape is None:
            raise ValueError("filter_shape must be specified for SAME padding")
        filter_shape = convert_to_tensor(filter_shape, name="filter_shape")
        known = static_value(filter_shape)
        total = ((filter_shape if known is None else known)[: len(self.axes)] - 1) * self.rates
        before = total // 2
        if known is None:
            return ops.stack([before, total - before], axis=1)
        return ops.stack(np.stack([before, total - before], axis=1))

    def _from_axis_one(self, values: Tensor, fill: int) -> TensorLike:
        """Spread rows for the spatial axes over all axes after the batch, as SpaceToBatchND takes them."""
        filler = np.full([1, 2] if values.rank == 2 else [1], fill, np.int32)
        known = static_value(values)
        runs: list[TensorLike] = []
        start = 0
        for axis in range(1, self.axes[-1] + 1):
            if axis not in self.axes:
                runs.append(filler)
            elif axis + 1 not in self.axes:
                stop = self.axes.index(axis) + 1
                runs.append((values if known is None else known)[start:stop])
                start = stop
        return ops.concat(runs, 0) if known is None else np.concatenate(runs)

    def apply(self, input: Tensor, undilated: Callable[[Tensor, str], Tensor]) -> Tensor:
        """Call `undilated(input, padding)`, on the interleaved grids of the input if there is dilation."""
        if not self.dilates:
            return undilated(input, self.padding)
        input = convert_to_tensor(input)
        if input.rank is not None and input.rank <= self.axes[-1]:
            raise ValueError(f"input tensor must have rank {self.axes[-1] + 1} at least, got {input.shape}")
        sizes: TensorLike = [None if input.dims is None else input.dims[axis] for axis in self.axes]
        if None in sizes:
            shape = ops.shape(input)
            sizes = ops.stack([shape[axis] for axis in self.axes])
        paddings, crops = ops.required_space_to_batch_paddings(sizes, self.rate, self.base_paddings)
        block = self._from_axis_one(self.rate, 1)
        paddings, crops = self._from_axis_one(paddings, 0), self._from_axis_one(crops, 0)
        result = undilated(ops.space_to_batch_nd(input, block, paddings), "VALID")
        return ops.batch_to_space_nd(result, block, crops)


def with_space_to_batch(
    input: TensorLike,
    dilation_rate: TensorLike,
    padding: str,
    op: Callable[[Tensor, int, str], Tensor],
    filter_shape: TensorLike = None,
    spatial_dims: Sequence[int] | None = None,
    data_format: str | None = None,
) -> Tensor:
    """Dilate the sliding-window function `op(input, number of spatial axes, padding)`."""
    input = convert_to_tensor(input, name="input")
    dilation = _Dilation(dilation_rate, padding, filter_shape, data_format, spatial_dims)
    return dilation.apply(input, lambda x, padding: op(x, len(dilation.axes), padding))


def strides_and_rates(
    count: int, strides: Sequence[int] | None, rates: Sequence[int] | None
) -> tuple[list[int], list[int]]:
    """Check and fill in one stride and one dilation rate for each spatial axis."""
    strides, rates = ([1] * count if given is None else list(given) for given in (strides, rates))
    for what, values in (("dilation_rate", rates), ("strides", strides)):
        if len(values) != count:
            raise ValueError(f"len({what})={len(values)} but should be {count}")
        if min(values) < 1:
            raise ValueError(f"all values of {what} must be positive, got {values}")
    if max(strides) > 1 and max(rates) > 1:
        raise ValueError("strides > 1 not supported in conjunction with dilation_rate > 1")
    return list(strides), list(rates)


def _spatial_count(*ranks: int | None) -> int:
    rank = next((rank for rank in ranks if rank is not None), None)
    if rank is None:
        raise ValueError("rank of input or filter must be known")
    if not 3 <= rank <= 5:
        raise ValueError(f"Input tensor must be of rank 3, 4 or 5 but was {rank}.")
    return rank - 2


def _undilated(
    input: Tensor,
    filter: TensorLike,
    strides: list[int],
    padding: str,
    data_format: str | None,
    name: str | None,
) -> Tensor:
    if len(strides) == 1:
        return conv1d(input, filter, strides, padding, data_format=data_format, name=name)
    builder: Any = conv2d if len(strides) == 2 else conv3d
    strides = windows.arrange(1, strides, 1, data_format)
    return builder(input, filter, strides, padding, data_format=data_format, name=name)


class Convolution:
    """`convolution` for fixed shapes: layers make one when they are built, and call it for each input."""

    def __init__(
        self,
        input_shape: Any,
        filter_shape: Any,
        padding: str,
        strides: Sequence[int] | None = None,
        dilation_rate: Sequence[int] | None = None,
        name: str | None = None,
        data_format: str | None = None,
    ) -> None:
        shapes = as_dims(input_shape), as_dims(filter_shape)
        count = _spatial_count(*(None if dims is None else len(dims) for dims in shapes))
        input_dims, filter_dims = (with_rank(dims, count + 2) for dims in shapes)
        depth, filter_depth = input_dims[windows.channel_axis(data_format)], filter_dims[-2]
        if None not in (depth, filter_depth) and depth != filter_depth:
            raise ValueError(
                "number of input channels does not match corresponding dimension of filter, "
                f"{depth} != {filter_depth}"
            )
        self.strides, self._rates = strides_and_rates(count, strides, dilation_rate)
        self.padding, self.name, self.data_format = padding, name, data_format
        must_wait = None in filter_dims and padding == "SAME" and max(self._rates) > 1
        self._dilation = None if must_wait else self._dilation_for(list(filter_dims))

    def _dilation_for(self, filter_shape: TensorLike) -> _Dilation:
        return _Dilation(self._rates, self.padding, filter_shape, self.data_format)

    def __call__(self, inp: Tensor, filter: TensorLike) -> Tensor:
        dilation = self._dilation or self._dilation_for(ops.shape(filter))
        return dilation.apply(
            inp, lambda x, padding: _undilated(x, filter, self.strides, padding, self.data_format, self.name)
        )


def convolution(
    input: TensorLike,
    filter: TensorLike,
    padding: str,
    strides: AxisValues = None,
    dilation_rate: AxisValues = None,
    name: str | None = None,
    data_format: str | None = None,
    filters: TensorLike = None,
    dilations: AxisValues = None,
) -> Tensor:
    """Correlate in one, two or three dimensions, with strides or with dilation."""
    filter = renamed("filters", filters, "filter", filter)
    dilation_rate = renamed("dilations", dilations, "dilation_rate", dilation_rate)
    with name_scope(name, "convolution", [input, filter]) as scope:
        input = convert_to_tensor(input, name="input")
        filter = convert_to_tensor(filter, name="filter", preferred_dtype=input.dtype.base_dtype)
        count = _spatial_count(input.rank, filter.rank)
        steps, rates = (
            list(windows.spatial(windows.for_every_axis(values, count, data_format, what), data_format))
            for what, values in (("strides", strides), ("dilations", dilation_rate))
        )
        if set(rates) == {1}:
            return _undilated(input, filter, steps, padding, data_format, scope)
        return Convolution(input.shape, filter.shape, padding, steps, rates, scope, data_format)(
            input, filter
        )


def atrous_conv2d(
    value: TensorLike, filters: TensorLike, rate: AxisValues, padding: str, name: str | None = None
) -> Tensor:
    """`conv2d` with the filter's taps `rate` cells apart."""
    return convolution(value, filters, padding, dilation_rate=rate, name=name)


def _depthwise(
    input: TensorLike,
    filter: Tensor,
    strides: Sequence[int],
    padding: str,
    rate: Sequence[int] | None,
    data_format: str | None,
    name: str,
) -> Tensor:
    def undilated(x: Tensor, _: int, padding: str) -> Tensor:
        return depthwise_conv2d_native(x, filter, strides, padding, data_format, name=name)

    rate = [1, 1] if rate is None else rate
    return with_space_to_batch(input, rate, padding, undilated, ops.shape(filter), data_format=data_format)


def depthwise_conv2d(
    input: TensorLike,
    filter: TensorLike,
    strides: Sequence[int],
    padding: str,
    rate: Sequence[int] | None = None,
    name: str | None = None,
    data_format: str | None = None,
    dilations: Sequence[int] | None = None,
) -> Tensor:
    """Filter each channel by itself. Filter `q` of channel `k` gives output channel `k * multiplier + q`."""
    rate = renamed("dilations", dilations, "rate", rate)
    with name_scope(name, "depthwise", [input, filter]) as scope:
        input, filter = (
            convert_to_tensor(input, name="tensor_in"),
            convert_to_tensor(filter, name="filter_in"),
        )
        return _depthwise(input, filter, strides, padding, rate, data_format, scope)


def separable_conv2d(
    input: TensorLike,
    depthwise_filter: TensorLike,
    pointwise_filter: TensorLike,
    strides: Sequence[int],
    padding: str,
    rate: Sequence[int] | None = None,
    name: str | None = None,
    data_format: str | None = None,
    dilations: Sequence[int] | None = None,
) -> Tensor:
    """A depthwise convolution, then a 1x1 convolution that mixes the channels."""
    rate = renamed("dilations", dilations, "rate", rate)
    with name_scope(name, "separable_conv2d", [input, depthwise_filter, pointwise_filter]) as scope:
        input = convert_to_tensor(input, name="tensor_in")
        depthwise_filter = convert_to_tensor(depthwise_filter, name="depthwise_filter")
        pointwise_filter = convert_to_tensor(pointwise_filter, name="pointwise_filter")
        pointwise_filter.shape.assert_is_compatible_with([1, 1, None, None])
        filtered = _depthwise(input, depthwise_filter, strides, padding, rate, data_format, "depthwise")
        return conv2d(filtered, pointwise_filter, 1, "VALID", data_format=data_format, name=scope)
