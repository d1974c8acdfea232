"""A layer's settings: its constructor's arguments, kept as attributes and given back as a config."""

from __future__ import annotations

import inspect
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np

from evergraph.keras import activations, constraints, initializers, regularizers
from evergraph.keras.utils.catalog import Catalog, serialize

LAYERS = Catalog("layer")
_BUILT_IN: set[type] = set()
LayerClass = TypeVar("LayerClass", bound=type)

# The last word of a setting's name says in which catalog a string is looked up.
_LOOKUPS = {
    "activation": activations.get,
    "initializer": initializers.get,
    "regularizer": regularizers.get,
    "constraint": constraints.get,
}
_COMMON = ("self", "name", "trainable", "dtype", "dynamic", "kwargs", "__class__")


def _kind(name: str) -> str:
    return name.rpartition("_")[2]


def settings_of(cls: Any) -> list[str]:
    """The names of a layer class's own constructor arguments."""
    parameters = inspect.signature(cls.__init__).parameters.values()
    return [
        each.name
        for each in parameters
        if each.name not in _COMMON and each.kind is each.POSITIONAL_OR_KEYWORD
    ]


def configured_by_arguments(cls: LayerClass) -> LayerClass:
    """Declare that the class keeps its constructor's arguments as attributes, which are its config."""
    _BUILT_IN.add(cls)
    return cls


def register(cls: LayerClass) -> LayerClass:
    """Declare a built-in layer, which a stored config may ask for by its class's name."""
    LAYERS[cls.__name__] = cls
    return configured_by_arguments(cls)


def load_layer_class(name: str) -> bool:
    """Whether a built-in layer has this name. If so, it is in `LAYERS` from here on."""
    if name in ("DenseFeatures", "SequenceFeatures"):
        import evergraph.estimator.columns.layers
    elif name not in LAYERS:
        import evergraph.keras.all_layers  # noqa: F401
    return name in LAYERS


def deserialize_layer(config: Any, custom_objects: Mapping[str, Any] | None = None) -> Any:
    """The layer that a class name and a config stand for."""
    name = config.get("class_name") if isinstance(config, dict) else config
    if isinstance(name, str):
        load_layer_class(name)
    return LAYERS.deserialize(config, custom_objects)


class Configurable:
    """The part of Layer that keeps its settings."""

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    def _keep(self, arguments: Mapping[str, Any], names: Iterable[str] | None = None) -> None:
        """Make attributes of a constructor's `locals()`, or of those with the given names."""
        for name in [name for name in arguments if name not in _COMMON] if names is None else names:
            value = arguments[name]
            setattr(self, name, _LOOKUPS[_kind(name)](value) if _kind(name) in _LOOKUPS else value)

    @classmethod
    def _settings(cls) -> list[str]:
        """The names in the config: the parameters of the nearest built-in class."""
        return next((settings_of(base) for base in cls.__mro__ if base in _BUILT_IN), [])

    def get_config(self) -> dict[str, Any]:
        """The keywords with which `from_config` makes a layer like this one, with new weights."""
        cls, settings = type(self), self._settings()
        if cls.get_config is Configurable.get_config and not set(settings_of(cls)) <= set(settings):
            raise NotImplementedError(
                f"Layers with arguments in `__init__` must override `get_config`: {cls.__name__} does not."
            )
        config = {"name": self.name, "trainable": self.trainable}
        if "_batch_input_shape" in vars(self):
            config["batch_input_shape"] = self._batch_input_shape
        config["dtype"] = self.dtype
        for name in filter(lambda name: hasattr(self, name), settings):
            value = getattr(self, name)
            if _kind(name) in _LOOKUPS:
                value = activations.serialize(value) if _kind(name) == "activation" else serialize(value)
            config[name] = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
        return config

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        """A new layer from what `get_config` gave."""
        return cls(**config)
