"""Pooling, over space and over groups of channels."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from evergraph import ops
from evergraph.contrib.framework.arg_scopes import add_arg_scope
from evergraph.contrib.framework.variables import model_variable
from evergraph.contrib.layers.assembly import core_format
from evergraph.contrib.layers.utils import (
    channel_dimension,
    collect_named_outputs,
    get_variable_collections,
    n_positive_integers,
)
from evergraph.graph import Tensor, TensorLike, convert_to_tensor, name_scope
from evergraph.layers import pooling
from evergraph.variables import variable_scope
from evergraph.variables.initializers import Constant


def _pooling(name: str, default_scope: str, layer_class: Any, last: str, first: str) -> Callable[..., Tensor]:
    def layer(
        inputs: TensorLike,
        kernel_size: Any,
        stride: Any = 2,
        padding: str = "VALID",
        data_format: str = last,
        outputs_collections: Any = None,
        scope: Any = None,
    ) -> Tensor:
        """Pool each window. The stride is 2 unless given, whatever the window's size."""
        layout = core_format(data_format, first, last)
        with name_scope(scope, default_scope, [inputs]) as scope:
            pooling = layer_class(kernel_size, stride, padding, layout, _scope=scope)
            return collect_named_outputs(outputs_collections, scope, pooling.apply(convert_to_tensor(inputs)))

    layer.__name__ = layer.__qualname__ = name
    return add_arg_scope(layer)


max_pool2d = _pooling("max_pool2d", "MaxPool2D", pooling.MaxPooling2D, "NHWC", "NCHW")
avg_pool2d = _pooling("avg_pool2d", "AvgPool2D", pooling.AveragePooling2D, "NHWC", "NCHW")
max_pool3d = _pooling("max_pool3d", "MaxPool3D", pooling.MaxPooling3D, "NDHWC", "NCDHW")
avg_pool3d = _pooling("avg_pool3d", "AvgPool3D", pooling.AveragePooling3D, "NDHWC", "NCDHW")


@add_arg_scope
def pool(
    inputs: TensorLike,
    kernel_size: Any,
    pooling_type: str,
    padding: str = "VALID",
    data_format: str | None = None,
    dilation_rate: Any = 1,
    stride: Any = 1,
    outputs_collections: Any = None,
    scope: Any = None,
) -> Tensor:
    """Pooling of type "MAX" or "AVG" over any number of axes."""
    with name_scope(scope, f"{pooling_type.lower()}_pool", [inputs]) as scope:
        inputs = convert_to_tensor(inputs)
        if inputs.rank is None or inputs.rank < 3:
            raise ValueError(f"Rank of inputs must be known and >= 3, but the shape is {inputs.shape}")
        window, rates, strides = (
            n_positive_integers(inputs.rank - 2, value) for value in (kernel_size, dilation_rate, stride)
        )
        outputs = ops.pool(inputs, window, pooling_type, padding, rates, strides, scope, data_format)
        return collect_named_outputs(outputs_collections, scope, outputs)


@add_arg_scope
def maxout(inputs: TensorLike, num_units: int, axis: int = -1, scope: Any = None) -> Tensor:
    """Reduce `axis` to `num_units` features, each the largest of a group."""
    with variable_scope(scope, "MaxOut", [inputs]):
        inputs = convert_to_tensor(inputs)
        sizes = inputs.shape.as_list()
        if sizes[axis] % num_units:
            raise ValueError(f"number of features({sizes[axis]}) is not a multiple of num_units({num_units})")
        group, sizes[axis] = sizes[axis] // num_units, num_units
        sizes = [ops.shape(inputs)[i] if size is None else size for i, size in enumerate(sizes)]
        return ops.reduce_max(ops.reshape(inputs, [*sizes, group]), -1)


@add_arg_scope
def spatial_softmax(
    features: Tensor,
    temperature: float | None = None,
    name: str | None = None,
    variables_collections: Any = None,
    trainable: bool = True,
    data_format: str = "NHWC",
) -> Tensor:
    """For each channel, the expected row and column, from -1 to 1, under a softmax over the image."""
    channels = channel_dimension(features.shape, core_format(data_format, "NCHW", "NHWC"), min_rank=4)
    with variable_scope(name, "spatial_softmax"):
        shape, first = ops.shape(features), 2 if data_format == "NCHW" else 1
        height, width = shape[first], shape[first + 1]
        with name_scope("spatial_softmax_op"):
            lines = [ops.linspace(-1.0, 1.0, size) for size in (height, width)]
            grids = [ops.reshape(grid, [height * width]) for grid in ops.meshgrid(*lines, indexing="ij")]
            learned = model_variable(
                "temperature",
                shape=(),
                initializer=Constant(1.0 if temperature is None else temperature),
                trainable=trainable,
                collections=get_variable_collections(variables_collections, "temperature"),
            )
            planes = features if data_format == "NCHW" else ops.transpose(features, [0, 3, 1, 2])
            attention = ops.softmax(ops.reshape(planes, [-1, height * width]) / learned)
            expected = [ops.reduce_sum(grid * attention, [1], keepdims=True) for grid in grids]
            return ops.reshape(ops.concat(expected, 1), [-1, channels * 2])
