"""Bijectors that act on each number alone."""

from __future__ import annotations

import math
from typing import Any

from evergraph import ops
from evergraph.contrib.distributions.bijectors.bijector import Bijector
from evergraph.contrib.distributions.special import softplus_inverse
from evergraph.graph import Tensor, TensorLike, convert_to_tensor, static_value


def zero_log_det(value: Tensor) -> Tensor:
    """The log determinant of a function that keeps volumes."""
    return ops.zeros([], value.dtype.base_dtype)


class _Elementwise(Bijector):
    def __init__(self, validate_args: bool, name: str, is_constant_jacobian: bool = False) -> None:
        super().__init__(None, is_constant_jacobian, validate_args, forward_min_event_ndims=0, name=name)

    def _positive(self, value: Tensor) -> Tensor:
        return self._valid(value, lambda each: each > 0, "The input must be greater than 0:")

    def _non_negative(self, value: Tensor) -> Tensor:
        return self._valid(value, lambda each: each >= 0, "The input must be non-negative:")

    def _unit(self, value: Tensor) -> Tensor:
        return self._valid(value, lambda each: (each >= 0) & (each <= 1), "The input must be in [0, 1]:")


class Identity(_Elementwise):
    """`y = x`."""

    def __init__(self, validate_args: bool = False, name: str = "identity") -> None:
        super().__init__(validate_args, name, is_constant_jacobian=True)

    def _forward(self, x: Tensor) -> Tensor:
        return x

    def _inverse(self, y: Tensor) -> Tensor:
        return y

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return zero_log_det(x)


class AbsoluteValue(_Elementwise):
    """`y = |x|`, whose inverse is the pair `(-y, y)`."""

    _is_injective = False

    def __init__(self, validate_args: bool = False, name: str = "absolute_value") -> None:
        super().__init__(validate_args, name, is_constant_jacobian=True)

    def _forward(self, x: Tensor) -> Tensor:
        return ops.abs(x)

    def _inverse(self, y: Tensor) -> Any:
        y = self._non_negative(y)
        return -y, y

    def _inverse_log_det_jacobian(self, y: Tensor) -> Any:
        zero = zero_log_det(y)
        if self.validate_args:
            zero = ops.with_dependencies([self._non_negative(y)], zero)
        return zero, zero


class AffineScalar(_Elementwise):
    """`y = scale * x + shift`."""

    def __init__(
        self,
        shift: TensorLike = None,
        scale: TensorLike = None,
        validate_args: bool = False,
        name: str = "affine_scalar",
    ) -> None:
        super().__init__(validate_args, name, is_constant_jacobian=True)
        self.shift = None if shift is None else self._parameter(shift, "shift")
        self.scale = None if scale is None else self._parameter(scale, "scale")
        if self.scale is not None:
            self.scale = self._valid(
                self.scale, lambda each: ops.not_equal(each, 0), "The scale must not be 0:"
            )

    def _forward(self, x: Tensor) -> Tensor:
        y = ops.identity(x) if self.scale is None else x * self.scale
        return y if self.shift is None else y + self.shift

    def _inverse(self, y: Tensor) -> Tensor:
        x = ops.identity(y) if self.shift is None else y - self.shift
        return x if self.scale is None else x / self.scale

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return zero_log_det(x) if self.scale is None else ops.log(ops.abs(self.scale))


class PowerTransform(_Elementwise):
    """`y = (1 + power * x) ** (1 / power)`, which at a power of 0 is `exp(x)`."""

    def __init__(
        self, power: TensorLike = 0.0, validate_args: bool = False, name: str = "power_transform"
    ) -> None:
        super().__init__(validate_args, name)
        known = static_value(convert_to_tensor(power))
        if known is None or known < 0:
            raise ValueError("`power` must be a non-negative TF constant.")
        self.power = float(known)

    def _log_forward(self, x: Tensor) -> Tensor:
        if not self.power:
            return x
        x = self._valid(
            x, lambda each: self.power * each >= -1, f"The input must be at least {-1 / self.power}:"
        )
        return ops.log1p(self.power * x) / self.power

    def _forward(self, x: Tensor) -> Tensor:
        return ops.exp(self._log_forward(x))

    def _inverse(self, y: Tensor) -> Tensor:
        log = ops.log(self._positive(y))
        return ops.expm1(self.power * log) / self.power if self.power else log

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return (1 - self.power) * self._log_forward(x)

    def _inverse_log_det_jacobian(self, y: Tensor) -> Tensor:
        return (self.power - 1) * ops.log(self._positive(y))


