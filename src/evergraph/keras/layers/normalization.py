"""Batch and layer normalization."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from evergraph import ops
from evergraph.graph import (
    Tensor,
    TensorShape,
    colocate_with,
    control_dependencies,
    convert_to_tensor,
    name_scope,
    nest,
)
from evergraph.keras.backend.settings import floatx
from evergraph.keras.engine.base_layer import resolved_training
from evergraph.keras.engine.configuration import LAYERS, register
from evergraph.keras.engine.input_spec import InputSpec
from evergraph.keras.engine.node import dims_of
from evergraph.keras.layers.elementwise import SameShape
from evergraph.ops.control_flow.cond import smart_cond, smart_constant_value
from evergraph.variables import VariableAggregation, VariableSynchronization


class _Normalization(SameShape):
    axis: Any

    def _settle_axes(self, input_shape: Any) -> list[Any]:
        """Make `axis` a list of non-negative axes, and return the input's sizes."""
        rank = TensorShape(input_shape).ndims
        if not rank:
            raise ValueError(f"Input has undefined rank: {input_shape}")
        axes = [axis + rank if axis < 0 else axis for axis in nest.flatten(self.axis)]
        if not all(0 <= axis < rank for axis in axes):
            raise ValueError(f"Invalid axis: {self.axis} for an input of rank {rank}")
        if len(set(axes)) < len(axes):
            raise ValueError(f"Duplicate axis: {axes}")
        self.axis, dims = axes, dims_of(input_shape)
        if any(dims[axis] is None for axis in axes):
            raise ValueError(f"Input has undefined `axis` dimension. Input shape: {input_shape}")
        return dims

    def _sizes_on_axes(self, dims: list[Any]) -> list[Any]:
        return [size if axis in self.axis else 1 for axis, size in enumerate(dims)]

    def _broadcastable(self, value: Any, dims: list[Any]) -> Any:
        """A parameter or a statistic in a shape that lines up with an input of `dims`."""
        if value is None or len(value.shape) == len(dims) or self.axis == [len(dims) - 1]:
            return value
        return ops.reshape(value, self._sizes_on_axes(dims))


def _check_axis_type(axis: object, error: type[Exception] = TypeError) -> None:
    if not isinstance(axis, int | list | tuple):
        raise error(f"axis must be int or list, type given: {type(axis)}")


