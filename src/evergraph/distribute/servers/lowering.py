"""Turning a program's ops on remote state into nodes that stand for calls."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from evergraph import errors
from evergraph.distribute.servers import operations
from evergraph.distribute.servers.calls import Call, RemoteHandle
from evergraph.distribute.servers.peer import Peer
from evergraph.graph import Operation, dtypes
from evergraph.ops.core import DEFINITIONS, Cell, Effect, Memory
from evergraph.runtime.program import FENCE, REMOTE, Node, Program, Slot
from evergraph.runtime.schedule import ordering_edges

_PASSING = ("Identity", "RefIdentity", FENCE)
_ENTERING = ("Switch", "Enter")
_LAST_TURN = 1 << 62


class _Traced(NamedTuple):
    """The state behind a slot, and what a call must wait for in order to stand in the slot's place."""

    handle: RemoteHandle
    controls: list[Node]
    after: list[Node]


def _is_handle(slot: Slot) -> bool:
    return slot.dtype._is_ref_dtype or slot.dtype is dtypes.resource


def _is_write(node: Node) -> bool:
    return operations.kind_used_by(node.type) is Cell and node.writes


def _passed_on(slot: Slot, controls: list[Node]) -> Node:
    node = Node.defined("RefIdentity", slot.node.op, {}, [slot], controls)
    node.add_output(slot.dtype, slot.dims)
    return node


def _flattened(controls: Iterable[Node]) -> list[Node]:
    """Without the NoOps between them, calls that only follow each other can share a message."""
    seen, pending = dict[Node, None](), list(controls)
    while pending:
        if (node := pending.pop()) not in seen:
            seen[node] = None
            pending += node.controls if node.type == "NoOp" else ()
    return [node for node in seen if node.type != "NoOp"]


def _partial_read(node: Node) -> tuple[str, dict[str, Any]] | None:
    """The op that gives the node's result straight from a variable, so that the rest need not travel."""
    if node.type == "Shape":
        return "VariableShape", {"out_type": node.attrs["out_type"]}
    if node.type not in ("Gather", "GatherV2", "GatherNd"):
        return None
    if node.type == "GatherV2":
        axis = node.inputs[2].constant
        if axis is None or axis.ndim or axis != 0 or node.attrs["batch_dims"]:
            return None
    attrs = {"dtype": node.attrs["Tparams"], "Tindices": node.attrs["Tindices"]}
    return "ResourceGatherNd" if node.type == "GatherNd" else "ResourceGather", attrs


