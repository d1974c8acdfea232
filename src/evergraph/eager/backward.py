"""A tape that is like earlier ones is differentiated by a plan, in place of one eager op after another."""

from __future__ import annotations

import functools
import math
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from evergraph import errors, ops
from evergraph.autodiff.sums import Gradient
from evergraph.autodiff.walk import ReverseWalk
from evergraph.eager import kernels
from evergraph.eager.plans import EagerPlan
from evergraph.eager.tensor import EagerTensor
from evergraph.graph import Graph, IndexedSlices, Operation, Tensor, constant
from evergraph.graph.recording import ExecutedOperation, listening
from evergraph.ops.core import Effect, effects_of
from evergraph.ops.core.context import Store
from evergraph.ops.core.gradient_rules import has_custom_gradient
from evergraph.runtime.program import prune

# Planning takes about as long as this many eager walks.
_WALKS_BEFORE_PLANNING = 8
_MOST_TAPES = 32
# Gradient rules look at the values of axes and shapes, so so few integers count as part of the tape.
_FEW = 8


class _Outline:
    """A tape without its floats. Tensors are numbered in the order in which they appear."""

    def __init__(self) -> None:
        self.numbers: dict[Tensor, int] = {}
        self.key: list[Hashable] = []

    def note(self, tensors: Sequence[Any]) -> None:
        numbers, key = self.numbers, self.key
        for tensor in tensors:
            if (number := numbers.get(tensor)) is None:
                numbers[tensor] = len(numbers)
                key += tensor.dtype.name, tensor.dims
                if _is_axes(tensor):
                    key.append(np.asarray(tensor).tobytes())
            else:
                key.append(number)


def _is_axes(tensor: Any) -> bool:
    return tensor.dtype.is_integer and len(tensor.dims) <= 2 and math.prod(tensor.dims) <= _FEW


def _parts(gradient: Gradient | None) -> list[Tensor]:
    if isinstance(gradient, IndexedSlices):
        return [
            part for part in (gradient.values, gradient.indices, gradient.dense_shape) if part is not None
        ]
    return [] if gradient is None else [gradient]


class _Backward:
    """The gradients of tapes with one outline. The plan is fed the values that they have recorded."""

    def __init__(self) -> None:
        self.walks = 0
        self._plan: EagerPlan | None = None

    def _build(
        self,
        tensors: list[Any],
        steps: Sequence[Operation],
        seeds: list[tuple[Tensor, Tensor]],
        sources: list[Tensor],
    ) -> None:
        twins: dict[Tensor, Tensor] = {}
        with Graph().as_default() as graph:

            def twin(tensor: Any) -> Tensor:
                if tensor not in twins:
                    is_fixed = _is_axes(tensor)
                    made = (
                        constant(np.asarray(tensor))
                        if is_fixed
                        else ops.placeholder(tensor.dtype, tensor.dims)
                    )
                    twins[tensor] = made
                return twins[tensor]

            copies = []
            for op in steps:
                dtypes = [tensor.dtype for tensor in op.outputs]
                copies.append(
                    graph.make_op(op.type, list(map(twin, op.inputs)), dtypes, attrs=dict(op.attrs))
                )
                for tensor, output in zip(op.outputs, copies[-1].outputs):
                    output.set_shape(tensor.dims)
                    twins[tensor] = output
            walk = ReverseWalk()
            for target, seed in seeds:
                walk.sums.add(twin(target), twin(seed))
            walk.run(reversed(copies))
            self._gradients = [walk.sums.total(twin(source)) for source in sources]
        fetches = [part for gradient in self._gradients for part in _parts(gradient)]
        recorded = {
            twins[x]: number for number, x in enumerate(tensors) if x in twins and twins[x].op.type != "Const"
        }
        needed = prune(fetches, [], list(recorded))
        read = {slot for node in needed.nodes() for slot in node.inputs}.union(needed.fetches)
        fed = [tensor for tensor, slot in zip(recorded, needed.feeds) if slot in read]
        self._fed = [recorded[tensor] for tensor in fed]
        self._plan = EagerPlan(Store(), fetches, (), fed)

    def run(
        self,
        tensors: list[Any],
        steps: Sequence[Operation],
        seeds: list[tuple[Tensor, Tensor]],
        sources: list[Tensor],
    ) -> list[Gradient | None]:
        if self._plan is None:
            self._build(tensors, steps, seeds, sources)
        assert self._plan
        results = iter(self._plan.run([tensors[number] for number in self._fed]))
        gradients = [(gradient, [next(results) for _ in _parts(gradient)]) for gradient in self._gradients]
        return [
            IndexedSlices(*parts) if len(parts) > 1 else next(iter(parts), None) for _, parts in gradients
        ]


@functools.lru_cache(maxsize=_MOST_TAPES)
def _backward_for(key: Hashable) -> _Backward:
    return _Backward()


def planned_gradients(
    steps: Sequence[Operation], seeds: list[tuple[Tensor, Any]], sources: list[Tensor]
) -> list[Gradient | None] | None:
    """The gradients of `sources`, from those of the targets in `seeds`. None leaves it to the eager walk."""
    if listening.recorders or any(type(seed) is not EagerTensor for _, seed in seeds):
        return None
    outline = _Outline()
    for op in steps:
        # A program's own rule may do anything, so it is called each time.
        if (
            type(op) is not ExecutedOperation
            or has_custom_gradient(op)
            or effects_of(op.type) not in Effect.READS
        ):
            return None
        outline.key += op.type, *op.attrs, *map(kernels.frozen, op.attrs.values())
        outline.note(op.inputs + op.outputs)
    outline.note([*(tensor for pair in seeds for tensor in pair), *sources])
    backward = _backward_for((len(seeds), *outline.key))
    backward.walks += 1
    if backward.walks <= _WALKS_BEFORE_PLANNING:
        return None
    try:
        return backward.run(list(outline.numbers), steps, seeds, sources)
    except (errors.OpError, ValueError, TypeError, LookupError):
        # Nothing has happened, and the eager walk has the words for it, or a way that graphs lack.
        backward.walks = -(1 << 62)
        return None
