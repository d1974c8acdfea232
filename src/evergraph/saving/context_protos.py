"""Conditionals and loops in a meta graph, which gradients need in order to pass through them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from evergraph.formats.protos.control_flow_pb2 import WhileContextDef
from evergraph.graph import Operation, Tensor
from evergraph.ops.control_flow.contexts import (
    ENTERS,
    EXITS,
    MERGES,
    SWITCHES,
    CondContext,
    Context,
    WhileContext,
    is_invariant,
)


class StoredContexts:
    """Puts imported ops back into their branches and loops.

    The stored lists of members differ between versions and leave out ops without outputs. So the edges
    decide where an op is, and the messages give only the predicates, names and options.
    """

    def __init__(self, protos: Iterable[Any], built: Mapping[str, Operation], prefix: str, base: Any) -> None:
        self._built, self._prefix, self._base = built, prefix, base
        self._described: dict[Tensor, Any] = {}  # By pivot.
        self._pivots: dict[tuple[Tensor, int], Tensor] = {}  # By predicate and side.
        self._branches: dict[Tensor, CondContext] = {}  # By pivot.
        self._loops: dict[str, WhileContext] = {}  # By frame name.
        self._depths: dict[Context | None, int] = {}
        pending = list(protos)
        for proto in pending:
            pending += [value for inner in proto.nested_contexts for _, value in inner.ListFields()]
            # A graph may have been pruned since its collections were written.
            if (pivot := self._tensor(proto.pivot_name)) is None:
                continue
            if isinstance(proto, WhileContextDef):
                self._described[pivot] = proto
            elif (pred := self._tensor(proto.pred_name)) is not None:
                self._described[pivot], self._pivots[pred, proto.branch] = proto, pivot
        for op in built.values():
            # What a function call added is in its place already.
            if op.control_flow_context is base and (context := self._home(op)) is not base:
                op.control_flow_context = context
                if context is not None:
                    context.ops.append(op)

    def find(self, proto: Any) -> Context | None:
        """The context that a message stands for."""
        pivot = self._tensor(proto.pivot_name)
        return None if pivot is None else pivot.op.control_flow_context

    def _tensor(self, name: str) -> Tensor | None:
        op = self._built.get(name.partition(":")[0])
        return next((out for out in (op.outputs if op else ()) if name.endswith(f":{out.value_index}")), None)

    def _home(self, op: Operation) -> Any:
        if op.outputs and op.outputs[0] in self._described and op.type != "LoopCond":
            return self._branch(op.outputs[0], self._innermost(op))
        if op.type in MERGES:
            return self._merge_home(op)
        context = self._innermost(op)
        loop = context and context.loop
        if op.type in ENTERS:
            return self._enter(op, context)
        if op.type in EXITS and loop:
            loop.loop_exits.append(op.outputs[0])
            return loop.outer
        if op.type == "ControlTrigger":
            return loop or self._base
        if op.type == "LoopCond" and loop:
            self._describe(loop, op.outputs[0])
        elif op.type in SWITCHES:
            return self._switch_home(op, context)
        elif loop and loop.pivot_for_body is None and op.type.endswith("Identity"):
            source = op.inputs[0].op
            if source.type in SWITCHES and source.inputs[1] is loop.pivot:
                loop.pivot_for_body = op.outputs[0]
        return context

    def _where(self, tensor: Tensor) -> Any:
        """The context in which `tensor` exists. The two outputs of a Switch are in different ones."""
        op = tensor.op
        if (
            op.type in SWITCHES
            and (pivot := self._pivots.get((op.inputs[1], tensor.value_index))) is not None
        ):
            return self._branch(pivot, op.inputs[1].op.control_flow_context)
        return op.control_flow_context

    def _innermost(self, op: Operation) -> Any:
        found = [
            *map(self._where, op.inputs),
            *(control.control_flow_context for control in op.control_inputs),
        ]
        return max([self._base, *found], key=self._depth)

    def _depth(self, context: Context | None) -> int:
        if context not in self._depths:
            self._depths[context] = 0 if context is None else sum(1 for _ in context.outward())
        return self._depths[context]

    def _branch(self, pivot: Tensor, outer: Any) -> CondContext:
        if pivot not in self._branches:
            proto = self._described[pivot]
            name = self._prefix + proto.context_name
            pivot.graph.reserve_name(name)
            pred: Any = self._tensor(proto.pred_name)
            self._branches[pivot] = CondContext(
                name=name, outer=outer, pred=pred, branch=proto.branch, pivot=pivot
            )
        return self._branches[pivot]

    def _switch_home(self, op: Operation, around: Any) -> Any:
        used = [tensor for tensor in op.outputs if tensor.consumers()]
        if len(used) != 1 or (op.inputs[1], used[0].value_index) not in self._pivots:
            return around
        branch = self._where(used[0])
        if op.inputs[0] is not op.inputs[1]:
            branch.external_values.setdefault(op.inputs[0], used[0])
        return branch

    def _merge_home(self, op: Operation) -> Any:
        for tensor in op.inputs:
            if tensor.op.type in ENTERS and not is_invariant(tensor.op) and (loop := self._where(tensor)):
                if loop.loop.pivot_for_pred is None:
                    loop.loop.pivot_for_pred = op.outputs[0]
                return loop
        chains = [list(context.outward()) if context else [] for context in map(self._where, op.inputs)]
        return next((context for context in chains[0] if all(context in chain for chain in chains)), None)

    def _enter(self, op: Operation, outer: Any) -> WhileContext:
        frame = op.attrs["frame_name"]
        if frame not in self._loops:
            iterations = op.attrs["parallel_iterations"]
            self._loops[frame] = WhileContext(name=frame, outer=outer, parallel_iterations=iterations)
        loop = self._loops[frame]
        if is_invariant(op):
            loop.external_values.setdefault(op.inputs[0], op.outputs[0])
        else:
            loop.loop_enters.append(op.outputs[0])
        return loop

    def _describe(self, loop: WhileContext, pivot: Tensor) -> None:
        loop.pivot = pivot
        if isinstance(proto := self._described.get(pivot), WhileContextDef):
            loop.back_prop, loop.swap_memory = proto.back_prop, proto.swap_memory
            loop.maximum_iterations = self._tensor(proto.maximum_iterations_name)
