"""Reading `NodeDef` messages: their edges, their order and their attributes."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from typing import Any, NamedTuple

from evergraph.graph.apply import check_attribute
from evergraph.graph.attribute_protos import read_attribute
from evergraph.graph.limits import MAX_OUTPUTS
from evergraph.graph.naming import OP_NAME
from evergraph.graph.signatures import REQUIRED
from evergraph.ops.control_flow.contexts import MERGES, with_ref_form
from evergraph.saving.importing.later import is_unused, signature_for

CONTROL = -1


class Edge(NamedTuple):
    """Where an input comes from. `port` counts within `argument`, which only functions' nodes name."""

    node: str
    port: int
    argument: str = ""

    @classmethod
    def parse(cls, text: str) -> Edge:
        if text.startswith("^"):
            return cls(text[1:], CONTROL)
        node, *rest = text.split(":")
        index = int(rest.pop()) if rest and rest[-1].isdecimal() else 0
        return cls(node, index, ":".join(rest))

    def __str__(self) -> str:
        return f"^{self.node}" if self.port == CONTROL else f"{self.node}:{self.port}"


def by_name(nodes: Iterable[Any]) -> dict[str, Any]:
    named = {}
    for node in nodes:
        if not OP_NAME.match(node.name.lstrip("_")):
            raise ValueError(f"Node {node.name!r}: Node name contains invalid characters")
        if node.name in named:
            raise ValueError(f"Node '{node.name}' is not unique")
        named[node.name] = node
    return named


def is_back_edge(nodes: Mapping[str, Any], node: Any, edge: Edge) -> bool:
    """Whether `edge` brings a loop variable's next value to `node`."""
    if node.op not in MERGES or edge.port == CONTROL or edge.node not in nodes:
        return False
    return nodes[edge.node].op in with_ref_form("NextIteration")


def in_order(nodes: Mapping[str, Any], edges: Mapping[str, list[Edge]], given: Container[Edge]) -> list[Any]:
    """Each node after its inputs, apart from back edges and `given` ones, and otherwise as stored."""
    stored = list(nodes.values())
    users: dict[str, list[int]] = defaultdict(list)
    waiting = [0] * len(stored)
    for position, node in enumerate(stored):
        for edge in edges[node.name]:
            if edge in given or is_back_edge(nodes, node, edge):
                continue
            if edge.node not in nodes:
                raise ValueError(f"Node '{node.name}': Unknown input node '{edge}'")
            users[edge.node].append(position)
            waiting[position] += 1
    ready = [position for position, count in enumerate(waiting) if not count]
    ordered = []
    while ready:
        ordered.append(stored[heapq.heappop(ready)])
        for position in users[ordered[-1].name]:
            waiting[position] -= 1
            if not waiting[position]:
                heapq.heappush(ready, position)
    if stuck := [node.name for node, count in zip(stored, waiting) if count]:
        raise ValueError(f"{len(stuck)} nodes in a cycle or behind one, such as '{stuck[0]}'")
    return ordered


def read_attributes(node: Any, producer_op: Any = None) -> dict[str, Any]:
    """A node's plain attributes, with defaults for those that its writer did not know or left out.

    `producer_op` is the writer's `OpDef`. An attribute newer than 1.15 is dropped if it has its default, by
    that or by TensorFlow 2's own signature.
    """
    signature = signature_for(node)
    known = signature.attrs if signature else {}
    attrs = {}
    for name, stored in node.attr.items():
        if signature and name not in known and not name.startswith("_"):
            newer = producer_op.attr if producer_op else ()
            if is_unused(node, name) or any(x.name == name and x.default_value == stored for x in newer):
                continue
            raise ValueError(
                f"NodeDef mentions attr '{name}' not in Op {node.op} as TensorFlow 1.15 has it. evergraph "
                "drops a later attribute only if it is known to have its default value."
            )
        try:
            attrs[name] = read_attribute(stored, known[name].kind if name in known else None)
            if signature and name in known:
                check_attribute(signature, known[name], attrs[name], name)
        except (TypeError, ValueError) as error:
            raise ValueError(f"{str(error).rstrip('.')}, in attr '{name}'") from None
    for name, attribute in known.items():
        if attrs.setdefault(name, attribute.default) is REQUIRED:
            raise ValueError(f"NodeDef missing attr '{name}' from Op {node.op}")
    if node.op == "Const" and node.attr["value"].tensor.dtype != node.attr["dtype"].type:
        raise ValueError(f"Type mismatch between the value and the dtype ({attrs['dtype'].name})")
    if signature and sum(output.count_in(attrs) for output in signature.outputs) > MAX_OUTPUTS:
        raise ValueError(f"It declares more than {MAX_OUTPUTS} outputs")
    return attrs
