"""The calls that lead from a functional model's inputs to its outputs."""

from __future__ import annotations

import collections
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from evergraph.graph import is_tensor, nest
from evergraph.keras.backend.session import get_value
from evergraph.keras.backend.settings import graph_state
from evergraph.keras.engine.configuration import deserialize_layer
from evergraph.keras.engine.input_layer import InputLayer
from evergraph.keras.engine.node import Node, follows_an_input, passes_between_layers
from evergraph.keras.engine.op_layers import node_behind
from evergraph.keras.utils.catalog import serialize


def _parents(node: Node) -> list[Node]:
    return [parent for parent in map(node_behind, node.sources()) if parent is not None]


class Wiring:
    """Nodes in an order in which they can run, and layers in Keras's order, which weight lists follow.

    Both go by depth, the longest way to an output. Layers of one depth come as a search from the
    outputs first meets them.
    """

    def __init__(self, inputs: Any, outputs: Any) -> None:
        self.inputs, self.outputs = inputs, outputs
        starts = [self._start(tensor) for tensor in nest.flatten(inputs)]
        if len(set(starts)) < len(starts):
            raise ValueError(f"The list of inputs passed to the model is redundant: {inputs}")
        met, finished = self._search([self._end(tensor) for tensor in nest.flatten(outputs)])
        depths: dict[Node, int] = collections.defaultdict(int)
        layer_depths: dict[Any, int] = {node.outbound_layer: 0 for node in starts if node not in met}
        layer_depths |= {node.outbound_layer: 0 for node in met}
        for node in reversed(finished):
            layer = node.outbound_layer
            if isinstance(layer, InputLayer) and node not in starts:
                raise ValueError(
                    f"Graph disconnected: the outputs need {layer.name}, which is not among the inputs."
                )
            depths[node] = layer_depths[layer] = max(depths[node], layer_depths[layer])
            for parent in met[node]:
                depths[parent] = max(depths[parent], depths[node] + 1)
        self.layers = sorted(layer_depths, key=lambda layer: -layer_depths[layer])
        self.nodes = sorted((node for node in depths if node not in starts), key=lambda node: -depths[node])
        for name, count in collections.Counter(layer.name for layer in self.layers).items():
            if count > 1:
                raise ValueError(
                    f'The name "{name}" is used {count} times in the model. Names must be unique.'
                )

    def include(self, tensor: Any) -> None:
        """Add, at the end, the calls that lead to a tensor which is no output, such as a loss."""
        more = Wiring(self.inputs, tensor)
        layers, nodes = set(self.layers), set(self.nodes)
        self.layers += [layer for layer in more.layers if layer not in layers]
        self.nodes += [node for node in more.nodes if node not in nodes]

    @staticmethod
    def _start(tensor: Any) -> Node:
        if not isinstance(getattr(tensor, "_keras_history", [None])[0], InputLayer):
            raise ValueError(f"Input tensors to a Model must come from `tf.keras.Input`. Received: {tensor}")
        return tensor._keras_history.layer._inbound_nodes[0]

    @staticmethod
    def _end(tensor: Any) -> Node:
        node = node_behind(tensor) if passes_between_layers(tensor) else None
        if node is None:
            raise ValueError(f"Output tensors to a Model must be computed from its inputs. Found: {tensor}")
        return node

    @staticmethod
    def _search(ends: list[Node]) -> tuple[dict[Node, list[Node]], list[Node]]:
        """Each node's parents in the order of first meeting, and the nodes with each after its parents."""
        met: dict[Node, list[Node]] = {}
        finished, pending = [], [(node, False) for node in reversed(ends)]
        while pending:
            node, is_done = pending.pop()
            if is_done:
                finished.append(node)
            elif node not in met:
                met[node] = _parents(node)
                pending += [(node, True), *((parent, False) for parent in reversed(met[node]))]
        return met, finished

    def replay(self, inputs: Any, run: Callable[[Any, Any, dict[str, Any]], Any]) -> Any:
        """The outputs for other inputs, where `run(layer, inputs, kwargs)` stands for each call."""
        if isinstance(inputs, dict) and not isinstance(self.inputs, dict):
            inputs = [inputs[x._keras_history.layer.name] for x in nest.flatten(self.inputs)]
        own, given = nest.flatten(self.inputs), nest.flatten(inputs)
        if len(own) != len(given):
            raise ValueError(f"The model expects {len(own)} inputs, but it received {len(given)}: {inputs}")
        values = dict(zip(map(id, own), given))

        def current(structure: Any) -> Any:
            return nest.map_structure(lambda x: values.get(id(x), x), structure)

        for node in self.nodes:
            results = run(node.outbound_layer, *current((node.input_tensors, node.arguments)))
            values.update(zip(map(id, nest.flatten(node.output_tensors)), nest.flatten(results)))
        return current(self.outputs)

    def describe(self) -> dict[str, Any]:
        """The model's config, in which a tensor is [layer name, number of the call, number of the output]."""
        nodes = set(self.nodes)
        calls = {layer: [node for node in layer._inbound_nodes if node in nodes] for layer in self.layers}

        def address(tensor: Any) -> Any:
            if is_tensor(tensor) and not follows_an_input(tensor):
                tensor = get_value(tensor)
            if not passes_between_layers(tensor):
                return tensor.tolist() if isinstance(tensor, np.ndarray | np.generic) else tensor
            node = self._end(tensor)
            layer = node.outbound_layer
            number = calls[layer].index(node) + _own_calls(layer) if calls[layer] else 0
            return [layer.name, number, tensor._keras_history.tensor_index]

        def addresses(tensors: Any, *extra: Any) -> Any:
            found = nest.map_structure(lambda x: [*address(x), *extra], tensors)
            return found if nest.is_nested(tensors) else [found]

        def call(node: Node) -> Any:
            # The learning phase is what a layer takes anyway.
            given = {key: x for key, x in node.arguments.items() if x is None or x is not graph_state().phase}
            return addresses(node.input_tensors, nest.map_structure(address, given))

        return {
            "layers": [
                {"name": layer.name, **serialize(layer), "inbound_nodes": [call(node) for node in nodes]}
                for layer, nodes in calls.items()
            ],
            "input_layers": addresses(self.inputs),
            "output_layers": addresses(self.outputs),
        }


