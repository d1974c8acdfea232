"""Writes that come before a run waits for its input, such as a step counter's or a moving average's.

A compiled run must wait first, since it keeps its variables locked from the first write on. Nothing orders
these writes with the wait, so they can follow it. If the wait fails, they are still made.
"""

from __future__ import annotations

from typing import NamedTuple

from evergraph.graph import GraphKeys, Operation
from evergraph.graph.walks import reachable
from evergraph.runtime.interrupts import calls_or_waits
from evergraph.runtime.program import Node, Program
from evergraph.runtime.schedule import schedule


class Postponed(NamedTuple):
    writes: list[Operation]
    waits: list[Operation]


def _fills_by_itself(wait: Node) -> bool:
    """A program's own thread might look for the write before it fills a queue."""
    if not wait.type.startswith("QueueDequeue"):
        return wait.type in ("IteratorGetNext", "IteratorGetNextSync")
    runners = wait.op.graph.get_collection(GraphKeys.QUEUE_RUNNERS)
    enqueues = (op for runner in runners for op in getattr(runner, "enqueue_ops", ()))
    return any(wait.op.inputs[0] in getattr(op, "inputs", ())[:1] for op in enqueues)


def postpone_early_writes(program: Program) -> Postponed | None:
    nodes = program.nodes()
    if not any(node.writes for node in nodes) or not any(node.waits for node in nodes):
        return None
    order = list(schedule(nodes).all_nodes())
    waits = list(filter(calls_or_waits, order))
    early = [node for node in order[: order.index(waits[0])] if node.writes]
    needed = set(reachable(waits, Node.predecessors))
    moved = [node for node in reachable(early, Node.predecessors) if node.inputs and node not in needed]
    if (
        not early
        or not all(map(_fills_by_itself, waits))
        or any(node.writes or node.after for node in needed)
    ):
        return None
    if any(node.op.control_flow_context is not None for node in waits):
        return None
    # What the writes read moves with them, so that another thread's write is not lost during the wait.
    for node in moved:
        if node.writes or node.op.control_flow_context is None:
            node.after = [*node.after, *waits]
    return Postponed([node.op for node in early], [node.op for node in waits])
