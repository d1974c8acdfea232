"""A hot plan: observed on the Python back end, compiled for what was seen, and again if that changes."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch

from evergraph.graph import dtypes
from evergraph.graph.walks import reachable
from evergraph.ops.core.context import Store
from evergraph.ops.core.values import Form, natural_form
from evergraph.platform.collector import collector_paused
from evergraph.runtime import ir
from evergraph.runtime.backends.native.builder import NO_DENSITIES, Learned, Unsupported
from evergraph.runtime.backends.native.control import lower
from evergraph.runtime.backends.native.executable import Executable
from evergraph.runtime.backends.native.kernels import KernelError
from evergraph.runtime.backends.native.llvm import library
from evergraph.runtime.backends.native.observations import Observations
from evergraph.runtime.backends.native.routines.conventions import NO_MEMORY
from evergraph.runtime.backends.native.runs import Run
from evergraph.runtime.backends.python.running import PythonPlan
from evergraph.runtime.blame import blamed
from evergraph.runtime.interrupts import calls_or_waits
from evergraph.runtime.program import FEED, Node, Program

# Products may fill up one after another, all through a training. They must not use up the last compilations.
_MOST_COMPILATIONS, _MOST_WITH_DENSITIES = 8, 5
# A miss costs about as much as this many native runs gain. The plan is given up once its credit is spent.
_MISS_COST, _MOST_CREDIT = 4, 64
# A call of a Python kernel from native code loses about what this many lowered ops gain.
_CALL_COST = 2


def _is_variables(node: Node) -> bool:
    is_fed_handle = node.type == FEED and node.outputs[0].dtype is dtypes.resource
    return is_fed_handle or node.type in ("VariableV2", "Variable", "VarHandleOp")


def _refusal(function: ir.Function) -> str | None:
    """What would keep a run from being taken back. During a wait, others may change variables."""
    if any(node.writes or calls_or_waits(node) for node in ir.calls_in(ir.loops_in(function.body))):
        return "a write, a wait or a Python function in a loop"
    nodes = list(ir.calls_in(function.body))
    if any(node.type in ("TemporaryVariable", "DestroyTemporaryVariable") for node in nodes):
        return "a variable that lasts for one run"
    waits = list(filter(calls_or_waits, nodes))
    if any(natural_form(slot.dtype) is Form.OBJECT for node in waits if node.waits for slot in node.outputs):
        return "a critical section"
    before = nodes[: nodes.index(waits[-1])] if waits else []
    if any(node.writes for node in before):
        return "a wait or a Python function after a write"
    if any(map(_is_variables, reachable(waits, Node.predecessors))):
        return "a wait or a Python function that depends on a variable"
    return None


class Speculation:
    """With `is_forced`, even the first results come from native code, whether or not that pays."""

    def __init__(
        self,
        program: Program,
        store: Store,
        advice: Callable[[Node], str],
        observed_runs: int,
        is_forced: bool,
    ) -> None:
        self._store, self._is_forced, self._runs_to_observe = store, is_forced, observed_runs
        self._observations = Observations(store)
        self._python = PythonPlan(program, store, None, advice, self._observations)
        self._lessons: set[object] = set()
        self.compilations, self.misses, self._credit = 0, 0, _MOST_CREDIT
        self._lock = threading.Lock()
        self.executable: Executable | None = None
        # Why the plan stays on the Python back end, once it does.
        self.refusal = _refusal(self._python.function)

    def _built(self) -> Executable:
        machine = library.host_library()
        lowered = lower(self._python.function, self._observations, self._store, machine.target, self._lessons)
        if lowered.tracer.called * _CALL_COST > lowered.tracer.lowered and not self._is_forced:
            raise Unsupported("too few ops that can be compiled")
        try:
            return Executable(lowered, machine)
        except Learned as learned:
            self._lessons.update(learned.args)
        return self._built()

    @collector_paused()
    def _compile(self) -> None:
        if self.compilations >= _MOST_WITH_DENSITIES:
            self._lessons.add(NO_DENSITIES)
        try:
            self.executable = self._built()
        except (Unsupported, OSError) as error:  # The system may forbid executable memory.
            self.executable, self.refusal = None, str(error)
        self.compilations += 1

    def _learn(self, compilations: int, cost: int = 0) -> None:
        """After an observed run, which began when the plan had been compiled so many times."""
        with self._lock:
            # Threads that miss together count as one.
            if self.compilations != compilations or self.refusal:
                return
            if self._runs_to_observe <= 0 and compilations < _MOST_COMPILATIONS:
                self._compile()
            self._credit -= cost
            if self._credit < 0:
                self.refusal = "guesses that keep turning out wrong"

    def _observed(self, fed: Sequence[Any], run: Run, is_rehearsal: bool = False) -> list[Any]:
        current = self._observations.current
        outer = vars(current).copy()
        current.run, current.is_rehearsal = run, is_rehearsal
        try:
            self._observations.start(self._python.function.feeds, fed)
            results = self._python.fetch(fed)
        finally:
            vars(current).clear()
            vars(current).update(outer)
        self._runs_to_observe -= 1
        if is_rehearsal:
            run.take_back()
        return results

    def _with_kernels(self, executable: Executable, fed: list[Any], run: Run, ticks: Any) -> list[Any] | int:
        current = self._observations.current
        outer, current.run = getattr(current, "run", None), run
        try:
            with torch._C._InferenceMode(True), np.errstate(all="ignore"):
                return executable.run(fed, run, ticks)
        finally:
            current.run = outer  # type: ignore[assignment]

    def fetch(self, fed: list[Any], ticks: Counter[Node | None] | None = None) -> list[Any]:
        run, compilations = Run(), self.compilations
        if (executable := self.executable) is None:
            observed = self._observed(fed, run, is_rehearsal=self._is_forced)
            self._learn(compilations)
            if not self._is_forced:
                return observed
            compilations = self.compilations
            if (executable := self.executable) is None:
                return self._observed(fed, run)
        torch.set_flush_denormal(True)
        try:
            if executable.calls_kernels:
                results = self._with_kernels(executable, fed, run, ticks)
            else:
                results = executable.run(fed, run, ticks)
            if type(results) is list:
                self._credit += self._credit < _MOST_CREDIT
                self._python.end_run()
                return results
            status, node, lesson = executable.stop(results)  # type: ignore[arg-type]
            if status == NO_MEMORY and node and run.has_locked:
                raise KernelError(node, MemoryError("Out of memory when allocating the op's result"))
            run.take_back()
        except KernelError as failure:
            self._python.end_run()
            node, error = failure.args
            raise blamed(error, node, self._python.advice(node)) from None
        except BaseException:
            self._python.end_run()
            raise
        finally:
            torch.set_flush_denormal(False)
            run.unlock()
        self.misses += 1
        with self._lock:  # Another thread may be going through the lessons.
            self._lessons.update([lesson] if lesson else [])
        results = self._observed(fed, run)
        self._learn(compilations, _MISS_COST)
        return results
