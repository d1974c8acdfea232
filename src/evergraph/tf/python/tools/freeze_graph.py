"""`tensorflow.python.tools.freeze_graph`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.saving.freezing import freeze_graph, freeze_graph_with_def_protos
    from evergraph.tf import MetaGraphDef
    from evergraph.tf.python.saved_model import loader

__getattr__ = lazy_names(__name__)
