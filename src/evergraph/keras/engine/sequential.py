"""`Sequential`: layers applied one after another."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from evergraph.graph import as_dims, nest
from evergraph.keras.engine.base_layer import Layer
from evergraph.keras.engine.configuration import deserialize_layer, register
from evergraph.keras.engine.input_layer import Input, InputLayer
from evergraph.keras.engine.model import Model, told_the_mode
from evergraph.keras.engine.node import map_shapes, set_mask
from evergraph.keras.engine.op_layers import node_behind
from evergraph.keras.utils.catalog import serialize


@register
class Sequential(Model):
    """It is built as it grows if the first one knows its input's shape."""

    _casts_inputs = False

    supports_masking = True
    _build_input_shape: Any = None

    def __init__(self, layers: Sequence[Any] | None = None, name: str | None = None) -> None:
        super().__init__(name=name)
        self._self_chain: list[Any] = []
        for layer in nest.flatten(layers or []):
            self.add(layer)

    @property
    def layers(self) -> list[Any]:
        return [layer for layer in self._sublayers if not isinstance(layer, InputLayer)]

    def add(self, layer: Any) -> None:
        """Append a layer."""
        if isinstance(getattr(layer, "_keras_history", [None])[0], InputLayer):
            layer = layer._keras_history.layer
        if not isinstance(layer, Layer):
            raise TypeError(f"The added layer must be an instance of class Layer. Found: {layer!r}")
        if not self._self_chain and not isinstance(layer, InputLayer) and (first := _first_with_shape(layer)):
            start = Input(batch_shape=first._batch_input_shape, dtype=first.dtype, name=f"{layer.name}_input")
            self.add(start)
        if isinstance(layer, InputLayer):
            self._wire(layer.output, layer.output)
        elif self._wiring is not None:
            output = layer(self._wiring.outputs)
            if len(nest.flatten(output)) != 1:
                raise TypeError(
                    f"All layers in a Sequential model should have a single output tensor: {layer.name}"
                )
            self._wire(self._wiring.inputs, output)
        self._self_chain.append(layer)
        self._chain_changed()

    def pop(self) -> None:
        """Remove the last layer."""
        if not self.layers:
            raise TypeError("There are no layers in the model.")
        self._self_chain.pop()
        if self._wiring is not None and (last := node_behind(self._wiring.outputs)):
            self._wire(self._wiring.inputs, last.input_tensors)
        self._chain_changed()

    def _chain_changed(self) -> None:
        self._track_layers(self._self_chain)
        self.built = self._wiring is not None
        if self._wiring is None:
            vars(self).update(inputs=[], outputs=[])

    def build(self, input_shape: Any = None) -> None:
        if not self.built and input_shape is None and not self._is_being_called():
            raise ValueError("You must provide an `input_shape` argument.")
        if not self.built and not isinstance(input_shape, dict | None):
            shape = map_shapes(as_dims, input_shape)
            self._build_input_shape = shape if isinstance(shape, tuple) else None
        super().build(input_shape)
        self._track_layers(self._self_chain)

    def predict_proba(self, x: Any, batch_size: int | None = 32, verbose: int = 0) -> np.ndarray:
        """The same as `predict`."""
        return self.predict(x, batch_size, verbose)

    def predict_classes(self, x: Any, batch_size: int | None = 32, verbose: int = 0) -> np.ndarray:
        """The index of each example's largest output, or for a single output whether it is above 0.5."""
        scores = self.predict(x, batch_size, verbose)
        return scores.argmax(-1) if scores.shape[-1] > 1 else (scores > 0.5).astype("int32")

    def _steps(self) -> list[Any]:
        return [layer for layer in self._self_chain if not isinstance(layer, InputLayer)]

    def call(self, inputs: Any, training: Any = None, mask: Any = None) -> Any:
        if self._wiring is not None:
            return super().call(inputs, training, mask)
        set_mask(inputs, mask)
        for layer in self._steps():
            inputs = layer(inputs, **told_the_mode(layer, training))
        return inputs

    def compute_output_shape(self, input_shape: Any) -> Any:
        for layer in self._steps():
            input_shape = layer.compute_output_shape(input_shape)
        return input_shape

    def get_config(self) -> dict[str, Any]:
        layers = [serialize(layer) for layer in self._steps()]
        if layers and self._wiring is not None and not isinstance(self._steps()[0], Model):
            layers[0]["config"].setdefault("batch_input_shape", self._self_chain[0]._batch_input_shape)
        shape = {"build_input_shape": self._build_input_shape} if self._build_input_shape else {}
        return {"name": self.name, "layers": layers, **shape}

    @classmethod
    def from_config(cls, config: Any, custom_objects: Mapping[str, Any] | None = None) -> Self:
        """Before Keras 2.2.3, the config was only the list of layers."""
        config = config if isinstance(config, Mapping) else {"layers": config}
        model = cls(name=config.get("name"))
        for layer in config["layers"]:
            model.add(deserialize_layer(layer, custom_objects))
        if config.get("build_input_shape") and not model.built:
            model.build(tuple(config["build_input_shape"]))
        return model


def _first_with_shape(layer: Any) -> Any:
    """The layer that says what input `layer` takes: itself, a model's first one, or None."""
    while isinstance(layer, Model) and (layer._wiring or isinstance(layer, Sequential)) and layer._sublayers:
        layer = layer._sublayers[0]
    return layer if getattr(layer, "_batch_input_shape", None) else None
