"""Writes that come before a run waits for its input, such as a step counter's or a moving average's.

A compiled run must wait first, since it keeps its variables locked from the first write on. Nothing orders
these writes with the wait, so they can follow it. If the wait fails, or an op between it and
the writes, they are still made.
"""

from __future__ import annotations

from typing import NamedTuple

from evergraph.graph import GraphKeys, Operation, dtypes
from evergraph.graph.walks import reachable
from evergraph.runtime.interrupts import calls_or_waits
from evergraph.runtime.program import Node, Program
from evergraph.runtime.schedule import schedule


class Postponed(NamedTuple):
    writes: list[Operation]
    # The ops that followed the writes, and now come before them all.
    overtaking: set[Operation]


def _fills_by_itself(wait: Node) -> bool:
    """A program's own thread might look for the write before it fills a queue."""
    if not wait.type.startswith("QueueDequeue"):
        return wait.type in ("IteratorGetNext", "IteratorGetNextSync")
    runners = wait.op.graph.get_collection(GraphKeys.QUEUE_RUNNERS)
    enqueues = (op for runner in runners for op in getattr(runner, "enqueue_ops", ()))
    return any(wait.op.inputs[0] in getattr(op, "inputs", ())[:1] for op in enqueues)


def _readers(op: Operation) -> list[Operation]:
    is_passed_on = op.type == "Identity" or not op.inputs
    return [reader for tensor in op.outputs for reader in tensor.consumers()] if is_passed_on else []


def _may_change_input(holder: Node, needed: set[Node]) -> bool:
    """Whether this is an iterator, the queue, or a variable or table that a dataset's function uses."""
    if not any(slot.dtype._is_ref_dtype or slot.dtype is dtypes.resource for slot in holder.outputs):
        return False
    made = (tensor.dtype for op in reachable([holder.op], _readers) for tensor in op.outputs)
    return holder in needed or "Iterator" in holder.type or dtypes.variant in made


def postpone_early_writes(program: Program) -> Postponed | None:
    nodes = program.nodes()
    if not any(node.writes for node in nodes) or not any(node.waits for node in nodes):
        return None
    order = list(schedule(nodes).all_nodes())
    waits = list(filter(calls_or_waits, order))
    early = [node for node in order[: order.index(waits[0])] if node.writes]
    needed = set(reachable(waits, Node.predecessors))
    sources = reachable(early, Node.predecessors)
    if (
        not early
        or not all(map(_fills_by_itself, waits))
        # A loop runs as a whole, so one that the wait needs cannot also follow it.
        or any(node.writes or node.after or node.type == "Enter" for node in needed)
        or any(node.op.control_flow_context is not None for node in waits)
        or any(_may_change_input(node, needed) for node in sources)
    ):
        return None
    # What the writes read moves with them, so that another thread's write is not lost during the wait.
    for node in sources:
        if node.inputs and node not in needed and (node.writes or node.op.control_flow_context is None):
            node.after = [*node.after, *waits]
    moved = list(schedule(nodes).all_nodes())
    first_write = next(place for place, node in enumerate(moved) if node.writes)
    followed = {node.op for node in order[order.index(waits[0]) :]}
    return Postponed([node.op for node in early], followed - {node.op for node in moved[first_write:]})
