"""The pooling layers of `tf.layers`, as classes and as functions."""

from __future__ import annotations

from inspect import Parameter
from typing import Any

from evergraph.graph import Tensor, TensorLike
from evergraph.keras.engine import base_layer
from evergraph.keras.layers import pooling
from evergraph.layers.from_keras import Sizes, call_new_layer, scoped_class


class _ExplicitStrides(base_layer.Layer):
    """In `tf.layers`, the strides do not default to the pool's size."""

    def _check_strides(self, strides: object) -> None:
        if strides is None:
            raise ValueError("Argument `strides` must not be None. Give the pool's size for no overlap.")


_POOL: dict[str, Any] = {"data_format": "channels_last", "name": None}
_POOL |= {"pool_size": Parameter.empty, "strides": Parameter.empty}

MaxPooling1D = scoped_class(__name__, pooling.MaxPooling1D, _ExplicitStrides, **_POOL)
MaxPooling2D = scoped_class(__name__, pooling.MaxPooling2D, _ExplicitStrides, **_POOL)
MaxPooling3D = scoped_class(__name__, pooling.MaxPooling3D, _ExplicitStrides, **_POOL)
AveragePooling1D = scoped_class(__name__, pooling.AveragePooling1D, _ExplicitStrides, **_POOL)
AveragePooling2D = scoped_class(__name__, pooling.AveragePooling2D, _ExplicitStrides, **_POOL)
AveragePooling3D = scoped_class(__name__, pooling.AveragePooling3D, _ExplicitStrides, **_POOL)


def max_pooling1d(
    inputs: TensorLike,
    pool_size: Sizes,
    strides: Sizes,
    padding: str = "valid",
    data_format: str = "channels_last",
    name: str | None = None,
) -> Tensor:
    """The largest value in each window of steps.

    Args:
        inputs: A batch.
        pool_size: The window: one size, or one for each axis.
        strides: Its steps, given in the same way.
        padding: "valid" or "same".
        data_format: "channels_last" or "channels_first".
    """
    return call_new_layer(MaxPooling1D, locals())


def max_pooling2d(
    inputs: TensorLike,
    pool_size: Sizes,
    strides: Sizes,
    padding: str = "valid",
    data_format: str = "channels_last",
    name: str | None = None,
) -> Tensor:
    """The largest value in each window of an image.

    Args:
        inputs: A batch.
        pool_size: The window: one size, or one for each axis.
        strides: Its steps, given in the same way.
        padding: "valid" or "same".
        data_format: "channels_last" or "channels_first".
    """
    return call_new_layer(MaxPooling2D, locals())


def max_pooling3d(
    inputs: TensorLike,
    pool_size: Sizes,
    strides: Sizes,
    padding: str = "valid",
    data_format: str = "channels_last",
    name: str | None = None,
) -> Tensor:
    """The largest value in each window of a volume.

    Args:
        inputs: A batch.
        pool_size: The window: one size, or one for each axis.
        strides: Its steps, given in the same way.
        padding: "valid" or "same".
        data_format: "channels_last" or "channels_first".
    """
    return call_new_layer(MaxPooling3D, locals())


def average_pooling1d(
    inputs: TensorLike,
    pool_size: Sizes,
    strides: Sizes,
    padding: str = "valid",
    data_format: str = "channels_last",
    name: str | None = None,
) -> Tensor:
    """The mean of each window of steps. Padding does not count.

    Args:
        inputs: A batch.
        pool_size: The window: one size, or one for each axis.
        strides: Its steps, given in the same way.
        padding: "valid" or "same".
        data_format: "channels_last" or "channels_first".
    """
    return call_new_layer(AveragePooling1D, locals())


def average_pooling2d(
    inputs: TensorLike,
    pool_size: Sizes,
    strides: Sizes,
    padding: str = "valid",
    data_format: str = "channels_last",
    name: str | None = None,
) -> Tensor:
    """The mean of each window of an image. Padding does not count.

    Args:
        inputs: A batch.
        pool_size: The window: one size, or one for each axis.
        strides: Its steps, given in the same way.
        padding: "valid" or "same".
        data_format: "channels_last" or "channels_first".
    """
    return call_new_layer(AveragePooling2D, locals())


def average_pooling3d(
    inputs: TensorLike,
    pool_size: Sizes,
    strides: Sizes,
    padding: str = "valid",
    data_format: str = "channels_last",
    name: str | None = None,
) -> Tensor:
    """The mean of each window of a volume. Padding does not count.

    Args:
        inputs: A batch.
        pool_size: The window: one size, or one for each axis.
        strides: Its steps, given in the same way.
        padding: "valid" or "same".
        data_format: "channels_last" or "channels_first".
    """
    return call_new_layer(AveragePooling3D, locals())
