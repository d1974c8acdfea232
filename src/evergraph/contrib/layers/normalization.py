"""Normalization of each example by itself: by layer, by channel or by group of channels."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

from evergraph import ops
from evergraph.contrib.framework.arg_scopes import add_arg_scope
from evergraph.contrib.framework.variables import model_variable
from evergraph.contrib.layers.assembly import activated, core_format
from evergraph.contrib.layers.utils import channel_dimension, get_variable_collections
from evergraph.graph import Tensor, TensorLike, convert_to_tensor, dtypes
from evergraph.variables import variable_scope
from evergraph.variables.initializers import Ones, Zeros

NEUTRAL_INITIALIZERS = {"beta": Zeros(), "gamma": Ones(), "moving_mean": Zeros(), "moving_variance": Ones()}


@dataclasses.dataclass(frozen=True)
class Parameters:
    """Makes a normalization's variables. Initializers, regularizers and collections go by their names."""

    shape: Any
    dtype: Any
    trainable: bool
    collections: Any
    initializers: Mapping[str, Any] | None = None
    regularizers: Mapping[str, Any] | None = None

    def make(self, name: str) -> Any:
        is_learned = name in ("beta", "gamma")
        return model_variable(
            name,
            shape=self.shape,
            dtype=self.dtype.base_dtype,
            initializer=(self.initializers or {}).get(name, NEUTRAL_INITIALIZERS[name]),
            regularizer=(self.regularizers or {}).get(name) if is_learned else None,
            trainable=self.trainable and is_learned,
            collections=get_variable_collections(self.collections, name),
        )

    def beta_and_gamma(self, center: bool, scale: bool, view: Sequence[Any] | None = None) -> list[Any]:
        """Each is None if it is not wanted, and reshaped if there is a `view`."""

        def viewed(name: str) -> Any:
            return self.make(name) if view is None else ops.reshape(self.make(name), view)

        return [viewed("beta") if center else None, viewed("gamma") if scale else None]


def known_rank(inputs: Tensor) -> int:
    if inputs.rank is None:
        raise ValueError(f"Inputs {inputs.label} has undefined rank.")
    return inputs.rank


def channel_layout(inputs: Tensor, data_format: str) -> tuple[int, list[int], list[int] | None]:
    """The number of channels, the other axes, and the shape in which a vector lines up, if it needs one."""
    rank, layout = known_rank(inputs), core_format(data_format, "NCHW", "NHWC")
    channels = channel_dimension(inputs.shape, layout)
    if data_format == "NHWC":
        return channels, list(range(rank - 1)), None
    return channels, [0, *range(2, rank)], [1, channels] + [1] * (rank - 2)


@add_arg_scope
def layer_norm(
    inputs: TensorLike,
    center: bool = True,
    scale: bool = True,
    activation_fn: Any = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    begin_norm_axis: int = 1,
    begin_params_axis: int = -1,
    scope: Any = None,
) -> Tensor:
    """Normalize over the axes from `begin_norm_axis` on, by default all but the first."""
    with variable_scope(scope, "LayerNorm", [inputs], reuse=reuse) as scope:
        inputs = convert_to_tensor(inputs)
        rank = known_rank(inputs)
        if max(begin_norm_axis, begin_params_axis) >= rank:
            raise ValueError(
                f"begin_params_axis ({begin_params_axis}) and begin_norm_axis ({begin_norm_axis}) "
                f"must be < rank(inputs) ({rank})"
            )
        shape = inputs.shape[begin_params_axis:]
        if not shape.is_fully_defined():
            raise ValueError(f"Inputs {inputs.label}: the parameters' shape is not fully defined: {shape}")
        parameters = Parameters(shape, inputs.dtype, trainable, variables_collections)
        beta, gamma = parameters.beta_and_gamma(center, scale)
        mean, variance = ops.moments(inputs, list(range(rank))[begin_norm_axis:], keep_dims=True)
        epsilon = 1e-3 if inputs.dtype.base_dtype == dtypes.float16 else 1e-12
        outputs = ops.batch_normalization(inputs, mean, variance, beta, gamma, epsilon)
        outputs.set_shape(inputs.shape)
        return activated(outputs, activation_fn, outputs_collections, scope)


