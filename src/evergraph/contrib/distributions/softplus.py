"""Distributions that take any numbers for parameters that must be positive."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

from evergraph import ops
from evergraph.contrib.distributions.continuous import Chi2, InverseGamma
from evergraph.contrib.distributions.multivariate_normal import MultivariateNormalDiag
from evergraph.graph import Tensor, TensorLike
from evergraph.ops.distributions import Beta, Distribution, Exponential, Gamma, Laplace, Normal, StudentT


def _whole_magnitude(value: TensorLike) -> Tensor:
    return ops.floor(ops.abs(value))


def _constrained(
    base: type[Distribution], suffix: str, **constraints: Callable[[TensorLike], Tensor] | None
) -> type:
    """A subclass that takes these parameters, each of which first goes through its function if it has one."""
    title, kind = base.__name__ + suffix, inspect.Parameter.POSITIONAL_OR_KEYWORD
    options: dict[str, Any] = {"validate_args": False, "allow_nan_stats": True, "name": title}
    signature = inspect.Signature(
        [inspect.Parameter(key, kind) for key in ("self", *constraints)]
        + [inspect.Parameter(key, kind, default=value) for key, value in options.items()]
    )

    def initialize(*args: Any, **kwargs: Any) -> None:
        given = signature.bind(*args, **kwargs).arguments
        changed = {key: change(given[key]) for key, change in constraints.items() if change}
        arguments: dict[str, Any] = options | given | changed
        base.__init__(**arguments)

    vars(initialize)["__signature__"] = signature
    doc = f"{base.__name__}, with its parameters made positive first."
    return type(title, (base,), {"__init__": initialize, "__doc__": doc})


_SOFT = ops.softplus
BetaWithSoftplusConcentration = _constrained(
    Beta, "WithSoftplusConcentration", concentration1=_SOFT, concentration0=_SOFT
)
Chi2WithAbsDf = _constrained(Chi2, "WithAbsDf", df=_whole_magnitude)
ExponentialWithSoftplusRate = _constrained(Exponential, "WithSoftplusRate", rate=_SOFT)
GammaWithSoftplusConcentrationRate, InverseGammaWithSoftplusConcentrationRate = (
    _constrained(base, "WithSoftplusConcentrationRate", concentration=_SOFT, rate=_SOFT)
    for base in (Gamma, InverseGamma)
)
LaplaceWithSoftplusScale = _constrained(Laplace, "WithSoftplusScale", loc=None, scale=_SOFT)
MultivariateNormalDiagWithSoftplusScale = _constrained(
    MultivariateNormalDiag, "WithSoftplusScale", loc=None, scale_diag=_SOFT
)
NormalWithSoftplusScale = _constrained(Normal, "WithSoftplusScale", loc=None, scale=_SOFT)
StudentTWithAbsDfSoftplusScale = _constrained(
    StudentT, "WithAbsDfSoftplusScale", df=_whole_magnitude, loc=None, scale=_SOFT
)
