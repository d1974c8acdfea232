"""`tensorflow.python.ops.distributions.laplace`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.contrib.distributions import LaplaceWithSoftplusScale
    from evergraph.tf.distributions import Laplace

__getattr__ = lazy_names(__name__)
