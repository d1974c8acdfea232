"""A plan: one combination of fetches and feeds, prepared once and run many times."""

from __future__ import annotations

import contextlib
import functools
from collections import Counter
from collections.abc import Container, Sequence
from typing import TYPE_CHECKING, Any

import torch

from evergraph import errors
from evergraph.graph import Operation, Tensor
from evergraph.ops.core.context import Store
from evergraph.ops.core.values import CPU
from evergraph.platform.collector import collector_paused
from evergraph.runtime import compiling, timeline
from evergraph.runtime.backends.python.running import PythonPlan
from evergraph.runtime.devices import Placement
from evergraph.runtime.early_writes import Postponed, postpone_early_writes
from evergraph.runtime.loop_counters import start_counters_with_their_loops
from evergraph.runtime.ordering import order_accesses
from evergraph.runtime.program import Node, Program, prune
from evergraph.runtime.proved_shapes import keep_proved_shapes
from evergraph.runtime.rewrites import FOR_KERNELS, merge_writes, rewrite
from evergraph.runtime.unfed import explain_unfed

if TYPE_CHECKING:
    from evergraph.runtime.backends.native.speculation import Speculation


def prepare(
    fetches: Sequence[Tensor],
    targets: Sequence[Operation] = (),
    fed: Sequence[Tensor] = (),
    done: Container[Operation] = (),
    feeds_are_checked: bool = True,
) -> Program:
    """A run's program, with all that the graph leaves open settled, so that rewrites can rely on it."""
    program = prune(fetches, targets, fed, done)
    start_counters_with_their_loops(program)
    keep_proved_shapes(program, fed, feeds_are_checked)
    merge_writes(program)
    order_accesses(program)
    return program


def _advice(roots: Sequence[Operation], fed: frozenset[Tensor], node: Node) -> str:
    return explain_unfed(node.op, roots, fed) if node.type == "Placeholder" else ""


class Plan:
    """Computes `fetches` and runs `targets`, given host arrays for `fed`.

    Without a `placement`, all but the ops on a GPU's variables run on the CPU. The static shapes of `fed` are
    relied on only if `feeds_are_checked` against them. `fed_on` has a device for each: a handle's is that of
    its variable, and a value on a GPU is given as a tensor.
    """

    @collector_paused()
    def __init__(
        self,
        store: Store,
        fetches: Sequence[Tensor],
        targets: Sequence[Operation] = (),
        fed: Sequence[Tensor] = (),
        done: Container[Operation] = (),
        placement: Placement | None = None,
        feeds_are_checked: bool = False,
        fed_on: Sequence[torch.device] = (),
    ) -> None:
        self.fed, self._fed_in_order = frozenset(fed), fed
        self.roots = [*(tensor.op for tensor in fetches if tensor not in self.fed), *targets]
        self._store, self._prepare = (
            store,
            functools.partial(prepare, fetches, targets, fed, done, feeds_are_checked),
        )
        program = self._prepare()
        if placement is not None:
            placement.connect(program)
            placement = placement.for_run(fetches, targets)
        rewrite(program)
        advice = functools.partial(_advice, self.roots, self.fed)
        self._python = PythonPlan(program, store, placement, advice, fed_on=fed_on)
        self.forms = self._python.forms
        can_compile = placement is None or (placement.default_device is CPU and placement.is_local)
        self._heat = None
        if can_compile and not self._python.uses_gpu and compiling.is_on():
            self._heat = compiling.Heat(self._python.function, self._python.turns)
        self.native: Speculation | None = None
        self._postponed: Postponed | None = None

    @property
    def source(self) -> str:
        return self._python.compiled.source

    def __call__(self, *fed: Any) -> list[Any]:
        return self.run(fed)

    def run(self, fed: Sequence[Any]) -> list[Any]:
        """The fetched values in `self.forms`. They may share memory with anything."""
        return self._python.run(fed)

    def fetch(self, fed: list[Any]) -> list[Any]:
        """The fetched values as `Session.run` gives them. A plan that is fetched often is compiled."""
        if (heat := self._heat) is not None and heat.is_hot_after(fed):
            self._heat, self.native = None, self._speculate(heat)
        if (native := self.native) is not None and native.refusal is None:
            return self._natively(native, fed)
        return self._python.fetch(fed)

    def trace(self, fed: list[Any], step_stats: Any, device: str) -> list[Any]:
        """`fetch`, which also records the time of each op in `step_stats`."""
        if (native := self.native) is not None and native.refusal is None and native.executable:
            with timeline.totals(step_stats, device) as ticks:
                return self._natively(native, fed, ticks)
        with timeline.traced(self._python.compiled.blame, step_stats, device):
            return self._python.fetch(fed)

    def _natively(
        self, native: Speculation, fed: list[Any], ticks: Counter[Node | None] | None = None
    ) -> list[Any]:
        try:
            return native.fetch(fed, ticks)
        except errors.OpError as error:
            if self._postponed and error.op in self._postponed.overtaking:
                # The first error is the one to see. A closed session, for one, has no variables left.
                with contextlib.suppress(errors.OpError):
                    Plan(self._store, [], self._postponed.writes, self._fed_in_order).run(fed)
            raise

    @collector_paused()
    def _speculate(self, heat: compiling.Heat) -> Speculation | None:
        try:
            from evergraph.runtime.backends.native.speculation import Speculation
        except (ImportError, OSError) as error:
            if "llvmlite" not in str(error):
                raise
            return None
        rewrite(program := self._prepare(), without=FOR_KERNELS)
        self._postponed = postpone_early_writes(program)
        return Speculation(program, self._store, self._python.advice, heat.runs_to_observe, heat.is_forced)
