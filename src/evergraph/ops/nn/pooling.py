"""Builders for max and average pooling in one to three dimensions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from evergraph import ops
from evergraph.graph import DType, Tensor, TensorLike, apply_op, convert_to_tensor, name_scope, renamed
from evergraph.ops.nn import pool_ops, windows  # noqa: F401 (pool_ops defines the ops)
from evergraph.ops.nn.dilated import strides_and_rates, with_space_to_batch
from evergraph.ops.nn.windows import AxisValues

_DEFAULT_NAMES = {
    "MaxPool": ("MaxPool1d", "MaxPool", "MaxPool3D"),
    "AvgPool": ("AvgPool1D", "AvgPool", "AvgPool3D"),
}


def _pool(
    kind: str,
    count: int,
    input: TensorLike,
    ksize: AxisValues,
    strides: AxisValues,
    padding: str,
    data_format: str | None,
    name: str | None,
) -> Tensor:
    """Pool over `count` spatial axes; `kind` is the type of the 2-D op."""
    with name_scope(name, _DEFAULT_NAMES[kind][count - 1], [input]) as scope:
        if count == 1:
            planar, axis = windows.planar_format(data_format), windows.height_axis(data_format)
            window = windows.as_planar(ksize, planar, "ksize"), windows.as_planar(strides, planar, "strides")
            return ops.squeeze(
                _pool(kind, 2, ops.expand_dims(input, axis), *window, padding, planar, scope), [axis]
            )
        ksize = windows.for_every_axis(ksize, count, data_format, "ksize")
        if 0 in ksize:
            raise ValueError(f"ksize cannot be zero, got {ksize}")
        strides = windows.for_every_axis(strides, count, data_format, "strides")
        op_type = kind if count == 2 else f"{kind}3D"
        return apply_op(
            op_type,
            [input],
            name=scope,
            ksize=ksize,
            strides=strides,
            padding=padding,
            data_format=data_format,
        )


def _spatial_count(input: TensorLike, data_format: str | None) -> int:
    rank = len(input.shape) if data_format is None else len(data_format)
    if not 3 <= rank <= 5:
        raise ValueError(f"Input tensor must be of rank 3, 4 or 5 but was {rank}.")
    return rank - 2


def max_pool(
    value: TensorLike,
    ksize: AxisValues,
    strides: AxisValues,
    padding: str,
    data_format: str | None = "NHWC",
    name: str | None = None,
    input: TensorLike = None,
) -> Tensor:
    """The maximum of each window of an image. Padding never wins, and a tie goes to the first cell.

    Args:
        value, input: The images, in either spelling.
        ksize, strides: One size, one for the height and one for the width, or one for each axis.
        padding: "SAME" or "VALID".
        data_format: "NHWC" or "NCHW".
    """
    input = renamed("input", input, "value", value)
    return _pool("MaxPool", 2, input, ksize, strides, padding, data_format, name)


def max_pool1d(
    input: TensorLike,
    ksize: AxisValues,
    strides: AxisValues,
    padding: str,
    data_format: str | None = "NWC",
    name: str | None = None,
) -> Tensor:
    """`max_pool` for sequences."""
    return _pool("MaxPool", 1, input, ksize, strides, padding, data_format, name)


def max_pool2d(
    input: TensorLike,
    ksize: AxisValues,
    strides: AxisValues,
    padding: str,
    data_format: str | None = "NHWC",
    name: str | None = None,
) -> Tensor:
    """`max_pool` under its newer name."""
    return _pool("MaxPool", 2, input, ksize, strides, padding, data_format, name or "MaxPool2d")


def max_pool3d(
    input: TensorLike,
    ksize: AxisValues,
    strides: AxisValues,
    padding: str,
    data_format: str | None = "NDHWC",
    name: str | None = None,
) -> Tensor:
    """`max_pool` for volumes."""
    return _pool("MaxPool", 3, input, ksize, strides, padding, data_format, name)


def max_pool_v2(
    input: TensorLike,
    ksize: AxisValues,
    strides: AxisValues,
    padding: str,
    data_format: str | None = None,
    name: str | None = None,
) -> Tensor:
    """`max_pool` in as many dimensions as the input has."""
    return _pool(
        "MaxPool", _spatial_count(input, data_format), input, ksize, strides, padding, data_format, name
    )


def avg_pool(
    value: TensorLike,
    ksize: AxisValues,
    strides: AxisValues,
    padding: str,
    data_format: str | None = "NHWC",
    name: str | None = None,
    input: TensorLike = None,
) -> Tensor:
    """The mean of each window of an image. Padding is left out of the count."""
    input = renamed("input", input, "value", value)
    return _pool("AvgPool", 2, input, ksize, strides, padding, data_format, name)


def avg_pool1d(
    input: TensorLike,
    ksize: AxisValues,
    strides: AxisValues,
    padding: str,
    data_format: str | None = "NWC",
    name: str | None = None,
) -> Tensor:
    """`avg_pool` for sequences."""
    return _pool("AvgPool", 1, input, ksize, strides, padding, data_format, name)


def avg_pool3d(
    input: TensorLike,
    ksize: AxisValues,
    strides: AxisValues,
    padding: str,
    data_format: str | None = "NDHWC",
    name: str | None = None,
) -> Tensor:
    """`avg_pool` for volumes."""
    return _pool("AvgPool", 3, input, ksize, strides, padding, data_format, name)


def avg_pool_v2(
    input: TensorLike,
    ksize: AxisValues,
    strides: AxisValues,
    padding: str,
    data_format: str | None = None,
    name: str | None = None,
) -> Tensor:
    """`avg_pool` in as many dimensions as the input has."""
    return _pool(
        "AvgPool", _spatial_count(input, data_format), input, ksize, strides, padding, data_format, name
    )


def max_pool_with_argmax(
    input: TensorLike,
    ksize: Sequence[int],
    strides: Sequence[int],
    padding: str,
    data_format: str = "NHWC",
    Targmax: DType | None = None,
    name: str | None = None,
    output_dtype: DType | None = None,
    include_batch_in_index: bool = False,
) -> Any:
    """The maxima, and the position of each in its flattened image, or in the whole flattened batch."""
    if data_format != "NHWC":
        raise ValueError(f"Data formats other than 'NHWC' are not yet supported, got {data_format!r}")
    return apply_op(
        "MaxPoolWithArgmax",
        [input],
        name=name,
        ksize=ksize,
        strides=strides,
        padding=padding,
        Targmax=renamed("output_dtype", output_dtype, "Targmax", Targmax),
        include_batch_in_index=include_batch_in_index,
    )


def pool(
    input: TensorLike,
    window_shape: Sequence[int],
    pooling_type: str,
    padding: str,
    dilation_rate: Sequence[int] | None = None,
    strides: Sequence[int] | None = None,
    name: str | None = None,
    data_format: str | None = None,
    dilations: Sequence[int] | None = None,
) -> Tensor:
    """MAX or AVG pooling over the axes of `window_shape`, with strides or with dilation."""
    dilation_rate = renamed("dilations", dilations, "dilation_rate", dilation_rate)
    with name_scope(name, f"{pooling_type.lower()}_pool", [input]) as scope:
        input, count = convert_to_tensor(input, name="input"), len(window_shape)
        if not 1 <= count <= 3:
            raise ValueError(f"It is required that 1 <= num_spatial_dims <= 3, got {count}.")
        if pooling_type not in ("MAX", "AVG"):
            raise ValueError(f"{count}-D {pooling_type} pooling is not supported; use MAX or AVG.")
        input.shape.assert_has_rank(count + 2)
        steps, rates = strides_and_rates(count, strides, dilation_rate)
        if padding == "SAME" and max(rates) > 1:
            raise ValueError("pooling with SAME padding is not implemented for dilation_rate > 1")
        if any(step > size for step, size in zip(steps, window_shape)):
            raise ValueError(f"strides > window_shape not supported: {steps} and {window_shape}")

        def undilated(x: Tensor, _: int, padding: str) -> Tensor:
            kind = f"{pooling_type.capitalize()}Pool"
            return _pool(kind, count, x, window_shape, steps, padding, data_format, scope)

        return with_space_to_batch(input, rates, padding, undilated, window_shape, data_format=data_format)
