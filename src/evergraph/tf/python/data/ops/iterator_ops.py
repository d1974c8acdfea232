"""`tensorflow.python.data.ops.iterator_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.data import Iterator
    from evergraph.tf.data.experimental import get_next_as_optional

__getattr__ = lazy_names(__name__)
