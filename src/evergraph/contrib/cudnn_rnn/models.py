"""The classes of `cudnn_rnn_ops`, which hold a network's settings and leave its parameters to the caller."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from evergraph.contrib.cudnn_rnn import functions, modes
from evergraph.graph import DType, Tensor, TensorLike, dtypes


class CudnnModel:
    """The settings of a network of the kind `rnn_mode`."""

    rnn_mode: str

    def __init__(
        self,
        num_layers: int,
        num_units: int,
        input_size: int,
        input_mode: str = modes.CUDNN_INPUT_LINEAR_MODE,
        direction: str = modes.CUDNN_RNN_UNIDIRECTION,
        dtype: DType = dtypes.float32,
        dropout: float = 0.0,
        seed: int | None = 0,
        num_proj: int | None = None,
    ) -> None:
        modes.check_direction(direction)
        self.num_layers, self.num_units, self.input_size = num_layers, num_units, input_size
        self.input_mode, self.direction, self.num_proj = input_mode, direction, num_proj
        self._dtype, self._dropout, self._seed = dtype, dropout, seed

    @property
    def _sizes(self) -> tuple[str, int, int, int]:
        return self.rnn_mode, self.num_layers, self.num_units, self.input_size

    @property
    def _options(self) -> dict[str, Any]:
        shape = {"input_mode": self.input_mode, "direction": self.direction, "num_proj": self.num_proj}
        return {**shape, "dropout": self._dropout, "seed": self._seed}

    def params_size(self) -> Tensor:
        """The number of values that the parameters must have."""
        return functions.cudnn_rnn_opaque_params_size(*self._sizes, dtype=self._dtype, **self._options)

    def params_to_canonical(self, params: TensorLike) -> tuple[list[Tensor], list[Tensor]]:
        """Each gate's matrices and each gate's biases."""
        return functions.cudnn_rnn_opaque_params_to_canonical(*self._sizes, params, **self._options)

    def canonical_to_params(self, weights: Sequence[TensorLike], biases: Sequence[TensorLike]) -> Tensor:
        """The inverse of `params_to_canonical`."""
        return functions.cudnn_rnn_canonical_to_opaque_params(*self._sizes, weights, biases, **self._options)


class CudnnLSTM(CudnnModel):
    """A call gives the outputs, and the last `h` and `c`."""

    rnn_mode, _NUM_PARAMS_PER_LAYER = modes.CUDNN_LSTM, modes.CUDNN_LSTM_PARAMS_PER_LAYER

    def __call__(
        self,
        input_data: TensorLike,
        input_h: TensorLike,
        input_c: TensorLike,
        params: TensorLike,
        sequence_lengths: TensorLike = None,
        time_major: bool = True,
        is_training: bool = True,
    ) -> tuple[Tensor, Tensor, Tensor]:
        operands = input_data, input_h, input_c, params
        return functions.cudnn_lstm(*operands, is_training, sequence_lengths, time_major, **self._options)


class _SingleStateModel(CudnnModel):
    def __call__(
        self,
        input_data: TensorLike,
        input_h: Tensor,
        params: TensorLike,
        sequence_lengths: TensorLike = None,
        time_major: bool = True,
        is_training: bool = True,
    ) -> tuple[Tensor, Tensor]:
        arguments = input_data, input_h, params, is_training, self.rnn_mode, sequence_lengths, time_major
        return functions.cudnn_rnn_no_input_c(*arguments, **self._options)


class CudnnGRU(_SingleStateModel):
    """A call gives the outputs and the last state. The reset gate acts after the state's product."""

    rnn_mode, _NUM_PARAMS_PER_LAYER = modes.CUDNN_GRU, modes.CUDNN_GRU_PARAMS_PER_LAYER


class CudnnRNNTanh(_SingleStateModel):
    """A plain network with tanh. A call gives the outputs and the last state."""

    rnn_mode, _NUM_PARAMS_PER_LAYER = modes.CUDNN_RNN_TANH, modes.CUDNN_RNN_TANH_PARAMS_PER_LAYER


class CudnnRNNRelu(_SingleStateModel):
    """A plain network with a ReLU. A call gives the outputs and the last state."""

    rnn_mode, _NUM_PARAMS_PER_LAYER = modes.CUDNN_RNN_RELU, modes.CUDNN_RNN_RELU_PARAMS_PER_LAYER
