"""`tensorflow.python.ops.distributions.gamma`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.contrib.distributions import GammaWithSoftplusConcentrationRate
    from evergraph.tf.distributions import Gamma

__getattr__ = lazy_names(__name__)
