"""Bijectors with weights: Real NVP, masked autoregressive flows and batch normalization."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from evergraph import ops
from evergraph.contrib.distributions.bijectors.affine import vector_size
from evergraph.contrib.distributions.bijectors.bijector import Bijector
from evergraph.contrib.distributions.bijectors.elementwise import zero_log_det
from evergraph.graph import DType, Tensor, TensorLike, convert_to_tensor, name_scope
from evergraph.layers import core, normalization
from evergraph.variables import Template, initializers, make_template

ShiftAndLogScale = tuple[Tensor | None, Tensor | None]


def _applied(x: Tensor, shift: Tensor | None, log_scale: Tensor | None) -> Tensor:
    y = x if log_scale is None else x * ops.exp(log_scale)
    return y if shift is None else y + shift


def _undone(y: Tensor, shift: Tensor | None, log_scale: Tensor | None) -> Tensor:
    x = y if shift is None else y - shift
    return x if log_scale is None else x * ops.exp(-log_scale)


def _log_volume(value: Tensor, log_scale: Tensor | None) -> Tensor:
    return zero_log_det(value) if log_scale is None else ops.reduce_sum(log_scale, -1)


def _known_depth(vectors: Tensor) -> int:
    depth = vectors.shape.with_rank_at_least(1)[-1:].num_elements()
    if depth is None:
        raise NotImplementedError("Rightmost dimension must be known prior to graph execution.")
    return depth


class RealNVP(Bijector):
    """Keeps the first `num_masked` elements, and shifts and scales the rest by a function of those."""

    def __init__(
        self,
        num_masked: int,
        shift_and_log_scale_fn: Callable[[Tensor, int], ShiftAndLogScale],
        is_constant_jacobian: bool = False,
        validate_args: bool = False,
        name: str | None = None,
    ) -> None:
        if num_masked <= 0:
            raise ValueError("num_masked must be a positive integer.")
        self._num_masked, self._shift_and_log_scale_fn = num_masked, shift_and_log_scale_fn
        self._input_depth: int | None = None
        super().__init__(None, is_constant_jacobian, validate_args, None, 1, name=name or "real_nvp")

    def _coupling(self, value: Tensor) -> ShiftAndLogScale:
        self._input_depth = self._input_depth or _known_depth(value)
        if self._num_masked >= self._input_depth:
            raise ValueError("Number of masked units must be smaller than the event size.")
        return self._shift_and_log_scale_fn(
            value[..., : self._num_masked], self._input_depth - self._num_masked
        )

    def _coupled(self, value: Tensor, change: Callable[..., Tensor]) -> Tensor:
        rest = change(value[..., self._num_masked :], *self._coupling(value))
        return ops.concat([value[..., : self._num_masked], rest], -1)

    def _forward(self, x: Tensor) -> Tensor:
        return self._coupled(x, _applied)

    def _inverse(self, y: Tensor) -> Tensor:
        return self._coupled(y, _undone)

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return _log_volume(x, self._coupling(x)[1])

    def _inverse_log_det_jacobian(self, y: Tensor) -> Tensor:
        return -self._forward_log_det_jacobian(y)


def real_nvp_default_template(
    hidden_layers: Sequence[int],
    shift_only: bool = False,
    activation: Callable[[Tensor], Tensor] | None = ops.relu,
    name: str | None = None,
    *args: Any,
    **kwargs: Any,
) -> Template:
    """A dense network for `RealNVP`. Further arguments go to each layer. `name` does not name variables."""

    def network(x: Tensor, output_units: int) -> ShiftAndLogScale:
        for units in hidden_layers:
            x = core.dense(x, units, activation, *args, **kwargs)
        x = core.dense(x, output_units * (1 if shift_only else 2), None, *args, **kwargs)
        return (x, None) if shift_only else (x[..., :output_units], x[..., output_units:])

    with name_scope(name, "real_nvp_default_template"):
        return make_template("real_nvp_default_template", network)


class MaskedAutoregressiveFlow(Bijector):
    """Shifts and scales each element by a function of the results before it.

    The inverse takes one call of that function, and `forward` one for each element.
    """

    def __init__(
        self,
        shift_and_log_scale_fn: Callable[[Tensor], ShiftAndLogScale],
        is_constant_jacobian: bool = False,
        validate_args: bool = False,
        unroll_loop: bool = False,
        name: str | None = None,
    ) -> None:
        self._shift_and_log_scale_fn, self._unroll_loop = shift_and_log_scale_fn, unroll_loop
        super().__init__(
            None, is_constant_jacobian, validate_args, None, 1, name=name or "masked_autoregressive_flow"
        )

    def _forward(self, x: Tensor) -> Tensor:
        def refined(y: Tensor) -> Tensor:
            return _applied(x, *self._shift_and_log_scale_fn(y))

        # The first pass stands outside the loop, where the function can make its variables.
        y, size = refined(ops.zeros_like(x)), vector_size(x)
        if not self._unroll_loop:
            return ops.while_loop(
                lambda done, _: done < size, lambda done, y: (done + 1, refined(y)), (1, y)
            )[1]
        if not isinstance(size, int):
            raise ValueError(
                "The final dimension of `x` must be known at graph construction time if `unroll_loop=True`."
            )
        for _ in range(size - 1):
            y = refined(y)
        return y

    def _inverse(self, y: Tensor) -> Tensor:
        return _undone(y, *self._shift_and_log_scale_fn(y))

    def _inverse_log_det_jacobian(self, y: Tensor) -> Tensor:
        return -_log_volume(y, self._shift_and_log_scale_fn(y)[1])


def _block_mask(inputs: int, units: int, blocks: int, exclusive: bool) -> np.ndarray:
    """True where an input's block comes before the unit's, or unless `exclusive` is the same one."""
    block = np.full(inputs, blocks)
    used = inputs // blocks * blocks
    block[:used] = np.arange(blocks).repeat(inputs // blocks)
    first_unit = (block + exclusive) * (units // blocks)
    return (block < blocks)[:, None] & (np.arange(units) >= first_unit[:, None])


def masked_dense(
    inputs: Tensor,
    units: int,
    num_blocks: int | None = None,
    exclusive: bool = False,
    kernel_initializer: Callable[..., Tensor] | None = None,
    reuse: bool | None = None,
    name: str | None = None,
    *args: Any,
    **kwargs: Any,
) -> Tensor:
    """A dense layer of MADE, whose kernel starts masked and is masked again by each optimizer step."""
    if num_blocks is None:
        raise TypeError("masked_dense needs num_blocks, the size of the event.")
    mask = _block_mask(_known_depth(inputs), units, num_blocks, exclusive).astype(
        inputs.dtype.base_dtype.numpy
    )
    draw = kernel_initializer or initializers.GlorotNormal()

    def masked(shape: Sequence[int], dtype: DType | None = None, partition_info: Any = None) -> Tensor:
        return draw(shape, dtype, partition_info) * mask

    with name_scope(name, "masked_dense", [inputs]):
        options: dict[str, Any] = {"name": name, "reuse": reuse, "kernel_initializer": masked}
        options["kernel_constraint"] = lambda kernel: kernel * mask
        return core.dense(inputs, units, *args, **options, **kwargs)  # type: ignore[misc]


def masked_autoregressive_default_template(
    hidden_layers: Sequence[int],
    shift_only: bool = False,
    activation: Callable[[Tensor], Tensor] | None = ops.relu,
    log_scale_min_clip: TensorLike = -5.0,
    log_scale_max_clip: TensorLike = 3.0,
    log_scale_clip_gradient: bool = False,
    name: str | None = None,
    *args: Any,
    **kwargs: Any,
) -> Template:
    """A MADE network for `MaskedAutoregressiveFlow`. Further arguments go to each `masked_dense`."""

    def network(x: Tensor) -> ShiftAndLogScale:
        depth = _known_depth(x)
        hidden = x[None] if x.rank == 1 else x
        for index, units in enumerate(hidden_layers):
            hidden = masked_dense(hidden, units, depth, index == 0, *args, activation=activation, **kwargs)
        out = masked_dense(hidden, depth * (1 if shift_only else 2), depth, False, *args, **kwargs)
        out = out[0] if x.rank == 1 else out
        if shift_only:
            return out, None
        shift, log_scale = out[..., ::2], out[..., 1::2]
        clipped = ops.clip_by_value(log_scale, log_scale_min_clip, log_scale_max_clip)
        return shift, clipped if log_scale_clip_gradient else log_scale + ops.stop_gradient(
            clipped - log_scale
        )

    name = name or "masked_autoregressive_default_template"
    with name_scope(name):
        return make_template(name, network)


class BatchNormalization(Bijector):
    """`inverse` normalizes, as the layer does. `forward` undoes that with the moving statistics."""

    def __init__(
        self,
        batchnorm_layer: normalization.BatchNormalization | None = None,
        training: bool = True,
        validate_args: bool = False,
        name: str = "batch_normalization",
    ) -> None:
        layer = batchnorm_layer or normalization.BatchNormalization(
            gamma_constraint=lambda gamma: ops.relu(gamma) + 1e-6
        )
        if not isinstance(layer, normalization.BatchNormalization):
            raise ValueError(f"batchnorm_layer must be an instance of BatchNormalization layer: {layer}")
        if layer.renorm or layer.virtual_batch_size:
            raise ValueError("BatchNorm Bijector does not support renormalization or virtual batch sizes.")
        self.batchnorm, self._training = layer, training
        super().__init__(None, False, validate_args, None, len(np.atleast_1d(layer.axis)), name=name)

    def _weights(self, value: Tensor, *names: str) -> list[Tensor]:
        """The layer's variables, shaped to broadcast with `value`. Those that it lacks change nothing."""
        layer = self.batchnorm
        if not layer.built:
            layer.build(value.shape)
        shape = [size if axis in layer.axis else 1 for axis, size in enumerate(value.shape.as_list())]
        absent = {"gamma": 1.0, "beta": 0.0}
        found = [(name, getattr(layer, name)) for name in names]
        return [
            convert_to_tensor(absent[name], value.dtype.base_dtype)
            if each is None
            else ops.reshape(each, shape)
            for name, each in found
        ]

    def _forward(self, x: Tensor) -> Tensor:
        mean, variance, beta, gamma = self._weights(x, "moving_mean", "moving_variance", "beta", "gamma")
        return (x - beta) * (ops.sqrt(variance + self.batchnorm.epsilon) / gamma) + mean

    def _inverse(self, y: Tensor) -> Tensor:
        return self.batchnorm.apply(y, training=self._training)

    def _log_gain(self, value: Tensor, of_batch: bool) -> Tensor:
        variance, gamma = self._weights(value, "moving_variance", "gamma")
        if of_batch:
            others = [axis for axis in range(len(value.shape)) if axis not in self.batchnorm.axis]
            variance = ops.moments(value, others, keep_dims=True)[1]
        return ops.reduce_sum(ops.log(gamma) - ops.log(variance + self.batchnorm.epsilon) / 2)

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return -self._log_gain(x, of_batch=False)

    def _inverse_log_det_jacobian(self, y: Tensor) -> Tensor:
        return self._log_gain(y, of_batch=self._training)
