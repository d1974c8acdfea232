"""Convolutions and pooling."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, dtypes
from evergraph.ops.nn.windows import AxisValues, for_every_axis
from evergraph.v2.naming import named_after
from evergraph.v2.random import op_seeds


def conv1d(
    input: TensorLike,
    filters: TensorLike,
    stride: AxisValues,
    padding: str,
    data_format: str = "NWC",
    dilations: AxisValues = None,
    name: str | None = None,
) -> Tensor:
    return ops.conv1d(input, filters, stride, padding, True, data_format, name, dilations=dilations)


def conv2d(
    input: TensorLike,
    filters: TensorLike,
    strides: AxisValues,
    padding: Any,
    data_format: str = "NHWC",
    dilations: AxisValues = None,
    name: str | None = None,
) -> Tensor:
    return ops.conv2d(input, filters, strides, padding, True, data_format, dilations, name)


def conv3d(
    input: TensorLike,
    filters: TensorLike,
    strides: Sequence[int],
    padding: str,
    data_format: str = "NDHWC",
    dilations: Sequence[int] | None = None,
    name: str | None = None,
) -> Tensor:
    rates = [1] * 5 if dilations is None else dilations
    return ops.conv3d(input, filters, strides, padding, data_format, rates, name)


def _transposed(original: Callable[..., Tensor], channels_last: str) -> Callable[..., Tensor]:
    @named_after(original)
    def convolve(
        input: TensorLike,
        filters: TensorLike,
        output_shape: TensorLike,
        strides: AxisValues,
        padding: str = "SAME",
        data_format: str = channels_last,
        dilations: AxisValues = None,
        name: str | None = None,
    ) -> Tensor:
        return original(
            input, filters, output_shape, strides, padding, data_format, name, dilations=dilations
        )

    return convolve


conv2d_transpose = _transposed(ops.conv2d_transpose, "NHWC")
conv3d_transpose = _transposed(ops.conv3d_transpose, "NDHWC")


def convolution(
    input: TensorLike,
    filters: TensorLike,
    strides: AxisValues = None,
    padding: str = "VALID",
    data_format: str | None = None,
    dilations: AxisValues = None,
    name: str | None = None,
) -> Tensor:
    return ops.convolution(input, filters, padding, strides, dilations, name, data_format)


def depthwise_conv2d(
    input: TensorLike,
    filter: TensorLike,
    strides: Sequence[int],
    padding: str,
    data_format: str | None = None,
    dilations: Sequence[int] | None = None,
    name: str | None = None,
) -> Tensor:
    return ops.depthwise_conv2d(input, filter, strides, padding, dilations, name, data_format)


def separable_conv2d(
    input: TensorLike,
    depthwise_filter: TensorLike,
    pointwise_filter: TensorLike,
    strides: Sequence[int],
    padding: str,
    data_format: str | None = None,
    dilations: Sequence[int] | None = None,
    name: str | None = None,
) -> Tensor:
    return ops.separable_conv2d(
        input, depthwise_filter, pointwise_filter, strides, padding, dilations, name, data_format
    )


def _require_channels_last(data_format: str) -> None:
    if data_format != "NHWC":
        raise ValueError(f"Data formats other than NHWC are not yet supported, got {data_format!r}.")


def dilation2d(
    input: TensorLike,
    filters: TensorLike,
    strides: Sequence[int],
    padding: str,
    data_format: str,
    dilations: Sequence[int],
    name: str | None = None,
) -> Tensor:
    _require_channels_last(data_format)
    return ops.dilation2d(input, filters, strides, dilations, padding, name)


def erosion2d(
    value: TensorLike,
    filters: TensorLike,
    strides: Sequence[int],
    padding: str,
    data_format: str,
    dilations: Sequence[int],
    name: str | None = None,
) -> Tensor:
    _require_channels_last(data_format)
    return ops.erosion2d(value, filters, strides, dilations, padding, name)


def pool(
    input: TensorLike,
    window_shape: Sequence[int],
    pooling_type: str,
    strides: Sequence[int] | None = None,
    padding: str = "VALID",
    data_format: str | None = None,
    dilations: Sequence[int] | None = None,
    name: str | None = None,
) -> Tensor:
    return ops.pool(input, window_shape, pooling_type, padding, dilations, strides, name, data_format)


def avg_pool2d(
    input: TensorLike,
    ksize: AxisValues,
    strides: AxisValues,
    padding: str,
    data_format: str = "NHWC",
    name: str | None = None,
) -> Tensor:
    return ops.avg_pool(input, ksize, strides, padding, data_format, name or "AvgPool2D")


def max_pool_with_argmax(
    input: TensorLike,
    ksize: AxisValues,
    strides: AxisValues,
    padding: str,
    data_format: str = "NHWC",
    output_dtype: Any = dtypes.int64,
    include_batch_in_index: bool = False,
    name: str | None = None,
) -> Any:
    window = for_every_axis(ksize, 2, "NHWC", "ksize"), for_every_axis(strides, 2, "NHWC", "strides")
    return ops.max_pool_with_argmax(
        input, *window, padding, data_format, None, name, output_dtype, include_batch_in_index
    )


def fractional_avg_pool(
    value: TensorLike,
    pooling_ratio: Sequence[float],
    pseudo_random: bool = False,
    overlapping: bool = False,
    seed: int = 0,
    name: str | None = None,
) -> Any:
    """With a seed other than 0, every run has the same cells."""
    return ops.fractional_avg_pool(
        value, pooling_ratio, pseudo_random, overlapping, seed != 0, *op_seeds(seed), name
    )


def fractional_max_pool(
    value: TensorLike,
    pooling_ratio: Any,
    pseudo_random: bool = False,
    overlapping: bool = False,
    seed: int = 0,
    name: str | None = None,
) -> Any:
    """With a seed other than 0, every run has the same cells. One ratio or two stand for height and width."""
    ratios: Any = for_every_axis(pooling_ratio, 2, "NHWC", "pooling_ratio")
    return ops.fractional_max_pool(
        value, ratios, pseudo_random, overlapping, seed != 0, *op_seeds(seed), name
    )
