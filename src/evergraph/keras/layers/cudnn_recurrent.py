"""`CuDNNGRU` and `CuDNNLSTM`, which run a whole sequence in one `CudnnRNN` op. Here that needs no GPU."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import evergraph.ops.recurrent  # noqa: F401
from evergraph import ops
from evergraph.graph import Tensor, TensorLike, apply_op
from evergraph.keras.backend.rnn import Nest
from evergraph.keras.engine.configuration import register, settings_of
from evergraph.keras.engine.input_spec import InputSpec
from evergraph.keras.engine.node import dims_of
from evergraph.keras.layers import cells
from evergraph.keras.layers.constructors import constructor, options_of
from evergraph.keras.layers.recurrent import FLAGS, RNN, layer_options, sequence_shape

_NOT_IN_CUDNN = (
    "activation",
    "recurrent_activation",
    "use_bias",
    "dropout",
    "recurrent_dropout",
    "implementation",
)
_FLAGS = {name: default for name, default in FLAGS.items() if name != "unroll"}


class _CellSizes(NamedTuple):
    state_size: int | tuple[int, int]


class _CuDNNRNN(RNN):
    """The gates are sigmoids, and each has one bias for the inputs and one for the state.

    The op reads each gate's block of a kernel as [units, inputs], so these kernels are not a plain layer's.
    """

    supports_masking, _only_in_version_1 = False, True
    _mode: str
    _gate_order: tuple[int, ...]  # which of our blocks the op wants first, second and so on

    def __init__(self, time_major: bool = False, **kwargs: Any) -> None:
        own = {name: kwargs.pop(name) for name in self._own_settings()}
        super(RNN, self).__init__(**kwargs)
        self._keep(own | {"time_major": time_major})
        self.cell = _CellSizes((self.units, self.units) if self._mode == "lstm" else self.units)
        self.input_spec = [InputSpec(ndim=3)]
        self._self_flat = ops.constant([-1])

    @classmethod
    def _own_settings(cls) -> list[str]:
        return settings_of(CuDNNLSTM if cls._mode == "lstm" else CuDNNGRU)

    @classmethod
    def _settings(cls) -> list[str]:
        return [*cls._own_settings(), "time_major"]

    def get_config(self) -> dict[str, Any]:
        return super(RNN, self).get_config()

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:  # type: ignore[override]
        return cls(**config)

    def build(self, input_shape: Any) -> None:
        super().build(input_shape)
        depth, width = dims_of(sequence_shape(input_shape))[-1], self.units * len(self._gate_order)
        self.kernel = self._add_named_weight("kernel", (depth, width))
        self.recurrent_kernel = self._add_named_weight("recurrent_kernel", (self.units, width), "recurrent")
        initializer = self.bias_initializer
        if getattr(self, "unit_forget_bias", False):
            initializer = cells.with_unit_forget_bias(initializer, self.units, gates_before=5)
        self.bias = self._add_named_weight("bias", (2 * width,), initializer=initializer)

    def call(  # type: ignore[override]
        self, inputs: Nest, mask: Nest = None, training: TensorLike = None, initial_state: Nest = None
    ) -> Nest:
        return super().call(inputs, mask, training, initial_state)

    def _params(self) -> Tensor:
        order = self._gate_order
        sources = [(kernel, gate) for kernel in (self.kernel, self.recurrent_kernel) for gate in order]
        sources += [(self.bias, first + gate) for first in (0, len(order)) for gate in order]
        blocks = [cells.block(weight, self.units, gate) for weight, gate in sources]
        return ops.concat([ops.reshape(each, self._self_flat) for each in blocks], 0)

    def _run(
        self, inputs: Nest, states: list[Nest], constants: Nest, mask: Tensor | None, training: TensorLike
    ) -> tuple[Tensor, Sequence[Tensor]]:
        if mask is not None:
            raise ValueError("Masking is not supported for CuDNN RNNs. Use an LSTM or a GRU.")
        if self.go_backwards:
            inputs = ops.reverse(inputs, [0 if self.time_major else 1])
        steps = inputs if self.time_major else ops.transpose(inputs, (1, 0, 2))
        output, memory, *_ = [*(ops.expand_dims(state, 0) for state in states), 0]
        outputs, *results = apply_op(
            "CudnnRNNV2", [steps, output, memory, self._params()], rnn_mode=self._mode
        )
        last = [state[0] for state in results[: len(states)]] if self.stateful or self.return_state else []
        if not self.return_sequences:
            return outputs[-1], last
        return outputs if self.time_major else ops.transpose(outputs, (1, 0, 2)), last


@register
class CuDNNGRU(_CuDNNRNN):
    """A `GRU` with sigmoid gates and `reset_after=True`."""

    _mode, _gate_order = "gru", (1, 0, 2)
    __init__ = constructor(
        _CuDNNRNN.__init__, layer_options(options_of(cells.GRUCell, (*_NOT_IN_CUDNN, "reset_after")), _FLAGS)
    )


@register
class CuDNNLSTM(_CuDNNRNN):
    """An `LSTM` with sigmoid gates."""

    _mode, _gate_order = "lstm", (0, 1, 2, 3)
    __init__ = constructor(
        _CuDNNRNN.__init__, layer_options(options_of(cells.LSTMCell, _NOT_IN_CUDNN), _FLAGS)
    )
