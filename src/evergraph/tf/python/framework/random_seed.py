"""`tensorflow.python.framework.random_seed`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf import get_seed, set_random_seed
    from evergraph.tf.compat.v2.random import set_seed
    from evergraph.tf.python.framework import ops

__getattr__ = lazy_names(__name__)
