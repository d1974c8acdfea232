"""`tensorflow.python.ops.list_ops`."""

from evergraph.ops.tensor_lists.builders import (
    empty_tensor_list,
    tensor_list_concat,
    tensor_list_from_tensor,
    tensor_list_gather,
    tensor_list_get_item,
    tensor_list_pop_back,
    tensor_list_reserve,
    tensor_list_scatter,
    tensor_list_set_item,
    tensor_list_split,
    tensor_list_stack,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__, "evergraph.tf.python.ops.gen_list_ops")
