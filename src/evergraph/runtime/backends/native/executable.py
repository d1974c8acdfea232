"""A compiled plan: the machine's tables, and the call that runs them."""

from __future__ import annotations

import bisect
import ctypes
import itertools
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from evergraph.runtime.backends.native.assembly import Label, assemble
from evergraph.runtime.backends.native.builder import NO_RISKS_AFTER_WRITES, Learned, Unsupported
from evergraph.runtime.backends.native.control import Lowered, work_of
from evergraph.runtime.backends.native.fusion import drop_unused, fuse
from evergraph.runtime.backends.native.llvm.function import Routine, routine
from evergraph.runtime.backends.native.llvm.library import Library
from evergraph.runtime.backends.native.routines import machine
from evergraph.runtime.backends.native.runs import Run
from evergraph.runtime.fetching import delivery
from evergraph.runtime.program import Node

_ENTRY = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.py_object)
# The bytes of variables that any plan may copy in each run, in case it has to take its writes back.
_FREE_COPIES = 1 << 20


def _words(numbers: Any) -> np.ndarray:
    return np.array([number % (1 << 64) for number in numbers], np.uint64)


def _as_scalar(array: np.ndarray) -> Any:
    return array[()]


class Executable:
    def __init__(self, lowered: Lowered, library: Library) -> None:
        steps, tracer = lowered.steps, lowered.tracer
        fuse(steps, drop_unused(steps))
        if tracer.variables.finish(steps) > _FREE_COPIES + work_of(steps):
            if NO_RISKS_AFTER_WRITES not in tracer.b.lessons:
                raise Learned(NO_RISKS_AFTER_WRITES)
            raise Unsupported("a large write before an op that may fail")
        assembly = assemble(steps, library.target)
        called = [instruction.routine for instruction in assembly.instructions]
        self.routines = {*called, *(each for each in assembly.registers if isinstance(each, Routine))}
        addresses = library.addresses([routine(machine.execute), *called, *self.routines])
        rows = [
            (addresses[each.routine], len(each.registers), *each.registers) for each in assembly.instructions
        ]
        code, owners = np.fromiter(itertools.chain(*rows), np.int64), _words(assembly.owners)
        registers = _words(
            addresses[each] if isinstance(each, Routine) else each.place if isinstance(each, Label) else each
            for each in assembly.registers
        )
        longest = max(map(len, rows)) + 1
        self._header = _words(
            [
                code.ctypes.data,
                registers.ctypes.data,
                len(registers),
                longest,
                owners.ctypes.data,
                len(owners),
                0,
            ]
        )
        self._header_address, self._code_length = self._header.ctypes.data, len(code)
        self._kept = code, registers, owners, tracer.b.kept
        self._entry = _ENTRY(addresses[routine(machine.execute)])
        self._places = list(itertools.accumulate(map(len, rows), initial=0))
        self._nodes = [each.step.node if each.step else None for each in assembly.instructions]
        self._lessons = [getattr(each.step, "lesson", None) for each in assembly.instructions]
        self.instructions = called
        self.calls_kernels = bool(tracer.called)
        self._deliveries: list[tuple[int, Callable[[Any], Any]]] = [
            (index, _as_scalar if isinstance(result, int) else delivery(result))
            for index, result in enumerate(lowered.results)
            if result == 0 or not isinstance(result, int)
        ]

    def run(self, fed: list[Any], run: Run, ticks: Counter[Node | None] | None = None) -> list[Any] | int:
        """The fetched values, or a number for `stop`. `ticks` gets the time of each op, in some unit."""
        if ticks is None:
            given = self._entry(self._header_address, fed, run)
        else:
            header, counts = self._header.copy(), np.zeros(self._code_length, np.int64)
            header[machine.TICKS] = counts.ctypes.data
            given = self._entry(header.ctypes.data, fed, run)
            self.latest_ticks = counts[self._places[:-1]]
            for node, count in zip(self._nodes, self.latest_ticks.tolist()):
                ticks[node] += count
        if type(given) is int:
            return given
        results = [*given[1:]]
        for index, deliver in self._deliveries:
            results[index] = deliver(results[index])
        return results

    def stop(self, result: int) -> tuple[int, Node | None, object]:
        """The status with which a run stopped, the op at which it did, and what that teaches."""
        place, status = machine.where_it_stopped(result)
        index = bisect.bisect_left(self._places, place)
        return status, self._nodes[index], self._lessons[index]
