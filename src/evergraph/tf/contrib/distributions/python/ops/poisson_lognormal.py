"""`tensorflow.contrib.distributions.python.ops.poisson_lognormal`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.contrib.distributions import (
        PoissonLogNormalQuadratureCompound,
        quadrature_scheme_lognormal_gauss_hermite,
        quadrature_scheme_lognormal_quantiles,
    )
    from evergraph.tf.contrib.distributions.bijectors import Exp

__getattr__ = lazy_names(__name__)
