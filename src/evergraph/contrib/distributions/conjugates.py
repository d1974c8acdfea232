"""The normal prior on the mean of normal observations."""

from __future__ import annotations

from evergraph import ops
from evergraph.graph import TensorLike
from evergraph.ops.distributions import Normal


def normal_conjugates_known_scale_posterior(
    prior: Normal, scale: TensorLike, s: TensorLike, n: TensorLike
) -> Normal:
    """The distribution of the mean after `n` observations with the sum `s` and the deviation `scale`."""
    if not isinstance(prior, Normal):
        raise TypeError(f"Expected prior to be an instance of type Normal, got {prior}")
    of_prior, of_one = 1 / ops.square(prior.scale), 1 / ops.square(scale)
    precision = of_prior + ops.cast(n, prior.dtype) * of_one
    return Normal((prior.loc * of_prior + s * of_one) / precision, ops.rsqrt(precision))


def normal_conjugates_known_scale_predictive(
    prior: Normal, scale: TensorLike, s: TensorLike, n: TensorLike
) -> Normal:
    """The distribution of the next observation."""
    mean = normal_conjugates_known_scale_posterior(prior, scale, s, n)
    return Normal(mean.loc, ops.sqrt(ops.square(mean.scale) + ops.square(scale)))
