"""`tf.contrib.distributions`."""

from evergraph.tf.distributions import *
from evergraph.contrib.distributions.choices import ExpRelaxedOneHotCategorical
from evergraph.contrib.distributions.choices import OneHotCategorical
from evergraph.contrib.distributions.choices import RelaxedBernoulli
from evergraph.contrib.distributions.choices import RelaxedOneHotCategorical
from evergraph.contrib.distributions.compound import Independent
from evergraph.contrib.distributions.compound import Mixture
from evergraph.contrib.distributions.multivariate_normal import MultivariateNormalDiag
from evergraph.contrib.distributions.multivariate_normal import MultivariateNormalFullCovariance
from evergraph.contrib.distributions.multivariate_normal import MultivariateNormalTriL
from evergraph.contrib.distributions.scalars import Logistic
from evergraph.contrib.distributions.scalars import Poisson
from evergraph.contrib.distributions.statistics import percentile
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