@add_arg_scope
def instance_norm(
    inputs: TensorLike,
    center: bool = True,
    scale: bool = True,
    epsilon: float = 1e-6,
    activation_fn: Any = None,
    param_initializers: Mapping[str, Any] | None = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    data_format: str = "NHWC",
    scope: Any = None,
) -> Tensor:
    """Normalize each channel of each example."""
    inputs = convert_to_tensor(inputs)
    channels, axes, view = channel_layout(inputs, data_format)
    with variable_scope(scope, "InstanceNorm", [inputs], reuse=reuse) as scope:
        parameters = Parameters(
            [channels], inputs.dtype, trainable, variables_collections, param_initializers
        )
        beta, gamma = parameters.beta_and_gamma(center, scale, view)
        mean, variance = ops.moments(inputs, axes[1:], keep_dims=True)
        outputs = ops.batch_normalization(inputs, mean, variance, beta, gamma, epsilon, name="instancenorm")
        return activated(outputs, activation_fn, outputs_collections, scope)


def _group_axes(inputs: Tensor, groups: int, channels_axis: int, others: Any) -> tuple[int, list[int]]:
    """The channels' axis and the reduced axes, counted from the front."""
    rank = known_rank(inputs)
    if max(channels_axis, *others, 0) >= rank:
        raise ValueError(f"Axis is out of bounds: {channels_axis} and {others} for rank {rank}.")
    axis, reduced = channels_axis % rank, [each % rank for each in others]
    channels = inputs.shape.as_list()[axis]
    if channels is None:
        raise ValueError(f"Inputs {inputs.label} has undefined channel dimension: {axis}.")
    if axis in reduced:
        raise ValueError("reduction_axis must be mutually exclusive with channels_axis")
    if groups > channels:
        raise ValueError(f"Invalid groups {groups} for {channels} channels.")
    if channels % groups:
        raise ValueError(f"{channels} channels is not commensurate with {groups} groups.")
    return axis, reduced


@add_arg_scope
def group_norm(
    inputs: TensorLike,
    groups: int = 32,
    channels_axis: int = -1,
    reduction_axes: Sequence[int] = (-3, -2),
    center: bool = True,
    scale: bool = True,
    epsilon: float = 1e-6,
    activation_fn: Any = None,
    param_initializers: Mapping[str, Any] | None = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
    mean_close_to_zero: bool = False,
) -> Tensor:
    """Normalize each group of channels, over `reduction_axes` as well."""
    inputs = convert_to_tensor(inputs)
    axis, reduced = _group_axes(inputs, groups, channels_axis, reduction_axes)
    shape = ops.shape(inputs)
    sizes = [shape[i] if size is None else size for i, size in enumerate(inputs.shape.as_list())]
    split = [groups, sizes[axis] // groups]
    grouped = ops.reshape(inputs, [*sizes[:axis], *split, *sizes[axis + 1 :]])
    axes = [axis + 1, *(each + (each > axis) for each in reduced)]
    with variable_scope(scope, "GroupNorm", [inputs], reuse=reuse) as scope:
        parameters = Parameters(
            [sizes[axis]], inputs.dtype, trainable, variables_collections, param_initializers
        )
        beta, gamma = parameters.beta_and_gamma(
            center, scale, [1] * axis + split + [1] * len(sizes[axis + 1 :])
        )
        if mean_close_to_zero:
            statistics = ops.sufficient_statistics(grouped, axes, keep_dims=True)
            mean, variance = ops.normalize_moments(*statistics)
        else:
            mean, variance = ops.moments(grouped, axes, keep_dims=True)
        gain = ops.rsqrt(variance + epsilon)
        offset = -mean * gain
        if gamma is not None:
            gain, offset = gain * gamma, offset * gamma
        if beta is not None:
            offset += beta
        outputs = ops.reshape(grouped * gain + offset, sizes)
        return activated(outputs, activation_fn, outputs_collections, scope)
