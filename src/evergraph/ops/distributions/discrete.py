"""Distributions over classes and over counts of classes."""

from __future__ import annotations

import numpy as np

from evergraph import ops
from evergraph.graph import DType, Tensor, TensorLike, dtypes, name_scope
from evergraph.ops.distributions.distribution import checked
from evergraph.ops.distributions.gamma_family import shares_covariance
from evergraph.ops.distributions.parametric import Parametric, divergence_within, second_seed


def _one_of(logits: TensorLike, probs: TensorLike) -> dict[str, TensorLike]:
    if (logits is None) == (probs is None):
        raise ValueError("Must pass probs or logits, but not both.")
    return {"probs": probs} if logits is None else {"logits": logits}


class _Chances(Parametric):
    """A distribution that is given either `logits` or `probs`, and works out the other."""

    _is_discrete, _reads_once = True, False
    logits: Tensor
    probs: Tensor

    def _complete(self) -> None:
        by_class = bool(self._class_parameters)
        with self._name_scope(self.name):
            if "logits" in self._tensors:
                self.probs = (ops.softmax if by_class else ops.sigmoid)(self.logits, name="probs")
                return
            if self.validate_args:
                valid = (self.probs >= 0) & (self.probs <= 1)
                if by_class:
                    total = ops.reduce_sum(self.probs, -1, keepdims=True)
                    valid &= ops.abs(total - 1) < 20 * np.finfo(total.dtype.numpy).eps
                self.probs = checked(self.probs, valid, "probs are no probabilities:")
            self.logits = ops.log(self.probs)
            if not by_class:
                self.logits -= ops.log1p(-1.0 * self.probs)


class Bernoulli(_Chances):
    """A coin that gives 1 with probability `probs`, or `sigmoid(logits)`."""

    _elementwise_parameters = ("logits",)

    def __init__(
        self,
        logits: TensorLike = None,
        probs: TensorLike = None,
        dtype: DType = dtypes.int32,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Bernoulli",
    ) -> None:
        super().__init__(validate_args, allow_nan_stats, name, dtype, **_one_of(logits, probs))
        self._complete()

    def _batch_shape_tensor(self) -> Tensor:
        return ops.shape(self.logits)

    def _sample_n(self, n: TensorLike, seed: int | None = None) -> Tensor:
        units = ops.random_uniform(self._draws_shape(n), dtype=self.probs.dtype, seed=seed)
        return ops.cast(units < self.probs, self.dtype)

    def _log_prob(self, event: Tensor) -> Tensor:
        event = ops.cast(event, self.logits.dtype)
        event = self._in_support(event, lambda x: ops.equal(x, 0) | ops.equal(x, 1))
        logits = self.logits
        if not (event.shape.is_fully_defined() and event.dims == logits.dims):
            logits, event = ops.ones_like(event) * logits, ops.ones_like(logits) * event
        return -ops.sigmoid_cross_entropy_with_logits(labels=event, logits=logits)

    def _entropy(self) -> Tensor:
        return -self.logits * (ops.sigmoid(self.logits) - 1) + ops.softplus(-self.logits)

    def _mean(self) -> Tensor:
        return ops.identity(self.probs)

    def _variance(self) -> Tensor:
        return self._mean() * (1 - self.probs)

    def _mode(self) -> Tensor:
        return ops.cast(self.probs > 0.5, self.dtype)


@divergence_within(Bernoulli)
def _bernoulli_divergence(a: Bernoulli, b: Bernoulli) -> Tensor:
    of_ones = ops.softplus(-b.logits) - ops.softplus(-a.logits)
    of_zeros = ops.softplus(b.logits) - ops.softplus(a.logits)
    return ops.sigmoid(a.logits) * of_ones + ops.sigmoid(-a.logits) * of_zeros


def _draw_classes(logits: Tensor, count: TensorLike, seed: int | None) -> Tensor:
    """`count` classes for each vector of logits, along a new last axis in place of the classes."""
    shape = ops.shape(logits)
    draws = ops.multinomial(ops.reshape(logits, [-1, shape[-1]]), count, seed)
    return ops.reshape(draws, ops.concat([shape[:-1], [count]], 0))


