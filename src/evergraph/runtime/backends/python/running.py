"""Running a program as generated Python, and turning a kernel's failure into TensorFlow's error."""

from __future__ import annotations

import itertools
import traceback
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch

from evergraph.ops.core import Effect
from evergraph.ops.core.context import Store
from evergraph.ops.core.known import KERNEL_FAILURES
from evergraph.ops.core.transfers import holding_mps
from evergraph.ops.core.values import CPU, fed_form, natural_form
from evergraph.platform.quiet_numpy import quietly
from evergraph.runtime.backends.python.emit import Emitter, Observer
from evergraph.runtime.blame import blamed
from evergraph.runtime.devices import Placement
from evergraph.runtime.fetching import delivery
from evergraph.runtime.hot_kernels import compiled_when_hot
from evergraph.runtime.interrupts import Hold
from evergraph.runtime.ir import structured
from evergraph.runtime.program import CONTROL_FLOW, Node, Program
from evergraph.runtime.verifier import CheckedKernels, check_form, is_verifying
from evergraph.runtime.waiting import overlap_waits

_FEW_KERNELS = 16
_KEEP_NOTHING = Effect.HOLDS | Effect.READS


def _is_light(program: Program) -> bool:
    """Whether it has a few kernels at most, none of which keeps anything or calls the user's code."""
    if program.targets:
        return False
    nodes = program.nodes()
    kernels = [node for node in nodes if node.inputs and node.type not in ("Identity", "ReadVariableOp")]
    return len(kernels) <= _FEW_KERNELS and all(
        node.effects in _KEEP_NOTHING and node.type not in CONTROL_FLOW for node in nodes
    )


class PythonPlan:
    """`advice` gives what to add to the error of an op."""

    def __init__(
        self,
        program: Program,
        store: Store,
        placement: Placement | None,
        advice: Callable[[Node], str],
        observer: Observer | None = None,
        fed_on: Sequence[torch.device] = (),
    ) -> None:
        self.advice, self._posted = advice, overlap_waits(program, store)
        self.function = structured(program)
        if is_verifying():
            check_form(self.function)
        observer = observer or (CheckedKernels() if is_verifying() else None)
        emitter = Emitter(store, placement, observer, compiled_when_hot)
        forms = [
            fed_form(x.dtype) if device is CPU else natural_form(x.dtype)
            for x, device in zip(program.feeds, fed_on or itertools.repeat(CPU))
        ]
        self.compiled, self.forms = emitter.compile(self.function, forms, fed_on)
        self._function, self._holds, self.turns = self.compiled.function, self.compiled.holds, emitter.turns
        self.uses_gpu = bool(emitter.gpu_types)
        if "mps" in emitter.gpu_types:
            self._function = holding_mps(self._function)
        # Entering the usual modes would take longer than a light plan's kernels gain by them.
        self._is_light = _is_light(program)
        counts = Counter(program.fetches)
        # A fetch needs no copy if the run makes its buffer and no other fetch has it.
        fresh = [slot.node.allocates and counts[slot] == 1 for slot in program.fetches]
        self._deliveries = list(enumerate(map(delivery, self.forms, fresh)))

    def fetch(self, fed: Sequence[Any]) -> list[Any]:
        results = self.run(fed)
        for index, deliver in self._deliveries:
            results[index] = deliver(results[index])
        return results

    def run(self, fed: Sequence[Any]) -> list[Any]:
        # TensorFlow flushes denormals, but the user's own NumPy code must not.
        torch.set_flush_denormal(True)
        hold = Hold() if self._holds else None
        try:
            if self._is_light:
                return quietly(self._function, *fed)
            with torch._C._InferenceMode(True), np.errstate(all="ignore"):
                return self._function(*fed) if hold is None else self._function(hold, *fed)
        except BaseException as error:
            self._drop_values(error)
            node = self._failing_node(error)
            if node is None or not isinstance(error, (*KERNEL_FAILURES, MemoryError)):
                raise
            raise blamed(error, node, self.advice(node)) from None
        finally:
            torch.set_flush_denormal(False)
            self.end_run()
            if hold is not None:
                hold.end()

    def end_run(self) -> None:
        """Withdraw what this thread's run has handed to queues and not waited for."""
        if self._posted is not None:
            self._posted.withdraw()

    def _drop_values(self, error: BaseException) -> None:
        """The program may keep the error, whose frames would keep the run's memory and its mutexes."""
        for frame, _ in traceback.walk_tb(error.__traceback__):
            if frame.f_code in self.compiled.blame:
                frame.clear()

    def _failing_node(self, error: BaseException) -> Node | None:
        node, blame = None, self.compiled.blame
        for frame, line in traceback.walk_tb(error.__traceback__):
            node = blame[frame.f_code][line - 1] if frame.f_code in blame else node
        return node
