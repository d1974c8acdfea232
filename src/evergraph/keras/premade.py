"""The ready-made models of `tf.keras.experimental`."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

from evergraph import ops
from evergraph.graph import Operation, Tensor, TensorLike, TensorShape, VariableLike
from evergraph.keras import activations, initializers, regularizers
from evergraph.keras.engine.base_layer import Layer
from evergraph.keras.engine.configuration import deserialize_layer, register
from evergraph.keras.engine.model import Model
from evergraph.keras.layers.dense import Dense
from evergraph.keras.utils.catalog import custom_object_scope, serialize

# A function or an object, its name, or its config.
Identifier = str | dict[str, Any] | Callable[..., Any] | None


@register
class LinearModel(Model):
    """A linear function of one input or of a list of them, each with a kernel of its own."""

    def __init__(
        self,
        units: int = 1,
        activation: Identifier = None,
        use_bias: bool = True,
        kernel_initializer: Identifier = "glorot_uniform",
        bias_initializer: Identifier = "zeros",
        kernel_regularizer: Identifier = None,
        bias_regularizer: Identifier = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.units, self.use_bias, self.activation = units, use_bias, activations.get(activation)
        self.kernel_initializer, self.bias_initializer = map(
            initializers.get, (kernel_initializer, bias_initializer)
        )
        self.kernel_regularizer, self.bias_regularizer = map(
            regularizers.get, (kernel_regularizer, bias_regularizer)
        )

    def build(self, input_shape: TensorShape | list[TensorShape]) -> None:
        kernel = {
            "kernel_initializer": self.kernel_initializer,
            "kernel_regularizer": self.kernel_regularizer,
        }
        count = len(input_shape) if isinstance(input_shape, list) else 1
        self.dense_layers = [Dense(self.units, use_bias=False, **kernel) for _ in range(count)]
        bias = {"initializer": self.bias_initializer, "regularizer": self.bias_regularizer}
        self.bias = self.add_weight("bias", [self.units], **bias) if self.use_bias else None

    def call(self, inputs: TensorLike | Sequence[TensorLike]) -> Tensor:  # type: ignore[override]
        parts = inputs if isinstance(inputs, list | tuple) else [inputs]
        if len(parts) != len(self.dense_layers):
            raise ValueError(f"Expected {len(self.dense_layers)} inputs, but got {len(parts)} inputs")
        total = functools.reduce(operator.add, map(operator.call, self.dense_layers, parts))
        return self.activation(total if self.bias is None else ops.nn.bias_add(total, self.bias))

    def get_config(self) -> dict[str, Any]:
        parts = [
            "activation",
            "kernel_initializer",
            "bias_initializer",
            "kernel_regularizer",
            "bias_regularizer",
        ]
        own = {name: serialize(getattr(self, name)) for name in parts}
        return {**Layer.get_config(self), "units": self.units, "use_bias": self.use_bias, **own}

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Mapping[str, Any] | None = None) -> Self:
        with custom_object_scope(custom_objects or {}):
            return cls(**config)


class _Partitioned:
    """Acts as one optimizer, where each of several has the weights of one model."""

    def __init__(self, optimizers: Sequence[Any], models: Sequence[Model]) -> None:
        self._shares = [(each, model._unique_trainable_weights) for each, model in zip(optimizers, models)]
        self._shares = [(each, weights) for each, weights in self._shares if weights]

    def get_updates(self, loss: Tensor, params: Sequence[VariableLike]) -> list[Operation]:
        return [op for each, weights in self._shares for op in each.get_updates(loss=loss, params=weights)]

    def apply_gradients(self, grads_and_vars: Sequence[tuple[Tensor, VariableLike]]) -> Operation:
        gradients = {id(weight): gradient for gradient, weight in grads_and_vars}
        pairs = [(each, [(gradients[id(x)], x) for x in weights]) for each, weights in self._shares]
        return ops.group(*(each.apply_gradients(share) for each, share in pairs))


@register
class WideDeepModel(Model):
    """The mean of a linear and a deep model, which may each have an input and an optimizer of their own."""

    def __init__(
        self, linear_model: Model, dnn_model: Model, activation: Identifier = None, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.linear_model, self.dnn_model = linear_model, dnn_model
        self.activation = activations.get(activation)

    def call(self, inputs: TensorLike | Sequence[TensorLike]) -> Tensor:  # type: ignore[override]
        wide, deep = inputs if isinstance(inputs, list | tuple) and len(inputs) == 2 else (inputs, inputs)
        return self.activation(0.5 * (self.linear_model(wide) + self.dnn_model(deep)))

    def _joint_optimizer(self) -> _Partitioned:
        optimizers = self.optimizer if isinstance(self.optimizer, list) else [self.optimizer] * 2
        return _Partitioned(optimizers, [self.linear_model, self.dnn_model])

    def get_config(self) -> dict[str, Any]:
        own = {name: serialize(getattr(self, name)) for name in ("linear_model", "dnn_model", "activation")}
        return Layer.get_config(self) | own

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Mapping[str, Any] | None = None) -> Self:
        with custom_object_scope(custom_objects or {}):
            return cls(
                **config | {name: deserialize_layer(config[name]) for name in ("linear_model", "dnn_model")}
            )