class Categorical(_Chances):
    """One class index, by `probs` or `softmax(logits)` along the last axis."""

    _class_parameters = ("logits", "probs")

    def __init__(
        self,
        logits: TensorLike = None,
        probs: TensorLike = None,
        dtype: DType = dtypes.int32,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Categorical",
    ) -> None:
        super().__init__(validate_args, allow_nan_stats, name, dtype, **_one_of(logits, probs))
        self._complete()
        rank = self.logits.rank
        with name_scope(self.name):
            self._batch_rank = (
                ops.rank(self.logits) - 1 if rank is None else ops.constant(rank - 1, name="batch_rank")
            )
            self._keep_sizes(ops.shape(self.logits, name="logits_shape"))

    def _keep_sizes(self, shape: Tensor) -> None:
        classes, batch = (self.logits.dims or (None,))[-1], self.logits.shape[:-1]
        self.event_size = (
            shape[self._batch_rank] if classes is None else ops.constant(classes, name="event_size")
        )
        with name_scope("batch_shape") as scope:
            self._leading_sizes = (
                ops.constant(batch.as_list(), dtypes.int32, name=scope)
                if batch.is_fully_defined()
                else shape[:-1]
            )

    def _batch_shape_tensor(self) -> Tensor:
        return ops.identity(self._leading_sizes)

    def _sample_n(self, n: TensorLike, seed: int | None = None) -> Tensor:
        rows = self.logits if self.logits.rank == 2 else ops.reshape(self.logits, [-1, self.event_size])
        wide = dtypes.int64 if self.dtype.size > 4 else dtypes.int32
        classes = ops.transpose(ops.multinomial(rows, n, seed, output_dtype=wide))
        return ops.cast(ops.reshape(classes, self._draws_shape(n)), self.dtype)

    def _log_prob(self, k: Tensor) -> Tensor:
        logits = self.logits
        labels = k if k.dtype.base_dtype in (dtypes.int32, dtypes.int64) else ops.cast(k, dtypes.int32)
        if not (labels.shape.is_fully_defined() and logits.dims and logits.dims[:-1] == labels.dims):
            logits *= ops.ones_like(labels[..., None], logits.dtype)
            labels *= ops.ones(ops.shape(logits)[:-1], labels.dtype)
            labels.set_shape(logits.dims and logits.dims[:-1])
        return -ops.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits)

    def _cdf(self, k: Tensor) -> Tensor:
        # TensorFlow leaves out the class `k` itself.
        below = ops.range(self.event_size) < ops.cast(k, dtypes.int32)[..., None]
        return ops.reduce_sum(self.probs * ops.cast(below, self.probs.dtype), -1)

    def _entropy(self) -> Tensor:
        return -ops.reduce_sum(ops.log_softmax(self.logits) * self.probs, -1)

    def _mode(self) -> Tensor:
        return ops.cast(ops.argmax(self.logits, self._batch_rank), self.dtype)


@divergence_within(Categorical)
def _categorical_divergence(a: Categorical, b: Categorical) -> Tensor:
    log_ratio = ops.log_softmax(a.logits) - ops.log_softmax(b.logits)
    return ops.reduce_sum(ops.softmax(a.logits) * log_ratio, -1)


class _Counts(Parametric):
    """How often each class comes up in `total_count` trials."""

    _is_discrete = _has_vector_events = True
    total_count: Tensor

    def _tally(self, classes: Tensor, trials: Tensor) -> Tensor:
        """Count the first `trials` entries along the last axis."""
        used = ops.sequence_mask(trials, ops.shape(classes)[-1], self.dtype)
        hits = ops.one_hot(classes, self.event_shape_tensor()[0], dtype=self.dtype)
        return ops.reduce_sum(hits * used[..., None], -2)

    def _checked_counts(self, counts: Tensor) -> Tensor:
        def is_valid(x: Tensor) -> Tensor:
            complete = ops.equal(ops.reduce_sum(x, -1), self.total_count)[..., None]
            return complete & (x >= 0) & ops.equal(x, ops.floor(x))

        return self._in_support(counts, is_valid)

    def _log_orderings(self, counts: Tensor) -> Tensor:
        return ops.lgamma(self.total_count + 1) - ops.reduce_sum(ops.lgamma(counts + 1), -1)

    def _shares_and_spread(self) -> tuple[Tensor, Tensor]:
        """Each class's expected share, and the factor on a single trial's covariance."""
        raise NotImplementedError

    def _mean(self) -> Tensor:
        return self.total_count[..., None] * self._shares_and_spread()[0]

    def _variance(self) -> Tensor:
        shares, spread = self._shares_and_spread()
        return spread[..., None] * shares * (1 - shares)

    def _covariance(self) -> Tensor:
        shares, spread = self._shares_and_spread()
        return spread[..., None, None] * shares_covariance(shares)


