"""`tensorflow.python.ops.sets`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.python.framework import dtypes, ops, sparse_tensor
    from evergraph.tf.python.ops import gen_set_ops

__getattr__ = lazy_names(__name__, "evergraph.tf.python.ops.sets_impl")
