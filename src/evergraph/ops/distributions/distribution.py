"""The base class of probability distributions, and the registry of KL divergences."""

from __future__ import annotations

import contextlib
import inspect
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from evergraph import ops
from evergraph.graph import (
    DType,
    Tensor,
    TensorLike,
    TensorShape,
    control_dependencies,
    convert_to_tensor,
    dtypes,
    name_scope,
    static_dims,
    static_value,
)


@dataclass(frozen=True)
class ReparameterizationType:
    """Whether gradients flow from a distribution's samples to its parameters."""

    rep_type: str


FULLY_REPARAMETERIZED = ReparameterizationType("FULLY_REPARAMETERIZED")
NOT_REPARAMETERIZED = ReparameterizationType("NOT_REPARAMETERIZED")


def _derivations(quantity: str) -> dict[str, Callable[[Tensor], Tensor]]:
    """The quantities from which to work out one that a class does not define, best first."""
    table: dict[str, dict[str, Callable[[Tensor], Tensor]]] = {
        "log_prob": {"prob": ops.log},
        "prob": {"log_prob": ops.exp},
        "log_cdf": {"cdf": ops.log},
        "cdf": {"log_cdf": ops.exp},
        "log_survival_function": {"cdf": lambda p: ops.log1p(-p)},
        "survival_function": {"cdf": lambda p: 1.0 - p, "log_cdf": lambda p: -ops.expm1(p)},
        "variance": {"stddev": ops.square},
        "stddev": {"variance": ops.sqrt},
    }
    return table.get(quantity, {})


def _statistic(quantity: str, doc: str) -> Callable[..., Tensor]:
    def method(self: Distribution, name: str = quantity) -> Tensor:
        with self._name_scope(name):
            return self._compute(quantity)

    method.__doc__ = doc
    return method


def _function(quantity: str, doc: str) -> Callable[..., Tensor]:
    def method(self: Distribution, value: TensorLike, name: str = quantity, **conditions: Any) -> Tensor:
        with self._name_scope(name, [value]):
            value = convert_to_tensor(value, name="value", preferred_dtype=self.dtype)
            return self._compute(quantity, value, **conditions)

    method.__doc__ = doc
    return method


