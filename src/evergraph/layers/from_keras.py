"""How a Keras layer becomes a class and a function of `tf.layers`.

Each class is a Keras layer with `scoped.Layer` beneath it, and each function makes one and calls it.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from evergraph.graph import Tensor
from evergraph.keras.engine import base_layer
from evergraph.keras.engine.configuration import configured_by_arguments
from evergraph.keras.layers.constructors import constructor, options_of
from evergraph.layers import scoped
from evergraph.variables import initializers

Sizes = int | Sequence[int]
Initializer = Callable[..., Any] | str | None

ZEROS, ONES = initializers.Zeros(), initializers.Ones()
WEIGHTED: dict[str, Any] = {"trainable": True, "name": None}
# No initializer means the variable scope's, which Keras's "glorot_uniform" would override.
_DEFAULTS = {"glorot_uniform": None, "zeros": ZEROS, "ones": ONES}


def scoped_class(
    module: str, standard: Any, *bases: type, without: Sequence[str] = (), **defaults: Any
) -> Any:
    """`standard` as a `tf.layers` class of `module`, `without` some options and with other `defaults`."""
    options = {name: _DEFAULTS.get(value, value) for name, value in options_of(standard, without).items()}
    __init__ = constructor(standard.__init__, options | defaults)
    members = {"__init__": __init__, "__doc__": standard.__doc__, "__module__": module}
    return configured_by_arguments(type(standard.__name__, (*bases, standard, scoped.Layer), members))


def call_new_layer(layer: Any, arguments: dict[str, Any]) -> Tensor:
    """`arguments` are all those of the layer's function."""
    call = {key: arguments[key] for key in ("inputs", "training") if key in arguments}
    options = {key: value for key, value in arguments.items() if key not in call}
    if "reuse" in options:
        options |= {"_reuse": options.pop("reuse"), "_scope": options["name"]}
    return layer(**options).apply(**call)


class InferenceByDefault(base_layer.Layer):
    """In `tf.layers`, a call without `training` does not follow the learning phase."""

    def call(self, inputs: Any, training: Any = False) -> Tensor:
        return super().call(inputs, training=training)
