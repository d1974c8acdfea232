"""Rewriting what other versions of TensorFlow stored, into the spelling of 1.15."""

from __future__ import annotations

import copy
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from tensorboard.compat.proto.node_def_pb2 import NodeDef

from evergraph.graph import dtypes
from evergraph.graph.tensor_protos import make_tensor_proto
from evergraph.saving.importing.nodes import Edge
from evergraph.saving.importing.translations import TRANSLATIONS

# Up to this version, a placeholder's empty shape meant an unknown one.
_LAST_WITHOUT_SCALAR_PLACEHOLDERS = 21

_ARRAY_OPS = ("", "Grad", "Read", "Write", "Gather", "Scatter", "Concat", "Split", "Size", "Close")
_WITH_STRING_HANDLES = {
    **{f"TensorArray{op}{version}": f"TensorArray{op}V3" for op in _ARRAY_OPS for version in ("", "V2")},
    **{f"Stack{op}": f"Stack{op}V2" for op in ("", "Push", "Pop", "Close")},
}
_WITH_STRING_HANDLES |= {
    "TensorArrayPack": "TensorArrayGatherV3",
    "TensorArrayUnpack": "TensorArrayScatterV3",
}

_EXPERIMENTAL = (
    "MapAndBatch",
    "ParallelInterleave",
    "ParseExample",
    "GroupByWindow",
    "Unbatch",
    "IgnoreErrors",
)
# The last input that some of the successors have gained, with the value that changes nothing.
_ADDED_INPUT: dict[str, bool | bytes] = {
    "BatchDataset": False,
    "PaddedBatchDataset": False,
    "FixedLengthRecordDataset": b"",
}
_RENAMED = {
    **{f"Experimental{stage}Dataset": f"{stage}Dataset" for stage in _EXPERIMENTAL},
    **{op: f"{op}V2" for op in ("Iterator", "IteratorFromStringHandle", *_ADDED_INPUT)},
    "IteratorGetNextSync": "IteratorGetNext",
    "StatelessCase": "Case",
    "HostConst": "Const",
    "PlaceholderV2": "Placeholder",
}
MAX_BRANCHES = 1024
_INT32 = {"type": dtypes.int32.as_datatype_enum}
_FORWARDING = {"Identity", "Switch", "Merge", "Enter", "Exit", "NextIteration"}


def upgraded(graph_def: Any) -> Sequence[Any]:
    """The nodes of `graph_def`, in today's spelling. It is not changed itself."""
    is_early = graph_def.versions.producer <= _LAST_WITHOUT_SCALAR_PLACEHOLDERS
    nodes = renamed(map(_with_open_shape, graph_def.node) if is_early else graph_def.node)
    if any(node.op == "_SwitchN" for node in nodes):
        nodes = _with_two_way_switches(nodes)
    if not any(node.op in _WITH_STRING_HANDLES for node in nodes):
        return nodes
    return _upgrade_handles([node if node.op == "Const" else copy.copy(node) for node in nodes])


def _with_open_shape(node: Any) -> Any:
    if node.op == "Placeholder" and "shape" in node.attr and not node.attr["shape"].shape.dim:
        node = copy.copy(node)
        del node.attr["shape"]
    return node


def renamed(nodes: Iterable[NodeDef]) -> list[NodeDef]:
    """`nodes`, a graph's or a function's, with copies in place of those whose op has a new name."""
    found = []
    for node in nodes:
        if (old := node.op) in _RENAMED:
            node = copy.copy(node)
            node.op = _RENAMED[old]
            if old in _ADDED_INPUT and node.input:
                found.append(_constant(f"{node.name}/default", _ADDED_INPUT[old], [_after(node.input[0])]))
                node.input.insert(sum(not name.startswith("^") for name in node.input), found[-1].name)
        found.append(node)
    return found


def _after(edge: str) -> str:
    return "^" + Edge.parse(edge).node


