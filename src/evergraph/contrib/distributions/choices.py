"""One-hot choices, and the differentiable relaxations of choices."""

from __future__ import annotations

import numpy as np

from evergraph import ops
from evergraph.graph import DType, Tensor, TensorLike, dtypes
from evergraph.ops.distributions.discrete import Categorical, _Chances, _one_of


class OneHotCategorical(Categorical):
    """A Categorical whose events are one-hot vectors."""

    _has_vector_events = True

    def __init__(
        self,
        logits: TensorLike = None,
        probs: TensorLike = None,
        dtype: DType = dtypes.int32,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "OneHotCategorical",
    ) -> None:
        super().__init__(logits, probs, dtype, validate_args, allow_nan_stats, name)

    def _keep_sizes(self, shape: Tensor) -> None:
        self.event_size = shape[-1]

    def _batch_shape_tensor(self) -> Tensor:
        return ops.shape(self.logits)[:-1]

    def _encoded(self, classes: Tensor) -> Tensor:
        return ops.one_hot(ops.cast(classes, dtypes.int32), self.event_size, dtype=self.dtype)

    def _sample_n(self, n: TensorLike, seed: int | None = None) -> Tensor:
        shape = ops.concat([[n], ops.shape(self.logits)], 0)
        rows = self.logits if self.logits.rank == 2 else ops.reshape(self.logits, [-1, self.event_size])
        classes = ops.transpose(ops.multinomial(rows, n, seed))
        return ops.reshape(ops.one_hot(classes, self.event_size, dtype=self.dtype), shape)

    def _log_prob(self, k: Tensor) -> Tensor:
        return ops.reduce_sum(
            ops.multiply_no_nan(ops.log_softmax(self.logits), ops.cast(k, self.logits.dtype)), -1
        )

    def _cdf(self, k: Tensor) -> Tensor:
        raise NotImplementedError("cdf is not implemented: OneHotCategorical")

    def _mode(self) -> Tensor:
        mode = self._encoded(super()._mode())
        mode.set_shape(self.logits.shape)
        return mode

    def _variance(self) -> Tensor:
        return self.probs * (1 - self.probs)

    def _covariance(self) -> Tensor:
        return ops.matrix_diag(self.probs) - self.probs[..., None] * self.probs[..., None, :]


class _Relaxed(_Chances):
    _is_discrete = False
    _positive_parameters = ("temperature",)
    temperature: Tensor

    def _uniform(self, shape: Tensor, seed: int | None) -> Tensor:
        return ops.random_uniform(shape, np.finfo(self.dtype.numpy).tiny, 1.0, self.dtype, seed)


class RelaxedBernoulli(_Relaxed):
    """A number between 0 and 1, which nears a Bernoulli draw as `temperature` falls."""

    def __init__(
        self,
        temperature: TensorLike,
        logits: TensorLike = None,
        probs: TensorLike = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "RelaxedBernoulli",
    ) -> None:
        super().__init__(
            validate_args, allow_nan_stats, name, **_one_of(logits, probs), temperature=temperature
        )
        self._complete()

    def _sample_n(self, n: TensorLike, seed: int | None = None) -> Tensor:
        u = self._uniform(self._draws_shape(n), seed)
        return ops.sigmoid((self.logits + ops.log(u) - ops.log1p(-u)) / self.temperature)

    def _z(self, x: Tensor) -> Tensor:
        return self.temperature * (ops.log(x) - ops.log1p(-x)) - self.logits

    def _log_prob(self, x: Tensor) -> Tensor:
        z = self._z(x)
        return ops.log(self.temperature) - z - 2 * ops.softplus(-z) - ops.log(x) - ops.log1p(-x)

    def _cdf(self, x: Tensor) -> Tensor:
        return ops.sigmoid(self._z(x))


class ExpRelaxedOneHotCategorical(_Relaxed):
    """The logarithm of a `RelaxedOneHotCategorical` draw, whose density does not underflow."""

    _class_parameters = ("logits", "probs")
    _has_vector_events = True

    def __init__(
        self,
        temperature: TensorLike,
        logits: TensorLike = None,
        probs: TensorLike = None,
        dtype: DType | None = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str | None = None,
    ) -> None:
        name, chances = name or type(self).__name__, _one_of(logits, probs)
        super().__init__(validate_args, allow_nan_stats, name, dtype, **chances, temperature=temperature)
        self._complete()

    def _sample_n(self, n: TensorLike, seed: int | None = None) -> Tensor:
        u = self._uniform(ops.concat([self._draws_shape(n), self.event_shape_tensor()], 0), seed)
        return ops.log_softmax((self.logits - ops.log(-ops.log(u))) / self.temperature[..., None])

    def _log_prob(self, x: Tensor) -> Tensor:
        classes = ops.cast(self.event_shape_tensor()[0], self.dtype)
        scores = ops.log_softmax(self.logits - x * self.temperature[..., None])
        return ops.lgamma(classes) + (classes - 1) * ops.log(self.temperature) + ops.reduce_sum(scores, -1)


class RelaxedOneHotCategorical(ExpRelaxedOneHotCategorical):
    """The Gumbel softmax: a vector of chances, which nears a one-hot draw as `temperature` falls."""

    def _sample_n(self, n: TensorLike, seed: int | None = None) -> Tensor:
        return ops.exp(super()._sample_n(n, seed))

    def _log_prob(self, x: Tensor) -> Tensor:
        return super()._log_prob(ops.log(x)) - ops.reduce_sum(ops.log(x), -1)
