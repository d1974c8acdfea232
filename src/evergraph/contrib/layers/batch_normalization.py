"""`batch_norm`. Its options choose among three graphs, which differ in op names and in the variance kept."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable, Mapping
from typing import Any

from evergraph import ops
from evergraph.contrib.framework.arg_scopes import add_arg_scope
from evergraph.contrib.layers.assembly import activated, collect_variable, core_format, model_variable_getter
from evergraph.contrib.layers.normalization import (
    NEUTRAL_INITIALIZERS,
    Parameters,
    channel_layout,
    known_rank,
)
from evergraph.contrib.layers.utils import constant_value, smart_cond
from evergraph.graph import (
    GraphKeys,
    Tensor,
    TensorLike,
    add_to_collections,
    control_dependencies,
    convert_to_tensor,
    dtypes,
)
from evergraph.layers.normalization import BatchNormalization
from evergraph.training.moving_averages import assign_moving_average
from evergraph.variables import get_variable_scope, variable_scope


@dataclasses.dataclass(frozen=True)
class _Normalizer:
    """The two graphs for what `tf.layers` cannot do."""

    parameters: Parameters
    center: bool
    scale: bool
    decay: Any
    epsilon: float
    is_training: Any
    updates_collections: Any
    zero_debias: bool
    data_format: str

    def _averages(self) -> tuple[Any, Any]:
        # Moving averages are updated whole, so they cannot be partitioned.
        with variable_scope(get_variable_scope()) as scope:
            scope.set_partitioner(None)
            return self.parameters.make("moving_mean"), self.parameters.make("moving_variance")

    def _moved(self, averages: tuple[Any, Any], mean: Any, variance: Any) -> tuple[Tensor, Tensor]:
        return (
            assign_moving_average(averages[0], mean, self.decay, zero_debias=self.zero_debias),
            assign_moving_average(averages[1], variance, self.decay, zero_debias=False),
        )

    def _collect_updates(self, averages: tuple[Any, Any], mean: Any, variance: Any) -> None:
        move = functools.partial(self._moved, averages, mean, variance)
        for update in smart_cond(self.is_training, move, lambda: averages):
            add_to_collections(self.updates_collections, update)

    def _after_updates(self, averages: tuple[Any, Any], moments: Any, *values: Any) -> Callable[[], Any]:
        def build() -> Any:
            with control_dependencies(self._moved(averages, *moments)):
                results = tuple(map(ops.identity, values))
            return results if len(results) > 1 else results[0]

        return build

    @property
    def _may_train(self) -> bool:
        known = constant_value(self.is_training)
        return known is None or bool(known)

    def fused(self, inputs: Tensor) -> Tensor:
        shape, images = self.parameters.shape, inputs
        if inputs.rank == 2:
            images = ops.reshape(
                inputs, [-1, *shape, 1, 1] if self.data_format == "NCHW" else [-1, 1, 1, *shape]
            )
        beta = self.parameters.make("beta") if self.center else ops.constant(0.0, shape=shape)
        gamma = self.parameters.make("gamma") if self.scale else ops.constant(1.0, shape=shape)
        averages = self._averages()
        normalize = functools.partial(
            ops.fused_batch_norm, images, gamma, beta, epsilon=self.epsilon, data_format=self.data_format
        )
        normalized, *moments = smart_cond(
            self.is_training, normalize, lambda: normalize(*averages, is_training=False)
        )
        outputs = normalized
        if self._may_train and self.updates_collections is None:
            updated = self._after_updates(averages, moments, normalized)
            outputs = smart_cond(self.is_training, updated, lambda: normalized)
        elif self._may_train:
            self._collect_updates(averages, *moments)
        outputs.set_shape(images.shape)
        if inputs.rank == 2:
            outputs = ops.reshape(outputs, ops.shape(inputs))
            outputs.set_shape(inputs.shape)
        return outputs

    def _batch_moments(self, inputs: Tensor, weights: Tensor | None) -> tuple[Tensor, ...]:
        _, axes, view = channel_layout(inputs, self.data_format)
        if weights is None:
            moments = ops.moments(inputs, axes, keep_dims=view is not None)
        else:
            moments = ops.weighted_moments(inputs, axes, weights, keep_dims=view is not None)
        return tuple(moments if view is None else (ops.reshape(each, [-1]) for each in moments))

    def unfused(self, inputs: Tensor, weights: Any) -> Tensor:
        if weights is not None:
            weights = ops.reshape(convert_to_tensor(weights), [-1] + [1] * (known_rank(inputs) - 1))
        beta, gamma = self.parameters.beta_and_gamma(self.center, self.scale)
        mean, variance = averages = self._averages()
        if self._may_train:
            moments = self._batch_moments(inputs, weights)
            if self.updates_collections is None:
                in_training = self._after_updates(averages, moments, *moments)
            else:
                self._collect_updates(averages, *moments)
                in_training = functools.partial(tuple, moments)
            mean, variance = smart_cond(self.is_training, in_training, lambda: averages)
        if view := channel_layout(inputs, self.data_format)[2]:
            mean, variance, beta, gamma = (
                None if each is None else ops.reshape(each, view) for each in (mean, variance, beta, gamma)
            )
        outputs = ops.batch_normalization(inputs, mean, variance, beta, gamma, self.epsilon)
        outputs.set_shape(inputs.shape)
        return outputs


@add_arg_scope
def batch_norm(
    inputs: TensorLike,
    decay: TensorLike = 0.999,
    center: bool = True,
    scale: bool = False,
    epsilon: float = 0.001,
    activation_fn: Any = None,
    param_initializers: Mapping[str, Any] | None = None,
    param_regularizers: Mapping[str, Any] | None = None,
    updates_collections: Any = GraphKeys.UPDATE_OPS,
    is_training: TensorLike = True,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    batch_weights: TensorLike = None,
    fused: bool | None = None,
    data_format: str = "NHWC",
    zero_debias_moving_mean: bool = False,
    scope: Any = None,
    renorm: bool = False,
    renorm_clipping: Mapping[str, Any] | None = None,
    renorm_decay: float = 0.99,
    adjustment: Any = None,
) -> Tensor:
    """Batch normalization, in training mode and without a learned scale unless told otherwise.

    The updates of the moving averages go to `updates_collections`; if that is None, they run with the result.
    """
    inputs, layout = convert_to_tensor(inputs), core_format(data_format, "NCHW", "NHWC")
    fused = fused is None or fused
    is_standard = updates_collections == GraphKeys.UPDATE_OPS and not zero_debias_moving_mean
    can_fuse = batch_weights is None and not renorm and adjustment is None and inputs.rank in (2, 4)
    fuses_here = fused and can_fuse and (inputs.rank == 2 or not is_standard)
    getter = None if fuses_here else model_variable_getter({})
    with variable_scope(scope, "BatchNorm", [inputs], reuse=reuse, custom_getter=getter) as scope:
        if is_standard and batch_weights is None and not fuses_here:
            initializers = NEUTRAL_INITIALIZERS | dict(param_initializers or {})
            layer = BatchNormalization(
                axis=1 if layout == "channels_first" else -1,
                momentum=decay,
                epsilon=epsilon,
                center=center,
                scale=scale,
                **{f"{name}_initializer": initializers[name] for name in NEUTRAL_INITIALIZERS},
                beta_regularizer=(param_regularizers or {}).get("beta"),
                gamma_regularizer=(param_regularizers or {}).get("gamma"),
                renorm=renorm,
                renorm_clipping=renorm_clipping,
                renorm_momentum=renorm_decay,
                fused=fused,
                trainable=trainable,
                adjustment=adjustment,
                name=scope.name,
                _scope=scope,
                _reuse=reuse,
            )
            outputs = layer.apply(inputs, training=is_training)
            for name in ("moving_mean", "moving_variance", "beta", "gamma"):
                collect_variable(getattr(layer, name), variables_collections, name)
            return activated(outputs, activation_fn, outputs_collections, scope)
        if renorm:
            raise ValueError(
                "renorm is not supported with batch_weights, updates_collections or zero_debias_moving_mean"
            )
        parameters = Parameters(
            [channel_layout(inputs, data_format)[0]],
            dtypes.float32 if fuses_here else inputs.dtype,
            trainable,
            variables_collections,
            param_initializers,
            param_regularizers,
        )
        normalizer = _Normalizer(
            parameters,
            center,
            scale,
            decay,
            epsilon,
            is_training,
            updates_collections,
            zero_debias_moving_mean,
            data_format,
        )
        outputs = normalizer.fused(inputs) if fuses_here else normalizer.unfused(inputs, batch_weights)
        return activated(outputs, activation_fn, outputs_collections, scope)