class Exp(PowerTransform):
    """`y = exp(x)`."""

    def __init__(self, validate_args: bool = False, name: str = "exp") -> None:
        super().__init__(0.0, validate_args, name)


class Square(_Elementwise):
    """`y = x ** 2`, for `x` that is not negative."""

    def __init__(self, validate_args: bool = False, name: str = "square") -> None:
        super().__init__(validate_args, name)

    def _forward(self, x: Tensor) -> Tensor:
        return ops.square(self._non_negative(x))

    def _inverse(self, y: Tensor) -> Tensor:
        return ops.sqrt(self._non_negative(y))

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return ops.log(self._non_negative(x)) + math.log(2)


class Sigmoid(_Elementwise):
    """`y = 1 / (1 + exp(-x))`."""

    def __init__(self, validate_args: bool = False, name: str = "sigmoid") -> None:
        super().__init__(validate_args, name)

    def _forward(self, x: Tensor) -> Tensor:
        return ops.sigmoid(x)

    def _inverse(self, y: Tensor) -> Tensor:
        return ops.log(y) - ops.log1p(-y)

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return ops.log_sigmoid(x) + ops.log_sigmoid(-x)

    def _inverse_log_det_jacobian(self, y: Tensor) -> Tensor:
        return -(ops.log(y) + ops.log1p(-y))


class Softplus(_Elementwise):
    """`y = c * log(1 + exp(x / c))`, where `c` is `hinge_softness` or 1."""

    def __init__(
        self, hinge_softness: TensorLike = None, validate_args: bool = False, name: str = "softplus"
    ) -> None:
        super().__init__(validate_args, name)
        self.hinge_softness = None
        if hinge_softness is not None:
            softness = self._parameter(hinge_softness, "hinge_softness")
            self.hinge_softness = self._valid(
                softness, lambda each: ops.not_equal(each, 0), "hinge_softness must be non-zero:"
            )

    def _narrowed(self, value: Tensor) -> Tensor:
        return value if self.hinge_softness is None else value / ops.cast(self.hinge_softness, value.dtype)

    def _widened(self, value: Tensor) -> Tensor:
        return value if self.hinge_softness is None else value * ops.cast(self.hinge_softness, value.dtype)

    def _forward(self, x: Tensor) -> Tensor:
        return self._widened(ops.softplus(self._narrowed(x)))

    def _inverse(self, y: Tensor) -> Tensor:
        return self._widened(softplus_inverse(self._narrowed(y)))

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return ops.log_sigmoid(self._narrowed(x))

    def _inverse_log_det_jacobian(self, y: Tensor) -> Tensor:
        return -ops.log(-ops.expm1(-self._narrowed(y)))


class Softsign(_Elementwise):
    """`y = x / (1 + |x|)`."""

    def __init__(self, validate_args: bool = False, name: str = "softsign") -> None:
        super().__init__(validate_args, name)

    def _magnitude(self, y: Tensor) -> Tensor:
        return self._valid(
            ops.abs(y), lambda each: each < 1, "The input must be greater than -1 and less than 1:"
        )

    def _forward(self, x: Tensor) -> Tensor:
        return x / (1 + ops.abs(x))

    def _inverse(self, y: Tensor) -> Tensor:
        return y / (1 - self._magnitude(y))

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return -2 * ops.log1p(ops.abs(x))

    def _inverse_log_det_jacobian(self, y: Tensor) -> Tensor:
        return -2 * ops.log1p(-self._magnitude(y))


