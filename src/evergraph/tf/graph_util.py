"""`tf.graph_util`."""

from evergraph.saving.freezing import convert_variables_to_constants
from evergraph.saving.importing import import_graph_def
from evergraph.saving.pruning import (
    extract_sub_graph,
    must_run_on_cpu,
    remove_training_nodes,
    tensor_shape_from_node_def_name,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
