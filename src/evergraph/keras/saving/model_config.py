"""A model's layers and wiring, without its weights, as a config or as text."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from evergraph.formats.keras_config import layer_configs
from evergraph.graph import Dimension, DType, TensorShape
from evergraph.keras.engine.configuration import deserialize_layer
from evergraph.keras.utils.catalog import serialize


def get_json_type(obj: object) -> Any:
    """What stands in JSON for a value that JSON does not have. A function is stored as its name."""
    if isinstance(obj, np.ndarray | np.generic):
        return obj.tolist()
    if isinstance(obj, Dimension):
        return obj.value
    if isinstance(obj, TensorShape):
        return obj.as_list()
    if isinstance(obj, DType):
        return obj.name
    if isinstance(obj, Mapping):
        return dict(obj)
    if hasattr(obj, "get_config") or (callable(obj) and hasattr(obj, "__name__")):
        return serialize(obj)
    raise TypeError(
        f"Not JSON Serializable: {obj!r}, in a layer's config or the closure of a Lambda's function."
    )


def model_from_config(config: dict[str, Any], custom_objects: Mapping[str, Any] | None = None) -> Any:
    """A new model or layer from a class name and a config."""
    if isinstance(config, list):
        raise TypeError("`model_from_config` expects a dictionary. For a list, use `Sequential.from_config`.")
    for layer in layer_configs(config):
        kind, own = layer["class_name"], layer.get("config", {})
        if kind == "TensorFlowOpLayer" and "PyFunc" in own["node_def"]["op"]:
            # Its number would select whichever function this process has under it.
            raise ValueError(
                f"The layer {own['name']} is a py_func, which no config holds. Call it in a Lambda."
            )
        # Early releases gave an Embedding the type of its input, and not that of its weights.
        if (
            kind == "Embedding"
            and str(config.get("keras_version")).startswith("2.0.")
            and "int" in str(own.get("dtype"))
        ):
            own["dtype"] = "float32"
    return deserialize_layer(config, custom_objects)


def model_from_json(json_string: str | bytes, custom_objects: Mapping[str, Any] | None = None) -> Any:
    """A new model from what `to_json` gave."""
    # Windows's editors put a byte order mark first.
    text = json_string.removeprefix("\ufeff") if isinstance(json_string, str) else json_string
    return model_from_config(json.loads(text), custom_objects)


def model_from_yaml(yaml_string: Any, custom_objects: Mapping[str, Any] | None = None) -> Any:
    """A new model from what `to_yaml` gave, as text or an open file. No tag in it runs code."""
    from evergraph.keras.saving.yaml_config import load

    return model_from_config(load(yaml_string), custom_objects)
