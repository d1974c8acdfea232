"""Locally connected layers: convolutions whose windows share no weights."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

import evergraph.ops.sparse  # noqa: F401
from evergraph import ops
from evergraph.graph import Tensor, TensorLike, apply_op
from evergraph.keras.backend.convolution import bias_add, local_conv
from evergraph.keras.engine.configuration import register
from evergraph.keras.engine.input_spec import InputSpec
from evergraph.keras.engine.node import dims_of
from evergraph.keras.layers.constructors import constructor, options_of
from evergraph.keras.layers.windows import Spatial
from evergraph.keras.utils import conv_utils
from evergraph.keras.utils.conv_utils import Sizes, normalize_tuple


class _LocallyConnected(Spatial):
    """`implementation` decides the kernel's shape, and so which stored weights fit.

    1 has a matrix for each window. 2 has one from all inputs to all outputs, of which it uses the connected
    entries, and 3 has only those entries. Only these two allow `padding="same"`.
    """

    kernel_shape: tuple[int, ...]

    def __init__(
        self,
        filters: int,
        kernel_size: Sizes,
        strides: Sizes = 1,
        padding: str = "valid",
        data_format: str | None = None,
        activation: Any = None,
        use_bias: bool = True,
        kernel_initializer: Any = "glorot_uniform",
        bias_initializer: Any = "zeros",
        kernel_regularizer: Any = None,
        bias_regularizer: Any = None,
        activity_regularizer: Any = None,
        kernel_constraint: Any = None,
        bias_constraint: Any = None,
        implementation: int = 1,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._keep(locals())
        self.kernel_size = normalize_tuple(kernel_size, self.rank, "kernel_size")
        self.strides = normalize_tuple(strides, self.rank, "strides")
        self.padding = conv_utils.normalize_padding(padding, ("valid", "same"))
        self.data_format = conv_utils.normalize_data_format(data_format)
        if implementation not in (1, 2, 3):
            raise ValueError(f"Unrecognized implementation mode: {implementation}. Use 1, 2 or 3.")
        if implementation == 1 and self.padding != "valid":
            raise ValueError(f'Invalid border mode for {self.name}: "{padding}" needs implementation 2 or 3.')
        self.input_spec = InputSpec(ndim=self.rank + 2)

    def build(self, input_shape: Any) -> None:
        channels, dims = self._channels_of(input_shape), dims_of(input_shape)
        sizes = [dims[axis] for axis in self._spatial_axes]
        if None in sizes:
            raise ValueError(
                f"The spatial dimensions of the inputs to {self.name} should be fully-defined: {dims}"
            )
        self._windows = conv_utils.conv_output_shape(sizes, self.kernel_size, self.strides, self.padding)
        vars(self).update(
            zip(["output_length"] if self.rank == 1 else ["output_row", "output_col"], self._windows)
        )
        self.kernel = self._add_named_weight("kernel", self._lay_out_kernel(sizes, channels))
        self.bias = self._add_named_weight("bias", (*self._windows, self.filters)) if self.use_bias else None
        self.input_spec = InputSpec(ndim=self.rank + 2, axes={self._channel_axis: channels})
        self.built = True

    def _example(self, sizes: Any, channels: int) -> tuple[int, ...]:
        return tuple(self._arranged(None, sizes, channels)[1:])

    def _lay_out_kernel(self, sizes: list[int], channels: int) -> tuple[int, ...]:
        """Note which inputs each output sees, and return the shape of the variable."""
        if self.implementation == 1:
            self.kernel_shape = math.prod(self._windows), math.prod(self.kernel_size) * channels, self.filters
            return self.kernel_shape
        mask = conv_utils.conv_kernel_mask(sizes, self.kernel_size, self.strides, self.padding)
        source, target = self._example(sizes, channels), self._example(self._windows, self.filters)
        if self.implementation == 2:
            self.kernel_mask = mask.reshape(self._example(sizes, 1) + self._example(self._windows, 1))
            self.kernel_shape = source + target
            return self.kernel_shape
        self.kernel_idxs = conv_utils.kernel_indices(mask, channels, self.filters, self.data_format)
        self.kernel_shape = math.prod(target), math.prod(source)
        return (len(self.kernel_idxs),)

    def call(self, inputs: TensorLike) -> Tensor:
        if self.implementation == 1:
            outputs = local_conv(
                inputs, self.kernel, self.kernel_size, self.strides, self._windows, self.data_format
            )
        else:
            rows = ops.reshape(inputs, (ops.shape(inputs)[0], -1))
            rows = self._masked_product(rows) if self.implementation == 2 else self._sparse_product(rows)
            outputs = ops.reshape(rows, [ops.shape(rows)[0], *self._example(self._windows, self.filters)])
        return self.activation(bias_add(outputs, self.bias, self.data_format) if self.use_bias else outputs)

    def _masked_product(self, rows: Tensor) -> Tensor:
        kernel = self.kernel_mask.astype(self.kernel.dtype.numpy) * self.kernel
        shape = ops.shape(kernel)
        halves = shape[: self.rank + 1], shape[self.rank + 1 :]
        matrix = ops.reshape(kernel, [ops.reduce_prod(half) for half in halves])
        if rows.dtype != np.float32:  # the only type that the op of 1.15 takes
            return ops.matmul(rows, matrix)
        return ops.sparse_matmul(rows, matrix, b_is_sparse=True)

    def _sparse_product(self, rows: Tensor) -> Tensor:
        operands = [self.kernel_idxs, self.kernel, self.kernel_shape, rows]
        return ops.transpose(apply_op("SparseTensorDenseMatMul", operands, adjoint_b=True))

    def _output_size(self, index: int, size: int | None) -> int | None:
        return conv_utils.conv_output_length(size, self.kernel_size[index], self.padding, self.strides[index])

    def _output_channels(self, channels: int | None) -> int:
        return self.filters


@register
class LocallyConnected1D(_LocallyConnected):
    """Like `Conv1D`, with weights of its own for each step."""

    rank = 1


@register
class LocallyConnected2D(_LocallyConnected):
    """Like `Conv2D`, with weights of its own for each place in the image."""

    rank = 2
    __init__ = constructor(_LocallyConnected.__init__, options_of(_LocallyConnected, strides=(1, 1)))
