"""Rewriting what early versions of TensorFlow stored, into the ops that replaced it."""

from __future__ import annotations

import copy
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from tensorboard.compat.proto.node_def_pb2 import NodeDef

from evergraph.graph import dtypes
from evergraph.graph.tensor_protos import make_tensor_proto
from evergraph.saving.importing.nodes import Edge

# Up to this version, a placeholder's empty shape meant an unknown one.
_LAST_WITHOUT_SCALAR_PLACEHOLDERS = 21

_ARRAY_OPS = ("", "Grad", "Read", "Write", "Gather", "Scatter", "Concat", "Split", "Size", "Close")
_WITH_STRING_HANDLES = {
    **{f"TensorArray{op}{version}": f"TensorArray{op}V3" for op in _ARRAY_OPS for version in ("", "V2")},
    **{f"Stack{op}": f"Stack{op}V2" for op in ("", "Push", "Pop", "Close")},
}
_WITHOUT_SUCCESSOR = {"TensorArrayPack", "TensorArrayUnpack"}
_FORWARDING = {"Identity", "Switch", "Merge", "Enter", "Exit", "NextIteration"}


def upgraded(graph_def: Any) -> Sequence[Any]:
    """The nodes of `graph_def`, in today's spelling. It is not changed itself."""
    is_early = graph_def.versions.producer <= _LAST_WITHOUT_SCALAR_PLACEHOLDERS
    nodes = [_upgrade_placeholder(node, is_early) for node in graph_def.node]
    op_types = {node.op for node in nodes}
    if op_types.isdisjoint(_WITH_STRING_HANDLES) or not op_types.isdisjoint(_WITHOUT_SUCCESSOR):
        return nodes
    return _upgrade_handles([node if node.op == "Const" else copy.copy(node) for node in nodes])


def _upgrade_placeholder(node: Any, is_early: bool) -> Any:
    if node.op == "PlaceholderV2":
        node = copy.copy(node)
        node.op = "Placeholder"
    elif node.op == "Placeholder" and is_early and "shape" in node.attr and not node.attr["shape"].shape.dim:
        node = copy.copy(node)
        del node.attr["shape"]
    return node


def carriers(nodes: Iterable[Any], sources: Iterable[str]) -> Iterator[tuple[Any, str]]:
    """Each node whose first input is the first output of one of `sources`, with that source's name.

    The value may come directly or through ops that only pass it on. Those ops are yielded too.
    """
    users = defaultdict(list)
    for node in nodes:
        for edge in map(Edge.parse, node.input[: 2 if node.op.endswith("Merge") else 1]):
            users[edge.node].append((node, edge.port))
    pending: list[tuple[str, str, tuple[int, ...]]] = [(source, source, (0,)) for source in sources]
    seen = set()
    for name, source, outputs in pending:
        for user, index in users[name]:
            if index not in outputs or user.name in seen:
                continue
            seen.add(user.name)
            if forwards(user):
                pending.append((user.name, source, (0, 1) if user.op.endswith("Switch") else (0,)))
            yield user, source


def forwards(node: Any) -> bool:
    return node.op.removeprefix("Ref") in _FORWARDING


def _upgrade_handles(nodes: list[Any]) -> list[Any]:
    """Make resources of the strings that named stacks and arrays."""
    makers = []
    for node in [node for node in nodes if node.op in _WITH_STRING_HANDLES]:
        node.op = _WITH_STRING_HANDLES[node.op]
        if node.op in ("TensorArrayV3", "TensorArrayGradV3", "StackV2"):
            makers.append(node.name)
            node.attr.pop("_output_shapes", None)
        if node.op == "StackV2":
            # It takes over the control inputs, which hold the stack in its loop.
            limit = NodeDef(name=f"{node.name}/max_size", op="Const", input=node.input)
            limit.attr["dtype"].type = dtypes.int32.as_datatype_enum
            limit.attr["value"].tensor.CopyFrom(make_tensor_proto(-1, dtypes.int32))
            node.input[:] = [limit.name]
            nodes.append(limit)
    for node, _ in carriers(nodes, makers):
        if forwards(node):
            node.op = node.op.removeprefix("Ref")
            node.attr["T"].type = dtypes.resource.as_datatype_enum
    return nodes


def is_upgraded(op_type: str) -> bool:
    return op_type == "PlaceholderV2" or op_type in _WITH_STRING_HANDLES