class Multinomial(_Counts, _Chances):
    """Class counts over `total_count` independent trials."""

    _class_parameters = ("logits", "probs")

    def __init__(
        self,
        total_count: TensorLike,
        logits: TensorLike = None,
        probs: TensorLike = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Multinomial",
    ) -> None:
        chances = _one_of(logits, probs)
        super().__init__(validate_args, allow_nan_stats, name, total_count=total_count, **chances)
        self._complete()
        with name_scope(self.name):
            self._expected_counts = self.total_count[..., None] * self.probs

    def _batch_shape_tensor(self) -> Tensor:
        return ops.shape(self._expected_counts)[:-1]

    def _sample_n(self, n: TensorLike, seed: int | None = None) -> Tensor:
        trials, classes = ops.cast(self.total_count, dtypes.int32), self.event_shape_tensor()[0]
        trials = ops.ones_like(self.logits[..., 0], dtypes.int32) * trials
        logits = ops.ones_like(trials[..., None], self.dtype) * self.logits

        def counts_of(member: list[Tensor]) -> Tensor:
            draws = ops.reshape(ops.multinomial(member[0][None, ...], member[1], seed), [n, -1])
            return ops.reduce_sum(ops.one_hot(draws, classes, dtype=self.dtype), -2)

        # Each member of the batch has its own number of trials, and its own part of the stream.
        members = [ops.reshape(logits, [-1, classes]), n * ops.reshape(trials, [-1])]
        counts = ops.transpose(ops.map_fn(counts_of, members, self.dtype), [1, 0, 2])
        return ops.reshape(counts, ops.concat([[n], self.batch_shape_tensor(), [classes]], 0))

    def _log_prob(self, counts: Tensor) -> Tensor:
        counts = self._checked_counts(counts)
        one_ordering = ops.reduce_sum(counts * ops.log_softmax(self.logits), -1)
        log_share = -self._log_orderings(counts)
        return one_ordering - log_share

    def _mean(self) -> Tensor:
        return ops.identity(self._expected_counts)

    def _shares_and_spread(self) -> tuple[Tensor, Tensor]:
        return self.probs, self.total_count


class DirichletMultinomial(_Counts):
    """Class counts over trials whose probabilities are one draw from a Dirichlet distribution."""

    _class_parameters = _positive_parameters = ("concentration",)
    concentration: Tensor

    def __init__(
        self,
        total_count: TensorLike,
        concentration: TensorLike,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "DirichletMultinomial",
    ) -> None:
        given = {"total_count": total_count, "concentration": concentration}
        super().__init__(validate_args, allow_nan_stats, name, **given)
        self.total_concentration = ops.reduce_sum(self.concentration, -1)

    def _sample_n(self, n: TensorLike, seed: int | None = None) -> Tensor:
        trials = self._over_batch(self.total_count)
        concentration = self.concentration + ops.zeros_like(trials)[..., None]
        logits = ops.log(ops.random_gamma([n], concentration, dtype=self.dtype, seed=seed))
        trials = ops.cast(trials, dtypes.int32)
        seed = second_seed(seed, "dirichlet_multinomial")
        return self._tally(_draw_classes(logits, ops.reduce_max(trials), seed), trials)

    def _log_prob(self, counts: Tensor) -> Tensor:
        counts = self._checked_counts(counts)
        one_ordering = ops.lbeta(self.concentration + counts) - ops.lbeta(self.concentration)
        return one_ordering + self._log_orderings(counts)

    def _shares_and_spread(self) -> tuple[Tensor, Tensor]:
        n, total = self.total_count, self.total_concentration
        return self.concentration / total[..., None], n * (n + total) / (1 + total)
