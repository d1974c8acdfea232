"""A stored graph's functions.

A call is replaced by the function's ops, `If` and `Case` by conditionals, and `While` by a loop. They
then run and are differentiated as any other part of the graph. Other ops get a `FunctionGraph`.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from typing import Any

from tensorboard.compat.proto.attr_value_pb2 import NameAttrList
from tensorboard.compat.proto.graph_pb2 import GraphDef
from tensorboard.compat.proto.node_def_pb2 import NodeDef

from evergraph import ops
from evergraph.autodiff.custom_gradient import custom_gradient
from evergraph.autodiff.gradients import gradients
from evergraph.autodiff.paths import is_differentiable
from evergraph.graph import (
    FunctionGraph,
    Operation,
    Tensor,
    TensorShape,
    apply_op,
    control_dependencies,
    convert_to_tensor,
    dtypes,
    get_default_graph,
    name_scope,
    nest,
)
from evergraph.graph.limits import Allowance, limited_import
from evergraph.graph.signatures import group_by_argument, later_signature_of
from evergraph.ops.control_flow.primitives import zeros_for
from evergraph.ops.core import DEFINITIONS
from evergraph.saving.importing.builder import Element, NodeBuilder
from evergraph.saving.importing.nodes import CONTROL, Edge
from evergraph.saving.importing.translations import TRANSLATIONS, truth
from evergraph.saving.importing.upgrading import renamed

MAX_CALL_DEPTH = 40

_CALLS = {"PartitionedCall", "StatefulPartitionedCall"}
_CHOICES = {"If", "StatelessIf", "Case"}
_LOOPS = {"While", "StatelessWhile"}
LOWERED = _CALLS | _CHOICES | _LOOPS | {"SymbolicGradient"}


def node_count(graph_def: GraphDef) -> int:
    return len(graph_def.node) + sum(len(function.node_def) for function in graph_def.library.function)


def load_ops_of(graph_def: GraphDef) -> None:
    bodies = (graph_def.node, *(function.node_def for function in graph_def.library.function))
    if any(node.op not in DEFINITIONS for nodes in bodies for node in nodes):
        import evergraph.all_ops  # noqa: F401


class Library:
    """What the nodes of one stored graph can refer to: its functions, and its writer's op definitions."""

    def __init__(self, graph_def: Any, producer_op_list: Any = None) -> None:
        load_ops_of(graph_def)
        self.functions = {function.signature.name: function for function in graph_def.library.function}
        self.producer_ops = {op.name: op for op in producer_op_list.op} if producer_op_list else {}
        self._gradients = {entry.function_name: entry.gradient_func for entry in graph_def.library.gradient}
        self._graphs: dict[str, FunctionGraph] = {}
        self._sizes: dict[str, int] = {}
        calls = [*graph_def.node, *(NodeDef(op=name) for name in self._gradients.values())]
        self.node_count = node_count(graph_def)
        if self.functions:
            Allowance(self.node_count).check_room_for(self._size(calls, 0))

    def _size(self, nodes: Sequence[Any], depth: int) -> int:
        total = len(nodes)
        for name in (name for node in nodes for name in _referenced(node) if name in self.functions):
            if depth == MAX_CALL_DEPTH:
                raise ValueError(f"Function '{name}' is recursive, or is more than {depth} calls deep")
            if name not in self._sizes:
                self._sizes[name] = self._size(self.functions[name].node_def, depth + 1)
            total += self._sizes[name]
        return total

    def result_position(self, op_type: str, result: str) -> int:
        """Where the result with this name is among the outputs of a direct call. For other ops, 0."""
        results = self.functions[op_type].signature.output_arg if op_type in self.functions else []
        return next((position for position, other in enumerate(results) if other.name == result), 0)

    def resolve(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """`attrs`, with a `FunctionGraph` for each function that they name."""

        def resolved(value: Any) -> Any:
            if isinstance(value, list):
                return [resolved(item) for item in value]
            is_known = isinstance(value, NameAttrList) and value.name in self.functions
            return self._graph(value.name) if is_known else value

        return {name: resolved(value) for name, value in attrs.items()} if self.functions else attrs

    def _graph(self, name: str) -> FunctionGraph:
        if name not in self._graphs:
            self._graphs[name] = body = FunctionGraph(name)
            with body.as_default():
                for argument in self.functions[name].signature.input_arg:
                    body.add_input(dtypes.as_dtype(argument.type), None)
                body.outputs, body.effects = self._inline(name, body.inputs)
        return self._graphs[name]

    def expands(self, op_type: str) -> bool:
        return op_type in self.functions or op_type in LOWERED

    def expand(
        self, op_type: str, name: str, attrs: dict[str, Any], inputs: list[Tensor], controls: list[Operation]
    ) -> Operation:
        """Build what a node stands for, and an op with the node's name that gives its results."""
        with name_scope(name + "/"), control_dependencies(controls):
            inputs = [ops.identity(tensor, "input") for tensor in inputs]
            # Ops without inputs have to be in the same branch and loop as the call.
            with control_dependencies([ops.no_op("start") if not inputs else inputs[0]]):
                if op_type in _LOOPS:
                    results = self._loop(attrs, inputs)
                elif op_type in _CHOICES:
                    results = self._choice(attrs, inputs[0], inputs[1:])
                elif op_type == "SymbolicGradient":
                    results = self._differentiated(attrs, inputs)
                elif op_type in self._gradients:
                    results = self._call_with_gradient(op_type, inputs)
                elif op_type in _CALLS or op_type in self.functions:
                    results = self._call(attrs["f"].name if op_type in _CALLS else op_type, inputs)
                else:
                    results = [*_translated(op_type, attrs, inputs), ops.constant(True, name="done")]
            for tensor, dims in zip(results, attrs.get("output_shapes", [])):
                tensor.set_shape(dims)
            *values, done = results
            with control_dependencies([done]):
                return apply_op("IdentityN", [values], name + "/")[0].op if values else ops.no_op(name + "/")

    def call(self, name: str, inputs: list[Tensor]) -> Operation:
        """Add a call that no stored node makes."""
        attrs = {"f": NameAttrList(name=name)}
        with limited_import(self.node_count) as allowance:
            allowance.check_room_for(self._size([NodeDef(op=name)], 0))
            return self.expand("PartitionedCall", get_default_graph().unique_name("call"), attrs, inputs, [])

    def _inline(self, name: str, arguments: Sequence[Tensor]) -> tuple[list[Tensor], list[Operation]]:
        """Add a function's ops in a new scope. Returns its results, and the ops that must run besides."""
        if name not in self.functions:
            raise ValueError(f"Function '{name}' is not defined in the graph's library")
        function = self.functions[name]
        signature = function.signature
        if len(arguments) != len(signature.input_arg):
            raise ValueError(
                f"Function '{name}' takes {len(signature.input_arg)} inputs, not {len(arguments)}"
            )
        given: dict[Edge, Element] = {}
        for argument, tensor in zip(signature.input_arg, arguments):
            given |= {Edge(argument.name, 0): tensor, Edge(argument.name, CONTROL): tensor.op}
        with name_scope("body") as scope:
            builder = NodeBuilder(renamed(function.node_def), scope, given, self)
            builder.build()
        results = [builder.find(Edge.parse(function.ret.get(arg.name, ""))) for arg in signature.output_arg]
        return results, [builder.find(Edge(node, CONTROL)) for node in sorted(function.control_ret.values())]

    def _call(self, name: str, arguments: Sequence[Tensor]) -> list[Tensor]:
        """A function's results, and last a scalar that exists once its effects have happened."""
        results, effects = self._inline(name, arguments)
        with control_dependencies(effects):
            return [*results, ops.constant(True, name="done")]

    def _call_with_gradient(self, name: str, arguments: Sequence[Tensor]) -> list[Tensor]:
        """As `_call`, for a function that is stored with another one as its gradient."""

        def gradient(*grads: Tensor) -> list[Tensor]:
            return self._inline(self._gradients[name], [*arguments, *grads[:-1]])[0]

        return custom_gradient(lambda *given: (self._call(name, given), gradient))(*arguments)

    def _differentiated(self, attrs: dict[str, Any], inputs: list[Tensor]) -> list[Tensor]:
        """`inputs` are a function's arguments, and then the gradients of its results."""
        name, count = attrs["f"].name, len(attrs["Tout"])
        arguments, grads = inputs[:count], inputs[count:]
        if name in self._gradients:
            return self._call(self._gradients[name], inputs)
        *results, done = self._call(name, arguments)
        pairs = [(result, grad) for result, grad in zip(results, grads) if is_differentiable(result)]
        found = gradients([y for y, _ in pairs], arguments, [grad for _, grad in pairs])
        return [
            *(zeros_for(x) if grad is None else convert_to_tensor(grad) for x, grad in zip(arguments, found)),
            done,
        ]

    def _choice(self, attrs: dict[str, Any], selector: Tensor, arguments: list[Tensor]) -> list[Tensor]:
        functions = attrs.get("branches") or [attrs["then_branch"], attrs["else_branch"]]
        branches = [functools.partial(self._call, function.name, arguments) for function in functions]
        if "branches" in attrs:
            results = ops.switch_case(selector, branches)
        else:
            results = ops.cond(truth(selector), branches[0], branches[1])
        return results if isinstance(results, list) else [results]

    def _loop(self, attrs: dict[str, Any], initial: list[Tensor]) -> list[Tensor]:
        # Handles never change, and are captured so that gradients and shapes can trace them.
        moving = [position for position, tensor in enumerate(initial) if tensor.dtype is not dtypes.resource]
        shapes = attrs["output_shapes"] or [None] * len(initial)

        def complete(values: Sequence[Tensor]) -> list[Tensor]:
            changed = dict(zip(moving, values))
            return [changed.get(position, tensor) for position, tensor in enumerate(initial)]

        def keep_going(*values: Tensor) -> Tensor:
            verdict, done = self._call(attrs["cond"].name, complete(values))
            with control_dependencies([done]):
                return ops.identity(truth(verdict))

        def step(*values: Tensor) -> list[Tensor]:
            *results, done = self._call(attrs["body"].name, complete(values))
            with control_dependencies([done, values[-1]]):
                following = [ops.identity(results[position]) for position in moving]
            for position, tensor in zip(moving, following):
                tensor.set_shape(shapes[position])
            return [*following, done]

        for position in moving:
            initial[position].set_shape(shapes[position])
        start = [*(initial[position] for position in moving), ops.constant(True)]
        invariants = [TensorShape(shapes[position]) for position in moving] + [TensorShape([])]
        final = ops.while_loop(keep_going, step, start, invariants, return_same_structure=True)
        return [*complete(final), final[-1]]


def _translated(op_type: str, attrs: dict[str, Any], inputs: list[Tensor]) -> list[Tensor]:
    signature = later_signature_of(op_type)
    assert signature
    return nest.flatten(
        TRANSLATIONS[op_type].build(attrs, *group_by_argument(signature.inputs, attrs, inputs))
    )


def _referenced(node: Any) -> Iterator[str]:
    yield node.op
    for attribute in node.attr.values():
        yield from (function.name for function in [attribute.func, *attribute.list.func])