class Lowering:
    """A call's node has only values as inputs and outputs. Its `call` attribute names the state."""

    def __init__(
        self, handles: dict[Node, RemoteHandle], peer_of: Callable[[Operation], Peer | None]
    ) -> None:
        self._handles, self._peer_of = handles, peer_of
        self._reads: dict[tuple[Operation, frozenset[Node], frozenset[Node]], Slot] = {}
        self._readers: dict[Node, list[Node]] = defaultdict(list)
        self._writes: list[tuple[Node, RemoteHandle]] = []

    def apply(self, program: Program) -> None:
        nodes = program.nodes()
        changes = [(node, self._trace(node.inputs[0])) for node in nodes if _is_write(node)]
        self._writes = [(node, traced.handle) for node, traced in changes if traced]
        # Calls have no handles through which a write could find its readers later.
        for reader, write in ordering_edges(nodes):
            if write.overwrites:
                self._readers[write].append(reader)
        program.fetches = [self._fetched(slot) for slot in program.fetches]
        # Users come first, so that each finds the way to its variable still as it was built.
        for node in reversed(nodes):
            if not (self._lower_state_op(node) or self._lower_partial_read(node)):
                self._read_inputs(node)

    def _trace(self, slot: Slot) -> _Traced | None:
        """Follow a handle, or a value that shares a reference variable's buffer, back to remote state."""
        controls: list[Node] = []
        after: list[Node] = []
        is_ordered = False
        while (node := slot.node) not in self._handles:
            if node.type in _PASSING:
                controls += () if is_ordered else node.controls
                after += node.after
            elif node.type in _ENTERING or (_is_write(node) and _is_handle(slot)):
                # Waiting for this puts the call in its branch or loop, and after all that came earlier.
                if _is_handle(slot) and not is_ordered:
                    controls.append(node if _is_write(node) else _passed_on(slot, []))
                    is_ordered = True
            else:
                return None
            slot = node.inputs[0]
        return _Traced(self._handles[node], controls + ([] if is_ordered else node.controls), after)

    def _trace_variable(self, slot: Slot) -> _Traced | None:
        traced = None if slot.dtype is dtypes.resource else self._trace(slot)
        return traced if traced and traced.handle.is_variable else None

    def _read(self, traced: _Traced, like: Slot, blamed: Operation, controls: list[Node]) -> Slot:
        node = Node(REMOTE, blamed, {"call": traced.handle.read_call(blamed)}, effects=Effect.READS)
        node.after = traced.after
        node.controls = _flattened(traced.controls + controls)
        return node.add_output(like.dtype.base_dtype, like.dims)

    def _fetched(self, slot: Slot) -> Slot:
        if not (slot.dtype._is_ref_dtype and (traced := self._trace_variable(slot))):
            return slot
        # A fetched reference has its value at the end of the run.
        read = self._read(traced, slot, slot.node.op, [])
        read.node.after = [write for write, name in self._writes if name is traced.handle]
        return read

    def _value(self, slot: Slot, user: Node) -> Slot:
        """`slot`, or a read in its place if `user` would see a remote variable's buffer through it."""
        if not (slot.dtype._is_ref_dtype or user.controls or slot.node.type == FENCE) or not (
            traced := self._trace_variable(slot)
        ):
            return slot
        # In TensorFlow only an op on the variable's own task sees the writes that it has waited for.
        if not slot.dtype._is_ref_dtype and self._peer_of(user.op) is not traced.handle.peer:
            return slot
        # The value that it stands for keeps the read in its branch or loop.
        anchors = [_passed_on(slot, [])] if not _is_handle(slot) and _crosses_control_flow(slot) else []
        read = self._read(traced, slot, user.op, user.controls + anchors)
        return self._reads.setdefault(
            (traced.handle.op, frozenset(read.node.controls), frozenset(traced.after)), read
        )

    def _read_inputs(self, node: Node) -> None:
        if node.type not in ("Merge", FENCE) and not any(slot.dtype._is_ref_dtype for slot in node.outputs):
            node.inputs = [self._value(slot, node) for slot in node.inputs]

    def _lower_partial_read(self, node: Node) -> bool:
        if not (found := _partial_read(node)) or not (traced := self._trace_variable(node.inputs[0])):
            return False
        # With no indices to keep it in its branch or loop, a shape is asked for only outside them.
        if node.type == "Shape" and _crosses_control_flow(node.inputs[0]):
            return False
        self._become_call(node, *found, [traced], node.inputs[1:2])
        return True

    def _lower_state_op(self, node: Node) -> bool:
        if not operations.kind_used_by(node.type):
            return False
        count = sum(map(operations.is_handle, operations.known_signature(node.type).inputs))
        traces = [self._trace(slot) if _is_handle(slot) else None for slot in node.inputs[:count]]
        remote = [traced for traced in traces if traced]
        if not remote:
            node.inputs[count:] = [self._value(slot, node) for slot in node.inputs[count:]]
            return True
        if len(remote) < count or len({traced.handle.peer for traced in remote}) > 1:
            names = ", ".join(slot.node.op.name for slot in node.inputs[:count])
            message = f"Cannot colocate nodes: {node.op.name} changes {names}, which are on different tasks."
            raise errors.InvalidArgumentError(None, node.op, message)
        if node.outputs and node.outputs[0].dtype._is_ref_dtype:
            reference = node.outputs.pop()
            reference.node = _passed_on(node.inputs[0], [node])
            reference.node.outputs = [reference]
        self._become_call(node, node.type, node.attrs, remote, node.inputs[count:])
        return True

    def _become_call(
        self, node: Node, op_type: str, attrs: dict[str, Any], traces: list[_Traced], values: list[Slot]
    ) -> None:
        node.inputs = [self._value(slot, node) for slot in values]
        controls = node.controls + [control for traced in traces for control in traced.controls]
        for index, slot in enumerate(node.inputs):
            # A constant that waits for other updates would cost a round trip. The call waits in its place.
            if slot.node.type == "Const" and slot.node.controls:
                controls += slot.node.controls
                node.inputs[index] = Node.defined("Const", slot.node.op, slot.node.attrs).add_output(
                    slot.dtype, slot.dims
                )
        types = ([slot.dtype.base_dtype for slot in slots] for slots in (node.inputs, node.outputs))
        call = Call(op_type, node.op, attrs, [traced.handle for traced in traces], *types)
        node.type, node.attrs, node.controls = REMOTE, {"call": call}, _flattened(controls)
        node.effects, node.memory, node.overwrites = DEFINITIONS[op_type].effects, Memory.VIEW, ()
        node.after = [
            *node.after,
            *self._readers[node],
            *(write for traced in traces for write in traced.after),
        ]
        if DEFINITIONS[op_type].posts:
            node.turn = node.op._id - _LAST_TURN  # A run may dequeue what it enqueues.


def _crosses_control_flow(slot: Slot) -> bool:
    while slot.node.type in _PASSING:
        slot = slot.node.inputs[0]
    return slot.node.type in _ENTERING
