"""Bijectors that reorder, reshape or constrain vectors."""

from __future__ import annotations

from evergraph import ops
from evergraph.contrib.distributions.bijectors.bijector import Bijector
from evergraph.contrib.distributions.bijectors.elementwise import zero_log_det
from evergraph.graph import (
    Tensor,
    TensorLike,
    TensorShape,
    convert_to_tensor,
    dtypes,
    static_dims,
    static_value,
)


class Permute(Bijector):
    """`y = x[..., permutation]`."""

    def __init__(self, permutation: TensorLike, validate_args: bool = False, name: str | None = None) -> None:
        super().__init__(None, True, validate_args, forward_min_event_ndims=1, name=name or "permute")
        order = self._parameter(permutation, "permutation")
        if not order.dtype.is_integer:
            raise TypeError(f"permutation.dtype ({order.dtype.name}) should be `int`-like.")
        complaint = "Permutation over `d` must contain exactly one of each of `{0, 1, ..., d}`."
        known = static_value(order)
        if known is None:
            order = self._valid(
                order,
                lambda each: ops.equal(ops.sort(each), ops.range(ops.size(each, out_type=each.dtype))),
                complaint,
            )
        elif sorted(known.ravel().tolist()) != list(range(known.size)):
            raise ValueError(complaint)
        self.permutation = order

    def _forward(self, x: Tensor) -> Tensor:
        return ops.gather(x, self.permutation, axis=-1)

    def _inverse(self, y: Tensor) -> Tensor:
        return ops.gather(y, ops.invert_permutation(self.permutation), axis=-1)

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return zero_log_det(x)


def _event_shape(shape: TensorLike) -> Tensor:
    tensor = convert_to_tensor(shape, preferred_dtype=dtypes.int32)
    if not tensor.dtype.is_integer:
        raise TypeError(f"An event shape's dtype ({tensor.dtype.name}) should be `int`-like.")
    if tensor.rank != 1 or tensor.shape.num_elements() is None:
        raise ValueError(f"An event shape must be a vector of known length, got {tensor}")
    known = static_value(tensor)
    if known is not None and ((known == -1).sum() > 1 or (known < -1).any()):
        raise ValueError(
            f"An event shape must have at most one `-1`, and otherwise positive integers: {known}"
        )
    return tensor


def _static_sizes(shape: Tensor) -> TensorShape:
    return TensorShape([None if size == -1 else size for size in static_dims(shape) or ()])


class Reshape(Bijector):
    """Gives events of the shape `event_shape_in` the shape `event_shape_out`."""

    # 1.15 accepts any event_ndims here. A Chain still follows the true ranks.
    forward_min_event_ndims = inverse_min_event_ndims = 0

    def __init__(
        self,
        event_shape_out: TensorLike,
        event_shape_in: TensorLike = (-1,),
        validate_args: bool = False,
        name: str | None = None,
    ) -> None:
        self._event_shape_in, self._event_shape_out = (
            _event_shape(event_shape_in),
            _event_shape(event_shape_out),
        )
        rank_in, rank_out = (
            each.shape.num_elements() for each in (self._event_shape_in, self._event_shape_out)
        )
        super().__init__(None, True, validate_args, None, rank_in, rank_out, name or "reshape")

    def _replaced(self, shape: TensorShape, old: Tensor, new: Tensor) -> TensorShape:
        if shape.ndims is None:
            return shape
        before, after = _static_sizes(old), _static_sizes(new)
        kept = len(shape) - len(before)
        if kept < 0 or not shape[kept:].is_compatible_with(before):
            raise ValueError(f"Input `event_shape` does not match `event_shape_in` ({shape} vs {before}).")
        return shape[:kept].concatenate(after)

    def _replaced_tensor(self, shape: Tensor, old: Tensor, new: Tensor) -> Tensor:
        kept, event = ops.split(shape, [-1, old.shape.num_elements()])
        fits = ops.equal(event, ops.cast(old, event.dtype)) | (old < 0)
        kept = self._valid(kept, lambda _: fits, "Input `event_shape` does not match `event_shape_in`:")
        return ops.concat([kept, ops.cast(new, kept.dtype)], 0)

    def _reshaped(self, value: Tensor, old: Tensor, new: Tensor) -> Tensor:
        static = self._replaced(value.shape, old, new)
        sizes = static.as_list() if static.ndims is not None else [None, None]
        if (
            sizes.count(None) <= 1
            and static_value(new) is not None
            and static_value(old) is not None
            and not self.validate_args
        ):
            return ops.reshape(value, [-1 if size is None else size for size in sizes])
        result = ops.reshape(value, self._replaced_tensor(ops.shape(value), old, new))
        result.set_shape(static)
        return result

    def _forward(self, x: Tensor) -> Tensor:
        return self._reshaped(x, self._event_shape_in, self._event_shape_out)

    def _inverse(self, y: Tensor) -> Tensor:
        return self._reshaped(y, self._event_shape_out, self._event_shape_in)

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return zero_log_det(x)

    def _forward_event_shape(self, input_shape: TensorShape) -> TensorShape:
        return self._replaced(input_shape, self._event_shape_in, self._event_shape_out)

    def _inverse_event_shape(self, output_shape: TensorShape) -> TensorShape:
        return self._replaced(output_shape, self._event_shape_out, self._event_shape_in)

    def _forward_event_shape_tensor(self, input_shape: Tensor) -> Tensor:
        return self._replaced_tensor(input_shape, self._event_shape_in, self._event_shape_out)

    def _inverse_event_shape_tensor(self, output_shape: Tensor) -> Tensor:
        return self._replaced_tensor(output_shape, self._event_shape_out, self._event_shape_in)


