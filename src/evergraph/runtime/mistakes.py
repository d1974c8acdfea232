"""Warnings for mistakes that raise no error. They are judged from the plans that a session makes."""

from __future__ import annotations

import warnings
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import Any

from evergraph.errors import MistakeWarning
from evergraph.graph import Graph, GraphKeys, Operation, Origin, Tensor, user_line
from evergraph.graph.walks import predecessors, reachable
from evergraph.ops.core import DEFINITIONS
from evergraph.runtime.unfed import needed_ops

# The training steps that may pass before the updates, which can come in a call of their own. A program
# that has looked the collection up probably has a use for it.
_STEPS_WITHOUT_UPDATES = 2
_STEPS_AFTER_LOOKUP = 100
_MOST_REPEATS = 20
# Many programs make one op in each epoch, to set the learning rate, and that does no harm.
_MOST_RUNS_BETWEEN = 10
_STATISTICS = {"Mean", "FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3"}
_VARIABLES = {"Variable", "VariableV2", "VarHandleOp"}
_VARIABLES_AND_READS = {*_VARIABLES, "Identity"}


def _optimizes(op: Operation) -> bool:
    return op.type in DEFINITIONS and DEFINITIONS[op.type].optimizes


class _Warned(set[type]):
    """The watches that have spoken about one graph, in any session."""


def _warn_once(watch: object, graph: Graph, message: str, where: Origin) -> None:
    if type(watch) not in (warned := graph.extension(_Warned)):
        warned.add(type(watch))
        warnings.warn_explicit(message, MistakeWarning, where.file, where.line)


def _ops_in(graph: Graph, key: str) -> list[Operation]:
    items = graph.get_collection_ref(key) if key in graph.collections else []
    return [op for item in items if isinstance(op := getattr(item, "op", item), Operation)]


class UpdateWatch:
    """Notices training in a session that runs nothing from `UPDATE_OPS`.

    Running any one of them settles it, since GANs and towers leave out the others on purpose.
    """

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._is_settled = False
        self._steps = 0

    def planned(self, roots: Sequence[Operation], fed: Collection[Tensor]) -> Callable[[], bool] | None:
        """For a suspect plan, a function to call at each run until it returns True."""
        if self._is_settled or not (updates := _ops_in(self._graph, GraphKeys.UPDATE_OPS)):
            return None
        needed = needed_ops(roots, fed)
        self._is_settled = any(update in needed for update in updates)
        train_ops = _ops_in(self._graph, GraphKeys.TRAIN_OP)
        if self._is_settled or not any(_optimizes(op) or op in train_ops for op in needed):
            return None
        # Another optimizer's step has them, and its turn may come late.
        if not needed_ops(train_ops, ()).keys().isdisjoint(updates):
            return None
        skipped = next((update for update in updates if _belongs_to(update, needed)), None)
        return None if skipped is None else lambda: self._count_step(skipped)

    def _count_step(self, skipped: Operation) -> bool:
        self._steps += 1
        was_looked_up = GraphKeys.UPDATE_OPS in self._graph.looked_up
        patience = _STEPS_AFTER_LOOKUP if was_looked_up else _STEPS_WITHOUT_UPDATES
        if not self._is_settled and self._steps >= patience:
            self._is_settled = True
            message = (
                f"This session trains, but has run nothing from UPDATE_OPS, such as '{skipped.name}', "
                f"made at {skipped.origin}. Batch normalization's moving averages then keep their initial "
                "values, and results with training=False are wrong. Make the training op inside "
                "`with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):`."
            )
            _warn_once(self, self._graph, message, user_line())
        return self._is_settled


def _belongs_to(update: Operation, needed: Collection[Operation]) -> bool:
    """Whether an update is about what a plan computes, and not about some other tower."""
    sources = reachable([update], lambda op: () if op.type in _STATISTICS else (t.op for t in op.inputs))
    statistics = [op for op in sources if op.type in _STATISTICS]
    return any(op in needed for op in statistics or sources)


class GrowthWatch:
    """Notices a line that adds the same ops again and again, between runs."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._streaks: dict[Any, tuple[int, int]] = {}  # each with its length and its last run
        self.runs = 0  # counted by the session

    def grew(self, added: Sequence[Operation]) -> None:
        """Take note of the ops that were made since the last plan."""
        new = set(added)
        work: dict[Origin, set[Any]] = defaultdict(set)
        for op in added:
            # A loop that assigns each variable once does new work in every turn, and ends.
            older = (each for each in predecessors(op) if each not in new)
            work[op.origin].add(op.type)
            work[op.origin].update(
                each if each.type in _VARIABLES_AND_READS else each.origin for each in older
            )
        uses_old_variables = any(isinstance(each, Operation) for done in work.values() for each in done)
        if any(op.type in _VARIABLES for op in added) and not uses_old_variables:
            return  # Another model, as in a search over settings.
        # As a whole, since such a loop may also make a constant on a line of its own.
        key = frozenset((origin, frozenset(done)) for origin, done in work.items())
        length, last_run = self._streaks.get(key, (0, 0))
        length = length + 1 if self.runs - last_run <= _MOST_RUNS_BETWEEN else 1
        self._streaks[key] = length, self.runs
        if length == _MOST_REPEATS:
            last = added[-1]
            message = (
                f"The graph grows inside a loop: {last.origin} has added ops before each of {_MOST_REPEATS} "
                f"runs, most recently '{last.name}'. They are never freed, and each run is planned anew. "
                "Build them once, before the loop, and feed what changes. After graph.finalize(), any "
                "line that adds an op raises an error."
            )
            _warn_once(self, self._graph, message, last.origin)
