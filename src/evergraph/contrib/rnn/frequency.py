"""LSTMs that also recur along windows of each step's features, as acoustic models do along frequency."""

from __future__ import annotations

import collections
from collections.abc import Sequence
from typing import Any

from evergraph import ops
from evergraph.contrib.rnn.lstm_variants import sharded_matrix
from evergraph.graph import Tensor, nest
from evergraph.layers.recurrent.cell import RNNCell, input_depth
from evergraph.layers.recurrent.cells import affine, clipped
from evergraph.variables import get_variable, variable_scope
from evergraph.variables.initializers import Zeros


class _WindowedLSTM(RNNCell):
    """The settings and pieces that these cells share. As in 1.15, `initializer` has no effect."""

    def __init__(
        self,
        num_units: int,
        use_peepholes: bool = False,
        cell_clip: float | None = None,
        initializer: Any = None,
        num_unit_shards: int = 1,
        forget_bias: float = 1.0,
        feature_size: Any = None,
        frequency_skip: Any = 1,
        reuse: Any = None,
    ) -> None:
        super().__init__(_reuse=reuse)
        self._num_units, self._use_peepholes, self._cell_clip = num_units, use_peepholes, cell_clip
        self._num_unit_shards, self._forget_bias = num_unit_shards, forget_bias
        self._feature_size, self._frequency_skip = feature_size, frequency_skip

    def _window_starts(self, start: int, end: int) -> range:
        return range(start, end - self._feature_size + 1, self._frequency_skip)

    def _window(self, inputs: Tensor, start: int) -> Tensor:
        return ops.slice(inputs, [0, start], [-1, self._feature_size])

    def _affine_weights(self, suffix: str, gates: int, dtype: Any) -> tuple[Any, Any]:
        rows, columns = self._feature_size + 2 * self._num_units, gates * self._num_units
        kernel = sharded_matrix(f"W{suffix}", rows, columns, dtype, self._num_unit_shards)
        return kernel, get_variable(f"B{suffix}", [columns], dtype, Zeros())

    def _zeros(self, inputs: Tensor) -> Tensor:
        return ops.zeros([inputs.shape[0].value or ops.shape(inputs)[0], self._num_units], inputs.dtype)


def _gate(logits: Tensor, peepholes: Sequence[Any], memories: Sequence[Tensor]) -> Tensor:
    for weight, memory in zip(peepholes, memories):
        logits = logits + weight * memory
    return ops.sigmoid(logits)


class TimeFreqLSTMCell(_WindowedLSTM):
    """One LSTM for all windows; each sees the previous window's output. The sizes are those of one window."""

    state_size = property(lambda self: 2 * self._num_units)
    output_size = property(lambda self: self._num_units)

    def call(self, inputs: Any, state: Any) -> Any:
        units, dtype = self._num_units, inputs.dtype
        windows = [self._window(inputs, start) for start in self._window_starts(0, input_depth(inputs))]
        weights = self._affine_weights("", 4, dtype)
        peep = {
            g: [get_variable(f"W_{g}_diag", [units], dtype)] if self._use_peepholes else [] for g in "FIO"
        }
        output, outputs, states = self._zeros(inputs), [], []
        for index, window in enumerate(windows):
            memory, earlier = (ops.slice(state, [0, (2 * index + i) * units], [-1, units]) for i in (0, 1))
            write, candidate, forget, read = ops.split(affine([window, earlier, output], *weights), 4, 1)
            kept = _gate(forget + self._forget_bias, peep["F"], [memory]) * memory
            memory = clipped(kept + _gate(write, peep["I"], [memory]) * ops.tanh(candidate), self._cell_clip)
            output = _gate(read, peep["O"], [memory]) * ops.tanh(memory)
            outputs.append(output)
            states += [memory, output]
        return ops.concat(outputs, 1), ops.concat(states, 1)


