"""Passes that make a plan faster. They change the plan's copy of the graph, never the user's.

`EVERGRAPH_REWRITES=off` switches them all off, and a list such as `-fold,-reuse` those that it names.
"""

from __future__ import annotations

import os
from collections.abc import Iterable

from evergraph.platform.switches import WORDS
from evergraph.runtime.program import Program
from evergraph.runtime.rewrites import (
    algebra,
    assignments,
    broadcasts,
    factoring,
    histories,
    layers,
    loops,
    pooling,
    reshapes,
    reuse,
    shapes,
    simplify,
    sparse_adam,
    sums,
    updates,
)
from evergraph.runtime.rewrites.dependencies import mark_pasts
from evergraph.runtime.rewrites.editing import Pass
from evergraph.runtime.schedule import ASSIGNMENTS
from evergraph.runtime.verifier import Verifier, is_verifying

# In order, each with the op types without which it has nothing to do; none means any program.
PASSES: dict[str, tuple[Pass, set[str]]] = {
    "bypass": (simplify.bypass, set()),
    "fold": (simplify.fold_constants, set()),
    "extents": (reshapes.settle_shapes, {"Shape", "ShapeN", "BroadcastGradientArgs", "Tile"}),
    "histories": (histories.drop_unread_stacks, {"StackV2"}),
    "broadcasts": (broadcasts.fuse_unbroadcasts, {"BroadcastGradientArgs"}),
    "share": (simplify.share_repeats, set()),
    "factor": (factoring.factor_sums, {"AddN"}),
    "shapes": (shapes.compile_shape_arithmetic, {"Shape", "Size"}),
    "algebra": (algebra.simplify_arithmetic, set(algebra.RULES)),
    "sums": (sums.fuse_sums, {"AddN", "AccumulateNV2"}),
    "totals": (sums.accumulate_in_loops, {"Enter"}),
    "transpose": (loops.transpose_weights_once, {"Enter"}),
    "append": (loops.append_in_place, {"Enter"}),
    "layers": (layers.fuse_layers, {"MatMul", "Conv2D"}),
    "dense": (layers.fuse_reshapes, {"MatMul"}),
    "winners": (pooling.keep_winners, {"MaxPoolGrad"}),
    "updates": (updates.fuse_updates, updates.TYPES),
    "stacks": (loops.bare_stacks, {"StackV2"}),
    "reuse": (reuse.reuse_buffers, set()),
    "assignments": (assignments.spare_copies, ASSIGNMENTS),
}
# They make kernels for the Python back end, which the compiler could not see into.
FOR_KERNELS = PASSES.keys() - {"bypass", "fold", "extents", "histories", "share"}
# Settings that name these are still valid.
_RETIRED = {"arrays", "formulas", "recurrences"}


def _skipped() -> set[str]:
    setting = os.environ.get("EVERGRAPH_REWRITES", "").strip().lower() or "on"
    if setting in WORDS:
        return set() if WORDS[setting] else set(PASSES)
    skipped = {name.strip().removeprefix("-") for name in setting.split(",")}
    if not skipped <= PASSES.keys() | _RETIRED:
        raise ValueError(
            f"EVERGRAPH_REWRITES is {setting!r}. Give on, off, or some of -{', -'.join(PASSES)}."
        )
    return skipped


def all_are_skipped() -> bool:
    return _skipped() >= PASSES.keys()


def merge_writes(program: Program) -> None:
    """The part of `updates` that must come before the order of reads and writes is settled."""
    if "updates" not in _skipped():
        sparse_adam.fuse_sparse_adam(program)


def rewrite(program: Program, without: Iterable[str] = ()) -> None:
    skipped, nodes = _skipped().union(without), program.nodes()
    present = {node.type for node in nodes}
    mark_pasts(nodes)
    verifier = Verifier(program) if is_verifying() else None
    for name, (apply, needs) in PASSES.items():
        if name not in skipped and (not needs or needs & present):
            apply(program)
            if verifier:
                verifier.check(after=name)
