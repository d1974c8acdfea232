"""Between cuDNN's flat parameters and the weights of the ordinary cells that compute the same."""

from __future__ import annotations

from collections.abc import Sequence

from evergraph import ops
from evergraph.contrib.cudnn_rnn import modes
from evergraph.graph import Tensor, TensorLike
from evergraph.ops.recurrent.cudnn_params import Layout, canonical_to_params, params_to_canonical


def _by_cell(tensors: Sequence[Tensor], cells: int) -> list[list[Tensor]]:
    each, rest = divmod(len(tensors), cells)
    if rest or not each:
        raise ValueError(f"{len(tensors)} tensors cannot be shared evenly among {cells} cells.")
    return [list(tensors[start : start + each]) for start in range(0, len(tensors), each)]


class CudnnParamsFormatConverter:
    """Converts one network's parameters.

    A cell keeps most gates *fused*: one kernel for the input and the state, and one bias, which is the sum of
    cuDNN's two. A gate that is not fused keeps both matrices and both biases.
    """

    _rnn_mode: str
    # cuDNN's numbers of the fused gates, in the cell's order.
    _fused: tuple[int, ...] = (0,)

    def __init__(
        self,
        num_layers: int,
        num_units: int,
        input_size: int,
        num_proj: int | None = None,
        input_mode: str = modes.CUDNN_INPUT_LINEAR_MODE,
        direction: str = modes.CUDNN_RNN_UNIDIRECTION,
    ) -> None:
        self._layout = Layout(
            self._rnn_mode, num_layers, num_units, input_size, input_mode, direction, num_proj or 0
        )
        self._apart = [gate for gate in range(self._layout.gates) if gate not in self._fused]

    def _opaque_to_cu_canonical(self, opaque_param: TensorLike) -> tuple[list[Tensor], list[Tensor]]:
        return params_to_canonical(self._layout, opaque_param)

    def _cu_canonical_to_opaque(self, cu_weights: Sequence[Tensor], cu_biases: Sequence[Tensor]) -> Tensor:
        return canonical_to_params(self._layout, cu_weights, cu_biases)

    def _fused_bias(self, pairs: dict[int, list[Tensor]]) -> Tensor:
        sums = {gate: on_input + on_state for gate, (on_input, on_state) in pairs.items()}
        return self._joined(sums)

    def _joined(self, by_gate: dict[int, Tensor]) -> Tensor:
        return ops.concat([by_gate[gate] for gate in self._fused], 0) if len(by_gate) > 1 else by_gate[0]

    def opaque_to_tf_canonical(self, opaque_param: TensorLike) -> tuple[list[Tensor], ...]:
        """The cells' kernels and their biases, and with `num_proj` their projections too."""
        layout, gates = self._layout, self._layout.gates
        kernels, biases, projections = [], [], []
        unpacked = (_by_cell(part, layout.cells) for part in self._opaque_to_cu_canonical(opaque_param))
        for matrices, vectors in zip(*unpacked):
            # A gate's share for the state comes `gates` places after its share for the input.
            blocks = {gate: ops.concat(matrices[gate : 2 * gates : gates], 1) for gate in sorted(self._fused)}
            own = [self._joined(blocks), *(each for gate in self._apart for each in matrices[gate::gates])]
            kernels += [ops.transpose(matrix) for matrix in own]
            projections += [ops.transpose(matrix) for matrix in matrices[2 * gates :]]
            biases.append(self._fused_bias({gate: vectors[gate::gates] for gate in sorted(self._fused)}))
            biases += [each for gate in self._apart for each in vectors[gate::gates]]
        return (kernels, biases, projections) if layout.projection else (kernels, biases)

    def tf_canonical_to_opaque(
        self, tf_canonicals: Sequence[Tensor], weights_proj: Sequence[Tensor] | None = None
    ) -> Tensor:
        """Flat parameters from all kernels followed by all biases. A fused bias is shared evenly."""
        layout, count = self._layout, len(self._fused)
        matrices: list[Tensor] = []
        vectors: list[Tensor] = []
        halves = (_by_cell(half, layout.cells) for half in _by_cell(tf_canonicals, 2))
        for cell, ((kernel, *kernels), (bias, *biases)) in enumerate(zip(*halves)):
            shares = ops.split(kernel, [layout.input_width(cell), layout.output_size])
            half_biases = ops.split(bias * 0.5, count)
            for side, share in enumerate(shares):
                matrices += map(
                    ops.transpose, self._in_gate_order(ops.split(share, count, 1), kernels[side::2])
                )
                vectors += self._in_gate_order(half_biases, biases[side::2])
            if weights_proj is not None:
                matrices.append(ops.transpose(weights_proj[cell]))
        return self._cu_canonical_to_opaque(matrices, vectors)

    def _in_gate_order(self, fused: Sequence[Tensor], apart: Sequence[Tensor]) -> list[Tensor]:
        by_gate = dict(zip([*self._fused, *self._apart], [*fused, *apart], strict=True))
        return [by_gate[gate] for gate in range(len(by_gate))]


class CudnnParamsFormatConverterLSTM(CudnnParamsFormatConverter):
    """For `CudnnCompatibleLSTMCell`, which has the candidate before the forget gate."""

    _rnn_mode, _fused = modes.CUDNN_LSTM, (0, 2, 1, 3)


class CudnnParamsFormatConverterGRU(CudnnParamsFormatConverter):
    """For `CudnnCompatibleGRUCell`, whose candidate is not fused."""

    _rnn_mode, _fused = modes.CUDNN_GRU, (0, 1)

    def _fused_bias(self, pairs: dict[int, list[Tensor]]) -> Tensor:
        # The same sum in 1.15's ops, whose number decides the seeds of later ones.
        on_input, on_state = (ops.concat(list(side), 0) for side in zip(*pairs.values()))
        return on_input + on_state


class CudnnParamsFormatConverterBasic(CudnnParamsFormatConverter):
    """For `BasicRNNCell`."""


class CudnnParamsFormatConverterTanh(CudnnParamsFormatConverterBasic):
    """For `BasicRNNCell` with tanh."""

    _rnn_mode = modes.CUDNN_RNN_TANH


class CudnnParamsFormatConverterRelu(CudnnParamsFormatConverterBasic):
    """For `BasicRNNCell` with a ReLU."""

    _rnn_mode = modes.CUDNN_RNN_RELU
