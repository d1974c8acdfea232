"""`tf.distributions`."""

from evergraph.ops.distributions import Bernoulli
from evergraph.ops.distributions import Beta
from evergraph.ops.distributions import Categorical
from evergraph.ops.distributions import Dirichlet
from evergraph.ops.distributions import DirichletMultinomial
from evergraph.ops.distributions import Distribution
from evergraph.ops.distributions import Exponential
from evergraph.ops.distributions import FULLY_REPARAMETERIZED
from evergraph.ops.distributions import Gamma
from evergraph.ops.distributions import Laplace
from evergraph.ops.distributions import Multinomial
from evergraph.ops.distributions import NOT_REPARAMETERIZED
from evergraph.ops.distributions import Normal
from evergraph.ops.distributions import RegisterKL
from evergraph.ops.distributions import ReparameterizationType
from evergraph.ops.distributions import StudentT
from evergraph.ops.distributions import Uniform
from evergraph.ops.distributions import kl_divergence
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