class Gumbel(_Elementwise):
    """The cdf of the Gumbel distribution."""

    def __init__(
        self,
        loc: TensorLike = 0.0,
        scale: TensorLike = 1.0,
        validate_args: bool = False,
        name: str = "gumbel",
    ) -> None:
        super().__init__(validate_args, name)
        self.loc, self.scale = self._parameter(loc, "loc"), self._parameter(scale, "scale", positive=True)
        ops.assert_same_float_dtype([self.loc, self.scale])

    def _forward(self, x: Tensor) -> Tensor:
        return ops.exp(-ops.exp((self.loc - x) / self.scale))

    def _inverse(self, y: Tensor) -> Tensor:
        return self.loc - self.scale * ops.log(-ops.log(self._unit(y)))

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        below = (self.loc - x) / self.scale
        return below - ops.exp(below) - ops.log(self.scale)

    def _inverse_log_det_jacobian(self, y: Tensor) -> Tensor:
        return ops.log(self.scale) - ops.log(-y * ops.log(self._unit(y)))


class Kumaraswamy(_Elementwise):
    """The quantile function of the Kumaraswamy distribution."""

    def __init__(
        self,
        concentration1: TensorLike = None,
        concentration0: TensorLike = None,
        validate_args: bool = False,
        name: str = "kumaraswamy",
    ) -> None:
        super().__init__(validate_args, name)
        self.concentration1 = self._parameter(concentration1, "concentration1", positive=True)
        self.concentration0 = self._parameter(concentration0, "concentration0", positive=True)

    def _forward(self, x: Tensor) -> Tensor:
        return (-ops.expm1(ops.log1p(-self._unit(x)) / self.concentration0)) ** (1 / self.concentration1)

    def _log_rest(self, y: Tensor) -> Tensor:
        return ops.log1p(-(self._unit(y) ** self.concentration1))

    def _inverse(self, y: Tensor) -> Tensor:
        return -ops.expm1(self.concentration0 * self._log_rest(y))

    def _inverse_log_det_jacobian(self, y: Tensor) -> Tensor:
        a, b = self.concentration1, self.concentration0
        return ops.log(a * b) + (a - 1) * ops.log(y) + (b - 1) * self._log_rest(y)


def _log_sinh_slope(angle: Tensor, argument: Tensor) -> Tensor:
    """log(cosh(angle) / cosh(asinh(argument))), without the overflow of either cosh."""
    inner = ops.asinh(argument)
    return angle - inner + ops.softplus(-2 * angle) - ops.softplus(-2 * inner)


class SinhArcsinh(_Elementwise):
    """`y = sinh((asinh(x) + skewness) * tailweight)`."""

    def __init__(
        self,
        skewness: TensorLike = None,
        tailweight: TensorLike = None,
        validate_args: bool = False,
        name: str = "SinhArcsinh",
    ) -> None:
        super().__init__(validate_args, name)
        self.skewness = self._parameter(0.0 if skewness is None else skewness, "skewness")
        weight = convert_to_tensor(1.0 if tailweight is None else tailweight, self.skewness.dtype.base_dtype)
        self.tailweight = self._parameter(weight, "tailweight", positive=True)

    def _forward_angle(self, x: Tensor) -> Tensor:
        return (ops.asinh(x) + self.skewness) * self.tailweight

    def _inverse_angle(self, y: Tensor) -> Tensor:
        return ops.asinh(y) / self.tailweight - self.skewness

    def _forward(self, x: Tensor) -> Tensor:
        return ops.sinh(self._forward_angle(x))

    def _inverse(self, y: Tensor) -> Tensor:
        return ops.sinh(self._inverse_angle(y))

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return _log_sinh_slope(self._forward_angle(x), x) + ops.log(self.tailweight)

    def _inverse_log_det_jacobian(self, y: Tensor) -> Tensor:
        return _log_sinh_slope(self._inverse_angle(y), y) - ops.log(self.tailweight)
