"""Fused cells, which take a whole time-major sequence in one call."""

from __future__ import annotations

import abc
from typing import Any

import evergraph.ops.recurrent  # noqa: F401
from evergraph import ops
from evergraph.contrib.rnn.blocks import BlockLSTMLayer
from evergraph.graph import Tensor, dtypes
from evergraph.keras.engine.input_spec import InputSpec
from evergraph.layers.recurrent.cell import LSTMStateTuple
from evergraph.layers.recurrent.dynamic_rnn import dynamic_rnn
from evergraph.layers.recurrent.static_rnn import static_rnn
from evergraph.layers.scoped import Layer


class FusedRNNCell(abc.ABC):
    """A recurrence over a `[time, batch, depth]` tensor, or over a list of its steps."""

    @abc.abstractmethod
    def __call__(
        self,
        inputs: Any,
        initial_state: Any = None,
        dtype: Any = None,
        sequence_length: Any = None,
        scope: Any = None,
    ) -> tuple[Any, Any]:
        """The outputs, in the form of the inputs, and the last state."""


class FusedRNNCellAdaptor(FusedRNNCell):
    """An ordinary cell in the place of a fused one."""

    def __init__(self, cell: Any, use_dynamic_rnn: bool = False) -> None:
        self._cell, self._use_dynamic_rnn = cell, use_dynamic_rnn

    def __call__(
        self,
        inputs: Any,
        initial_state: Any = None,
        dtype: Any = None,
        sequence_length: Any = None,
        scope: Any = None,
    ) -> tuple[Any, Any]:
        is_list = isinstance(inputs, list)
        if self._use_dynamic_rnn:
            inputs = ops.stack(inputs) if is_list else inputs
            outputs, state = dynamic_rnn(
                self._cell, inputs, sequence_length, initial_state, dtype, time_major=True, scope=scope
            )
            return ops.unstack(outputs) if is_list else outputs, state
        inputs = inputs if is_list else ops.unstack(inputs)
        outputs, state = static_rnn(self._cell, inputs, initial_state, dtype, sequence_length, scope)
        return outputs if is_list else ops.stack(outputs), state


class TimeReversedFusedRNN(FusedRNNCell):
    """A fused cell run from each row's last step to its first. The outputs keep the inputs' order."""

    def __init__(self, cell: Any) -> None:
        self._cell = cell

    def __call__(
        self,
        inputs: Any,
        initial_state: Any = None,
        dtype: Any = None,
        sequence_length: Any = None,
        scope: Any = None,
    ) -> tuple[Any, Any]:
        def reverse(steps: Any) -> Any:
            if isinstance(steps, list):
                return steps[::-1] if sequence_length is None else ops.unstack(reverse(ops.stack(steps)))
            if sequence_length is None:
                return ops.reverse(steps, [0])
            return ops.reverse_sequence(steps, sequence_length, 0, 1)

        outputs, state = self._cell(
            reverse(inputs),
            initial_state=initial_state,
            dtype=dtype,
            sequence_length=sequence_length,
            scope=scope,
        )
        return reverse(outputs), state


class LSTMBlockWrapper(Layer):
    """A fused LSTM's handling of lists, first states and lengths. Subclasses supply the recurrence."""

    @property
    def num_units(self) -> int:
        """The size of the memory and of the output."""
        return self._num_units

    def _call_cell(
        self,
        inputs: Tensor,
        initial_cell_state: Tensor,
        initial_output: Tensor,
        dtype: Any,
        sequence_length: Any,
    ) -> tuple[Tensor, Tensor]:
        """The memories and the outputs of all steps."""
        raise NotImplementedError(f"{type(self).__name__} must define _call_cell.")

    def call(
        self, inputs: Any, initial_state: Any = None, dtype: Any = None, sequence_length: Any = None
    ) -> Any:
        is_list = isinstance(inputs, list)
        inputs = ops.stack(inputs) if is_list else inputs
        shape = inputs.shape.with_rank(3)
        rows = shape[1].value or ops.shape(inputs)[1]
        steps = shape[0].value or ops.shape(inputs)[0]
        if initial_state is None:
            if dtype is None:
                raise ValueError("Either initial_state or dtype needs to be specified")
            initial_state = [ops.zeros(ops.stack([rows, self.num_units]), dtype)] * 2
        elif len(initial_state) != 2:
            raise ValueError(f"Expecting initial_state to be a tuple with length 2 or None: {initial_state}")
        dtype = dtype or initial_state[0].dtype
        lengths = None if sequence_length is None else ops.cast(sequence_length, dtypes.int32)
        memories, outputs = self._call_cell(inputs, initial_state[0], initial_state[1], dtype, lengths)
        if lengths is None:
            state = LSTMStateTuple(memories[-1], outputs[-1])
        else:
            mask = ops.expand_dims(ops.transpose(ops.sequence_mask(lengths, steps, dtype), [1, 0]), [-1])
            outputs = outputs * ops.tile(mask, [1, 1, self.num_units])
            # With the initial state as step 0, a length is the index of the row's last state.
            pairs = zip(initial_state, (memories, outputs))
            histories = [ops.concat([ops.expand_dims(first, [0]), rest], 0) for first, rest in pairs]
            state = LSTMStateTuple(
                *(
                    ops.gather_nd(history, ops.stack([lengths, ops.range(rows)], axis=1))
                    for history in histories
                )
            )
        return ops.unstack(outputs) if is_list else outputs, state


class LSTMBlockFusedCell(BlockLSTMLayer, LSTMBlockWrapper):
    """An LSTM over a whole sequence as one op, with `LSTMCell`'s variables."""

    def __init__(
        self,
        num_units: int,
        forget_bias: float = 1.0,
        cell_clip: float | None = None,
        use_peephole: bool = False,
        reuse: Any = None,
        dtype: Any = None,
        name: str = "lstm_fused_cell",
    ) -> None:
        super().__init__(_reuse=reuse, name=name, dtype=dtype)
        self._configure(num_units, forget_bias, cell_clip, use_peephole)
        self.input_spec = InputSpec(ndim=3)

    def _call_cell(
        self,
        inputs: Tensor,
        initial_cell_state: Tensor,
        initial_output: Tensor,
        dtype: Any,
        sequence_length: Any,
    ) -> tuple[Tensor, Tensor]:
        steps = inputs.shape[0].value or ops.shape(inputs)[0]  # Even with lengths, since seeds count it.
        if sequence_length is not None:
            steps = ops.reduce_max(sequence_length)
        return self._run(
            "BlockLSTM", ops.cast(steps, dtypes.int64), inputs, initial_cell_state, initial_output
        )
