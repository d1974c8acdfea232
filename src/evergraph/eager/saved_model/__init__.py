"""`tf.saved_model.load_v2`: a SavedModel as an object, with its signatures as functions."""

from __future__ import annotations

import itertools
from collections.abc import Iterable

from tensorboard.compat.proto.meta_graph_pb2 import MetaGraphDef

from evergraph.eager.saved_model.functions import LoadedObject
from evergraph.eager.saved_model.version1 import load_graph
from evergraph.eager.saved_model.version2 import load_objects
from evergraph.graph import init_scope
from evergraph.platform.files import PathLike
from evergraph.saving.message_files import naming_file
from evergraph.saving.saved_model.loader import find_meta_graph, parse_saved_model

_loads = itertools.count()


def load_v2(export_dir: PathLike, tags: str | Iterable[str] | None = None) -> LoadedObject:
    """The model in a folder, from TensorFlow 1 or 2. `tags` choose among several graphs.

    The result has `signatures` and `variables`. One from TensorFlow 2 also has the attributes and functions
    that were saved. In a graph, run the initializers of the variables and the tables before using it.
    """
    meta_graph = _chosen(export_dir, [tags] if isinstance(tags, str) else tags)
    _keep_tables_apart(meta_graph)
    with init_scope(), naming_file(export_dir):
        root = (load_objects if meta_graph.object_graph_def.nodes else load_graph)(meta_graph, export_dir)
    root.tensorflow_version = meta_graph.meta_info_def.tensorflow_version
    root.tensorflow_git_version = meta_graph.meta_info_def.tensorflow_git_version
    return root


def _chosen(export_dir: PathLike, tags: Iterable[str] | None) -> MetaGraphDef:
    if tags is not None:
        return find_meta_graph(export_dir, list(tags))
    meta_graphs = parse_saved_model(export_dir).meta_graphs
    if len(meta_graphs) != 1:
        raise ValueError(
            f"Importing a SavedModel with {len(meta_graphs)} MetaGraphs requires a 'tags=' argument. "
            f"It has the tag sets {[list(each.meta_info_def.tags) for each in meta_graphs]}."
        )
    return meta_graphs[0]


def _keep_tables_apart(meta_graph: MetaGraphDef) -> None:
    """In one graph, two models' tables of the same name would be one table."""
    graph_def, suffix = meta_graph.graph_def, f"_load_{next(_loads)}"
    for node in itertools.chain(graph_def.node, *(each.node_def for each in graph_def.library.function)):
        if "HashTable" in node.op and "shared_name" in node.attr and node.attr["shared_name"].s:
            node.attr["shared_name"].s += suffix.encode()