class Ordered(Bijector):
    """From an increasing vector to its first element and the logarithms of its steps."""

    def __init__(self, validate_args: bool = False, name: str = "ordered") -> None:
        super().__init__(validate_args=validate_args, forward_min_event_ndims=1, name=name)

    def _log_steps(self, x: Tensor) -> Tensor:
        steps = x[..., 1:] - x[..., :-1]
        return ops.log(self._valid(steps, lambda each: each > 0, "The input must be strictly increasing:"))

    def _forward(self, x: Tensor) -> Tensor:
        return ops.concat([x[..., :1], self._log_steps(x)], -1)

    def _inverse(self, y: Tensor) -> Tensor:
        return ops.cumsum(ops.concat([y[..., :1], ops.exp(y[..., 1:])], -1), -1)

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return -ops.reduce_sum(self._log_steps(x), -1)

    def _inverse_log_det_jacobian(self, y: Tensor) -> Tensor:
        return ops.reduce_sum(y[..., 1:], -1)


def _lengthened(shape: TensorShape, by: int) -> TensorShape:
    if shape.ndims is None or (size := shape.as_list()[-1]) is None:
        return shape
    if size + by < 1:
        raise ValueError(f"The last size must be greater than 1: {shape}")
    return shape[:-1].concatenate([size + by])


class SoftmaxCentered(Bijector):
    """The softmax of `x` with a zero at its end, which is one element longer."""

    def __init__(self, validate_args: bool = False, name: str = "softmax_centered") -> None:
        super().__init__(validate_args=validate_args, forward_min_event_ndims=1, name=name)

    def _logits(self, x: Tensor) -> Tensor:
        return ops.concat([x, ops.zeros_like(x[..., :1])], -1)

    def _forward(self, x: Tensor) -> Tensor:
        return ops.softmax(self._logits(x))

    def _inverse(self, y: Tensor) -> Tensor:
        logs = ops.log(y)
        return logs[..., :-1] - logs[..., -1:]

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return ops.reduce_sum(ops.log_softmax(self._logits(x)), -1)

    def _inverse_log_det_jacobian(self, y: Tensor) -> Tensor:
        return -ops.reduce_sum(ops.log(y), -1)

    def _forward_event_shape(self, input_shape: TensorShape) -> TensorShape:
        return _lengthened(input_shape, 1)

    def _inverse_event_shape(self, output_shape: TensorShape) -> TensorShape:
        return _lengthened(output_shape, -1)

    def _forward_event_shape_tensor(self, input_shape: Tensor) -> Tensor:
        return ops.concat([input_shape[:-1], input_shape[-1:] + 1], 0)

    def _inverse_event_shape_tensor(self, output_shape: Tensor) -> Tensor:
        return ops.concat([output_shape[:-1], output_shape[-1:] - 1], 0)