def _own_calls(layer: Any) -> int:
    """In a config, a model inside a model has its own wiring as call 0."""
    return int(getattr(layer, "_is_graph_network", False))


def _is_address(value: Any) -> bool:
    kinds = (str, int, int)
    return isinstance(value, list | tuple) and len(value) in (3, 4) and all(map(isinstance, value, kinds))


def _addresses_in(value: Any) -> list[Any]:
    if _is_address(value) or not nest.is_nested(value):
        return [value] if _is_address(value) else []
    parts = value.values() if isinstance(value, dict) else value
    return [address for part in parts for address in _addresses_in(part)]


def rewire(config: Mapping[str, Any]) -> tuple[Any, Any, list[Any]]:
    """New inputs and outputs, with new layers between them, from what `Wiring.describe` gave.

    Third come the outputs of all the calls, some of which may lead to none of the model's.
    """
    layers = {entry["name"]: deserialize_layer(entry) for entry in config["layers"]}
    made = {
        name: [[layer.output]] if isinstance(layer, InputLayer) else [[]] * _own_calls(layer)
        for name, layer in layers.items()
    }
    waiting = {entry["name"]: collections.deque(entry["inbound_nodes"]) for entry in config["layers"]}

    def resolve(value: Any) -> Any:
        if _is_address(value):
            if value[0] not in made:
                raise ValueError(f'The config takes a tensor from "{value[0]}", which is none of its layers.')
            return made[value[0]][value[1]][value[2]]
        if isinstance(value, dict):
            return {key: resolve(item) for key, item in value.items()}
        return type(value)(map(resolve, value)) if isinstance(value, list | tuple) else value

    def tensors(addresses: Any) -> Any:
        is_one = not isinstance(addresses, dict) and len(_addresses_in(addresses)) == 1
        return resolve(_addresses_in(addresses)[0] if is_one else addresses)

    def call_while_possible(name: str) -> bool:
        count = len(waiting[name])
        while waiting[name]:
            call = waiting[name][0]
            try:
                inputs, extras = tensors(call), resolve(list(_addresses_in(call)[-1][3:]))
            except IndexError:  # it needs a call that comes later in the config
                break
            made[name].append(nest.flatten(layers[name](inputs, **dict(*extras))))
            waiting[name].popleft()
        return len(waiting[name]) < count

    while stuck := [name for name, calls in waiting.items() if calls]:
        if not sum(map(call_while_possible, stuck)):
            raise ValueError(f"The config calls the layers {stuck} on tensors that no layer in it makes.")
    results = [outputs[0] for calls in made.values() for outputs in calls if outputs]
    return tensors(config["input_layers"]), tensors(config["output_layers"]), results
