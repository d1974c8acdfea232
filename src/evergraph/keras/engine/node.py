"""The record of a layer's calls, from which a functional model is put together."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from evergraph.graph import (
    FunctionGraph,
    Graph,
    SparseTensor,
    Tensor,
    TensorShape,
    VariableLike,
    as_dims,
    convert_to_tensor,
    executing_eagerly,
    get_default_graph,
    is_tensor,
    nest,
)
from evergraph.graph.walks import ancestors
from evergraph.keras.backend.settings import graph_state
from evergraph.keras.utils.tf_utils import is_registered


def passes_between_layers(value: Any) -> bool:
    """Whether `value` is a tensor, or stands for one as a distribution of TensorFlow Probability does."""
    return is_tensor(value) or is_registered(value)


class KerasHistory(NamedTuple):
    """Which output of which call a tensor is. Tensors keep it as `_keras_history`."""

    layer: Any
    node_index: int
    tensor_index: int


@dataclasses.dataclass(eq=False)
class Node:
    """One call of a layer."""

    outbound_layer: Any
    input_tensors: Any
    output_tensors: Any
    arguments: dict[str, Any] = dataclasses.field(default_factory=dict)

    def sources(self) -> list[Any]:
        """The tensors that went into the call, through any argument."""
        given = nest.flatten([self.input_tensors, self.arguments])
        return [value for value in given if passes_between_layers(value)]

    def outputs(self) -> list[Any]:
        return nest.flatten(self.output_tensors)

    def _of_sources(self, field: str) -> Any:
        return nest.map_structure(
            lambda x: getattr(getattr(x, "_keras_history", None), field, None), self.input_tensors
        )

    # Programs that draw or edit models read these.
    inbound_layers = property(lambda self: self._of_sources("layer"))
    node_indices = property(lambda self: self._of_sources("node_index"))
    tensor_indices = property(lambda self: self._of_sources("tensor_index"))
    input_shapes = property(lambda self: nest.map_structure(shape_tuple, self.input_tensors))
    output_shapes = property(lambda self: nest.map_structure(shape_tuple, self.output_tensors))

    def iterate_inbound(self, include_arguments: bool = False) -> list[tuple[Any, int, int, Any]]:
        """For each tensor that went in: its layer, the numbers of the call and the output, and itself."""
        tensors = self.sources() if include_arguments else nest.flatten(self.input_tensors)
        return [(*x._keras_history, x) for x in tensors if hasattr(x, "_keras_history")]

    def get_config(self) -> dict[str, Any]:
        return {
            "outbound_layer": self.outbound_layer.name,
            "inbound_layers": nest.map_structure(lambda layer: layer and layer.name, self.inbound_layers),
            "node_indices": self.node_indices,
            "tensor_indices": self.tensor_indices,
        }


def symbolic_graph() -> Graph:
    """The graph for a model's placeholders, which is a side graph while executing eagerly."""
    if not executing_eagerly():
        return get_default_graph()
    state = graph_state()
    state.scratch = state.scratch or FunctionGraph("keras_graph")
    return state.scratch


def is_symbolic(value: Any) -> bool:
    """Whether `value` is in the side graph."""
    value = convert_to_tensor(value) if is_registered(value) else value
    value = value.values if isinstance(value, SparseTensor) else value
    return isinstance(value, Tensor) and isinstance(value.owning_graph, FunctionGraph)


def follows_an_input(tensor: Any) -> bool:
    """Whether `tensor` is computed from a Keras `Input`. Only calls on such tensors are recorded."""
    if hasattr(tensor, "_keras_history"):
        return True
    state = graph_state()
    if not state.has_inputs or not isinstance(tensor, Tensor) or not hasattr(tensor, "op"):
        return False
    pending, seen = [tensor.op], {tensor.op}
    while pending:
        for source in pending.pop().inputs:
            if hasattr(source, "_keras_history"):
                return True
            if source.op not in seen and source.op not in state.unrelated_ops:
                seen.add(source.op)
                pending.append(source.op)
    state.unrelated_ops |= seen
    return False


def map_shapes(function: Callable[[Any], Any], shapes: Any) -> Any:
    """`function` of each shape in a structure, where a list or a tuple of sizes is one shape."""
    if isinstance(shapes, dict):
        return {key: map_shapes(function, shape) for key, shape in shapes.items()}
    if not isinstance(shapes, list | tuple) or not isinstance(
        next(iter(shapes), 0), list | tuple | dict | TensorShape
    ):
        return function(shapes)
    return nest._sequence_like(shapes, [map_shapes(function, shape) for shape in shapes])


