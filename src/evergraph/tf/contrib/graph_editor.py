"""`tf.contrib.graph_editor`."""

from evergraph.contrib.graph_editor.editing import (
    SubGraphView,
    TransformerInfo,
    add_control_inputs,
    copy,
    copy_with_input_replacements,
    graph_replace,
    make_view,
    make_view as sgv,
    remove_control_inputs,
    reroute_ts,
    swap_ts,
)
from evergraph.contrib.graph_editor.selecting import (
    ControlOutputs,
    filter_ops,
    filter_ops_from_regex,
    filter_ts,
    filter_ts_from_regex,
    get_backward_walk_ops,
    get_consuming_ops,
    get_forward_walk_ops,
    get_generating_ops,
    get_tensors,
    get_walks_intersection_ops,
    make_list_of_op,
    make_list_of_t,
    select_ops,
    select_ts,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
