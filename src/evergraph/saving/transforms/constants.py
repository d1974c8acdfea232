"""Transforms of a graph's constants: folding, rounding and storing them in eight bits."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from tensorboard.compat.proto.node_def_pb2 import NodeDef

from evergraph.graph import Graph, Operation, Tensor, dtypes
from evergraph.ops.core.known import is_pure
from evergraph.runtime.program import CONTROL_FLOW
from evergraph.runtime.session import BaseSession
from evergraph.saving.importing import import_nodes
from evergraph.saving.importing.nodes import Edge
from evergraph.saving.transforms.editing import Editor, constant_node, values_from_const

# A larger result is left to be computed, unless its inputs are as large.
_MOST_FOLDED_BYTES = 10 * 2**20
_FEWEST_ROUNDED = 16


def _foldable(editor: Editor, built: dict[str, Operation]) -> set[Operation]:
    """The ops whose results are the same in every run, in no loop and no branch."""
    found: set[Operation] = set()
    for name, op in built.items():
        is_fixed = is_pure(op) and op.type.removeprefix("Ref") not in {
            *CONTROL_FLOW,
            "PlaceholderWithDefault",
        }
        is_own = op.outputs and op.type == editor.nodes[name].op and name not in editor.inputs
        if is_fixed and is_own and found.issuperset([*(each.op for each in op.inputs), *op.control_inputs]):
            size = _byte_count(op.outputs)
            if op.type == "Const" or size <= max(_MOST_FOLDED_BYTES, _byte_count(op.inputs)):
                found.add(op)
    return found


def _byte_count(tensors: list[Tensor]) -> int:
    return sum((tensor.shape.num_elements() or 0) * tensor.dtype.size for tensor in tensors)


def fold_constants(editor: Editor) -> None:
    """Each op that needs no input becomes a constant under its own name. Further outputs get a suffix."""
    with BaseSession(graph=Graph()) as session:
        built = import_nodes(editor.result(), None, None, "", None)[0].built
        fixed = _foldable(editor, built)
        taken = [
            Edge.parse(text)
            for name, op in built.items()
            if op not in fixed
            for text in editor.nodes[name].input
        ]
        taken += [Edge(name, port) for name in editor.outputs for port in range(len(built[name].outputs))]
        wanted = {
            Edge(edge.node, max(edge.port, 0))
            for edge in taken
            if built[edge.node] in fixed and built[edge.node].type != "Const"
        }
        # An output with several results has to stay one op.
        wanted = {
            edge for edge in wanted if not (edge.node in editor.outputs and len(built[edge.node].outputs) > 1)
        }
        wanted |= {Edge(edge.node, 0) for edge in wanted}
        values = (
            session.run({edge: built[edge.node].outputs[edge.port] for edge in sorted(wanted)})
            if wanted
            else {}
        )
    renamed = {}
    for edge, value in values.items():
        dtype = built[edge.node].outputs[edge.port].dtype
        if edge.port:
            renamed[edge] = editor.add_constant(f"{edge.node}/output_{edge.port}", value, dtype)
        else:
            editor.nodes[edge.node] = constant_node(edge.node, value, dtype)
    for node in editor.nodes.values():
        node.input[:] = [renamed.get(Edge.parse(text), text) for text in node.input]


def _float_weights(editor: Editor, fewest: int) -> Iterator[tuple[NodeDef, np.ndarray]]:
    for node in [
        node for node in editor.nodes.values() if node.op == "Const" and node.name not in editor.inputs
    ]:
        values = values_from_const(node)
        if node.attr["dtype"].type == dtypes.float32.as_datatype_enum and values.size >= max(fewest, 1):
            # A mask of infinities has no range to divide.
            yield from [(node, values)] * bool(np.isfinite(values).all())


def _widened(low: np.float32, high: np.float32) -> tuple[np.float32, np.float32]:
    """A range that is not empty."""
    if low != high:
        return low, high
    return low, low + 1 if abs(low) < 1e-6 else 2 * low if low > 0 else low / 2


def round_weights(editor: Editor, num_steps: int) -> None:
    """Move each weight to the middle of one of `num_steps` equal steps, so that the file compresses well."""
    for node, values in _float_weights(editor, _FEWEST_ROUNDED):
        low, high = _widened(values.min(), values.max())
        step = np.float32((high - low) / num_steps)
        rounded = low + step * (np.floor((values - low) / step) + np.float32(0.5))
        node.attr["value"].CopyFrom(constant_node("", rounded).attr["value"])


def _nearest(values: np.ndarray | np.float32) -> np.ndarray:
    """Halves go away from zero."""
    return np.trunc(values + np.copysign(0.5, values))


def quantize_weights(editor: Editor, minimum_size: int) -> None:
    """Store each large weight in eight bits, behind a Dequantize op with its name."""
    for node, values in _float_weights(editor, minimum_size):
        low, high = _widened(values.min(initial=0), values.max(initial=0))
        scale = np.float32(255 / (high - low))
        steps = np.clip(_nearest(values * scale) - _nearest(low * scale), 0, 255).astype(np.uint8)
        parts = {"const": (steps, dtypes.quint8), "min": (low, dtypes.float32), "max": (high, dtypes.float32)}
        inputs = [editor.add_constant(f"{node.name}_quantized_{key}", *part) for key, part in parts.items()]
        # A constant in a loop or a branch is held there by control inputs, and so must its parts be.
        for name in inputs:
            editor.nodes[name].input[:] = node.input
        attrs = {"T": {"type": dtypes.quint8.as_datatype_enum}, "mode": {"s": b"MIN_FIRST"}}
        editor.nodes[node.name] = NodeDef(name=node.name, op="Dequantize", input=inputs, attr=attrs)
