"""`tf.contrib.distributions`."""

from evergraph.contrib.distributions.choices import (
    ExpRelaxedOneHotCategorical,
    OneHotCategorical,
    RelaxedBernoulli,
    RelaxedOneHotCategorical,
)
from evergraph.contrib.distributions.compound import Independent, Mixture
from evergraph.contrib.distributions.multivariate_normal import (
    MultivariateNormalDiag,
    MultivariateNormalFullCovariance,
    MultivariateNormalTriL,
)
from evergraph.contrib.distributions.scalars import Logistic, Poisson
from evergraph.contrib.distributions.statistics import percentile
from evergraph.tf._lazy import lazy_names
from evergraph.tf.distributions import *

__getattr__ = lazy_names(__name__)
