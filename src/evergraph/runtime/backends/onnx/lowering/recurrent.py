"""Recurrent cells that are single ops, and decoders."""

from __future__ import annotations

from typing import Any

from evergraph import ops
from evergraph.graph import Operation, Tensor, dtypes
from evergraph.runtime.backends.onnx import regions
from evergraph.runtime.backends.onnx.builder import Builder, lowers
from evergraph.runtime.backends.onnx.lowering import tensor_arrays
from evergraph.runtime.backends.onnx.lowering.operands import size_of, sizes_of, vector
from evergraph.runtime.backends.onnx.regions import Values

_MEMORY, _OUTPUT = 1, 6


def _lstm_step(x: Tensor, memory: Tensor, output: Tensor, weights: Values, attrs: dict[str, Any]) -> Values:
    kernel, *peepholes, bias = weights
    write, candidate, forget, read = ops.split(ops.matmul(ops.concat([x, output], 1), kernel) + bias, 4, 1)
    forget += attrs["forget_bias"]
    if attrs["use_peephole"]:
        write, forget = write + memory * peepholes[0], forget + memory * peepholes[1]
    write, forget, candidate = ops.sigmoid(write), ops.sigmoid(forget), ops.tanh(candidate)
    memory = forget * memory + write * candidate
    if (clip := attrs["cell_clip"]) > 0:
        memory = ops.clip_by_value(memory, -clip, clip)
    read = ops.sigmoid(read + memory * peepholes[2] if attrs["use_peephole"] else read)
    squashed = ops.tanh(memory)
    return write, memory, forget, read, candidate, squashed, squashed * read


@lowers("LSTMBlockCell")
def _lstm_cell(b: Builder, op: Operation) -> Values:
    x, memory, output, *weights = op.inputs
    return _lstm_step(x, memory, output, weights, op.attrs)


@lowers("BlockLSTM")
def _block_lstm(b: Builder, op: Operation) -> Values:
    steps, x, memory, output, *weights = op.inputs
    x = b.with_dims(x, (None,) * 3)

    def step(index: Tensor, now: Values) -> Values:
        results = _lstm_step(x[index], now[0], now[1], weights, op.attrs)
        written = [tensor_arrays.write(b, array, index, result) for array, result in zip(now[2:], results)]
        return results[_MEMORY], results[_OUTPUT], *written

    arrays = [tensor_arrays.blank(b, size_of(x, 0), x.dtype, (None, None)) for _ in op.outputs]
    last = regions.repeat(b, b.cast(steps, dtypes.int32), [memory, output, *arrays], step)
    return [tensor_arrays.stack(b, array, like=memory) for array in last[2:]]


@lowers("GRUBlockCell")
def _gru_cell(b: Builder, op: Operation) -> Values:
    x, state, gate_kernel, kernel, gate_bias, bias = op.inputs
    reset, keep = ops.split(ops.sigmoid(ops.matmul(ops.concat([x, state], 1), gate_kernel) + gate_bias), 2, 1)
    candidate = ops.tanh(ops.matmul(ops.concat([x, state * reset], 1), kernel) + bias)
    return reset, keep, candidate, keep * (state - candidate) + candidate


@lowers("GatherTree")
def _gather_tree(b: Builder, op: Operation) -> Tensor:
    ids, parents, lengths, end = *(b.with_dims(x, (None,) * 3) for x in op.inputs[:2]), *op.inputs[2:]
    steps, rows, width = sizes_of(ids)
    is_live = (ops.range(steps)[:, None] < lengths)[..., None]

    def step(turn: Tensor, now: Values) -> Values:
        (beams, traced), at = now, steps - 1 - turn
        chosen, earlier = (ops.gather(x[at], beams, axis=1, batch_dims=1) for x in (ids, parents))
        return ops.where_v2(is_live[at], earlier, beams), tensor_arrays.write(b, traced, at, chosen)

    beams = ops.broadcast_to(ops.range(width), vector([rows, width]))
    first = [beams, tensor_arrays.blank(b, steps, ids.dtype, (None, None))]
    traced = tensor_arrays.stack(b, regions.repeat(b, vector([steps])[0], first, step)[1], like=beams)
    is_past_end = ops.cumsum(b.cast(ops.equal(traced, end), dtypes.int32)) > 0
    return ops.where_v2(is_live & ~is_past_end, traced, end)


@lowers("CTCGreedyDecoder")
def _ctc_greedy(b: Builder, op: Operation) -> Values:
    logits, lengths = ops.transpose(op.inputs[0], [1, 0, 2]), op.inputs[1]
    rows, steps, classes = sizes_of(logits)
    is_live, best = ops.range(steps) < lengths[:, None], ops.argmax(logits, 2, output_type=dtypes.int32)
    is_kept = is_live & ops.not_equal(best, classes - 1)
    if op.attrs["merge_repeated"]:
        is_kept &= ops.not_equal(best, ops.pad(best, [[0, 0], [1, 0]], constant_values=-1)[:, :-1])
    places, counts = ops.where(is_kept), ops.cumsum(b.int64(is_kept), 1)
    indices = ops.stack([places[:, 0], ops.gather_nd(counts, places) - 1], 1)
    longest = ops.reduce_max(ops.pad(ops.reshape(counts, [-1]), [[1, 0]]))
    scores = -ops.reduce_sum(ops.where_v2(is_live, ops.reduce_max(logits, 2), 0), 1, keepdims=True)
    return (
        indices,
        b.int64(ops.gather_nd(best, places)),
        ops.stack([ops.cast(rows, dtypes.int64), longest]),
        scores,
    )
