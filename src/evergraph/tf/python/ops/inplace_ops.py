"""`tensorflow.python.ops.inplace_ops`."""

from evergraph.ops.array.inplace_ops import (
    empty_like,
    inplace_add,
    inplace_add as alias_inplace_add,
    inplace_sub,
    inplace_sub as alias_inplace_sub,
    inplace_update,
    inplace_update as alias_inplace_update,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
