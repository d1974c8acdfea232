"""Writing the nodes that the outputs need into ONNX graphs, each in the outermost one in which it may run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import onnx
from onnx import helper

from evergraph.graph import DType, Tensor
from evergraph.graph.literals import repeats_one_element
from evergraph.runtime.backends.onnx.builder import Builder
from evergraph.runtime.backends.onnx.nodes import (
    INPUT,
    Guard,
    OnnxNode,
    Subgraph,
    TensorSequence,
    value_of,
)

# Equal constants up to this size are written once.
_MOST_COMPARED = 256
# A Loop's operands and its body's inputs both begin with a count of turns and a condition.
_LEADING = 2
# Protocol buffers nest 100 deep, and a subgraph takes three levels.
_DEEPEST = 30


def element_type(dtype: DType) -> int:
    return helper.np_dtype_to_tensor_dtype(np.dtype(dtype.numpy))


def _described(name: str, tensor: Tensor, open_prefix: str | None = None) -> onnx.ValueInfoProto:
    if isinstance(tensor, TensorSequence):
        return helper.make_tensor_sequence_value_info(name, element_type(tensor.dtype), None)
    sizes: list[int | str | None] | None = None if tensor.dims is None else list(tensor.dims)
    if sizes and open_prefix:
        # Runtimes take sizes with one name to be equal.
        sizes = [f"{open_prefix}_dim{axis}" if size is None else size for axis, size in enumerate(sizes)]
    return helper.make_tensor_value_info(name, element_type(tensor.dtype), sizes)


def _needed_for(tensor: Tensor) -> Iterable[Tensor | None]:
    node, index = tensor.op, tensor.value_index
    if not isinstance(node, OnnxNode):
        return ()
    if node.kind == "If":
        return node.inputs[0], *(branch.outputs[index] for branch in node.attrs.values())
    if node.kind == "Loop":
        body = node.attrs["body"]
        return (
            node.operands[1],
            *node.operands[_LEADING + index :][:1],
            body.outputs[0],
            body.outputs[1 + index],
        )
    if node.kind == INPUT and node.attrs and index >= _LEADING:
        return (node.attrs["loop"].outputs[index - _LEADING],)
    return node.operands


def needed(b: Builder, outputs: Iterable[Tensor]) -> dict[Tensor, None]:
    """The values behind `outputs`. A loop's variable counts only if something else than itself needs it."""
    found: dict[Tensor, None] = {}
    pending = list(outputs)
    while pending:
        if (tensor := b.source_of(pending.pop())) not in found:
            found[tensor] = None
            pending += [each for each in _needed_for(tensor) if each is not None]
    return found


@dataclass(eq=False)
class _Scope:
    known: Guard
    outer: _Scope | None = None
    depth: int = 0
    nodes: list[onnx.NodeProto] = field(default_factory=list)
    names: dict[Tensor, str] = field(default_factory=dict)

    def home_of(self, node: OnnxNode) -> _Scope:
        scope = self
        while scope.outer is not None and node.guard <= scope.outer.known:
            scope = scope.outer
        return scope

    def name_of(self, tensor: Tensor) -> str | None:
        scope: _Scope | None = self
        while scope is not None and tensor not in scope.names:
            scope = scope.outer
        return None if scope is None else scope.names[tensor]