class Distribution:
    """A batch of distributions. Samples have the shape `sample_shape + batch_shape + event_shape`.

    A subclass defines `_sample_n(n, seed)`, and each quantity that it knows under the public name
    with a leading underscore, such as `_log_prob(value)` or `_mean()`.
    """

    # The parameters that simply take the shape of a sample.
    _elementwise_parameters: ClassVar[tuple[str, ...]] = ()
    _arguments: tuple[tuple[Any, ...], dict[str, Any]]

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        self = super().__new__(cls)
        self._arguments = args, kwargs
        return self

    def __init__(
        self,
        dtype: DType,
        reparameterization_type: ReparameterizationType,
        validate_args: bool,
        allow_nan_stats: bool,
        parameters: dict[str, Any] | None = None,
        graph_parents: list[Tensor] | None = None,
        name: str | None = None,
    ) -> None:
        if not name or not name.endswith("/"):
            with name_scope(name or type(self).__name__) as name:
                pass
        self.name, self.dtype, self.reparameterization_type = name, dtype, reparameterization_type
        self.validate_args, self.allow_nan_stats = validate_args, allow_nan_stats
        self._parameters, self._graph_parents = parameters, graph_parents or []

    @property
    def parameters(self) -> dict[str, Any]:
        """The constructor's arguments, by name."""
        if self._parameters is not None:
            return {k: v for k, v in self._parameters.items() if k not in ("self", "__class__")}
        args, kwargs = self._arguments
        bound = inspect.signature(self.__init__).bind(*args, **kwargs)  # type: ignore[misc]
        bound.apply_defaults()
        return dict(bound.arguments)

    def copy(self, **override_parameters_kwargs: Any) -> Self:
        """A new distribution of this class, with some arguments changed."""
        return type(self)(**(self.parameters | override_parameters_kwargs))

    @classmethod
    def param_shapes(
        cls, sample_shape: TensorLike, name: str = "DistributionParamShapes"
    ) -> dict[str, Tensor]:
        """The shapes that the parameters need for `sample()` to have `sample_shape`."""
        with name_scope(name, values=[sample_shape]):
            return cls._param_shapes(sample_shape)

    @classmethod
    def _param_shapes(cls, sample_shape: TensorLike) -> dict[str, Tensor]:
        if not cls._elementwise_parameters:
            raise NotImplementedError(f"param_shapes is not implemented: {cls.__name__}")
        shape = convert_to_tensor(sample_shape, dtypes.int32)
        return dict.fromkeys(cls._elementwise_parameters, shape)

    @classmethod
    def param_static_shapes(cls, sample_shape: Any) -> dict[str, TensorShape]:
        """Like `param_shapes`, as TensorShapes, for a fully known `sample_shape`."""
        shapes = {key: static_value(shape) for key, shape in cls.param_shapes(sample_shape).items()}
        if any(shape is None for shape in shapes.values()):
            raise ValueError("sample_shape must be a fully-defined TensorShape or list/tuple")
        return {key: TensorShape(shape) for key, shape in shapes.items()}

    @property
    def batch_shape(self) -> TensorShape:
        """The static shape of the batch of independent distributions."""
        return TensorShape(self._batch_shape())

    @property
    def event_shape(self) -> TensorShape:
        """The static shape of one draw from one distribution."""
        return TensorShape(self._event_shape())

    def _batch_shape(self) -> Any:
        return None

    def _event_shape(self) -> Any:
        return None

    def _shape_tensor(self, which: str, static: TensorShape, name: str) -> Tensor:
        with self._name_scope(name):
            if static.is_fully_defined():
                return convert_to_tensor(static.as_list(), dtypes.int32, name=which)
            return self._compute(f"{which}_tensor")

    def batch_shape_tensor(self, name: str = "batch_shape_tensor") -> Tensor:
        """The batch shape at run time."""
        return self._shape_tensor("batch_shape", self.batch_shape, name)

    def event_shape_tensor(self, name: str = "event_shape_tensor") -> Tensor:
        """The event shape at run time."""
        return self._shape_tensor("event_shape", self.event_shape, name)

    def _is_scalar(self, static: TensorShape, dynamic: Callable[[], Tensor], name: str) -> Tensor:
        with self._name_scope(name):
            if static.rank is None:
                return ops.equal(ops.size(dynamic()), 0)
            return convert_to_tensor(static.rank == 0, name=name)

    def is_scalar_batch(self, name: str = "is_scalar_batch") -> Tensor:
        """Whether this is a single distribution."""
        return self._is_scalar(self.batch_shape, self.batch_shape_tensor, name)

    def is_scalar_event(self, name: str = "is_scalar_event") -> Tensor:
        """Whether a draw is a single number."""
        return self._is_scalar(self.event_shape, self.event_shape_tensor, name)

    def sample(
        self, sample_shape: TensorLike = (), seed: int | None = None, name: str = "sample", **conditions: Any
    ) -> Tensor:
        """Draw `sample_shape` samples from each distribution of the batch."""
        with self._name_scope(name, [sample_shape]):
            shape = convert_to_tensor(sample_shape, dtypes.int32, name="sample_shape")
            sizes = static_value(shape)
            if shape.rank != 1:
                shape = ops.reshape(shape, [-1]) if sizes is None else ops.constant(sizes.ravel())
            samples = self._sample(shape, seed, **conditions)
            samples.set_shape(TensorShape(static_dims(shape)) + self.batch_shape + self.event_shape)
            return samples

    def _sample(self, shape: Tensor, seed: int | None, **conditions: Any) -> Tensor:
        sizes = static_value(shape)
        count = ops.reduce_prod(shape) if sizes is None else int(sizes.prod())
        flat = self._compute("sample_n", count, seed, **conditions)
        return ops.reshape(flat, ops.concat([shape, ops.shape(flat)[1:]], 0))

    log_prob = _function("log_prob", "The logarithm of the density or mass at `value`.")
    prob = _function("prob", "The density or mass at `value`.")
    log_cdf = _function("log_cdf", "The logarithm of `cdf`.")
    cdf = _function("cdf", "The probability of a draw up to `value`.")
    log_survival_function = _function("log_survival_function", "The logarithm of 1 - `cdf`.")
    survival_function = _function("survival_function", "The probability of a draw above `value`.")
    quantile = _function("quantile", "The inverse of `cdf`.")
    entropy = _statistic("entropy", "The entropy, in nats.")
    mean = _statistic("mean", "The expected value.")
    mode = _statistic("mode", "The most likely value.")
    variance = _statistic("variance", "The variance of each element of an event.")
    stddev = _statistic("stddev", "The standard deviation of each element of an event.")
    covariance = _statistic("covariance", "The covariance matrix of a vector event.")

    def kl_divergence(self, other: Distribution, name: str = "kl_divergence") -> Tensor:
        """KL(self || other)."""
        with self._name_scope(name):
            return kl_divergence(self, other, self.allow_nan_stats)

    def cross_entropy(self, other: Distribution, name: str = "cross_entropy") -> Tensor:
        """The expectation, under this distribution, of `-other.log_prob`."""
        with self._name_scope(name):
            return self.entropy() + kl_divergence(self, other, self.allow_nan_stats)

    def _compute(self, quantity: str, *args: Any, **conditions: Any) -> Tensor:
        if hasattr(self, f"_{quantity}"):
            result: Tensor = getattr(self, f"_{quantity}")(*args, **conditions)
            return result
        for source, derive in _derivations(quantity).items():
            if hasattr(self, f"_{source}"):
                return derive(self._compute(source, *args, **conditions))
        raise NotImplementedError(f"{quantity} is not implemented: {type(self).__name__}")

    @contextlib.contextmanager
    def _name_scope(self, name: str, values: list[Any] | None = None) -> Iterator[str]:
        tensors = [*(values or []), *self._graph_parents]
        with name_scope(self.name, values=tensors), name_scope(name) as scope:
            yield scope

    def __str__(self) -> str:
        return (
            f'tfp.distributions.{type(self).__name__}("{self.name}", '
            f"batch_shape={self.batch_shape}, event_shape={self.event_shape}, "
            f"dtype={self.dtype.name})"
        )

    def __repr__(self) -> str:
        return (
            f"<tfp.distributions.{type(self).__name__} {self.name!r} "
            f"batch_shape={self.batch_shape} event_shape={self.event_shape} "
            f"dtype={self.dtype.name}>"
        )


