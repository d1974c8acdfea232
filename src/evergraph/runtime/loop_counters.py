"""The counter that a gradient adds to a loop, in graphs that TensorFlow built."""

from __future__ import annotations

from evergraph.runtime.program import Node, Program


def start_counters_with_their_loops(program: Program) -> None:
    """Under `control_dependencies`, 1.15 makes the counter wait, even for the result of its own loop.

    It gets away with that for `parallel_iterations` turns. The reversed loop has the same dependencies, so
    the counter can do without.
    """
    nodes = program.nodes()
    for enter in (node for node in nodes if node.type == "Enter"):
        if (start := enter.inputs[0].node).controls and "f_count" in start.op.name:
            _release(start, enter.attrs["frame_name"], nodes)


def _release(start: Node, frame: str, nodes: list[Node]) -> None:
    entries = [node for node in nodes if node.type == "Enter" and node.attrs["frame_name"] == frame]
    later = set(entries)
    for node in nodes:
        if not later.isdisjoint(node.predecessors()):
            later.add(node)
    if start not in later:
        return
    # Inside a conditional, the counter must still be dead when its loop is.
    entered = entries[0].inputs[0]
    start.controls = [Node.defined("Identity", start.op, {}, [entered])]
    start.controls[0].add_output(entered.dtype, entered.dims)
    # The counter's addition waits too, for an Identity of each dependency.
    circular = {entry.outputs[0] for entry in entries if entry.inputs[0].node in later}
    for node in nodes:
        node.controls = [
            each for each in node.controls if circular.isdisjoint(each.inputs) or each.type != "Identity"
        ]
