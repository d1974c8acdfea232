"""The builders of the `CudnnRNN` ops. Their parameters are one flat tensor, which the caller owns."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

from evergraph import ops
from evergraph.contrib.cudnn_rnn.modes import (
    CUDNN_GRU,
    CUDNN_INPUT_LINEAR_MODE as LINEAR,
    CUDNN_LSTM,
    CUDNN_RNN_RELU,
    CUDNN_RNN_TANH,
    CUDNN_RNN_UNIDIRECTION as ONE_WAY,
    check_direction,
    check_input_mode,
    check_rnn_mode,
)
from evergraph.graph import DType, Tensor, TensorLike, apply_op, dtypes
from evergraph.ops.random.seeds import seed_attrs
from evergraph.ops.recurrent.cudnn_params import Layout, canonical_to_params, params_to_canonical


def _attrs(
    rnn_mode: str, input_mode: str, direction: str, dropout: float, seed: int | None
) -> dict[str, Any]:
    check_rnn_mode(rnn_mode)
    check_direction(direction)
    check_input_mode(input_mode)
    modes = {"rnn_mode": rnn_mode, "input_mode": input_mode, "direction": direction}
    return {**modes, "dropout": dropout, **seed_attrs(seed)}


def cudnn_rnn(
    inputs: TensorLike,
    input_h: TensorLike,
    input_c: TensorLike,
    params: TensorLike,
    is_training: bool,
    rnn_mode: str,
    sequence_lengths: TensorLike = None,
    time_major: bool = True,
    input_mode: str = LINEAR,
    direction: str = ONE_WAY,
    dropout: float = 0.0,
    seed: int | None = 0,
    num_proj: int | None = None,
    name: str | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """Run a network of any kind, and give its outputs and its last `h` and `c`.

    States are [layers * directions, batch, size], with the first two axes swapped unless `time_major`.
    Dropout acts between layers while training.
    """
    attrs = _attrs(rnn_mode, input_mode, direction, dropout, seed) | {"is_training": is_training}
    operands = [inputs, input_h, input_c, params]
    if sequence_lengths is None and time_major and not num_proj:
        version = "V2" if os.environ.get("TF_CUDNN_RNN_USE_V2") == "1" else ""
        return apply_op(f"CudnnRNN{version}", operands, name, **attrs)[:3]
    if sequence_lengths is None:
        batch, steps = (ops.shape(inputs)[axis] for axis in ((1, 0) if time_major else (0, 1)))
        sequence_lengths = ops.fill([batch], steps)
    attrs |= {"time_major": time_major, "num_proj": num_proj}
    return apply_op("CudnnRNNV3", [*operands, sequence_lengths], name, **attrs)[:3]


def cudnn_lstm(
    inputs: TensorLike,
    input_h: TensorLike,
    input_c: TensorLike,
    params: TensorLike,
    is_training: bool,
    sequence_lengths: TensorLike = None,
    time_major: bool = True,
    input_mode: str = LINEAR,
    direction: str = ONE_WAY,
    dropout: float = 0.0,
    seed: int | None = 0,
    num_proj: int | None = None,
    name: str | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """An LSTM's outputs, and its last `h` and `c`."""
    options = sequence_lengths, time_major, input_mode, direction, dropout, seed, num_proj, name
    return cudnn_rnn(inputs, input_h, input_c, params, is_training, CUDNN_LSTM, *options)


def cudnn_rnn_no_input_c(
    inputs: TensorLike, input_h: Tensor, params: TensorLike, is_training: bool, *args: Any, **kwargs: Any
) -> tuple[Tensor, Tensor]:
    """`cudnn_rnn` for the kinds whose only state is `h`."""
    unused = ops.constant([], input_h.dtype)
    return cudnn_rnn(inputs, input_h, unused, params, is_training, *args, **kwargs)[:2]


def _single_state_builder(rnn_mode: str) -> Any:
    def build(
        inputs: TensorLike,
        input_h: Tensor,
        params: TensorLike,
        is_training: bool,
        sequence_lengths: TensorLike = None,
        time_major: bool = True,
        input_mode: str = LINEAR,
        direction: str = ONE_WAY,
        dropout: float = 0.0,
        seed: int | None = 0,
        name: str | None = None,
    ) -> tuple[Tensor, Tensor]:
        """The network's outputs and its last state."""
        options = rnn_mode, sequence_lengths, time_major, input_mode, direction, dropout, seed
        return cudnn_rnn_no_input_c(inputs, input_h, params, is_training, *options, name=name)

    build.__name__ = build.__qualname__ = f"cudnn_{rnn_mode}"
    return build


cudnn_gru, cudnn_rnn_tanh = map(_single_state_builder, (CUDNN_GRU, CUDNN_RNN_TANH))


def cudnn_rnn_relu(
    inputs: TensorLike,
    input_h: Tensor,
    params: TensorLike,
    is_training: bool,
    input_mode: str = LINEAR,
    direction: str = ONE_WAY,
    dropout: float = 0.0,
    seed: int | None = 0,
    sequence_lengths: TensorLike = None,
    time_major: bool = True,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """As `cudnn_rnn_tanh`, with a ReLU and, as in TensorFlow, the options in another order."""
    options = sequence_lengths, time_major, input_mode, direction, dropout, seed, name
    return _single_state_builder(CUDNN_RNN_RELU)(inputs, input_h, params, is_training, *options)


def cudnn_rnn_opaque_params_to_canonical(
    rnn_mode: str,
    num_layers: int,
    num_units: int,
    input_size: int,
    params: TensorLike,
    input_mode: str = LINEAR,
    direction: str = ONE_WAY,
    dropout: float = 0,
    seed: int | None = 0,
    num_proj: int | None = None,
    name: str | None = None,
) -> tuple[list[Tensor], list[Tensor]]:
    """Each gate's matrices and each gate's biases, in the order that they have in `params`."""
    attrs = _attrs(rnn_mode, input_mode, direction, dropout, seed)
    layout = Layout(rnn_mode, num_layers, num_units, input_size, input_mode, direction, num_proj or 0)
    return params_to_canonical(layout, params, name, **attrs)


def cudnn_rnn_canonical_to_opaque_params(
    rnn_mode: str,
    num_layers: int,
    num_units: int,
    input_size: int,
    weights: Sequence[TensorLike],
    biases: Sequence[TensorLike],
    input_mode: str = LINEAR,
    direction: str = ONE_WAY,
    dropout: float = 0,
    seed: int | None = 0,
    num_proj: int | None = None,
    name: str | None = None,
) -> Tensor:
    """The inverse of `cudnn_rnn_opaque_params_to_canonical`."""
    attrs = _attrs(rnn_mode, input_mode, direction, dropout, seed)
    layout = Layout(rnn_mode, num_layers, num_units, input_size, input_mode, direction, num_proj or 0)
    return canonical_to_params(layout, weights, biases, name, **attrs)


def cudnn_rnn_opaque_params_size(
    rnn_mode: str,
    num_layers: int,
    num_units: int,
    input_size: int,
    input_mode: str = LINEAR,
    direction: str = ONE_WAY,
    dtype: DType = dtypes.float32,
    dropout: float = 0,
    seed: int | None = 0,
    num_proj: int | None = None,
    name: str | None = None,
) -> Tensor:
    """The number of values in such a network's parameters, as a scalar."""
    attrs = _attrs(rnn_mode, input_mode, direction, dropout, seed) | {"T": dtype, "S": dtypes.int32}
    sizes = [num_layers, num_units, input_size]
    return apply_op("CudnnRNNParamsSize", sizes, name, num_proj=num_proj, **attrs)[0]