def checked(value: Tensor, holds: Tensor, message: str) -> Tensor:
    """`value`, but running it raises InvalidArgumentError unless `holds` is true throughout."""
    with control_dependencies([ops.Assert(ops.reduce_all(holds), [message, value])]):
        return ops.identity(value)


_DIVERGENCES: dict[tuple[type, type], Callable[..., Tensor]] = {}


class RegisterKL:
    """A decorator that registers `fn(a, b, name=None)` as the KL divergence of two classes."""

    def __init__(self, dist_cls_a: type, dist_cls_b: type) -> None:
        self._classes = dist_cls_a, dist_cls_b

    def __call__(self, kl_fn: Callable[..., Tensor]) -> Callable[..., Tensor]:
        if not callable(kl_fn):
            raise TypeError(f"kl_fn must be callable, received: {kl_fn}")
        if self._classes in _DIVERGENCES:
            a, b = self._classes
            raise ValueError(f"KL({a.__name__} || {b.__name__}) has already been registered")
        _DIVERGENCES[self._classes] = kl_fn
        return kl_fn


def kl_divergence(
    distribution_a: Distribution,
    distribution_b: Distribution,
    allow_nan_stats: bool = True,
    name: str | None = None,
) -> Tensor:
    """KL(a || b), by the rule that is registered for the nearest pair of their classes."""
    bases_a, bases_b = type(distribution_a).__mro__, type(distribution_b).__mro__
    pairs = [pair for pair in itertools.product(bases_a, bases_b) if pair in _DIVERGENCES]
    if not pairs:
        raise NotImplementedError(
            f"No KL(distribution_a || distribution_b) registered for {bases_a[0].__name__} and "
            f"{bases_b[0].__name__}. Add one with tf.distributions.RegisterKL."
        )
    nearest = min(pairs, key=lambda pair: bases_a.index(pair[0]) + bases_b.index(pair[1]))
    with name_scope("KullbackLeibler"):
        divergence = _DIVERGENCES[nearest](distribution_a, distribution_b, name=name)
        if allow_nan_stats:
            return divergence
        return checked(divergence, ~ops.is_nan(divergence), "KL calculation returned NaN values")
