"""Passes that make a plan faster. They change the plan's copy of the graph, never the user's.

`EVERGRAPH_REWRITES=off` switches them all off, and a list such as `-fold,-reuse` those that it names.
"""

from __future__ import annotations

import os

from evergraph.runtime.program import Program
from evergraph.runtime.rewrites import (
    algebra,
    broadcasts,
    layers,
    loops,
    reuse,
    shapes,
    simplify,
    sums,
    updates,
)
from evergraph.runtime.rewrites.editing import Pass

PASSES: dict[str, Pass] = {
    "bypass": simplify.bypass,
    "fold": simplify.fold_constants,
    "broadcasts": broadcasts.fuse_unbroadcasts,
    "share": simplify.share_repeats,
    "shapes": shapes.compile_shape_arithmetic,
    "algebra": algebra.simplify_arithmetic,
    "sums": sums.fuse_sums,
    "totals": sums.accumulate_in_loops,
    "stacks": loops.bare_stacks,
    "transpose": loops.transpose_weights_once,
    "layers": layers.fuse_layers,
    "updates": updates.fuse_updates,
    "reuse": reuse.reuse_buffers,
}


def _enabled() -> list[Pass]:
    setting = os.environ.get("EVERGRAPH_REWRITES", "on")
    if setting in ("on", "off"):
        return list(PASSES.values()) if setting == "on" else []
    skipped = {name.strip().removeprefix("-") for name in setting.split(",")}
    if not skipped <= PASSES.keys():
        raise ValueError(
            f"EVERGRAPH_REWRITES is {setting!r}. Give on, off, or some of -{', -'.join(PASSES)}."
        )
    return [apply for name, apply in PASSES.items() if name not in skipped]


def rewrite(program: Program) -> None:
    for apply in _enabled():
        apply(program)
