"""Checking and running a peer's script, with the same kernels that a local session uses."""

from __future__ import annotations

import contextlib
import math
import weakref
from collections.abc import Iterator
from typing import Any

import numpy as np

from evergraph.distribute.servers import operations, wire
from evergraph.distribute.servers.container import Container
from evergraph.formats.protos import server_pb2
from evergraph.graph import DType, Graph, Operation, Tensor, dtypes
from evergraph.graph.graph import SHAPE_RULES
from evergraph.ops.core import Cell, KernelContext, require, torch_dtype
from evergraph.ops.core.binding import bind
from evergraph.ops.core.cell import ResourceCell
from evergraph.ops.core.values import CPU, Form, convert
from evergraph.ops.queues.accumulator_ops import Accumulator
from evergraph.ops.queues.storage import Queue

# Kernels are bound to operations. These are added to no graph, but must name one.
_NOWHERE = Graph()
# For each queue that pads, the largest sizes that each component has had.
_LARGEST: weakref.WeakKeyDictionary[Queue, dict[int, np.ndarray]] = weakref.WeakKeyDictionary()


def _operation(node: Any, attrs: dict[str, Any]) -> Operation:
    outputs = operations.known_signature(node.op).output_dtypes(attrs)
    return Operation(_NOWHERE, node.op, node.name, [], attrs, outputs)


def _resource(node: Any, container: Container) -> tuple[Operation, Any]:
    kind = operations.kind_made_by(node.op)
    op = _operation(node, operations.checked_attrs(node, kind))
    context = KernelContext(op, container)
    if kind is not Cell:
        return op, bind(op, context)([])[0]
    # The cell is not given the op, as the graph and the line that errors would cite are in another process.
    make = ResourceCell if op.type == "VarHandleOp" else Cell
    return op, context.resource(lambda: make(op.attrs["shared_name"] or op.name), make)


def _bytes_of(shape: Any, itemsize: int) -> int:
    return math.prod(max(int(size or 0), 1) for size in shape) * itemsize


class _ScriptOp:
    """One op. Its leading inputs are resources, and the rest come with each request."""

    def __init__(self, node: Any, resources: dict[str, tuple[Operation, Any]], container: Container) -> None:
        self.kind = kind = operations.kind_used_by(node.op)
        self._op = op = _operation(node, operations.checked_attrs(node, kind))
        arguments = operations.known_signature(op.type).inputs
        handles = sum(map(operations.is_handle, arguments))
        is_complete = len(node.input) == handles and all(name in resources for name in node.input)
        require(is_complete, "{} needs {} of the script's resources", op.type, handles)
        makers, self._states = zip(*(resources[name] for name in node.input))
        for name, state in zip(node.input, self._states):
            require(kind and isinstance(state, kind), "{} cannot work on '{}'", op.type, name)
        typed = [(argument.name, dtype) for argument in arguments for dtype in argument.dtypes_in(op.attrs)]
        op.inputs = [Tensor(op, index, dtype) for index, (_, dtype) in enumerate(typed)]
        if kind is Cell:
            op.inputs[0].dims = SHAPE_RULES[makers[0].type](makers[0]) if arguments[0].is_ref else ()
        self._names = [name for name, _ in typed[handles:]]
        self.input_types = [dtype for _, dtype in typed[handles:]]
        self._kernel = bind(op, KernelContext(op, container))

    def run(self, arrays: list[np.ndarray], allowance: wire.Allowance) -> list[bytes]:
        first = self._states[0]
        # Checks, the update and the copy of the result all see one value of the variable.
        with first.lock if self.kind is Cell else contextlib.nullcontext():
            if self.kind is Cell:
                self._check_variables(dict(zip(self._names, arrays)), allowance)
            elif self.kind is Queue:
                self._check_queue(first, arrays, allowance)
            device = first.device if self.kind is Cell else CPU
            given = zip(arrays, self._kernel.inputs[len(self._states) :], self.input_types)
            inputs = [convert(array, Form.ARRAY, form, dtype, device) for array, form, dtype in given]
            pieces = []
            made = zip(self._kernel([*self._states, *inputs]), self._kernel.outputs, self._op.outputs)
            for result, form, output in made:
                if form is not Form.CELL:
                    array = convert(result, form, Form.ARRAY, output.dtype)
                    pieces += wire.pack(array, output.dtype, allowance)
            return pieces

    def _check_variables(self, inputs: dict[str, np.ndarray], allowance: wire.Allowance) -> None:
        attrs = self._op.attrs
        dtype: DType | None = attrs.get("T") or attrs.get("dtype")
        for cell in self._states:
            if dtype is None or (value := cell.value) is None:
                continue
            expected = dtype.numpy if dtype is dtypes.string else torch_dtype(dtype)
            require(value.dtype == expected, "{} holds {}, not {}", cell.name, value.dtype, dtype.name)
            if (indices := inputs.get("indices")) is not None:
                # A few bytes of indices can ask for any number of rows.
                count, depth = indices.size, 1 + max(attrs.get("batch_dims", 0), 0)
                if "Nd" in self._op.type and indices.ndim:
                    count, depth = math.prod(indices.shape[:-1]), indices.shape[-1]
                allowance.check(count * _bytes_of(value.shape[depth:], dtype.numpy.itemsize))

    def _check_queue(self, queue: Queue, arrays: list[np.ndarray], allowance: wire.Allowance) -> None:
        largest, is_many = _LARGEST.setdefault(queue, {}), "Many" in self._op.type
        if self._op.type.startswith("QueueEnqueue"):
            for index, (array, dims) in enumerate(zip(arrays, queue.shapes)):
                shape = np.array(array.shape[is_many:])
                if dims is not None and None in dims and len(dims) == len(shape):
                    largest[index] = np.maximum(largest.get(index, shape), shape)
            # Each row becomes an object, even an empty one.
            rows = sum(len(array) if is_many and array.ndim else 1 for array in arrays)
            allowance.spend(rows * wire.OBJECT_BYTES)
        elif arrays:
            shapes = [largest.get(index, dims or ()) for index, dims in enumerate(queue.shapes)]
            element = sum(
                _bytes_of(shape, dtype.numpy.itemsize) for shape, dtype in zip(shapes, queue.dtypes)
            )
            allowance.check(int(arrays[0].item()) * element)


class Script:
    """Steps that have passed the checks. Nothing runs unless all of them and all of their values do."""

    def __init__(self, serialized: bytes, container: Container) -> None:
        script = server_pb2.Script.FromString(serialized)
        resources = {node.name: _resource(node, container) for node in script.resources}
        self._steps = [_ScriptOp(node, resources, container) for node in script.steps]
        self._input_types = [dtype for step in self._steps for dtype in step.input_types]
        self.accumulates = any(step.kind is Accumulator for step in self._steps)

    def run(self, values: bytes, allowance: wire.Allowance) -> Iterator[list[bytes]]:
        """Run the steps in order, giving the packed results of each."""
        arrays = iter(wire.unpack(values, self._input_types, allowance))
        for step in self._steps:
            yield step.run([next(arrays) for _ in step.input_types], allowance)
