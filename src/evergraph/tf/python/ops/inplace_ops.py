"""`tensorflow.python.ops.inplace_ops`."""

from evergraph.ops.array.inplace_ops import (
    empty_like,
    inplace_add,
    inplace_sub,
    inplace_update,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
