"""Collections to and from `CollectionDef` messages."""

from __future__ import annotations

import logging
import numbers
from collections.abc import Callable, Container
from typing import Any, NamedTuple

from google.protobuf import any_pb2
from google.protobuf.message import DecodeError
from tensorboard.compat.proto.meta_graph_pb2 import CollectionDef
from tensorboard.compat.proto.saver_pb2 import SaverDef
from tensorboard.compat.proto.variable_pb2 import VariableDef

from evergraph.formats.protos.control_flow_pb2 import CondContextDef, WhileContextDef
from evergraph.formats.protos.queue_runner_pb2 import QueueRunnerDef
from evergraph.graph import GraphKeys
from evergraph.graph.naming import strip_scope
from evergraph.ops.control_flow.context_protos import context_to_proto
from evergraph.platform.compat import as_bytes
from evergraph.variables import Variable

_log = logging.getLogger("tensorflow")


class Codec(NamedTuple):
    proto_type: Any
    to_proto: Callable[..., Any] | None
    from_proto: Callable[..., Any] | None


_CODECS: dict[str, Codec] = {}


def register_proto_function(
    collection_name: str,
    proto_type: Any = None,
    to_proto: Callable[..., Any] | None = None,
    from_proto: Callable[..., Any] | None = None,
) -> None:
    """Store a collection's items as messages of `proto_type`.

    `to_proto(item, export_scope=...)` gives the message, or None to leave the item out.
    `from_proto(message, import_scope=...)` gives the item, once its ops are in the default graph.
    """
    _CODECS[collection_name] = Codec(proto_type, to_proto, from_proto)


def _own_proto(item: Any, export_scope: str | None = None) -> Any:
    return item.to_proto(export_scope)


for _key in (*GraphKeys._VARIABLE_COLLECTIONS, GraphKeys.GLOBAL_STEP):
    if _key not in (GraphKeys.CONCATENATED_VARIABLES, GraphKeys.TRAINABLE_RESOURCE_VARIABLES):
        register_proto_function(_key, VariableDef, _own_proto, Variable.from_proto)
# `import_meta_graph` knows how to read these.
register_proto_function(GraphKeys.SAVERS, SaverDef, _own_proto)
register_proto_function(GraphKeys.QUEUE_RUNNERS, QueueRunnerDef, _own_proto)
register_proto_function(GraphKeys.COND_CONTEXT, CondContextDef, context_to_proto)
register_proto_function(GraphKeys.WHILE_CONTEXT, WhileContextDef, context_to_proto)


def collection_to_proto(key: str, items: list[Any], scope: str | None, nodes: Container[str] | None) -> Any:
    """The `CollectionDef`, or None if the items cannot be stored. Ops outside `nodes` are left out."""
    try:
        if key in _CODECS and (to_proto := _CODECS[key].to_proto):
            protos = filter(None, (to_proto(item, export_scope=scope) for item in items))
            values = [proto.SerializeToString(deterministic=True) for proto in protos]
            return CollectionDef(bytes_list={"value": values})
        return _plain_proto(items, scope, nodes)
    except (AttributeError, TypeError, ValueError) as error:
        _log.warning("The collection %r cannot be stored, and is left out of the meta graph: %s", key, error)
        return None


def _plain_proto(items: list[Any], scope: str | None, nodes: Container[str] | None) -> Any:
    first = items[0]
    if isinstance(first, str | bytes):
        return CollectionDef(bytes_list={"value": map(as_bytes, items)})
    if isinstance(first, numbers.Integral):
        return CollectionDef(int64_list={"value": [int(item) if item in (0, 1) else item for item in items]})
    if isinstance(first, numbers.Real):
        return CollectionDef(float_list={"value": items})
    if isinstance(first, any_pb2.Any):
        return CollectionDef(any_list={"value": items})
    names = [strip_scope(item.name, scope) for item in items if item.name.startswith(scope or "")]
    return CollectionDef(
        node_list={"value": [name for name in names if nodes is None or name.partition(":")[0] in nodes]}
    )


def reader_of(key: str) -> Callable[..., Any] | None:
    """The `from_proto` that is registered for a collection."""
    return _CODECS[key].from_proto if key in _CODECS else None


def stored_messages(key: str, collection: Any) -> list[Any]:
    """The messages in a collection that has a registered type."""
    try:
        return [_CODECS[key].proto_type.FromString(value) for value in collection.bytes_list.value]
    except DecodeError:
        raise ValueError(f"The stored collection {key!r} is damaged") from None
