"""The weights of a stored graph: its checkpoint, or the constants that freezing made of its variables."""

from __future__ import annotations

import functools
import math

import numpy as np
from tensorboard.compat.proto.graph_pb2 import GraphDef
from tensorboard.compat.proto.node_def_pb2 import NodeDef

from evergraph.formats.checkpoint import Reader, Region, StoredTensor, open_checkpoint
from evergraph.formats.checkpoint.tensors import STORAGE_TYPES
from evergraph.graph import dtypes
from evergraph.graph.limits import MAX_PADDING_BYTES
from evergraph.graph.tensor_protos import make_ndarray
from evergraph.inspection.models.locating import VARIABLES, Kind, ModelFile
from evergraph.saving.importing.nodes import Edge


def _shape(node: NodeDef) -> tuple[int, ...]:
    return tuple(dim.size for dim in node.attr["value"].tensor.tensor_shape.dim)


def frozen_weights(graph_def: GraphDef) -> dict[str, NodeDef]:
    """The constants that are read as variables, hold several real numbers or give an eight-bit range."""
    named = set()
    for node in graph_def.node:
        inputs = [Edge.parse(text).node for text in node.input]
        if node.op == "Dequantize":
            named.update(inputs)
        elif node.op == "Identity" and inputs and node.name.endswith(("/read", "/ReadVariableOp")):
            named.add(inputs[0])
    found = {}
    for node in graph_def.node:
        number = node.attr["value"].tensor.dtype if node.op == "Const" and "value" in node.attr else None
        if number in STORAGE_TYPES and min(_shape(node), default=0) >= 0:
            dtype = dtypes.as_dtype(number)
            is_real = dtype.is_floating or dtype.is_complex or dtype.is_quantized
            if node.name in named or (is_real and math.prod(_shape(node)) > 1):
                found[node.name] = node
    return found


class FrozenReader(Reader):
    """A frozen graph's weights as the tensors of a checkpoint, under their nodes' names."""

    def __init__(self, path: str, graph_def: GraphDef) -> None:
        super().__init__(path)
        self._nodes = frozen_weights(graph_def)
        for name, node in self._nodes.items():
            self.tensors[name] = StoredTensor(node.attr["value"].tensor.dtype, _shape(node))

    @functools.cached_property
    def _left_out_bytes(self) -> int:
        """A constant may give its last value once for any number of elements."""
        stored = (node.attr["value"].tensor.ByteSize() for node in self._nodes.values())
        declared = (
            math.prod(each.shape) * STORAGE_TYPES[each.dtype].itemsize for each in self.tensors.values()
        )
        # A number takes at least one byte of its eight.
        return sum(max(size - 8 * held, 0) for size, held in zip(declared, stored))

    def _read_stored(self, name: str, region: Region | None, mapped: bool) -> np.ndarray:
        if self._left_out_bytes > MAX_PADDING_BYTES:
            raise ValueError(
                f"The constants of {self.path} declare {self._left_out_bytes:,} bytes that it does not hold. "
                f"The limit is {MAX_PADDING_BYTES:,}."
            )
        values, number = make_ndarray(self._nodes[name].attr["value"].tensor), self.tensors[name].dtype
        if number == dtypes.bfloat16.as_datatype_enum:
            return np.asarray(values.view(np.uint32) >> 16, np.uint16)
        return values if values.dtype.hasobject else values.view(STORAGE_TYPES[number])


def is_frozen(file: ModelFile) -> bool:
    """A SavedModel can be, too."""
    return file.kind is not Kind.KERAS and not any(x.op in VARIABLES for x in file.meta_graph.graph_def.node)


def open_weights(file: ModelFile) -> Reader:
    if file.kind is Kind.KERAS:
        from evergraph.formats.hdf5.tensors import KerasReader

        return KerasReader(str(file.path))
    if is_frozen(file):
        return FrozenReader(str(file.path), file.meta_graph.graph_def)
    if file.checkpoint is None:
        raise ValueError(
            f"{file.path} has variables, and their values are in a checkpoint that is not beside it."
        )
    return open_checkpoint(file.checkpoint)
