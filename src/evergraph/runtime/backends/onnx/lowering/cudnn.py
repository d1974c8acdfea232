"""cuDNN's recurrent networks, as ONNX's own recurrent nodes."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch

from evergraph import ops
from evergraph.graph import Operation, Tensor, dtypes
from evergraph.ops.recurrent.cudnn_network import cell_weights
from evergraph.ops.recurrent.cudnn_params import Layout
from evergraph.runtime.backends.onnx.builder import Builder, lowers
from evergraph.runtime.backends.onnx.lowering.operands import reshaped, size_of
from evergraph.runtime.backends.onnx.nodes import Unsupported, value_of

# For each mode: the node, which of cuDNN's gates come in ONNX's order, and the node's attributes.
_MODES: dict[str, tuple[str, list[int], dict[str, Any]]] = {
    "lstm": ("LSTM", [0, 3, 1, 2], {}),
    "gru": ("GRU", [1, 0, 2], {"linear_before_reset": 1}),
    "rnn_tanh": ("RNN", [0], {}),
    "rnn_relu": ("RNN", [0], {}),
}


def _weights(b: Builder, cells: list[list[torch.Tensor]], gates: list[int]) -> list[Tensor]:
    """One layer's matrices for the input and for the state, and its biases."""
    on_input, on_state, *biases = (
        np.stack(
            [np.concatenate([np.split(part.numpy(), len(gates))[gate] for gate in gates]) for part in parts]
        )
        for parts in zip(*cells)
    )
    return [b.constant(each, dtypes.float32) for each in (on_input, on_state, np.concatenate(biases, 1))]


@lowers("CudnnRNN", "CudnnRNNV2", "CudnnRNNV3")
def _cudnn_rnn(b: Builder, op: Operation) -> list[Tensor]:
    mode, params, lengths = op.attrs["rnn_mode"], value_of(op.inputs[3]), op.inputs[4:]
    if op.attrs.get("num_proj") or (op.attrs["dropout"] and op.attrs["is_training"]):
        raise Unsupported("does not convert with a projection or with dropout")
    order = [0, 1, 2] if op.attrs.get("time_major", True) else [1, 0, 2]
    x, *states = (
        ops.transpose(b.cast(each, dtypes.float32), order) for each in op.inputs[: 2 + (mode == "lstm")]
    )
    cells, units, depth = size_of(states[0], 0), size_of(states[0], 2), size_of(x, 2)
    if params is None or not all(isinstance(size, int) for size in (cells, units, depth)):
        raise Unsupported("needs constant weights, and to know its sizes")
    sides = 2 if op.attrs["direction"] == "bidirectional" else 1
    weights = cell_weights(Layout.checked(cells // sides, units, depth, op.attrs), torch.tensor(params))
    kind, gates, attrs = _MODES[mode]
    attrs = attrs | {"hidden_size": units, "direction": "bidirectional" if sides == 2 else "forward"}
    if mode == "rnn_relu":
        attrs["activations"] = ["Relu"] * sides
    finals = []
    for start in range(0, cells, sides):
        layer = slice(start, start + sides)
        operands = [
            x,
            *_weights(b, weights[layer], gates),
            lengths[0] if lengths else None,
            *(each[layer] for each in states),
        ]
        y, *last = b.emit_several(kind, operands, [None] * (1 + len(states)), **attrs)
        x = reshaped(ops.transpose(y, [0, 2, 1, 3]), size_of(x, 0), size_of(x, 1), sides * units)
        finals.append(last)
    results = [x, *(ops.concat(list(parts), 0) for parts in zip(*finals))]
    if lengths:
        # onnxruntime gives an empty sequence a state of zeros.
        results[1:] = [
            ops.where_v2(lengths[0][:, None] > 0, new, old) for new, old in zip(results[1:], states)
        ]
    return [b.cast(ops.transpose(each, order), op.outputs[0].dtype) for each in results]
