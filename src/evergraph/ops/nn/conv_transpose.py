"""Transposed convolutions: the backprop to a convolution's input, used as a layer."""

from __future__ import annotations

from collections.abc import Sized
from typing import Any

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, apply_op, convert_to_tensor, is_tensor, name_scope, renamed
from evergraph.ops.nn import windows
from evergraph.ops.nn.convolutions import Padding, conv2d_backprop_input
from evergraph.ops.nn.windows import AxisValues


def conv1d_transpose(
    input: TensorLike,
    filters: TensorLike,
    output_shape: TensorLike,
    strides: AxisValues,
    padding: str = "SAME",
    data_format: str | None = "NWC",
    dilations: AxisValues = None,
    name: str | None = None,
) -> Tensor:
    """The transpose of `conv1d`, with a `[width, out, in]` filter."""
    with name_scope(name, "conv1d_transpose", [input, filters, output_shape]) as scope:
        planar, axis = windows.planar_format(data_format), windows.height_axis(data_format)
        strides = windows.as_planar(strides, planar, "stride")
        dilations = windows.as_planar(dilations, planar, "dilations")
        input, filters = ops.expand_dims(input, axis), ops.expand_dims(filters, 0)
        sizes = output_shape if is_tensor(output_shape) else list(output_shape)
        sizes = ops.concat([sizes[:axis], [1], sizes[axis:]], 0)
        result = conv2d_backprop_input(
            sizes, filters, input, strides, padding, True, planar, dilations, scope
        )
        return ops.squeeze(result, [axis])


def conv2d_transpose(
    value: TensorLike = None,
    filter: TensorLike = None,
    output_shape: TensorLike = None,
    strides: AxisValues = None,
    padding: Padding = "SAME",
    data_format: str | None = "NHWC",
    name: str | None = None,
    input: TensorLike = None,
    filters: TensorLike = None,
    dilations: AxisValues = None,
) -> Tensor:
    """The transpose of `conv2d`, with a `[height, width, out, in]` filter."""
    value, filter = renamed("input", input, "value", value), renamed("filters", filters, "filter", filter)
    with name_scope(name, "conv2d_transpose", [value, filter, output_shape]) as scope:
        strides = windows.for_every_axis(strides, 2, data_format, "strides")
        dilations = windows.for_every_axis(dilations, 2, data_format, "dilations")
        return conv2d_backprop_input(
            output_shape, filter, value, strides, padding, True, data_format, dilations, scope
        )


def conv3d_transpose(
    value: TensorLike,
    filter: TensorLike = None,
    output_shape: TensorLike = None,
    strides: AxisValues = None,
    padding: str = "SAME",
    data_format: str | None = "NDHWC",
    name: str | None = None,
    input: TensorLike = None,
    filters: TensorLike = None,
    dilations: AxisValues = None,
) -> Tensor:
    """The transpose of `conv3d`, with a `[depth, height, width, out, in]` filter."""
    value, filter = renamed("input", input, "value", value), renamed("filters", filters, "filter", filter)
    with name_scope(name, "conv3d_transpose", [value, filter, output_shape]) as scope:
        return apply_op(
            "Conv3DBackpropInputV2",
            [output_shape, filter, value],
            name=scope,
            strides=windows.for_every_axis(strides, 3, data_format, "strides"),
            dilations=windows.for_every_axis(dilations, 3, data_format, "dilations"),
            padding=padding,
            data_format=data_format,
        )


def conv_transpose(
    input: TensorLike,
    filters: TensorLike,
    output_shape: TensorLike,
    strides: AxisValues,
    padding: str = "SAME",
    data_format: str | None = None,
    dilations: AxisValues = None,
    name: str | None = None,
) -> Tensor:
    """The transposed convolution in as many dimensions as `output_shape` calls for."""
    builders: dict[int, Any] = {3: conv1d_transpose, 4: conv2d_transpose, 5: conv3d_transpose}
    with name_scope(name, "conv_transpose", [input, filters, output_shape]) as scope:
        if not is_tensor(output_shape) and not isinstance(output_shape, Sized):
            raise ValueError(f"output_shape must be a tensor or sized collection, got {output_shape!r}")
        rank = output_shape.shape.as_list()[0] if is_tensor(output_shape) else len(output_shape)
        if rank not in builders:
            raise ValueError(f"output_shape must be of length 3, 4 or 5 but was {rank}.")
        return builders[rank](
            input, filters, output_shape, strides, padding, data_format, dilations=dilations, name=scope
        )


def atrous_conv2d_transpose(
    value: TensorLike,
    filters: TensorLike,
    output_shape: TensorLike,
    rate: int,
    padding: str,
    name: str | None = None,
) -> Tensor:
    """The transpose of `atrous_conv2d`."""
    with name_scope(name, "atrous_conv2d_transpose", [value, filters, output_shape]):
        value, filters = convert_to_tensor(value, name="value"), convert_to_tensor(filters, name="filters")
        if not value.shape[3].is_compatible_with(filters.shape[3]):
            raise ValueError(
                f"value's input channels does not match filters' input channels, "
                f"{value.shape[3]} != {filters.shape[3]}"
            )
        if rate < 1:
            raise ValueError(f"rate {rate} cannot be less than one")
        if rate == 1:
            return conv2d_transpose(value, filters, output_shape, 1, padding)
        if padding not in ("SAME", "VALID"):
            raise ValueError(f"padding must be either VALID or SAME: {padding}")
        convert_to_tensor(output_shape, name="output_shape").shape.assert_is_compatible_with([4])
        return _by_blocks(value, filters, output_shape, rate, padding)


def _by_blocks(value: Tensor, filters: Tensor, shape: Any, rate: int, padding: str) -> Tensor:
    """An undilated transpose on each of the `rate` by `rate` grids of pixels, which is how 1.15 dilates."""
    margins: list[Any] = [(0, 0), (0, 0)]
    if padding == "SAME":
        window: Any = filters.dims if filters.shape.is_fully_defined() else ops.shape(filters)
        dilated = [size + (size - 1) * (rate - 1) for size in (window[0], window[1])]
        margins = [(before := reach // 2, reach - before) for reach in [size - 1 for size in dilated]]
    padded = [shape[axis] + before + after for axis, (before, after) in enumerate(margins, 1)]
    extras = [(rate - size % rate) % rate for size in padded]
    grids = ops.space_to_batch(value, [[0, extra] for extra in extras], rate)
    sizes = [
        rate * rate * shape[0],
        *((size + extra) // rate for size, extra in zip(padded, extras)),
        shape[3],
    ]
    spread = conv2d_backprop_input(sizes, filters, grids, [1, 1, 1, 1], "VALID")
    return ops.batch_to_space(
        spread, [[before, after + extra] for (before, after), extra in zip(margins, extras)], rate
    )
