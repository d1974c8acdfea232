"""LSTMs over sequences of signals, images or volumes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from evergraph import ops
from evergraph.graph import TensorShape
from evergraph.layers.recurrent.cell import LSTMStateTuple, RNNCell, input_depth
from evergraph.variables import get_variable
from evergraph.variables.initializers import Constant


class ConvLSTMCell(RNNCell):
    """An LSTM whose gates are a convolution. As in 1.15, `initializers` has no effect."""

    def __init__(
        self,
        conv_ndims: int,
        input_shape: Sequence[int],
        output_channels: int,
        kernel_shape: Sequence[int],
        use_bias: bool = True,
        skip_connection: bool = False,
        forget_bias: float = 1.0,
        initializers: Any = None,
        name: str = "conv_lstm_cell",
    ) -> None:
        super().__init__(name=name)
        if conv_ndims != len(input_shape) - 1:
            raise ValueError(f"Invalid input_shape {input_shape} for conv_ndims={conv_ndims}.")
        self._conv_ndims, self._output_channels = conv_ndims, output_channels
        self._kernel_shape, self._use_bias = list(kernel_shape), use_bias
        self._forget_bias, self._skip_connection = forget_bias, skip_connection
        *space, depth = input_shape
        self._state_size = LSTMStateTuple(*[TensorShape([*space, output_channels])] * 2)
        self._output_size = TensorShape([*space, output_channels + (depth if skip_connection else 0)])

    state_size = property(lambda self: self._state_size)
    output_size = property(lambda self: self._output_size)

    def call(self, inputs: Any, state: Any, scope: Any = None) -> Any:
        memory, output = state
        rank, size = self._conv_ndims, 4 * self._output_channels
        depth = input_depth(inputs) + input_depth(output)
        kernel = get_variable("kernel", [*self._kernel_shape, depth, size], inputs.dtype)
        convolve: Any = (ops.conv1d, ops.conv2d, ops.conv3d)[rank - 1]
        logits = convolve(
            ops.concat([inputs, output], rank + 1), kernel, 1 if rank == 1 else [1] * (rank + 2), "SAME"
        )
        if self._use_bias:
            logits = logits + get_variable("biases", [size], inputs.dtype, Constant(0.0))
        write, candidate, forget, read = ops.split(logits, 4, rank + 1)
        memory = ops.sigmoid(forget + self._forget_bias) * memory + ops.sigmoid(write) * ops.tanh(candidate)
        output = ops.tanh(memory) * ops.sigmoid(read)
        if self._skip_connection:
            output = ops.concat([output, inputs], -1)
        return output, LSTMStateTuple(memory, output)


class Conv1DLSTMCell(ConvLSTMCell):
    """`ConvLSTMCell` over signals."""

    def __init__(self, name: str = "conv_1d_lstm_cell", **kwargs: Any) -> None:
        super().__init__(conv_ndims=1, name=name, **kwargs)


class Conv2DLSTMCell(ConvLSTMCell):
    """`ConvLSTMCell` over images."""

    def __init__(self, name: str = "conv_2d_lstm_cell", **kwargs: Any) -> None:
        super().__init__(conv_ndims=2, name=name, **kwargs)


class Conv3DLSTMCell(ConvLSTMCell):
    """`ConvLSTMCell` over volumes."""

    def __init__(self, name: str = "conv_3d_lstm_cell", **kwargs: Any) -> None:
        super().__init__(conv_ndims=3, name=name, **kwargs)
