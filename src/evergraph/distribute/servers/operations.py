"""The ops that a server accepts, and their attributes on the wire."""

from __future__ import annotations

import functools
import re
from collections.abc import Sequence
from typing import Any

from tensorboard.compat.proto.node_def_pb2 import NodeDef

from evergraph import errors
from evergraph.graph import dtypes
from evergraph.graph.attribute_protos import shape_from_proto, write_attribute
from evergraph.graph.signatures import REQUIRED, Argument, Attribute, Signature, plain_attribute, signature_of
from evergraph.ops.core import DEFINITIONS, Cell, require
from evergraph.ops.queues.accumulator_ops import Accumulator
from evergraph.ops.queues.storage import Queue

# For each kind of state, the ops that make it and the ops that use it. Nothing else runs on a server.
_MAKERS = {
    Cell: "Variable(V2)?|VarHandleOp",
    Accumulator: "(Resource|Sparse)?ConditionalAccumulator",
    Queue: "(FIFO|PaddingFIFO|RandomShuffle|Priority)Queue(V2)?",
}
_USERS = {
    Cell: (
        "ReadVariableOp|VariableShape|IsVariableInitialized|VarIsInitializedOp|ResourceGather(Nd)?"
        "|Assign(Add|Sub)?(VariableOp)?|DestroyResourceOp"
        "|(Resource)?(StridedSliceAssign|CountUpTo|Scatter(Nd)?(Update|Add|Sub|Mul|Div|Min|Max))"
        "|(Resource)?(Sparse)?Apply(Proximal)?(GradientDescent|(Keras)?Momentum|Adam(WithAmsgrad)?|AdaMax"
        "|Adadelta|Adagrad(DA|V2)?|Ftrl(V2)?|(Centered)?RMSProp|AddSign|PowerSign)"
    ),
    Accumulator: "(Resource|Sparse)?Accumulator(ApplyGradient|TakeGradient|NumAccumulated|SetGlobalStep)",
    Queue: "Queue(Enqueue(Many)?|Dequeue(Many|UpTo)?|Close|Size|IsClosed)(V2)?",
}
_FIELDS = {"string": "s", "int": "i", "float": "f", "bool": "b", "type": "type", "shape": "shape"}


def _kind(patterns: dict[type, str], op_type: str) -> type | None:
    if op_type not in DEFINITIONS:
        return None
    return next((kind for kind, pattern in patterns.items() if re.fullmatch(pattern, op_type)), None)


kind_made_by = functools.lru_cache(2048)(functools.partial(_kind, _MAKERS))
kind_used_by = functools.lru_cache(2048)(functools.partial(_kind, _USERS))


def is_handle(argument: Argument) -> bool:
    return argument.is_ref or argument.dtype is dtypes.resource


def known_signature(op_type: str) -> Signature:
    signature = signature_of(op_type)
    assert signature
    return signature


def _item_kind(attribute: Attribute) -> str:
    return attribute.kind.removeprefix("list(").removesuffix(")")


def describe(op_type: str, name: str, attrs: dict[str, Any], resources: Sequence[str] = ()) -> Any:
    node = NodeDef(op=op_type, name=name, input=resources)
    for key, attribute in known_signature(op_type).attrs.items():
        if key in attrs:
            write_attribute(node.attr[key], _item_kind(attribute), attrs[key])
    return node


def _checked_item(attribute: Attribute, stored: Any) -> Any:
    kind = _item_kind(attribute)
    item = plain_attribute(kind, shape_from_proto(stored) if kind == "shape" else stored)
    is_allowed = item in attribute.allowed if attribute.allowed else True
    holds_objects = item is dtypes.resource or item is dtypes.variant
    require(is_allowed and not holds_objects, "A server does not take {} = {}", attribute.name, item)
    return item


def _checked_value(attribute: Attribute, stored: Any) -> Any:
    # Only the field that the signature names is read, so no tensor or function is ever built.
    field, is_list = _FIELDS[_item_kind(attribute)], attribute.kind.startswith("list(")
    expected = ("list", None) if is_list else (field,)
    require(stored.WhichOneof("value") in expected, "{} must be of kind {}", attribute.name, attribute.kind)
    if is_list:
        value = [_checked_item(attribute, item) for item in getattr(stored.list, field)]
    else:
        value = _checked_item(attribute, getattr(stored, field))
    if attribute.minimum is not None:
        size = len(value) if isinstance(value, list) else value
        require(size >= attribute.minimum, "{} must be at least {}", attribute.name, attribute.minimum)
    return value


def checked_attrs(node: Any, kind: type | None) -> dict[str, Any]:
    """The attributes of a peer's node, which has been found to work on `kind` of state."""
    if kind is None:
        raise errors.PermissionDeniedError.of(
            f"A server runs only operations on variables, accumulators and queues, not {node.op[:80]!r}."
        )
    declared = known_signature(node.op).attrs
    require(set(node.attr) <= set(declared), "{} has only the attributes {}", node.op, list(declared))
    attrs = {}
    for name, attribute in declared.items():
        attrs[name] = _checked_value(attribute, node.attr[name]) if name in node.attr else attribute.default
        require(attrs[name] is not REQUIRED, "{} needs the attribute {}", node.op, name)
    return attrs
