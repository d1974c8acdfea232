"""Probability distributions, built from other ops."""

from evergraph.ops.distributions.discrete import Bernoulli, Categorical, DirichletMultinomial, Multinomial
from evergraph.ops.distributions.distribution import (
    FULLY_REPARAMETERIZED,
    NOT_REPARAMETERIZED,
    Distribution,
    RegisterKL,
    ReparameterizationType,
    kl_divergence,
)
from evergraph.ops.distributions.gamma_family import Beta, Dirichlet, Exponential, Gamma
from evergraph.ops.distributions.location_scale import Laplace, Normal, StudentT, Uniform
