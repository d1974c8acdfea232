"""Running a loop of recurrent cells, and the loops for its gradients, layer by layer over whole sequences."""

from __future__ import annotations

from contextlib import suppress

from evergraph.autodiff.replay import ReversedLoop
from evergraph.runtime.program import FENCE, Node, Program, Slot
from evergraph.runtime.rewrites.dependencies import lost_edges, past_behind
from evergraph.runtime.rewrites.recurrence.counted import UNSEEN, CountedLoop, Unrecognised, expect
from evergraph.runtime.rewrites.recurrence.reversal import Reversal
from evergraph.runtime.rewrites.recurrence.sequences import Sequences
from evergraph.runtime.schedule import Frame, assign_frames


def _replacements(frame: Frame, reversals: dict[Frame, ReversedLoop]) -> dict[Frame, dict[Node, Slot]]:
    # A gradient that came from a file also pops what this loop pushes, but nothing says what it computes.
    known = {push for loop in reversals.values() for push in loop.pushes.values()}
    expect(all(push.op in known for push in frame.nodes_of("StackPushV2")))
    # A layer keeps its weights for its gradient, so they must stay as they are until that is done.
    nodes = [node for loop in (frame, *reversals) for node in loop.all_nodes()]
    expect(all(node.type != FENCE and node.effects in UNSEEN for node in nodes))
    last_write = max(node.epoch for node in nodes)
    expect(all(last_write < enter.inputs[0].expires for enter in frame.nodes_of("Enter")))
    forward = Sequences(CountedLoop(frame), for_gradients=bool(reversals))
    results = {frame: forward.results}
    for backward, loop in reversals.items():
        results[backward] = Reversal(forward, backward, loop).results
    return results


def fuse_recurrences(program: Program) -> None:
    root = Frame()
    assign_frames(program.nodes(), root)
    loops = {frame: frame.nodes_of("Enter")[0].op.control_flow_context for frame in root.children.values()}
    for frame, context in loops.items():
        reversals = {
            other: loop
            for other, loop in loops.items()
            if isinstance(loop, ReversedLoop) and loop.forward is context
        }
        with suppress(Unrecognised):
            for loop, results in _replacements(frame, reversals).items():
                enters = [node for node in loop.nodes_of("Enter") if node.inputs[0].node.type != "StackV2"]
                for exit, result in results.items():
                    exit.turn_into("Identity", [result], lost_edges(enters, past_behind([result])))
