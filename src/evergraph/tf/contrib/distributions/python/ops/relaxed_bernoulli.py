"""`tensorflow.contrib.distributions.python.ops.relaxed_bernoulli`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.contrib.distributions import RelaxedBernoulli
    from evergraph.tf.contrib.distributions.bijectors import Sigmoid

__getattr__ = lazy_names(__name__)
