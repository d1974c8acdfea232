"""`tf.train.import_meta_graph`: a stored graph's ops, collections and saver as living objects."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from tensorboard.compat.proto.meta_graph_pb2 import MetaGraphDef

from evergraph.data.queue_runner import QueueRunner
from evergraph.graph import Graph, GraphKeys, get_default_graph
from evergraph.graph.naming import prepend_scope
from evergraph.platform.compat import as_str
from evergraph.saving.collection_protos import reader_of, stored_messages
from evergraph.saving.context_protos import StoredContexts
from evergraph.saving.importing import import_nodes
from evergraph.saving.message_files import naming_file
from evergraph.saving.meta_graph import (
    UNBOUND_KEY,
    clear_devices_of,
    export_meta_graph,
    read_meta_graph_file,
    variables_in,
)
from evergraph.saving.saver import Saver

_CONTEXT_KEYS = (GraphKeys.COND_CONTEXT, GraphKeys.WHILE_CONTEXT)
_READERS: dict[str, Callable[..., object]] = {
    GraphKeys.SAVERS: Saver.from_proto,
    GraphKeys.QUEUE_RUNNERS: QueueRunner.from_proto,
}


class CollectionReader:
    """Turns one meta graph's collections into objects. A variable that is in several becomes one object."""

    def __init__(self, import_scope: str) -> None:
        self._scope = import_scope
        self._made: dict[tuple[Any, bytes], Any] = {}

    def items(self, key: str, collection: Any) -> Iterable[Any]:
        kind = collection.WhichOneof("kind")
        if kind is None:
            return []
        values = getattr(collection, kind).value
        if kind == "node_list" and key == GraphKeys.SAVEABLE_OBJECTS:
            # A saveable is stored by its name, which need not be that of an op.
            known = {op.name for op in get_default_graph().get_operations()}
            values = [name for name in values if prepend_scope(name, self._scope).partition(":")[0] in known]
        if kind == "node_list":
            return [get_default_graph().as_graph_element(prepend_scope(name, self._scope)) for name in values]
        if kind == "bytes_list" and (from_proto := reader_of(key) or _READERS.get(key)):
            for value, proto in zip(values, stored_messages(key, collection)):
                if (from_proto, value) not in self._made:
                    self._made[from_proto, value] = from_proto(proto, import_scope=self._scope)
            return [self._made[from_proto, value] for value in values]
        if kind == "bytes_list" and self._scope:
            # TensorFlow takes any text for a name.
            return [prepend_scope(value.decode(errors="surrogateescape"), self._scope) for value in values]
        return values


@contextlib.contextmanager
def _opened(meta_graph_or_file: Any) -> Iterator[Any]:
    if isinstance(meta_graph_or_file, MetaGraphDef):
        yield meta_graph_or_file
    else:
        with naming_file(meta_graph_or_file):
            yield read_meta_graph_file(meta_graph_or_file)


def _import(
    meta_graph: Any,
    clear_devices: bool = False,
    graph: Graph | None = None,
    import_scope: str | None = None,
    input_map: Mapping[str, Any] | None = None,
    unbound_inputs_col_name: str = UNBOUND_KEY,
    restore_collections_predicate: Callable[[str], bool] = lambda key: True,
    return_elements: Sequence[str] | None = None,
) -> str:
    """Add a meta graph's ops and collections, and return the scope that they got."""
    collections = dict(sorted(meta_graph.collection_def.items()))
    if unbound := collections.pop(unbound_inputs_col_name, None):
        mapped = {as_str(key).removesuffix(":0") for key in input_map or ()}
        if missing := [name for name in map(as_str, unbound.bytes_list.value) if name not in mapped]:
            raise ValueError(f"Graph contains unbound inputs: {', '.join(missing)}. Give them in input_map.")
    graph_def = meta_graph.graph_def
    if clear_devices:
        graph_def = copy.copy(graph_def)
        clear_devices_of(graph_def)
    graph = graph or get_default_graph()
    with graph.as_default():
        scope = graph.unique_name(import_scope.rstrip("/")) if import_scope else graph.get_name_scope()
        prefix = scope and scope + "/"
        producer_ops = meta_graph.meta_info_def.stripped_op_list
        builder, _ = import_nodes(graph_def, input_map, return_elements, prefix, producer_ops)
        described = {
            key: stored_messages(key, collections[key]) for key in _CONTEXT_KEYS if key in collections
        }
        protos = [proto for group in described.values() for proto in group]
        contexts = StoredContexts(protos, builder.built, prefix, graph.control_flow_context)
        reader = CollectionReader(scope)
        for key in filter(restore_collections_predicate, collections):
            if key in described:
                found = filter(None, map(contexts.find, described[key]))
                graph.get_collection_ref(key).extend(context for context in found if context.outer is None)
            else:
                graph.get_collection_ref(key).extend(reader.items(key, collections[key]))
    return scope


def import_meta_graph(
    meta_graph_or_file: Any, clear_devices: bool = False, import_scope: str | None = None, **kwargs: Any
) -> Saver | None:
    """Add a stored graph with its collections to the default graph, and return a saver for its variables.

    `kwargs` may give `input_map` and `graph`. The result is None if there is nothing to restore.
    """
    with _opened(meta_graph_or_file) as meta_graph:
        return import_with_saver(meta_graph, clear_devices, import_scope, **kwargs)[0]


def import_with_saver(
    meta_graph: Any, clear_devices: bool = False, import_scope: str | None = None, **options: Any
) -> tuple[Saver | None, str]:
    """As `import_meta_graph`, and also the scope that the ops got, which may have a suffix."""
    scope = _import(meta_graph, clear_devices, import_scope=import_scope, **options)
    if meta_graph.HasField("saver_def"):
        return Saver(saver_def=meta_graph.saver_def, name=scope), scope
    with (options.get("graph") or get_default_graph()).as_default():
        return Saver() if variables_in(None, scope) else None, scope


def import_scoped_meta_graph(
    meta_graph_or_file: Any,
    clear_devices: bool = False,
    graph: Graph | None = None,
    *more: Any,
    **options: Any,
) -> dict[str, Any]:
    """As `import_meta_graph`, but returns the scope's variables by their stored names."""
    with _opened(meta_graph_or_file) as meta_graph:
        scope = _import(meta_graph, clear_devices, graph, *more, **options)
    return variables_in(graph, scope)


def copy_scoped_meta_graph(
    from_scope: str, to_scope: str, from_graph: Graph | None = None, to_graph: Graph | None = None
) -> dict[str, Any]:
    """Copy a scope's ops and variables to another scope or graph, and return the new variables."""
    if from_scope == to_scope and (from_graph or get_default_graph()) is (to_graph or get_default_graph()):
        raise ValueError("'from_scope' and 'to_scope' need to be different when copying in the same graph.")
    meta_graph = export_meta_graph(graph=from_graph, export_scope=from_scope)
    return import_scoped_meta_graph(meta_graph, graph=to_graph, import_scope=to_scope)
