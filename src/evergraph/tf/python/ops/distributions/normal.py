"""`tensorflow.python.ops.distributions.normal`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.contrib.distributions import NormalWithSoftplusScale
    from evergraph.tf.distributions import Normal

__getattr__ = lazy_names(__name__)
