"""`tensorflow.python.ops.ragged.ragged_concat_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.ops.ragged.array_ops import concat
    from evergraph.tf.ragged import stack

__getattr__ = lazy_names(__name__)
