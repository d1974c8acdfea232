"""`tensorflow.python.ops.sets_impl`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.sets import set_difference, set_intersection, set_size, set_union

__getattr__ = lazy_names(__name__)
