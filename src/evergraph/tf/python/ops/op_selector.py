"""`tensorflow.python.ops.op_selector`."""

from evergraph.contrib.graph_editor.selecting import (
    get_backward_walk_ops,
    get_consuming_ops,
    get_generating_ops,
    get_tensors,
    make_list_of_t,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
