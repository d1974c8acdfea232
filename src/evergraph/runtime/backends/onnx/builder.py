"""A graph that turns each op into ONNX nodes as it is made.

So a lowering may be written with `ops` and operators, as simpler ops. It then gets their shape rules and the
folding of constants. Nothing is written out until the results are known, so unused nodes cost nothing.
"""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

from evergraph import ops
from evergraph.graph import Dims, DType, Graph, Operation, Tensor, dtypes, merge_dims
from evergraph.graph.graph import infer_shapes
from evergraph.graph.signatures import signature_of
from evergraph.ops.core import DEFINITIONS, Cell, known_value
from evergraph.ops.core.context import Store
from evergraph.runtime.backends.onnx import folding
from evergraph.runtime.backends.onnx.kernel_types import computing_dtype
from evergraph.runtime.backends.onnx.nodes import (
    REFUSED,
    Array,
    Composite,
    Guard,
    OnnxNode,
    TensorSequence,
    Unsupported,
    has_onnx_type,
    value_of,
)
from evergraph.runtime.backends.onnx.variables import State

# Integers and lists of them become int64 constants, and None leaves an optional input out.
Operand = Tensor | int | Sequence[int] | None
Lowering = Callable[["Builder", Operation], Tensor | Sequence[Tensor]]
L = TypeVar("L", bound=Lowering)

LOWERINGS: dict[str, Lowering] = {}


def lowers(*op_types: str) -> Callable[[L], L]:
    """Register a function that gives an op's results. Those that it leaves off the end are refused."""

    def register(lowering: L) -> L:
        LOWERINGS.update(dict.fromkeys(op_types, lowering))
        return lowering

    return register