class GridLSTMCell(_WindowedLSTM):
    """Two LSTMs for each block of windows, one along the windows and one along time, that see each other."""

    _directions: tuple[str, ...] = ("",)
    _state_name = "GridLSTMStateTuple"

    def __init__(
        self,
        num_units: int,
        use_peepholes: bool = False,
        share_time_frequency_weights: bool = False,
        cell_clip: float | None = None,
        initializer: Any = None,
        num_unit_shards: int = 1,
        forget_bias: float = 1.0,
        feature_size: int | None = None,
        frequency_skip: int | None = None,
        num_frequency_blocks: Sequence[int] | None = None,
        start_freqindex_list: Sequence[int] | None = None,
        end_freqindex_list: Sequence[int] | None = None,
        couple_input_forget_gates: bool = False,
        state_is_tuple: bool = True,
        reuse: Any = None,
    ) -> None:
        shape = (num_unit_shards, forget_bias, feature_size, frequency_skip)
        super().__init__(num_units, use_peepholes, cell_clip, initializer, *shape, reuse)
        if num_frequency_blocks is None:
            raise ValueError("Must specify num_frequency_blocks: the number of windows in each block.")
        self._counts, self._starts, self._ends = (
            num_frequency_blocks,
            start_freqindex_list,
            end_freqindex_list,
        )
        self._shared, self._coupled = share_time_frequency_weights, couple_input_forget_gates
        self._fields = [
            f"{direction}state_f{window:02}_b{block:02}_{part}"
            for direction in self._directions
            for block, count in enumerate(num_frequency_blocks)
            for window in range(count)
            for part in "cm"
        ]
        self.state_tuple_type: Any = None
        if state_is_tuple:
            self.state_tuple_type = collections.namedtuple(self._state_name, self._fields)  # type: ignore[misc]

    @property
    def output_size(self) -> Any:
        return self._num_units * len(self._fields)

    @property
    def state_size(self) -> Any:
        sizes = [self._num_units] * len(self._fields)
        return self.state_tuple_type(*sizes) if self.state_tuple_type else sum(sizes)

    def _blocks(self, inputs: Tensor, offset: int = 0) -> list[list[Tensor]]:
        """Each block's windows, moved up by `offset` features, with zeros past the ends."""
        bounds = [(0, input_depth(inputs))]
        if self._starts:
            bounds = list(zip(self._starts, self._ends or []))
        starts = [self._window_starts(*pair) for pair in bounds]
        if (counts := list(map(len, starts))) != list(self._counts):
            raise ValueError(
                f"Invalid num_frequency_blocks {self._counts}: the inputs have {counts} windows."
            )
        if offset:
            inputs = ops.pad(inputs, [[0, 0], [max(-offset, 0), max(offset, 0)]])
        return [[self._window(inputs, start + max(offset, 0)) for start in block] for block in starts]

    def _run_block(self, block: int, windows: list[Tensor], previous: Any) -> tuple[list[Any], list[Any]]:
        """One block's outputs and next state. `previous` yields the memory and output of each window."""
        dtype, own = windows[0].dtype, ["freq"] if self._shared else ["freq", "time"]
        gates = "IO" if self._coupled else "FIO"
        weights = [self._affine_weights(f"_{axis[0]}_{block}", len(gates) + 1, dtype) for axis in own]
        peep: Any = collections.defaultdict(list)
        for axis in own if self._use_peepholes else []:
            for gate in gates:
                names = (f"W_{gate}_diag_{axis}{seen}_{block}" for seen in "ft")
                peep[axis, gate] = [get_variable(name, [self._num_units], dtype) for name in names]

        def remember(axis: str, logits: list[Tensor], memory: Tensor, seen: list[Tensor]) -> Tensor:
            write = _gate(logits[0], peep[axis, "I"], seen)
            keep = (
                1.0 - write if self._coupled else _gate(logits[2] + self._forget_bias, peep[axis, "F"], seen)
            )
            return clipped(keep * memory + write * ops.tanh(logits[1]), self._cell_clip)

        outputs, states = [], []
        along_output, along_memory = self._zeros(windows[0]), self._zeros(windows[0])
        for window in windows:
            seen = [along_memory, next(previous)]
            joined = ops.concat([window, next(previous), along_output], 1)
            logits = [ops.split(ops.xw_plus_b(joined, *pair), len(gates) + 1, 1) for pair in weights]
            sides = [(own[0], logits[0]), (own[-1], logits[-1])]
            memories = [remember(*side, memory, seen) for side, memory in zip(sides, seen)]
            along_output, output = (
                _gate(parts[-1], peep[axis, "O"], memories) * ops.tanh(memory)
                for (axis, parts), memory in zip(sides, memories)
            )
            along_memory = memories[0]
            outputs += [output, along_output]
            states += [memories[1], output]
        return outputs, states

    def _run_direction(self, blocks: list[list[Tensor]], previous: Any) -> list[Any]:
        return [self._run_block(index, windows, previous) for index, windows in enumerate(blocks)]

    def _run_all(self, inputs: Tensor, previous: Any) -> list[Any]:
        return self._run_direction(self._blocks(inputs), previous)

    def call(self, inputs: Any, state: Any) -> Any:
        parts = state if self.state_tuple_type else ops.split(state, len(self._fields), 1)
        outputs, states = (nest.flatten(each) for each in zip(*self._run_all(inputs, iter(parts))))
        state = self.state_tuple_type(*states) if self.state_tuple_type else ops.concat(states, 1)
        return ops.concat(outputs, 1), state


class BidirectionalGridLSTMCell(GridLSTMCell):
    """`GridLSTMCell` up the windows and, with other weights, down them."""

    _directions = ("fwd_", "bwd_")
    _state_name = "BidirectionalGridLSTMStateTuple"

    def __init__(
        self,
        num_units: int,
        use_peepholes: bool = False,
        share_time_frequency_weights: bool = False,
        cell_clip: float | None = None,
        initializer: Any = None,
        num_unit_shards: int = 1,
        forget_bias: float = 1.0,
        feature_size: int | None = None,
        frequency_skip: int | None = None,
        num_frequency_blocks: Sequence[int] | None = None,
        start_freqindex_list: Sequence[int] | None = None,
        end_freqindex_list: Sequence[int] | None = None,
        couple_input_forget_gates: bool = False,
        backward_slice_offset: int = 0,
        reuse: Any = None,
    ) -> None:
        gates = (
            use_peepholes,
            share_time_frequency_weights,
            cell_clip,
            initializer,
            num_unit_shards,
            forget_bias,
        )
        windows = (
            feature_size,
            frequency_skip,
            num_frequency_blocks,
            start_freqindex_list,
            end_freqindex_list,
        )
        super().__init__(num_units, *gates, *windows, couple_input_forget_gates, True, reuse)
        self._backward_slice_offset = backward_slice_offset

    def _run_all(self, inputs: Tensor, previous: Any) -> list[Any]:
        upward, downward = self._blocks(inputs), self._blocks(inputs, self._backward_slice_offset)
        with variable_scope("fwd"):
            results = self._run_direction(upward, previous)
        with variable_scope("bwd"):
            return results + self._run_direction([windows[::-1] for windows in downward], previous)
