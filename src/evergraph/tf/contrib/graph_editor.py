"""`tf.contrib.graph_editor`."""

from evergraph.contrib.graph_editor.editing import SubGraphView
from evergraph.contrib.graph_editor.editing import TransformerInfo
from evergraph.contrib.graph_editor.editing import add_control_inputs
from evergraph.contrib.graph_editor.editing import copy
from evergraph.contrib.graph_editor.editing import copy_with_input_replacements
from evergraph.contrib.graph_editor.editing import graph_replace
from evergraph.contrib.graph_editor.editing import make_view
from evergraph.contrib.graph_editor.editing import make_view as sgv
from evergraph.contrib.graph_editor.editing import remove_control_inputs
from evergraph.contrib.graph_editor.editing import reroute_ts
from evergraph.contrib.graph_editor.editing import swap_ts
from evergraph.contrib.graph_editor.selecting import ControlOutputs
from evergraph.contrib.graph_editor.selecting import filter_ops
from evergraph.contrib.graph_editor.selecting import filter_ops_from_regex
from evergraph.contrib.graph_editor.selecting import filter_ts
from evergraph.contrib.graph_editor.selecting import filter_ts_from_regex
from evergraph.contrib.graph_editor.selecting import get_backward_walk_ops
from evergraph.contrib.graph_editor.selecting import get_consuming_ops
from evergraph.contrib.graph_editor.selecting import get_forward_walk_ops
from evergraph.contrib.graph_editor.selecting import get_generating_ops
from evergraph.contrib.graph_editor.selecting import get_tensors
from evergraph.contrib.graph_editor.selecting import get_walks_intersection_ops
from evergraph.contrib.graph_editor.selecting import make_list_of_op
from evergraph.contrib.graph_editor.selecting import make_list_of_t
from evergraph.contrib.graph_editor.selecting import select_ops
from evergraph.contrib.graph_editor.selecting import select_ts
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
