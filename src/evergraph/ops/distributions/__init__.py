"""Probability distributions, built from other ops."""

from evergraph.ops.distributions.discrete import Bernoulli
from evergraph.ops.distributions.discrete import Categorical
from evergraph.ops.distributions.discrete import DirichletMultinomial
from evergraph.ops.distributions.discrete import Multinomial
from evergraph.ops.distributions.distribution import FULLY_REPARAMETERIZED
from evergraph.ops.distributions.distribution import NOT_REPARAMETERIZED
from evergraph.ops.distributions.distribution import Distribution
from evergraph.ops.distributions.distribution import RegisterKL
from evergraph.ops.distributions.distribution import ReparameterizationType
from evergraph.ops.distributions.distribution import kl_divergence
from evergraph.ops.distributions.gamma_family import Beta
from evergraph.ops.distributions.gamma_family import Dirichlet
from evergraph.ops.distributions.gamma_family import Exponential
from evergraph.ops.distributions.gamma_family import Gamma
from evergraph.ops.distributions.location_scale import Laplace
from evergraph.ops.distributions.location_scale import Normal
from evergraph.ops.distributions.location_scale import StudentT
from evergraph.ops.distributions.location_scale import Uniform
