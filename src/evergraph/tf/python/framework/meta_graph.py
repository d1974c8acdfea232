"""`tensorflow.python.framework.meta_graph`."""

import copy
import os

from evergraph.saving.import_meta_graph import copy_scoped_meta_graph, import_scoped_meta_graph
from evergraph.saving.meta_graph import (
    export_scoped_meta_graph,
    ops_used_by_graph_def,
    read_meta_graph_file,
    stripped_op_list_for_graph,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
