"""The names of the kinds of network, of their directions and of the ways they take input."""

from __future__ import annotations

from evergraph.ops.recurrent.cudnn_params import GATES

CUDNN_LSTM, CUDNN_GRU, CUDNN_RNN_TANH, CUDNN_RNN_RELU = "lstm", "gru", "rnn_tanh", "rnn_relu"
CUDNN_RNN_UNIDIRECTION, CUDNN_RNN_BIDIRECTION = "unidirectional", "bidirectional"
CUDNN_INPUT_LINEAR_MODE = "linear_input"
CUDNN_INPUT_SKIP_MODE = "skip_input"
CUDNN_INPUT_AUTO_MODE = "auto_select"

# Each gate has one matrix for the input and one for the state.
CUDNN_LSTM_PARAMS_PER_LAYER = 2 * GATES[CUDNN_LSTM]
CUDNN_GRU_PARAMS_PER_LAYER = 2 * GATES[CUDNN_GRU]
CUDNN_RNN_TANH_PARAMS_PER_LAYER = 2 * GATES[CUDNN_RNN_TANH]
CUDNN_RNN_RELU_PARAMS_PER_LAYER = 2 * GATES[CUDNN_RNN_RELU]


def _check(what: str, value: str, *choices: str) -> None:
    if value not in choices:
        raise ValueError(f"Invalid {what}: {value!r} is none of {', '.join(choices)}.")


def check_direction(direction: str) -> None:
    """Raise ValueError for an unknown direction."""
    _check("direction", direction, CUDNN_RNN_UNIDIRECTION, CUDNN_RNN_BIDIRECTION)


def check_input_mode(input_mode: str) -> None:
    """Raise ValueError for an unknown input mode."""
    _check("input_mode", input_mode, CUDNN_INPUT_LINEAR_MODE, CUDNN_INPUT_SKIP_MODE, CUDNN_INPUT_AUTO_MODE)


def check_rnn_mode(rnn_mode: str) -> None:
    """Raise ValueError for an unknown kind of network."""
    _check("rnn_mode", rnn_mode, *GATES)