@register
class BatchNormalization(_Normalization):
    """Normalizes by the batch's mean and variance in training, and by their moving averages otherwise.

    The averages move only if the program runs `updates`. Images take the fused op unless `fused` is
    False or an option rules it out, and then the average is of the unbiased variance.
    """

    _bessels_correction_test_only = _only_in_version_1 = True
    _casts_weights = False

    def __init__(
        self,
        axis: Any = -1,
        momentum: Any = 0.99,
        epsilon: float = 0.001,
        center: bool = True,
        scale: bool = True,
        beta_initializer: Any = "zeros",
        gamma_initializer: Any = "ones",
        moving_mean_initializer: Any = "zeros",
        moving_variance_initializer: Any = "ones",
        beta_regularizer: Any = None,
        gamma_regularizer: Any = None,
        beta_constraint: Any = None,
        gamma_constraint: Any = None,
        renorm: bool = False,
        renorm_clipping: dict[str, Any] | None = None,
        renorm_momentum: Any = 0.99,
        fused: bool | None = None,
        trainable: bool = True,
        virtual_batch_size: int | None = None,
        adjustment: Callable[[Tensor], tuple[Any, Any]] | None = None,
        name: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(name=name, trainable=trainable, **kwargs)
        self._keep(locals())
        _check_axis_type(axis)
        self.fused = fused is None or fused
        if renorm and not set(renorm_clipping or ()) <= {"rmax", "rmin", "dmax"}:
            raise ValueError(f"renorm_clipping {renorm_clipping} contains keys not in rmax, rmin and dmax")

    def get_config(self) -> dict[str, Any]:
        rare = {"fused", "adjustment"} | (set() if self.virtual_batch_size else {"virtual_batch_size"})
        rare |= set() if self.renorm else {"renorm", "renorm_clipping", "renorm_momentum"}
        return {name: value for name, value in super().get_config().items() if name not in rare}

    @property
    def _param_dtype(self) -> Any:
        return "float32" if self.dtype in ("float16", "bfloat16") else self.dtype or floatx()

    def build(self, input_shape: Any) -> None:
        dims = self._settle_axes(input_shape)
        self.input_spec = InputSpec(ndim=len(dims), axes={axis: dims[axis] for axis in self.axis})
        plain = not self.renorm and self.virtual_batch_size is None and self.adjustment is None
        self.fused = self.fused and plain and len(dims) == 4 and self.axis in ([1], [3])
        if self.virtual_batch_size is not None:
            self._check_virtual_batches()
            self.axis, dims = [axis + 1 for axis in self.axis], [None, *dims]
        is_vector = len(self.axis) == 1 and self.virtual_batch_size is None
        shape = (dims[self.axis[0]],) if is_vector else self._sizes_on_axes(dims)
        self.gamma, self._gamma_const = self._add_parameter("gamma", shape, self.scale, 1.0)
        self.beta, self._beta_const = self._add_parameter("beta", shape, self.center, 0.0)
        self._add_statistics(shape)
        self.built = True

    def _check_virtual_batches(self) -> None:
        if self.virtual_batch_size <= 0:
            raise ValueError(f"virtual_batch_size must be a positive integer, not {self.virtual_batch_size}")
        if 0 in self.axis:
            raise ValueError("When using virtual_batch_size, the batch dimension must be 0, and no `axis`.")
        if self.adjustment is not None:
            raise ValueError("When using virtual_batch_size, adjustment cannot be specified")

    def _add_parameter(self, name: str, shape: Any, learned: bool, neutral: float) -> tuple[Any, Any]:
        """A weight, or else the constant that the fused op needs in its place."""
        if learned:
            return self._add_named_weight(name, shape, dtype=self._param_dtype), None
        return None, ops.constant(neutral, self._param_dtype, shape) if self.fused else None

    def _add_statistics(self, shape: Any) -> None:
        def initial_stddev(*args: Any, **kwargs: Any) -> Tensor:
            return ops.sqrt(self.moving_variance_initializer(*args, **kwargs))

        mean = self.moving_mean_initializer
        initializers = {"moving_mean": mean, "moving_variance": self.moving_variance_initializer}
        if self.renorm:
            initializers |= {
                "moving_stddev": initial_stddev,
                "renorm_mean": mean,
                "renorm_stddev": initial_stddev,
            }
        for name, initializer in initializers.items():
            statistic = self._add_named_weight(
                name,
                shape,
                dtype=self._param_dtype,
                initializer=initializer,
                trainable=False,
                synchronization=VariableSynchronization.ON_READ,
                aggregation=VariableAggregation.MEAN,
            )
            setattr(self, name, statistic)

    def call(self, inputs: Any, training: Any = None) -> Tensor:
        training = resolved_training(training)
        if self.fused:
            return self._fused(inputs, training)
        if self.virtual_batch_size is None:
            return self._unfused(inputs, training)
        sizes = dims_of(inputs.shape)[1:]
        grouped = ops.reshape(inputs, [self.virtual_batch_size, -1, *sizes])
        return ops.reshape(self._unfused(grouped, training), [-1, *sizes])

    def _fused(self, inputs: Any, training: Any) -> Tensor:
        normalize = functools.partial(
            ops.fused_batch_norm,
            inputs,
            self.gamma if self.scale else self._gamma_const,
            self.beta if self.center else self._beta_const,
            epsilon=self.epsilon,
            data_format="NCHW" if self.axis == [1] else "NHWC",
        )
        outputs, mean, variance = smart_cond(
            training, normalize, lambda: normalize(self.moving_mean, self.moving_variance, is_training=False)
        )
        if not self._bessels_correction_test_only:
            count = ops.cast(ops.size(inputs) / ops.size(variance), variance.dtype)
            variance *= (count - ops.cast(1.0, variance.dtype)) / count
        known = smart_constant_value(training)
        if known is None:
            momentum = smart_cond(training, lambda: self.momentum, lambda: 1.0)
        else:
            momentum = convert_to_tensor(self.momentum)
        if known is None or known:
            self.add_update(lambda: _move_average(self.moving_mean, mean, momentum))
            self.add_update(lambda: _move_average(self.moving_variance, variance, momentum))
        return outputs

    def _unfused(self, inputs: Any, training: Any) -> Tensor:
        dims = dims_of(inputs.shape)
        scale, offset = self._broadcastable(self.gamma, dims), self._broadcastable(self.beta, dims)
        known = smart_constant_value(training)
        if known is not None and not known:
            mean, variance = self.moving_mean, self.moving_variance
        else:
            if self.adjustment:
                factor, shift = self.adjustment(ops.shape(inputs))
                factor = _either(training, factor, lambda: ops.ones_like(factor))
                shift = _either(training, shift, lambda: ops.zeros_like(shift))
                scale, offset = _composed(factor, shift, scale, offset)
            mean, variance = self._statistics(inputs, training)
            averaged = mean, variance
            if self.virtual_batch_size is not None:
                averaged = (
                    ops.reduce_mean(mean, 1, keepdims=True),
                    ops.reduce_mean(variance, 1, keepdims=True),
                )
            if self.renorm:
                r, d, averaged = self._renormalize(*averaged, training)
                r = self._broadcastable(ops.stop_gradient(r, name="renorm_r"), dims)
                d = self._broadcastable(ops.stop_gradient(d, name="renorm_d"), dims)
                scale, offset = _composed(r, d, scale, offset)
            self._update_averages(*averaged, training)
        mean, variance, offset, scale = (
            None if value is None else ops.cast(value, inputs.dtype)
            for value in (mean, variance, offset, scale)
        )
        mean, variance = self._broadcastable(mean, dims), self._broadcastable(variance, dims)
        outputs = ops.batch_normalization(inputs, mean, variance, offset, scale, self.epsilon)
        outputs.set_shape(dims)
        return outputs

    def _moments(self, inputs: Any, reduction_axes: list[int], keep_dims: bool) -> tuple[Any, Any]:
        """Subclasses override this to average over replicas."""
        return ops.moments(inputs, reduction_axes, keep_dims=keep_dims)

    def _statistics(self, inputs: Any, training: Any) -> tuple[Any, Any]:
        """The batch's mean and variance in training, and the moving ones otherwise."""
        kept = self.axis if self.virtual_batch_size is None else [1, *self.axis]
        axes = [axis for axis in range(len(inputs.shape)) if axis not in kept]
        mean, variance = self._moments(ops.cast(inputs, self._param_dtype), axes, keep_dims=len(kept) > 1)
        return (
            _either(training, mean, lambda: convert_to_tensor(self.moving_mean)),
            _either(training, variance, lambda: convert_to_tensor(self.moving_variance)),
        )

    def _update_averages(self, mean: Any, variance: Any, training: Any) -> None:
        def move_variance() -> Any:
            if not self.renorm:
                return _move_average(self.moving_variance, variance, self.momentum)
            stddev = _move_average(self.moving_stddev, ops.sqrt(variance + self.epsilon), self.momentum)
            value = ops.relu(stddev * stddev - self.epsilon)
            with name_scope("AssignNewValue") as scope, colocate_with(self.moving_variance):
                return ops.assign(self.moving_variance, value, name=scope)

        move_mean = functools.partial(_move_average, self.moving_mean, mean, self.momentum)
        self.add_update(lambda: smart_cond(training, move_mean, lambda: self.moving_mean))
        self.add_update(lambda: smart_cond(training, move_variance, lambda: self.moving_variance))

    def _renormalize(self, mean: Any, variance: Any, training: Any) -> tuple[Any, Any, tuple[Any, Any]]:
        """Ioffe's corrections r and d, and the moments again, which now wait for the slower averages."""
        stddev = ops.sqrt(variance + self.epsilon)
        usual_stddev = ops.maximum(self.renorm_stddev, ops.sqrt(self.epsilon))
        r, d = stddev / usual_stddev, (mean - self.renorm_mean) / usual_stddev
        with control_dependencies([r, d]):  # they need the averages as they were before this batch
            mean, stddev = ops.identity(mean), ops.identity(stddev)
        rmin, rmax, dmax = map((self.renorm_clipping or {}).get, ("rmin", "rmax", "dmax"))
        r = r if rmin is None else ops.maximum(r, rmin)
        r = r if rmax is None else ops.minimum(r, rmax)
        d = d if dmax is None else ops.minimum(ops.maximum(d, -dmax), dmax)
        corrections = (
            _either(training, r, lambda: ops.ones_like(r)),
            _either(training, d, lambda: ops.zeros_like(d)),
        )

        def move(average: Any, value: Tensor) -> Any:
            value = ops.identity(value)
            return smart_cond(
                training,
                lambda: _move_average(average, value, self.renorm_momentum),
                lambda: ops.identity(average),
            )

        with control_dependencies([move(self.renorm_mean, mean), move(self.renorm_stddev, stddev)]):
            return *corrections, (ops.identity(mean), ops.identity(variance))


# TensorFlow 1.13 and 1.14 stored the layer under these names.
LAYERS.update(BatchNormalizationV1=BatchNormalization, BatchNormalizationV2=BatchNormalization)


def _either(training: Any, value: Any, otherwise: Callable[[], Any]) -> Any:
    return smart_cond(training, lambda: value, otherwise)


def _composed(scale: Any, offset: Any, later_scale: Any, later_offset: Any) -> tuple[Any, Any]:
    """One scale and offset that do what two do in turn. The later ones may be None."""
    if later_scale is not None:
        scale, offset = scale * later_scale, offset * later_scale
    return scale, offset if later_offset is None else offset + later_offset


def _move_average(average: Any, value: Any, momentum: Any) -> Any:
    with name_scope("AssignMovingAvg") as scope, colocate_with(average):
        decay = ops.cast(convert_to_tensor(1.0 - momentum, name="decay"), average.dtype.base_dtype)
        return ops.assign_sub(average, (average - ops.cast(value, average.dtype)) * decay, name=scope)


@register
class LayerNormalization(_Normalization):
    """Normalizes each example by its own mean and variance over `axis`."""

    def __init__(
        self,
        axis: Any = -1,
        epsilon: float = 0.001,
        center: bool = True,
        scale: bool = True,
        beta_initializer: Any = "zeros",
        gamma_initializer: Any = "ones",
        beta_regularizer: Any = None,
        gamma_regularizer: Any = None,
        beta_constraint: Any = None,
        gamma_constraint: Any = None,
        trainable: bool = True,
        name: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(name=name, trainable=trainable, **kwargs)
        self._keep(locals())
        _check_axis_type(axis, ValueError)

    def build(self, input_shape: Any) -> None:
        dims = self._settle_axes(input_shape)
        shape = [dims[axis] for axis in self.axis]
        self.gamma = self._add_named_weight("gamma", shape) if self.scale else None
        self.beta = self._add_named_weight("beta", shape) if self.center else None
        self.built = True

    def call(self, inputs: Any) -> Tensor:
        dims = dims_of(inputs.shape)
        mean, variance = ops.moments(inputs, self.axis, keep_dims=True)
        scale, offset = self._broadcastable(self.gamma, dims), self._broadcastable(self.beta, dims)
        return ops.batch_normalization(inputs, mean, variance, offset, scale, self.epsilon)
