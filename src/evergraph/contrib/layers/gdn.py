"""Generalized divisive normalization."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from evergraph import ops
from evergraph.autodiff import custom_gradient
from evergraph.graph import Tensor, TensorLike, TensorShape, convert_to_tensor
from evergraph.layers.scoped import Layer


def _at_least(value: TensorLike, bound: float) -> Tensor:
    """A maximum whose gradient can still lift a value that is below the bound."""

    @custom_gradient
    def bounded(x: Tensor) -> tuple[Tensor, Callable[[Tensor], Tensor]]:
        return ops.maximum(x, bound), lambda grad: grad * ops.cast((x >= bound) | (grad < 0), grad.dtype)

    return bounded(convert_to_tensor(value))


class GDN(Layer):
    """`x / sqrt(beta + x ** 2 @ gamma)` over the channels, or with `inverse` their product.

    The variables hold the roots of `beta` and `gamma`, which keeps those positive.
    """

    def __init__(
        self,
        inverse: bool = False,
        beta_min: float = 1e-6,
        gamma_init: float = 0.1,
        reparam_offset: float = 2**-18,
        data_format: str = "channels_last",
        activity_regularizer: Callable[[Tensor], Tensor] | None = None,
        trainable: bool = True,
        name: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(trainable, name, activity_regularizer=activity_regularizer, **kwargs)
        if data_format not in ("channels_first", "channels_last"):
            raise ValueError(f"Unsupported `data_format` for GDN layer: {data_format}.")
        self.inverse, self.data_format = inverse, data_format
        self._beta_min, self._gamma_init, self._pedestal = beta_min, gamma_init, reparam_offset**2
        self._axis = 1 if data_format == "channels_first" else -1

    def _positive(self, name: str, shape: list[int], start: Callable[[], Tensor], least: float) -> Tensor:
        def root(*_: Any, **__: Any) -> Tensor:
            return ops.sqrt(start() + self._pedestal)

        stored = self.add_weight(f"reparam_{name}", shape, dtype=self.dtype, initializer=root)
        return ops.square(_at_least(stored, math.sqrt(least + self._pedestal))) - self._pedestal

    def build(self, input_shape: Any) -> None:
        shape = TensorShape(input_shape).with_rank_at_least(3).with_rank_at_most(5)
        size = shape.as_list()[self._axis]
        if size is None:
            raise ValueError("The channel dimension of the inputs to `GDN` must be defined.")
        self.beta = self._positive("beta", [size], lambda: ops.ones([size], self.dtype), self._beta_min)
        self.gamma = self._positive(
            "gamma", [size, size], lambda: self._gamma_init * ops.eye(size, dtype=self.dtype), 0
        )
        self.built = True

    def call(self, inputs: Tensor) -> Tensor:
        order = list(range(len(inputs.shape)))
        order[self._axis], order[-1] = order[-1], order[self._axis]

        def swapped(x: Tensor) -> Tensor:
            return x if self._axis == -1 else ops.transpose(x, order)

        norm = swapped(ops.sqrt(ops.matmul(swapped(ops.square(inputs)), self.gamma) + self.beta))
        return inputs * norm if self.inverse else inputs / norm

    def compute_output_shape(self, input_shape: Any) -> TensorShape:
        return TensorShape(input_shape)


def gdn(
    inputs: Tensor,
    inverse: bool = False,
    beta_min: float = 1e-6,
    gamma_init: float = 0.1,
    reparam_offset: float = 2**-18,
    data_format: str = "channels_last",
    activity_regularizer: Callable[[Tensor], Tensor] | None = None,
    trainable: bool = True,
    name: str | None = None,
    reuse: bool | None = None,
) -> Tensor:
    """Make a `GDN` layer and apply it."""
    options = (
        inverse,
        beta_min,
        gamma_init,
        reparam_offset,
        data_format,
        activity_regularizer,
        trainable,
        name,
    )
    return GDN(*options, dtype=inputs.dtype.base_dtype, _scope=name, _reuse=reuse).apply(inputs)