class Builder(Graph):
    # The user's op that is being converted.
    blamed: Operation

    def __init__(self, store: Store, lowering_for: Callable[[Operation], Lowering]) -> None:
        super().__init__()
        self.store, self._lowering_for = store, lowering_for
        # The variables that the run changes.
        self.states: dict[Cell, State] = {}
        self.guard: Guard = frozenset()
        self.sizes = folding.Sizes()
        # An op keeps its outputs, through which shape rules look. Each stands for a node's or a constant.
        self._sources: dict[Tensor, Tensor] = {}

    def source_of(self, tensor: Tensor) -> Tensor:
        return self._sources.get(tensor, tensor)

    @contextlib.contextmanager
    def guarded(self, guard: Guard) -> Iterator[None]:
        outer, self.guard = self.guard, guard
        try:
            yield
        finally:
            self.guard = outer

    # TensorFlow's ops

    def make_op(
        self,
        op_type: str,
        inputs: Iterable[Tensor],
        dtypes: Iterable[DType] | None = None,
        name: str | None = None,
        attrs: dict[str, Any] | None = None,
    ) -> Operation:
        attrs = attrs or {}
        if dtypes is None:
            signature = signature_of(op_type)
            assert signature is not None
            dtypes = signature.output_dtypes(attrs)
        op = Operation(self, op_type, self.blamed.name, list(inputs), attrs, dtypes)
        if op_type == "Const":
            op.outputs[0].dims = attrs["value"].shape
            return op
        try:
            op.outputs = self._converted(op)
        except (Unsupported, ValueError, TypeError) as error:
            reason = str(error) if isinstance(error, Unsupported) else f"cannot be converted: {error}"
            for tensor in op.outputs:
                self._sources[tensor] = self.refused(reason, op.inputs, tensor.dtype)
        return op

    def _converted(self, op: Operation) -> list[Tensor]:
        if op.type in DEFINITIONS and DEFINITIONS[op.type].sure_shape:
            infer_shapes(op)
        values: Sequence[np.ndarray | None] | None = None
        if op.type not in LOWERINGS or not folding.inflates(op):
            values = folding.folded(op)
        values = values or self.sizes.folded(op)
        results: Sequence[Tensor] = []
        if any(value is None for value in values):
            try:
                lowered = self._lowering_for(op)(self, op)
                results = [lowered] if isinstance(lowered, Tensor) else lowered
            except Unsupported:
                # Its inputs may be constants that were too large to be worth folding.
                values = [known_value(tensor) for tensor in op.outputs]
                if any(value is None for value in values):
                    raise
        outputs = []
        for index, (tensor, value) in enumerate(zip(op.outputs, values)):
            if value is not None:
                outputs.append(self.constant(value, tensor.dtype))
            elif index < len(results):
                outputs.append(self._standing_for(results[index], tensor))
            else:
                reason = f"has no conversion for its output {index}"
                outputs.append(self._standing_for(self.refused(reason, op.inputs, tensor.dtype), tensor))
        return outputs

    def _standing_for(self, result: Tensor, tensor: Tensor) -> Tensor:
        # A handle gives way to what it refers to.
        if isinstance(result, Composite) or value_of(result) is not None or result.dtype is not tensor.dtype:
            assert (
                result.dtype is tensor.dtype
                or isinstance(result, Composite)
                or not has_onnx_type(tensor.dtype)
            )
            return result
        tensor.dims = merge_dims(tensor.dims, result.dims)
        self._sources[tensor] = self.source_of(result)
        return tensor

    def constant(self, value: Any, dtype: DType = dtypes.int64) -> Tensor:
        """Unlike `ops.constant`, it makes no copy."""
        attrs = {"value": np.asarray(value, dtype.numpy), "dtype": dtype}
        return self.make_op("Const", [], [dtype], attrs=attrs).outputs[0]

    def with_dims(self, tensor: Tensor, dims: Dims) -> Tensor:
        """The same value, of which more is known."""
        if isinstance(tensor, Composite) or (dims := merge_dims(tensor.dims, dims)) == tensor.dims:
            return tensor
        twin = Operation(self, "Identity", self.blamed.name, [tensor], {}, [tensor.dtype]).outputs[0]
        twin.dims, self._sources[twin] = dims, self.source_of(tensor)
        return twin

    # ONNX's nodes

    def node(self, kind: str, operands: Sequence[Operand], /, **attrs: Any) -> OnnxNode:
        """A node just as given, to which `output` adds results."""
        tensors = [x if x is None or isinstance(x, Tensor) else self.constant(x) for x in operands]
        inputs = [tensor for tensor in tensors if tensor is not None]
        node = OnnxNode(self, f"onnx.{kind}", self.blamed.name, inputs, attrs, [])
        node.kind, node.guard, node.blamed, node.operands = kind, self.guard, self.blamed, tensors
        return node

    def output(self, node: OnnxNode, dtype: DType, dims: Dims = None, is_sequence: bool = False) -> Tensor:
        tensor = (TensorSequence if is_sequence else Tensor)(node, len(node.outputs), dtype)
        tensor.dims = dims
        node.outputs.append(tensor)
        return tensor

    def refused(self, reason: str, inputs: Sequence[Tensor], dtype: DType) -> Tensor:
        # What is behind the inputs is reported too.
        inputs = [x.items if isinstance(x, Array) else x for x in inputs]
        return self.output(self.node(REFUSED, inputs, reason=reason), dtype)

    def emit(
        self, kind: str, /, *operands: Operand, dtype: DType | None = None, dims: Dims = None, **attrs: Any
    ) -> Tensor:
        """A node's one result, by default of its data's dtype."""
        return self.emit_several(kind, operands, [dtype], dims, **attrs)[0]

    def emit_several(
        self,
        kind: str,
        operands: Sequence[Operand],
        results: Sequence[DType | None],
        dims: Dims = None,
        /,
        **attrs: Any,
    ) -> list[Tensor]:
        """A node's results, each of `dims`. The data is widened where its dtype has no kernel."""
        data = operands[kind == "Where"]
        data = data if isinstance(data, Tensor) else self.constant(data)
        dtype, wide = data.dtype, computing_dtype(kind, data.dtype)
        for each in (dtype, *results):
            if each is not None and not has_onnx_type(each):
                raise Unsupported(f"works on {each.name}, which does not convert")
        if kind == "Gather" and dtype is dtypes.string and data.rank != 1:
            # Of each slice of strings, onnxruntime copies only the first.
            numbers = ops.reshape(ops.range(ops.size(data)), ops.shape(data))
            places = self.emit(kind, numbers, operands[1], **attrs)
            return [self.emit(kind, ops.reshape(data, [-1]), places, dims=dims)]
        widen = functools.partial(self.cast, dtype=wide)
        operands = [
            widen(x) if isinstance(x, Tensor) and x.dtype is dtype and (at or kind != "Where") else x
            for at, x in enumerate(operands)
        ]
        node = self.node(kind, operands, **attrs)
        return [self.cast(self.output(node, result or wide, dims), result or dtype) for result in results]

    def cast(self, tensor: Tensor, dtype: DType) -> Tensor:
        if tensor.dtype is dtype:
            return tensor
        attrs = {"SrcT": tensor.dtype, "DstT": dtype, "Truncate": False}
        return self.make_op("Cast", [tensor], [dtype], attrs=attrs).outputs[0]

    def int64(self, tensor: Tensor) -> Tensor:
        return self.cast(tensor, dtypes.int64)
