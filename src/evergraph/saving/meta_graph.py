"""`MetaGraphDef`: a graph with its collections and its saver. `import_meta_graph.py` brings one back."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import Any

from tensorboard.compat.proto.graph_debug_info_pb2 import GraphDebugInfo
from tensorboard.compat.proto.graph_pb2 import GraphDef
from tensorboard.compat.proto.meta_graph_pb2 import MetaGraphDef
from tensorboard.compat.proto.saver_pb2 import SaverDef

from evergraph.graph import Graph, GraphKeys, get_default_graph
from evergraph.graph.naming import strip_scope
from evergraph.graph.serialization import op_list
from evergraph.platform.files import PathLike
from evergraph.platform.version import GIT_VERSION, VERSION
from evergraph.saving import pruning
from evergraph.saving.collection_protos import collection_to_proto
from evergraph.saving.message_files import read_message, write_message
from evergraph.saving.saver_def import StoredSaver

UNBOUND_KEY = "unbound_inputs"


def _all_nodes(graph_def: Any) -> Iterator[Any]:
    yield from graph_def.node
    for function in graph_def.library.function:
        yield from function.node_def


def clear_devices_of(graph_def: Any) -> None:
    for node in _all_nodes(graph_def):
        node.device = ""


def _strip_defaults(meta_graph: Any) -> None:
    defaults = {
        op.name: [attr for attr in op.attr if attr.HasField("default_value")]
        for op in meta_graph.meta_info_def.stripped_op_list.op
    }
    for node in _all_nodes(meta_graph.graph_def):
        for attr in defaults.get(node.op, ()):
            if attr.name in node.attr and node.attr[attr.name] == attr.default_value:
                del node.attr[attr.name]
    meta_graph.meta_info_def.stripped_default_attrs = True


def _debug_info(graph: Graph) -> Any:
    """The user's line that made each op."""
    info = GraphDebugInfo()
    files: dict[str, int] = {}
    for op in graph.get_operations():
        file, line = op.traceback[0][:2]
        info.traces[op.name].file_line_cols.add(file_index=files.setdefault(file, len(files)), line=line)
    info.files.extend(files)
    return info


def export_meta_graph(
    filename: PathLike | None = None,
    meta_info_def: Any = None,
    graph_def: Any = None,
    saver_def: Any = None,
    collection_list: Iterable[str] | None = None,
    as_text: bool = False,
    graph: Graph | None = None,
    export_scope: str | None = None,
    clear_devices: bool = False,
    clear_extraneous_savers: bool = False,
    strip_default_attrs: bool = False,
    save_debug_info: bool = False,
    **kwargs: Any,
) -> Any:
    """A graph and its collections as a `MetaGraphDef`, also written to `filename` if that is given.

    With `export_scope`, only the nodes in that scope are kept, and their names lose it. Their inputs from
    outside are listed in the collection "unbound_inputs", and an import has to map them.
    """
    unbound_key = kwargs.pop("unbound_inputs_col_name", UNBOUND_KEY)
    if kwargs:
        raise TypeError(f"export_meta_graph got unexpected arguments: {', '.join(kwargs)}")
    for value, kind in (graph, Graph), (graph_def, GraphDef), (saver_def, SaverDef):
        if not (value is None or isinstance(value, kind)):
            raise TypeError(f"Expected a {kind.__name__}, not {type(value).__name__}")
    graph = graph or get_default_graph()
    stored = graph.as_graph_def(add_shapes=True) if graph_def is None else graph_def
    unbound: list[str] = []
    if clear_extraneous_savers:
        stored = pruning.without_other_savers(stored, saver_def)
    if export_scope:
        stored, unbound = pruning.within_scope(stored, export_scope)
    meta_graph = MetaGraphDef(meta_info_def=meta_info_def, graph_def=stored, saver_def=saver_def)
    info = meta_graph.meta_info_def
    info.tensorflow_version, info.tensorflow_git_version = VERSION, GIT_VERSION
    if not info.stripped_op_list.op:
        info.stripped_op_list.CopyFrom(op_list(node.op for node in _all_nodes(stored)))
    if clear_devices:
        clear_devices_of(meta_graph.graph_def)
    if strip_default_attrs:
        _strip_defaults(meta_graph)

    kept = {node.name for node in stored.node} if clear_extraneous_savers else None
    for key in graph.get_all_collection_keys() if collection_list is None else collection_list:
        items = graph.get_collection(key)
        if clear_extraneous_savers and key == GraphKeys.SAVERS:
            items = [] if saver_def is None else [StoredSaver(saver_def)]
        if items and (collection := collection_to_proto(key, items, export_scope, kept)):
            meta_graph.collection_def[key].CopyFrom(collection)
    if unbound and unbound_key:
        meta_graph.collection_def[unbound_key].bytes_list.value.extend(name.encode() for name in unbound)

    if filename:
        write_message(filename, meta_graph, as_text)
        if save_debug_info:
            write_message(os.path.splitext(os.fsdecode(filename))[0] + ".debug", _debug_info(graph), as_text)
    return meta_graph


def read_meta_graph_file(filename: PathLike) -> Any:
    """The `MetaGraphDef` in a binary or text file. Raises OSError if there is none."""
    meta_graph = read_message(filename, MetaGraphDef)
    if not meta_graph.HasField("graph_def"):
        raise OSError(f"The file {os.fsdecode(filename)} holds no graph: it is cut short, or no meta graph.")
    return meta_graph


def variables_in(graph: Graph | None, scope: str | None) -> dict[str, Any]:
    found = (graph or get_default_graph()).get_collection(GraphKeys.GLOBAL_VARIABLES, scope)
    return {strip_scope(variable.name, scope): variable for variable in found}


def export_scoped_meta_graph(
    filename: PathLike | None = None,
    graph_def: Any = None,
    graph: Graph | None = None,
    export_scope: str | None = None,
    as_text: bool = False,
    unbound_inputs_col_name: str | None = UNBOUND_KEY,
    clear_devices: bool = False,
    saver_def: Any = None,
    clear_extraneous_savers: bool = False,
    strip_default_attrs: bool = False,
    save_debug_info: bool = False,
    **kwargs: Any,
) -> tuple[Any, dict[str, Any]]:
    """As `export_meta_graph`, and also the scope's variables by their stored names."""
    given = {name: value for name, value in locals().items() if name != "kwargs"}
    meta_graph = export_meta_graph(**given, **kwargs)
    return meta_graph, variables_in(graph, export_scope)


def ops_used_by_graph_def(graph_def: Any) -> list[str]:
    """The op types of a graph and of its functions, without the functions' own names."""
    functions = {function.signature.name for function in graph_def.library.function}
    return sorted({node.op for node in _all_nodes(graph_def)} - functions)


def stripped_op_list_for_graph(graph_def: Any) -> Any:
    return op_list(ops_used_by_graph_def(graph_def))
