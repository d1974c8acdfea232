"""Cells whose step is one op, and the cells that read cuDNN's checkpoints."""

from __future__ import annotations

from typing import Any

import evergraph.ops.recurrent  # noqa: F401
from evergraph import ops
from evergraph.graph import Tensor, apply_op, renamed
from evergraph.keras.engine.input_spec import InputSpec
from evergraph.layers.recurrent.cell import LayerRNNCell, LSTMStateTuple, input_depth
from evergraph.layers.recurrent.cells import GRUCell, affine
from evergraph.layers.scoped import Layer
from evergraph.variables.initializers import Constant, Zeros


class BlockLSTMLayer(Layer):
    """The settings and weights that the one-step and the whole-sequence LSTM ops share."""

    def _configure(
        self, num_units: int, forget_bias: float, cell_clip: float | None, use_peephole: bool
    ) -> None:
        self._num_units, self._forget_bias, self._use_peephole = num_units, forget_bias, use_peephole
        self._cell_clip = -1 if cell_clip is None else cell_clip

    def build(self, inputs_shape: Any) -> None:
        units = self._num_units
        self._kernel = self.add_weight("kernel", [input_depth(inputs_shape) + units, 4 * units])
        self._bias = self.add_weight("bias", [4 * units], initializer=Constant(0.0))
        if self._use_peephole:
            self._peepholes = [self.add_weight(f"w_{gate}_diag", [units]) for gate in "ifo"]
        self.built = True

    def _run(self, op_type: str, *inputs: Any) -> LSTMStateTuple:
        unused = not self._use_peephole
        peepholes = [ops.zeros([self._num_units], self.dtype)] * 3 if unused else self._peepholes
        _, memory, *_, output = apply_op(
            op_type,
            [*inputs, self._kernel, *peepholes, self._bias],
            forget_bias=self._forget_bias,
            cell_clip=self._cell_clip,
            use_peephole=self._use_peephole,
        )
        return LSTMStateTuple(memory, output)


class LSTMBlockCell(BlockLSTMLayer, LayerRNNCell):
    """`LSTMCell` as one op, with the same variables."""

    def __init__(
        self,
        num_units: int,
        forget_bias: float = 1.0,
        cell_clip: float | None = None,
        use_peephole: bool = False,
        dtype: Any = None,
        reuse: Any = None,
        name: str = "lstm_cell",
    ) -> None:
        super().__init__(_reuse=reuse, dtype=dtype, name=name)
        self._configure(num_units, forget_bias, cell_clip, use_peephole)
        self.input_spec = InputSpec(ndim=2)

    state_size = property(lambda self: LSTMStateTuple(self._num_units, self._num_units))
    output_size = property(lambda self: self._num_units)

    def call(self, inputs: Any, state: Any) -> Any:
        if len(state) != 2:
            raise ValueError(f"Expecting state to be a tuple with length 2, but got {state}.")
        state = self._run("LSTMBlockCell", inputs, *state)
        return state.h, state


class CudnnCompatibleLSTMCell(LSTMBlockCell):
    """The cell that restores what `CudnnLSTM` saved: it has no forget bias."""

    def __init__(self, num_units: int, reuse: Any = None) -> None:
        super().__init__(num_units, forget_bias=0, reuse=reuse, name="cudnn_compatible_lstm_cell")


class GRUBlockCell(LayerRNNCell):
    """`GRUCell` as one op. `cell_size` is the older name of `num_units`."""

    _weight_names = ("w_ru", "b_ru", "w_c", "b_c")

    def __init__(
        self,
        num_units: int | None = None,
        cell_size: int | None = None,
        reuse: Any = None,
        name: str = "gru_cell",
    ) -> None:
        super().__init__(_reuse=reuse, name=name)
        if (cell_size is None) == (num_units is None):
            raise ValueError("Exactly one of num_units or cell_size must be provided.")
        self._cell_size = renamed("num_units", num_units, "cell_size", cell_size)
        self.input_spec = InputSpec(ndim=2)

    state_size = output_size = property(lambda self: self._cell_size)

    def build(self, input_shape: Any) -> None:
        units, names = self._cell_size, self._weight_names
        width = input_depth(input_shape) + units
        self._gate_kernel = self.add_weight(names[0], [width, 2 * units])
        self._gate_bias = self.add_weight(names[1], [2 * units], initializer=Constant(1.0))
        self._candidate_kernel = self.add_weight(names[2], [width, units])
        self._candidate_bias = self.add_weight(names[3], [units], initializer=Constant(0.0))
        self.built = True

    def call(self, inputs: Any, h_prev: Tensor) -> Any:
        if (size := h_prev.shape.with_rank(2)[1].value) != self._cell_size:
            raise ValueError(f"Shape of h_prev[1] incorrect: cell_size {self._cell_size} vs {size}")
        weights = [self._gate_kernel, self._candidate_kernel, self._gate_bias, self._candidate_bias]
        *_, output = apply_op("GRUBlockCell", [inputs, h_prev, *weights])
        return output, output


class GRUBlockCellV2(GRUBlockCell):
    """`GRUBlockCell` with `GRUCell`'s variable names."""

    _weight_names = ("gates/kernel", "gates/bias", "candidate/kernel", "candidate/bias")


class CudnnCompatibleGRUCell(GRUCell):
    """The cell that restores what `CudnnGRU` saved: it resets the state's share after the product."""

    def __init__(
        self, num_units: int, reuse: Any = None, kernel_initializer: Any = None, bias_initializer: Any = None
    ) -> None:
        super().__init__(num_units, None, reuse, kernel_initializer, bias_initializer)

    def build(self, inputs_shape: Any) -> None:
        units, depth = self._num_units, input_depth(inputs_shape)
        kernel, bias = self._kernel_initializer, self._bias_initializer
        self._gate_kernel, self._gate_bias = self._affine_weights(
            "gates/", [depth + units, 2 * units], kernel, bias or Constant(1.0)
        )
        parts = {"candidate/input_projection": depth, "candidate/hidden_projection": units}
        self._kernels = [
            self.add_weight(f"{part}/kernel", [rows, units], None, kernel) for part, rows in parts.items()
        ]
        self._biases = [self.add_weight(f"{part}/bias", [units], None, bias or Zeros()) for part in parts]
        self.built = True

    def call(self, inputs: Any, state: Any) -> Any:
        reset, keep = ops.split(
            ops.sigmoid(affine([inputs, state], self._gate_kernel, self._gate_bias)), 2, 1
        )
        from_inputs, from_state = (
            ops.bias_add(ops.matmul(source, kernel), bias)
            for source, kernel, bias in zip((inputs, state), self._kernels, self._biases)
        )
        candidate = self._activation(from_inputs + reset * from_state)
        output = (1 - keep) * candidate + keep * state
        return output, output
