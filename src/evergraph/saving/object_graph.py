"""The graph of objects that an object-based checkpoint stores, and matching it with the living objects."""

from __future__ import annotations

import collections
import dataclasses
from collections.abc import Callable, Mapping
from typing import Any

from tensorboard.compat.proto.trackable_object_graph_pb2 import TrackableObjectGraph

from evergraph import errors
from evergraph.formats.checkpoint import Reader
from evergraph.formats.checkpoint.reader import parsing
from evergraph.graph import SaveableObject, Trackable
from evergraph.saving.variable_saveables import saveables_for
from evergraph.variables import VariableV2

GRAPH_KEY = "_CHECKPOINTABLE_OBJECT_GRAPH"
_VALUE = "VARIABLE_VALUE"


def is_trackable(value: Any) -> bool:
    return isinstance(value, Trackable | VariableV2)


def _children(node: Any) -> dict[str, Any]:
    found: Mapping[Any, Any] = {}
    if isinstance(node, Trackable):
        found = node._trackable_children()
    elif isinstance(node, list):
        found = {str(index): item for index, item in enumerate(node)}
    elif isinstance(node, dict):
        found = dict(sorted(node.items(), key=lambda item: str(item[0])))
    # 1.15 does not look into tuples.
    children = {
        name: value for name, value in found.items() if is_trackable(value) or isinstance(value, list | dict)
    }
    for name, value in children.items():
        if not isinstance(name, str) and is_trackable(value):
            raise ValueError(f"Unable to save {value!r}: it is in a dict under the non-string key {name!r}.")
    return {name: value for name, value in children.items() if isinstance(name, str)}


def _slots(node: Any) -> list[tuple[Any, str, Any]]:
    return list(node._trackable_slots()) if isinstance(node, Trackable) else []


def attributes(node: Any) -> Mapping[str, Callable[..., SaveableObject]]:
    """The node's own state: for each attribute, a function from its key to its saveable."""
    if isinstance(node, VariableV2):
        return {_VALUE: lambda name: saveables_for(node, name)[0]}
    return node._gather_saveables_for_checkpoint() if isinstance(node, Trackable) else {}


def _escaped(name: str) -> str:
    return name.replace(".", "..").replace("/", ".S")


@dataclasses.dataclass
class Snapshot:
    """The objects that can be reached from a root, breadth first, and their description."""

    nodes: list[Any]
    proto: Any
    values: dict[str, tuple[Any, str]]  # The node and the attribute for each key.


def snapshot(root: Any) -> Snapshot:
    nodes, paths, numbers = [root], [""], {id(root): 0}
    proto = TrackableObjectGraph(nodes=[{}])

    def number(node: Any, path: str) -> int:
        if id(node) not in numbers:
            numbers[id(node)] = len(nodes)
            nodes.append(node)
            paths.append(path)
            proto.nodes.add()
        return numbers[id(node)]

    for index, node in enumerate(nodes):  # The list grows on the way.
        for name, child in _children(node).items():
            path = f"{paths[index]}/{_escaped(name)}" if index else _escaped(name)
            proto.nodes[index].children.add(node_id=number(child, path), local_name=name)
    for index, node in enumerate(list(nodes)):
        slots = [
            (name, numbers[id(variable)], slot)
            for variable, name, slot in _slots(node)
            if id(variable) in numbers
        ]
        for name, owner, slot in sorted(slots, key=lambda entry: entry[:2]):
            path = f"{paths[owner]}/.OPTIMIZER_SLOT/{paths[index]}/{_escaped(name)}"
            proto.nodes[index].slot_variables.add(
                original_variable_node_id=owner, slot_name=name, slot_variable_node_id=number(slot, path)
            )
    values = {}
    for node, path, described in zip(nodes, paths, proto.nodes):
        for name in attributes(node):
            key = f"{path}/.ATTRIBUTES/{_escaped(name)}"
            full_name = node._shared_name if isinstance(node, VariableV2) else ""
            described.attributes.add(name=name, full_name=full_name, checkpoint_key=key)
            values[key] = (node, name)
    return Snapshot(nodes, proto, values)


def stored_graph(reader: Reader) -> Any:
    """The checkpoint's `TrackableObjectGraph`, or None if it was written by a Saver."""
    if GRAPH_KEY not in reader.tensors:
        return None
    value = reader.read(GRAPH_KEY)
    with parsing(reader.path):
        proto = TrackableObjectGraph.FromString(
            value.item() if value.dtype.hasobject and value.size == 1 else b""
        )
    links = [child.node_id for node in proto.nodes for child in node.children]
    links += [slot.slot_variable_node_id for node in proto.nodes for slot in node.slot_variables]
    if not all(0 <= link < len(proto.nodes) for link in [0, *links]):
        raise errors.DataLossError.of(f"The object graph in {reader.path} refers to objects that it lacks.")
    return proto


def keys_by_variable_name(reader: Reader) -> dict[str, str]:
    """For an object-based checkpoint, the key of each variable by the name that it had when saved."""
    proto = stored_graph(reader)
    nodes = [] if proto is None else proto.nodes
    return {entry.full_name: entry.checkpoint_key for node in nodes for entry in node.attributes}


def _held(node: Any, name: str) -> Any:
    if isinstance(node, list):
        return node[int(name)] if name.isdecimal() and int(name) < len(node) else None
    return (node if isinstance(node, dict) else vars(node)).get(name)


def watch_vacancies(matched: Mapping[int, Any], proto: Any) -> Callable[[], bool]:
    """A quick test of whether anything has since been put where a stored object found no living one."""
    vacancies = [
        (node, child.local_name, _held(node, child.local_name))
        for number, node in matched.items()
        for child in proto.nodes[number].children
        if child.node_id not in matched
    ]
    return lambda: any(_held(node, name) is not held for node, name, held in vacancies)


def match(root: Any, proto: Any) -> dict[int, Any]:
    """The living object for each stored node, found by following the same names from the root."""
    matched, taken, pending = {0: root}, {id(root)}, collections.deque([0])

    def pair(number: int, node: Any) -> None:
        if node is not None and number not in matched and id(node) not in taken:
            matched[number] = node
            taken.add(id(node))
            pending.append(number)

    while pending:
        number = pending.popleft()
        children = _children(matched[number])
        for child in proto.nodes[number].children:
            pair(child.node_id, children.get(child.local_name))
    for number, node in list(matched.items()):
        slots = {(id(variable), name): slot for variable, name, slot in _slots(node)}
        for stored in proto.nodes[number].slot_variables:
            owner = matched.get(stored.original_variable_node_id)
            pair(stored.slot_variable_node_id, slots.get((id(owner), stored.slot_name)))
    return matched
