"""Layers that are made of other layers, whose variables are named under theirs."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable
from typing import Any

from evergraph.layers.scoped import Layer
from evergraph.variables import variable_scope


class Network(Layer):
    """A subclass passes its layers to `track_layer` in `__init__`, and uses them in `call`."""

    def __init__(self, name: str | None = None) -> None:
        if name is not None and "/" in name:
            raise ValueError(f"Forward slashes ('/') are not allowed in Network names, got {name!r}.")
        super().__init__(name=name)
        self.layers: list[Layer] = []

    def track_layer(self, layer: Layer) -> Layer:
        """Count the layer's variables among this network's, and return it."""
        if not isinstance(layer, Layer):
            raise TypeError(f"Network.track_layer() passed type {type(layer)}, not a tf.layers.Layer")
        layer._use_resource_variables = True
        if layer not in self.layers:
            self.layers.append(layer)
        return layer

    def _members(self) -> list[Layer]:
        return self.layers

    def _set_scope(self, scope: Any = None) -> None:
        if self._scope is not None:
            return
        super()._set_scope(scope)
        self._name = self.scope_name
        # Names follow the order of tracking, whatever the order of the calls.
        with variable_scope(self._scope):
            for layer in self.layers:
                layer._set_scope()

    def get_layer(self, name: str | None = None, index: int | None = None) -> Layer:
        """The tracked layer with this name, or at this position."""
        if (name is None) == (index is None):
            raise ValueError("Exactly one of 'index' or 'name' must be provided")
        for position, layer in enumerate(self.layers):
            if position == index or layer.name == name:
                return layer
        raise ValueError(f"No such layer: {index if name is None else name!r}")


class Sequential(Network):
    """Layers and functions that are applied one after another."""

    def __init__(
        self, layers_funcs: Iterable[Callable[..., Any]] | None = None, name: str | None = None
    ) -> None:
        super().__init__(name)
        self._self_steps: list[tuple[Callable[..., Any], bool]] = []
        for step in layers_funcs or ():
            self.add(step)

    def add(self, layer_func: Callable[..., Any]) -> None:
        if not callable(layer_func):
            raise TypeError(
                f"Sequential.add() takes only tf.layers.Layer objects or callables, not {layer_func!r}"
            )
        function = self.track_layer(layer_func).call if isinstance(layer_func, Layer) else layer_func
        self._self_steps.append((layer_func, "training" in inspect.signature(function).parameters))

    def call(self, inputs: Any, training: Any = None) -> Any:
        for step, has_phases in self._self_steps:
            inputs = step(inputs, training=training) if has_phases and training is not None else step(inputs)
        return inputs
