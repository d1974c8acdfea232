"""`tensorflow.python.tools.freeze_graph`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.saving.freezing import freeze_graph, freeze_graph_with_def_protos
    from evergraph.tf import MetaGraphDef
    from evergraph.tf.python.saved_model import loader
    from evergraph.tools.graph_tools import freeze_main as main, run_freeze_graph as run_main

if __name__ == "__main__":
    from evergraph.tools.graph_tools import run_freeze_graph

    run_freeze_graph()
else:
    __getattr__ = lazy_names(__name__)