def mask_of(tensor: Any) -> Any:
    return getattr(tensor, "_keras_mask", None)


def set_mask(tensors: Any, masks: Any) -> None:
    """Have the layers that get these tensors skip the steps where their masks are False."""
    for tensor, mask in zip(nest.flatten(tensors), nest.flatten(masks)):
        if mask is not None:
            tensor._keras_mask = mask


def shape_tuple(tensor: Any) -> tuple[int | None, ...] | None:
    return as_dims(getattr(tensor, "shape", None))


def dims_of(shape: Any) -> list[Any]:
    """A shape of known rank as a list of ints and Nones."""
    return TensorShape(shape).as_list()


def depends_on(target: Any, inputs: Iterable[Any]) -> bool:
    """Whether a tensor or an op is computed from any of `inputs`."""
    wanted = {id(tensor) for tensor in inputs}
    if id(target) in wanted:
        return True
    return any(not wanted.isdisjoint(map(id, op.inputs)) for op in ancestors([target], inputs))


class History:
    """The part of Layer that answers what it was called on, and what came out."""

    name: Any
    _inbound_nodes: list[Node]
    _outbound_nodes: list[Node]

    inbound_nodes = property(lambda self: self._inbound_nodes)
    outbound_nodes = property(lambda self: self._outbound_nodes)

    def _record(self, node: Node) -> None:
        for tensor in node.sources():
            if hasattr(tensor, "_keras_history"):
                tensor._keras_history.layer._outbound_nodes.append(node)
        for index, tensor in enumerate(nest.flatten(node.output_tensors)):
            if passes_between_layers(tensor) and not isinstance(tensor, VariableLike):
                tensor._keras_history = KerasHistory(self, len(self._inbound_nodes), index)
        self._inbound_nodes.append(node)

    def _node(self, index: int) -> Node:
        if not self._inbound_nodes:
            raise RuntimeError(
                f"The layer {self.name} has never been called and thus has no inputs or outputs."
            )
        if index >= len(self._inbound_nodes):
            raise ValueError(
                f"Asked for node {index}, but the layer {self.name} has only {len(self._inbound_nodes)} "
                "inbound nodes."
            )
        return self._inbound_nodes[index]

    def get_input_at(self, node_index: int) -> Any:
        return _unwrapped(self._node(node_index).input_tensors)

    def get_output_at(self, node_index: int) -> Any:
        return _unwrapped(self._node(node_index).output_tensors)

    def get_input_shape_at(self, node_index: int) -> Any:
        return nest.map_structure(shape_tuple, self.get_input_at(node_index))

    def get_output_shape_at(self, node_index: int) -> Any:
        return nest.map_structure(shape_tuple, self.get_output_at(node_index))

    def get_input_mask_at(self, node_index: int) -> Any:
        return nest.map_structure(mask_of, self.get_input_at(node_index))

    def get_output_mask_at(self, node_index: int) -> Any:
        return nest.map_structure(mask_of, self.get_output_at(node_index))

    def _first_node(self) -> int:
        if not self._inbound_nodes:
            raise AttributeError(f"Layer {self.name} is not connected: it has never been called.")
        return 0

    def _only_shape(self, side: str, shape_at: Callable[[int], Any]) -> Any:
        first = shape_at(self._first_node())
        if any(shape_at(index) != first for index in range(1, len(self._inbound_nodes))):
            raise AttributeError(
                f'The layer "{self.name}" has multiple inbound nodes, with different {side} shapes. '
                f"Use `get_{side}_shape_at(node_index)`."
            )
        return first

    input = property(lambda self: self.get_input_at(self._first_node()))
    output = property(lambda self: self.get_output_at(self._first_node()))
    input_shape = property(lambda self: self._only_shape("input", self.get_input_shape_at))
    output_shape = property(lambda self: self._only_shape("output", self.get_output_shape_at))
    input_mask = property(lambda self: self.get_input_mask_at(self._first_node()))
    output_mask = property(lambda self: self.get_output_mask_at(self._first_node()))


def _unwrapped(tensors: Any) -> Any:
    return tensors[0] if isinstance(tensors, list) and len(tensors) == 1 else tensors