class Assembly:
    """`graph` lacks its initializers, which are `weights`."""

    def __init__(self, b: Builder, inputs: Mapping[str, Tensor], outputs: Mapping[str, Tensor]) -> None:
        self._b, self._needed = b, needed(b, outputs.values())
        self._taken, self._suffixes = {*inputs, *outputs}, Counter[str]()
        self._constants: dict[Hashable, str] = {}
        self.weights: dict[str, np.ndarray] = {}
        # How often each node was written. One in a branch is repeated if several conditionals need it.
        self.copies = Counter[OnnxNode]()
        self._top = top = _Scope(frozenset(), names={tensor: name for name, tensor in inputs.items()})
        for name, tensor in outputs.items():
            if (source := self._place(tensor, top)) != name:
                top.nodes.append(helper.make_node("Identity", [source], [name], self._fresh(name)))
        self.graph = helper.make_graph(
            top.nodes,
            "graph",
            [_described(name, tensor, name) for name, tensor in inputs.items()],
            [_described(name, tensor) for name, tensor in outputs.items()],
        )

    def _fresh(self, stem: str) -> str:
        name = stem
        while name in self._taken:
            self._suffixes[stem] += 1
            name = f"{stem}__{self._suffixes[stem]}"
        self._taken.add(name)
        return name

    def _constant(self, tensor: Tensor, value: np.ndarray) -> str:
        is_small = value.nbytes <= _MOST_COMPARED and value.dtype != object
        key = (value.dtype, value.shape, value.tobytes()) if is_small else id(value)
        if key not in self._constants:
            name = self._constants[key] = self._fresh(tensor.op.name)
            if not repeats_one_element(value):
                self.weights[name] = value
            else:
                # A constant that repeats one value is stored as that value.
                parts = {
                    self._fresh(name): value[(*[slice(1)] * value.ndim,)],
                    self._fresh(name): np.array(value.shape, np.int64),
                }
                self.weights |= parts
                self._top.nodes.append(helper.make_node("Expand", list(parts), [name], name))
        return self._constants[key]

    def _name(self, tensor: Tensor, scope: _Scope) -> str | None:
        tensor = self._b.source_of(tensor)
        return scope.name_of(tensor) if (value := value_of(tensor)) is None else self._constant(tensor, value)

    def _operands(self, node: OnnxNode) -> list[Tensor | None]:
        if node.kind != "Loop":
            return node.operands
        return [*node.operands[:_LEADING], *self._kept(node, node.operands[_LEADING:])]

    def _kept(self, node: OnnxNode, each: Sequence[Tensor | None]) -> list[Tensor]:
        """Of one value for each of the node's outputs, those for the needed ones."""
        return [x for x, output in zip(each, node.outputs) if x is not None and output in self._needed]

    def _place(self, root: Tensor, scope: _Scope) -> str:
        pending = [(root, scope)]
        while pending:
            tensor, within = pending[-1]
            if self._name(tensor, within) is not None:
                pending.pop()
                continue
            node = self._b.source_of(tensor).op
            assert isinstance(node, OnnxNode) and node.kind != INPUT
            home = within.home_of(node)
            operands = [x for x in (*self._operands(node), *self._captured(node, home)) if x is not None]
            if missing := [(x, home) for x in reversed(operands) if self._name(x, home) is None]:
                pending += missing
            else:
                self._write(node, home)
        return self._name(root, scope) or ""

    def _captured(self, node: OnnxNode, home: _Scope) -> list[Tensor]:
        """What the node's subgraphs take from outside. Placing it first keeps recursion shallow."""
        if node.kind not in ("If", "Loop"):
            return []
        pending = [x for output in node.outputs if output in self._needed for x in _needed_for(output)]
        seen, found = set[Tensor](), []
        while pending:
            if (each := pending.pop()) is None or (tensor := self._b.source_of(each)) in seen:
                continue
            seen.add(tensor)
            if isinstance(tensor.op, OnnxNode) and tensor.op is not node:
                if tensor.op.guard <= home.known:
                    found.append(tensor)
                else:
                    pending += _needed_for(tensor)
        return found

    def _write(self, node: OnnxNode, scope: _Scope) -> None:
        self.copies[node] += 1
        inputs = ["" if x is None else self._name(x, scope) or "" for x in self._operands(node)]
        attrs: dict[str, Any] = {
            name: self._attribute(node, value, scope) for name, value in node.attrs.items()
        }
        outputs = self._kept(node, node.outputs) if node.kind in ("If", "Loop") else node.outputs
        names = [self._fresh(node.name) for _ in outputs]
        scope.names.update(zip(outputs, names))
        domain, _, kind = node.kind.rpartition(".")
        scope.nodes.append(helper.make_node(kind, inputs, names, names[0], domain=domain or None, **attrs))

    def _attribute(self, node: OnnxNode, value: object, scope: _Scope) -> object:
        if isinstance(value, Subgraph):
            return self._subgraph(node, value, scope)
        return element_type(value) if isinstance(value, DType) else value

    def _subgraph(self, node: OnnxNode, subgraph: Subgraph, outer: _Scope) -> onnx.GraphProto:
        inputs, outputs = subgraph.inputs, self._kept(node, subgraph.outputs)
        if node.kind == "Loop":
            inputs = [*inputs[:_LEADING], *self._kept(node, inputs[_LEADING:])]
            outputs = [subgraph.outputs[0], *self._kept(node, subgraph.outputs[1:])]
        scope = _Scope(outer.known | node.guard | {subgraph.condition}, outer, outer.depth + 1)
        if scope.depth > _DEEPEST:
            raise ValueError(
                f"{node.name} is in more than {_DEEPEST} nested conditionals and loops, which an ONNX "
                "file cannot hold. Each pair of a tf.case counts as one."
            )
        given = [_described(scope.names.setdefault(x, self._fresh(node.name)), x) for x in inputs]
        names = [self._place(tensor, scope) for tensor in outputs]
        made = {name for each in scope.nodes for name in each.output}
        results = []
        for name, tensor in zip(names, outputs):
            # Each result must be a node's output in this very graph.
            if name not in made:
                scope.nodes.append(helper.make_node("Identity", [name], [name := self._fresh(name)], name))
            made.discard(name)
            results.append(_described(name, tensor))
        return helper.make_graph(scope.nodes, self._fresh(node.name), given, results)