def _constant(name: str, value: int | bytes, controls: Iterable[str]) -> NodeDef:
    """`controls` hold it in the loop or the branch of its user."""
    node = NodeDef(name=name, op="Const", input=controls)
    node.attr["value"].tensor.CopyFrom(make_tensor_proto(value))
    node.attr["dtype"].type = node.attr["value"].tensor.dtype
    return node


def _with_all_indices(node: NodeDef) -> list[NodeDef]:
    """Give a Pack or an Unpack the indices that its successor takes. Returns the nodes that compute those."""
    size, shape, zero, one, indices = (f"{node.name}/{x}" for x in ("size", "shape", "zero", "one", "range"))
    if node.op == "TensorArrayPack":
        added = [NodeDef(name=size, op="TensorArraySizeV3", input=node.input[:2])]
    else:
        added = [
            NodeDef(name=shape, op="Shape", input=node.input[1:2], attr={"T": node.attr["T"]}),
            NodeDef(
                name=size, op="Gather", input=[shape, zero], attr={"Tparams": _INT32, "Tindices": _INT32}
            ),
        ]
    node.input.insert(1, indices)
    constants = [_constant(name, value, [_after(added[0].name)]) for value, name in enumerate([zero, one])]
    return [*added, *constants, NodeDef(name=indices, op="Range", input=[zero, size, one])]


def _with_two_way_switches(nodes: list[NodeDef]) -> list[NodeDef]:
    """Freezing lowers a `Case` to `_SwitchN` nodes. Each becomes a chain, with a test for each branch."""
    tests: dict[str, NodeDef] = {}
    moved: dict[Edge, str] = {}
    found = []
    for node in nodes:
        if node.op != "_SwitchN" or len(node.input) < 2:
            found.append(node if node.op == "Const" else copy.copy(node))
            continue
        (rest, index, *controls), last = node.input, node.attr["num_outs"].i - 1
        if not 0 <= last < MAX_BRANCHES:
            raise ValueError(f"Node '{node.name}' has {last + 1} branches; the limit is {MAX_BRANCHES}")
        for branch in range(last):
            # All switches on one index share its tests, as the two sides of a conditional must.
            test, switch = f"{index.replace(':', '_')}/is_{branch}", f"{node.name}/switch_{branch}"
            tests[test + "/y"] = _constant(test + "/y", branch, [_after(index)])
            tests[test] = NodeDef(name=test, op="Equal", input=[index, test + "/y"], attr={"T": _INT32})
            found.append(
                NodeDef(name=switch, op="Switch", input=[rest, test, *controls], attr={"T": node.attr["T"]})
            )
            moved[Edge(node.name, branch)], rest = f"{switch}:1", switch
        moved[Edge(node.name, last)] = rest
    for node in (*found, *tests.values()):
        if node.op != "Const":
            node.input[:] = [moved.get(Edge.parse(edge), edge) for edge in node.input]
    return [*found, *tests.values()]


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
        if node.op in ("TensorArrayPack", "TensorArrayUnpack"):
            nodes += _with_all_indices(node)
        node.op = _WITH_STRING_HANDLES[node.op]
        if node.op in ("TensorArrayV3", "TensorArrayGradV3", "StackV2"):
            makers.append(node.name)
            node.attr.pop("_output_shapes", None)
        if node.op == "StackV2":
            nodes.append(_constant(f"{node.name}/max_size", -1, node.input))
            node.input[:] = [nodes[-1].name]
    for node, _ in carriers(nodes, makers):
        if forwards(node):
            node.op = node.op.removeprefix("Ref")
            node.attr["T"].type = dtypes.resource.as_datatype_enum
    return nodes


def is_upgraded(op_type: str) -> bool:
    """Whether importing turns the op, which 1.15 may not have, into others."""
    return any(op_type in known for known in (_RENAMED, _WITH_STRING_HANDLES, TRANSLATIONS, ["_SwitchN"]))
