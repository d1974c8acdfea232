"""`tf.graph_util`."""

from evergraph.saving.freezing import convert_variables_to_constants
from evergraph.saving.importing import import_graph_def
from evergraph.saving.pruning import extract_sub_graph
from evergraph.saving.pruning import must_run_on_cpu
from evergraph.saving.pruning import remove_training_nodes
from evergraph.saving.pruning import tensor_shape_from_node_def_name
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
