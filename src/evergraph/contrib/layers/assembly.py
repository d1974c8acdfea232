"""How a contrib layer is put together: model variables, then a bias or a normalizer, then an activation."""

from __future__ import annotations

import dataclasses
import inspect
from collections.abc import Callable, Mapping
from typing import Any

from evergraph import ops
from evergraph.contrib.framework.variables import model_variable
from evergraph.contrib.layers.initializers import xavier_initializer
from evergraph.contrib.layers.utils import collect_named_outputs, get_variable_collections
from evergraph.graph import Tensor, get_collection_ref
from evergraph.variables import PartitionedVariable, VariableScope, variable_scope
from evergraph.variables.initializers import Zeros

XAVIER, ZEROS = xavier_initializer(), Zeros()

_CONTRIB_NAMES = {
    "kernel": "weights",
    "bias": "biases",
    "depthwise_kernel": "depthwise_weights",
    "pointwise_kernel": "pointwise_weights",
}
_VARIABLE_OPTIONS = set(inspect.signature(model_variable).parameters)


DATA_FORMAT_NHWC, DATA_FORMAT_NCHW, DATA_FORMAT_NDHWC, DATA_FORMAT_NCDHW = "NHWC", "NCHW", "NDHWC", "NCDHW"


def build_variable_getter(rename: Mapping[str, str] | None = None) -> Callable[..., Any]:
    return model_variable_getter(rename or {})


def add_variable_to_collections(variable: Any, collections_set: Any, collections_name: str) -> None:
    collect_variable(variable, collections_set, collections_name)


def model_variable_getter(renames: Mapping[str, str]) -> Callable[..., Any]:
    """A custom getter that makes model variables, and replaces the last part of their names."""

    def get(getter: Callable[..., Any], name: str, **options: Any) -> Any:
        scope, slash, leaf = name.rpartition("/")
        options = {key: value for key, value in options.items() if key in _VARIABLE_OPTIONS}
        return model_variable(scope + slash + renames.get(leaf, leaf), custom_getter=getter, **options)

    return get


def collect_variable(variable: Any, variables_collections: Any, name: str) -> None:
    """Add a layer's variable, if it has one, to the collections that the user gave for `name`."""
    if variable is None:
        return
    parts = list(variable) if isinstance(variable, PartitionedVariable) else [variable]
    for key in get_variable_collections(variables_collections, name) or ():
        collection = get_collection_ref(key)
        collection += [part for part in parts if part not in collection]


def core_format(data_format: str | None, *allowed: str | None) -> str:
    """`tf.layers`' name for a format such as NHWC."""
    if data_format not in allowed:
        choices = " or ".join(filter(None, allowed))
        raise ValueError(f"Invalid data_format {data_format!r}: data_format has to be either {choices}.")
    return "channels_first" if data_format and data_format.startswith("NC") else "channels_last"


def activated(outputs: Tensor, activation_fn: Any, outputs_collections: Any, scope: VariableScope) -> Tensor:
    """The end of every layer: its activation, collected under the scope's name."""
    if activation_fn is not None:
        outputs = activation_fn(outputs)
    return collect_named_outputs(outputs_collections, scope.name, outputs)


@dataclasses.dataclass(frozen=True)
class Weighted:
    """The options that all layers with weights have."""

    activation_fn: Any
    normalizer_fn: Any
    normalizer_params: Mapping[str, Any] | None
    weights_initializer: Any
    weights_regularizer: Any
    biases_initializer: Any
    biases_regularizer: Any
    reuse: Any
    variables_collections: Any
    outputs_collections: Any
    trainable: bool
    scope: Any

    @classmethod
    def among(cls, arguments: Mapping[str, Any]) -> Weighted:
        return cls(*(arguments[field.name] for field in dataclasses.fields(cls)))

    @property
    def has_bias(self) -> bool:
        return not self.normalizer_fn and bool(self.biases_initializer)

    def open(self, default_name: str, inputs: Any) -> variable_scope:
        getter = model_variable_getter(_CONTRIB_NAMES)
        return variable_scope(self.scope, default_name, [inputs], reuse=self.reuse, custom_getter=getter)

    def through(self, layer_class: Any, inputs: Tensor, scope: VariableScope, **options: Any) -> Tensor:
        """The whole layer, with a class of `tf.layers` for its linear part."""
        kernel = "depthwise" if "depth_multiplier" in options else "kernel"
        options[f"{kernel}_initializer"] = self.weights_initializer
        options[f"{kernel}_regularizer"] = self.weights_regularizer
        layer = layer_class(
            use_bias=self.has_bias,
            bias_initializer=self.biases_initializer,
            bias_regularizer=self.biases_regularizer,
            trainable=self.trainable,
            name=scope.name,
            dtype=inputs.dtype.base_dtype,
            _scope=scope,
            _reuse=self.reuse,
            **options,
        )
        outputs = layer.apply(inputs)
        for name in _CONTRIB_NAMES:
            role = "biases" if name == "bias" else "weights"
            collect_variable(getattr(layer, name, None), self.variables_collections, role)
        return self.finish(outputs, scope)

    def variable(self, name: str, shape: list[int], like: Tensor) -> Any:
        role = "biases" if name == "biases" else "weights"
        return model_variable(
            name,
            shape=shape,
            dtype=like.dtype.base_dtype,
            initializer=getattr(self, f"{role}_initializer"),
            regularizer=getattr(self, f"{role}_regularizer"),
            trainable=self.trainable,
            collections=get_variable_collections(self.variables_collections, role),
        )

    def biased(self, outputs: Tensor, channels: int, data_format: str = "NHWC") -> Tensor:
        if not self.has_bias:
            return outputs
        return ops.bias_add(outputs, self.variable("biases", [channels], outputs), data_format)

    def finish(self, outputs: Tensor, scope: VariableScope) -> Tensor:
        if self.normalizer_fn is not None:
            outputs = self.normalizer_fn(outputs, **(self.normalizer_params or {}))
        return activated(outputs, self.activation_fn, self.outputs_collections, scope)
