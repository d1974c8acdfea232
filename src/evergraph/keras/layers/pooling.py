"""Pooling layers, over windows or over whole axes."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, TensorShape
from evergraph.keras.backend.convolution import pool2d
from evergraph.keras.engine.configuration import configured_by_arguments, register
from evergraph.keras.engine.input_spec import InputSpec
from evergraph.keras.engine.node import dims_of
from evergraph.keras.layers.constructors import constructor, options_of
from evergraph.keras.layers.windows import Spatial
from evergraph.keras.utils.conv_utils import (
    Sizes,
    conv_output_length,
    normalize_data_format,
    normalize_padding,
    normalize_tuple,
)


class _Pooling(Spatial):
    def __init__(
        self,
        pool_function: Callable[..., Tensor],
        pool_size: Sizes,
        strides: Sizes | None,
        padding: str = "valid",
        data_format: str | None = "channels_last",
        name: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(name=name, **kwargs)
        self._check_strides(strides)
        self.pool_function = pool_function
        self.pool_size = normalize_tuple(pool_size, self.rank, "pool_size")
        self.strides = normalize_tuple(pool_size if strides is None else strides, self.rank, "strides")
        self.padding = normalize_padding(padding, ("valid", "same"))
        self.data_format = normalize_data_format(data_format)
        self.input_spec = InputSpec(ndim=self.rank + 2)

    def _check_strides(self, strides: Sizes | None) -> None:
        """Keras takes None for the pool's size, and `tf.layers` refuses it."""

    @classmethod
    def _settings(cls) -> list[str]:
        return ["pool_size", "strides", "padding", "data_format"]

    def get_config(self) -> dict[str, Any]:
        """Defined here, so that a subclass with arguments of its own need not define it."""
        return super().get_config()

    def _output_size(self, index: int, size: int | None) -> int | None:
        return conv_output_length(size, self.pool_size[index], self.padding, self.strides[index])


class Pooling1D(_Pooling):
    """Pools steps as images of width one, with a function like `keras.backend.pool2d`."""

    rank = 1

    def call(self, inputs: TensorLike) -> Tensor:
        axis = self._spatial_axes[0] + 1
        settings = {"strides": (*self.strides, 1), "padding": self.padding, "data_format": self.data_format}
        return ops.squeeze(
            self.pool_function(ops.expand_dims(inputs, axis), (*self.pool_size, 1), **settings), axis
        )


class Pooling2D(_Pooling):
    """Pools images with a function like `tf.nn.max_pool`."""

    rank = 2
    __init__ = constructor(_Pooling.__init__, options_of(_Pooling, data_format=None))

    def call(self, inputs: TensorLike) -> Tensor:
        window, strides = self._arranged(1, self.pool_size, 1), self._arranged(1, self.strides, 1)
        return self.pool_function(
            inputs, ksize=window, strides=strides, padding=self.padding.upper(), data_format=self._op_format()
        )


class Pooling3D(_Pooling):
    """Pools volumes with a function like `tf.nn.max_pool3d`, which always gets the channels last."""

    rank = 3

    def call(self, inputs: TensorLike) -> Tensor:
        volumes = ops.transpose(inputs, (0, 2, 3, 4, 1)) if self._channels_first else inputs
        window, strides = (1, *self.pool_size, 1), (1, *self.strides, 1)
        outputs = self.pool_function(volumes, ksize=window, strides=strides, padding=self.padding.upper())
        return ops.transpose(outputs, (0, 4, 1, 2, 3)) if self._channels_first else outputs


def _pooling_with(function: Callable[..., Tensor], rank: int) -> Any:
    size, data_format = (2, "channels_last") if rank == 1 else ((2,) * rank, None)
    options = options_of(
        _Pooling, ("pool_function", "name"), pool_size=size, strides=None, data_format=data_format
    )
    return constructor(_Pooling.__init__, options, pool_function=function)


@register
class MaxPooling1D(Pooling1D):
    """The largest value in each window of steps."""

    __init__ = _pooling_with(pool2d, 1)


@register
class MaxPooling2D(Pooling2D):
    """The largest value in each window of an image."""

    __init__ = _pooling_with(ops.max_pool, 2)


@register
class MaxPooling3D(Pooling3D):
    """The largest value in each window of a volume."""

    __init__ = _pooling_with(ops.max_pool3d, 3)


@register
class AveragePooling1D(Pooling1D):
    """The mean of each window of steps. Padding does not count."""

    __init__ = _pooling_with(functools.partial(pool2d, pool_mode="avg"), 1)


@register
class AveragePooling2D(Pooling2D):
    """The mean of each window of an image. Padding does not count."""

    __init__ = _pooling_with(ops.avg_pool, 2)


@register
class AveragePooling3D(Pooling3D):
    """The mean of each window of a volume. Padding does not count."""

    __init__ = _pooling_with(ops.avg_pool3d, 3)


@configured_by_arguments
class _GlobalPooling(Spatial):
    _reduce: Callable[..., Tensor]

    def __init__(self, data_format: str | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.data_format = normalize_data_format(data_format)
        self.input_spec = InputSpec(ndim=self.rank + 2)

    def call(self, inputs: TensorLike) -> Tensor:
        return self._reduce(inputs, self._spatial_axes[0] if self.rank == 1 else self._spatial_axes)

    def compute_output_shape(self, input_shape: Any) -> TensorShape:
        dims = dims_of(input_shape)
        return TensorShape([dims[0], dims[self._channel_axis]])


class GlobalPooling1D(_GlobalPooling):
    rank = 1
    __init__ = constructor(_GlobalPooling.__init__, {"data_format": "channels_last"})


class GlobalPooling2D(_GlobalPooling):
    rank = 2


class GlobalPooling3D(_GlobalPooling):
    rank = 3


@register
class GlobalMaxPooling1D(GlobalPooling1D):
    """Each channel's largest value over all steps."""

    _reduce = staticmethod(ops.reduce_max)


@register
class GlobalMaxPooling2D(GlobalPooling2D):
    """Each channel's largest value in an image."""

    _reduce = staticmethod(ops.reduce_max)


@register
class GlobalMaxPooling3D(GlobalPooling3D):
    """Each channel's largest value in a volume."""

    _reduce = staticmethod(ops.reduce_max)


@register
class GlobalAveragePooling1D(GlobalPooling1D):
    """Each channel's mean over the steps that are not masked."""

    _reduce = staticmethod(ops.reduce_mean)
    supports_masking = True

    def call(self, inputs: Any, mask: Any = None) -> Tensor:
        if mask is None:
            return super().call(inputs)
        (steps,) = self._spatial_axes
        weights, length = ops.cast(mask, inputs.dtype), dims_of(inputs.shape)[steps]
        weights = (
            ops.reshape(weights, self._arranged(-1, [length], 1))
            if length
            else ops.expand_dims(weights, 3 - steps)
        )
        return ops.reduce_sum(inputs * weights, steps) / ops.reduce_sum(weights, steps)

    def compute_mask(self, inputs: Any, mask: Any = None) -> None:
        return None


@register
class GlobalAveragePooling2D(GlobalPooling2D):
    """Each channel's mean over an image."""

    _reduce = staticmethod(ops.reduce_mean)


@register
class GlobalAveragePooling3D(GlobalPooling3D):
    """Each channel's mean over a volume."""

    _reduce = staticmethod(ops.reduce_mean)
