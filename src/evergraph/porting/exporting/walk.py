"""Going through a plan's instructions while `torch.export` records.

What is known is computed at once, and loops are unrolled. Where a predicate depends on a tensor's values,
both branches are computed, or every turn up to the loop's fixed limit, and `torch.where` picks the results.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np
import torch
from torch.utils._python_dispatch import _disable_current_modes

from evergraph import errors
from evergraph.graph import DType
from evergraph.ops.core import Cell, Effect, KernelContext, Value
from evergraph.ops.core.binding import bind
from evergraph.ops.core.context import Store
from evergraph.ops.core.known import evaluate, is_pure
from evergraph.ops.core.values import HOST_FORMS
from evergraph.porting.computation import Computation
from evergraph.porting.draws import happens_once
from evergraph.porting.exporting.arrays import ARRAY_OPS
from evergraph.porting.exporting.kernels import KERNELS
from evergraph.porting.exporting.open_sizes import MEASURES, measured, on_open_sizes
from evergraph.porting.exporting.values import Step, as_tensor, is_known
from evergraph.porting.plans import cell_of
from evergraph.runtime.ir import Call, Choice, Either, Forward, Guard, Instruction, Loop, Test, structured
from evergraph.runtime.plan import prepare
from evergraph.runtime.program import FENCE, Node, Slot

MAX_TURNS = 10_000

# Whether something runs: for sure, surely not, or as a recorded scalar says.
Truth: TypeAlias = bool | torch.Tensor


def _both(a: Truth, b: Truth) -> Truth:
    if a is False or b is False:
        return False
    return b if a is True else a if b is True else a & b


def _all(truths: Iterable[Truth]) -> Truth:
    result: Truth = True
    for truth in truths:
        result = _both(result, truth)
    return result


def _negated(truth: Truth) -> Truth:
    return not truth if isinstance(truth, bool) else ~truth


def _refusal(node: Node, reason: object) -> NotImplementedError:
    op, cause = node.op, str(reason).strip().splitlines()[0].rstrip(".")
    return NotImplementedError(
        f"torch.export cannot record {op.name} ({op.type}, {op.origin}): {cause}. "
        "evergraph.to_onnx converts more ops, loops and conditionals."
    )


class _Walk:
    def __init__(self, store: Store, device: torch.device, used: set[Slot]) -> None:
        self.values: dict[Slot, Value] = {}
        self._store, self._device, self._used = store, device, used
        # When each flag is False, and when it is True. It is neither if its predicate was not computed.
        self._flags: dict[str, tuple[Truth, Truth]] = {}
        self._has_limit = False

    def read(self, slot: Slot) -> Value:
        value = self.values[slot]
        return value.read() if isinstance(value, Cell) and slot.dtype._is_ref_dtype else value

    def _holds(self, guard: Guard) -> Truth:
        return _all(self._flags.get(flag, (False, False))[side] for flag, side in sorted(guard))

    def run(self, instructions: Iterable[Instruction], active: Truth = True) -> None:
        for each in instructions:
            holds = self._holds(each.guard)
            if holds is False:
                if isinstance(each, Test | Either):
                    self._flags.pop(each.flag, None)
                continue
            match each:
                case Call(node=node):
                    self.values.update(zip(node.outputs, self._call(node, active, holds)))
                case Forward(node=node) if node.inputs and node.outputs:
                    self.values.update(dict.fromkeys(node.outputs, self.read(node.inputs[0])))
                case Test(flag=flag, predicate=slot):
                    value = self.read(slot)
                    truth = bool(value) if is_known(value) else value.reshape(())
                    self._flags[flag] = _both(holds, _negated(truth)), _both(holds, truth)
                case Either(flag=flag, options=options):
                    neither = _all(_negated(self._holds(x)) for x in options)
                    self._flags[flag] = _both(holds, neither), _both(holds, _negated(neither))
                case Choice(node=node, cases=cases):
                    self._choose(node, list(map(self._holds, cases)))
                case Loop():
                    self._unroll(each, _both(active, holds))

    def _choose(self, node: Node, truths: list[Truth]) -> None:
        options = [position for position, truth in enumerate(truths) if truth is not False]
        for slot in filter(self._used.__contains__, node.outputs):
            chosen = None
            for position in reversed(options):
                value = np.array(position, np.int32) if slot.index else self.read(node.inputs[position])
                chosen = self._picked(chosen is None or truths[position], value, chosen, slot.dtype, node)
            self.values[slot] = chosen

    def _picked(self, truth: Truth, new: Value, old: Value, dtype: DType, node: Node) -> Value:
        if truth is True or new is old or (is_known(new) and is_known(old) and np.array_equal(new, old)):
            return new
        if truth is False:
            return old
        if isinstance(new, list) and len(new) == len(old):
            return [self._picked(truth, *pair, dtype, node) for pair in zip(new, old)]
        if new is None or old is None:  # An element of a list that one side has not set.
            zeros = torch.zeros_like(old if new is None else new)
            new, old = (zeros if value is None else value for value in (new, old))
        if isinstance(new, list | Cell) or tuple(new.shape) != tuple(old.shape):
            raise _refusal(node, "the shape of its result would depend on a tensor's values")
        return torch.where(truth, *(as_tensor(value, dtype, self._device) for value in (new, old)))

    def _unroll(self, loop: Loop, outer: Truth) -> None:
        current = [self.read(each.first) for each in loop.carried]
        active: Truth = True
        results: dict[Node, Value] = {}
        for _ in range(MAX_TURNS):
            self.values.update(zip((each.current for each in loop.carried), current))
            self._has_limit = False
            self.run(loop.head, _both(outer, active))
            for node in loop.exits:
                value = self.read(node.inputs[0])
                results[node] = self._picked(active, value, results.get(node), node.outputs[0].dtype, node)
            going = self._flags[loop.going][True]
            if going is False:
                self.values.update((node.outputs[0], value) for node, value in results.items())
                return
            if going is not True and not self._has_limit:
                break
            active = _both(active, going)
            self.run(loop.body, _both(outer, active))
            current = [self.read(each.following) for each in loop.carried]
        raise _refusal(
            loop.carried[0].current.node, f"its loop needs a fixed limit, of at most {MAX_TURNS} turns"
        )

    def _call(self, node: Node, active: Truth, holds: Truth) -> Sequence[Value]:
        step = Step(node, list(map(self.read, node.inputs)), self._device)
        try:
            if node.type in ARRAY_OPS:
                active = _both(active, holds)
                return ARRAY_OPS[node.type](step, active if isinstance(active, torch.Tensor) else None)
            return self._computed(step)
        except (RuntimeError, TypeError, ValueError, LookupError, AttributeError, errors.OpError) as error:
            raise _refusal(node, error if str(error) else type(error).__name__) from error

    def _computed(self, step: Step) -> Sequence[Value]:
        node, values = step.node, step.values
        if node.type in ("Identity", "IdentityN", "StopGradient", "PlaceholderWithDefault", FENCE):
            return values
        if node.type in MEASURES:
            return measured(step)
        if not node.outputs and Effect.CHECKS in node.effects:
            return []  # An exported program has no assertions.
        if is_pure(node) and all(map(is_known, values)):
            with _disable_current_modes():
                return evaluate(node, node.op, values)
        if node.type == "LogicalAnd" and (known := [x for x in values if is_known(x) and not x.ndim]):
            self._has_limit = True
            (other,) = [x for x in values if x is not known[0]]
            if known[0] or not other.ndim:
                return [other if known[0] else known[0]]
        are_arrays = node.outputs and all(isinstance(value, np.ndarray) for value in values)
        if are_arrays and (found := on_open_sizes(step)) is not None:
            return found
        if node.type in KERNELS:
            results = KERNELS[node.type](step)
            return results if isinstance(results, list) else [results]
        if happens_once(node.op):
            raise NotImplementedError("the export would fix its results")
        if Effect.SCRATCH in node.effects:
            raise NotImplementedError("it keeps state within a run")
        kernel = bind(node, KernelContext(node.op, self._store, self._device))
        results = kernel([step.in_form(position, form) for position, form in enumerate(kernel.inputs)])
        return [np.asarray(x) if form in HOST_FORMS else x for x, form in zip(results, kernel.outputs)]


def exported(
    computation: Computation, values: Sequence[torch.Tensor], device: torch.device
) -> list[torch.Tensor]:
    """The results, from a value for each fed tensor and then for each variable."""
    store, fed = Store(), computation.fed
    with _disable_current_modes():
        function = structured(prepare(computation.results, [], fed))
        cells = [cell_of(variable, store) for variable in computation.variables]
    # The kernels' gradients are not the graph's, so none is better.
    values = [value.detach() for value in values]
    for cell, value in zip(cells, values[len(fed) :]):
        cell.value = value
    walk = _Walk(store, device, function.used)
    walk.values.update(zip(function.feeds, values))
    walk.run(function.body)
    return [as_tensor(walk.read(slot), slot.dtype, device) for slot in function.results]
