"""The context of a reversed loop, which gets the values of the forward loop's iterations from stacks."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from evergraph.graph import Operation, Tensor, apply_op, constant
from evergraph.ops.control_flow.contexts import (
    EXITS,
    SWITCHES,
    CondContext,
    Context,
    WhileContext,
    is_invariant,
    loop_of,
    revisiting,
    route,
)

_MEASURES = ("Shape", "Size", "Rank")
_HANDING_ON = (*SWITCHES, "Identity", "RefIdentity")


class TurnCounter:
    """The op that counts a loop's turns, and the one that takes the count to the next turn."""

    def __init__(self, loop: WhileContext, step: Tensor, following: Tensor, sync_name: str) -> None:
        self._loop, self.step, self._following = loop, step, following
        self._sync_name = sync_name
        self._sync: Operation | None = None

    def sync(self) -> Operation:
        """A trigger that ends each turn. It fires even when an op that it waits for is in a dead branch."""
        if self._sync is None:
            with revisiting(self._loop):
                self._sync = apply_op("ControlTrigger", [], name=self._sync_name)
            self._following.op.add_control_inputs([self._sync])
        return self._sync

    def wait_for(self, operations: Sequence[Operation]) -> None:
        """Have each turn end only after these ops of it."""
        for op in operations:
            is_direct = self._sync is None and op.control_flow_context is self._loop
            (self._following.op if is_direct else self.sync()).add_control_inputs([op])


def _predicates(context: Context) -> Iterator[Tensor]:
    for inner in context.nested:
        if isinstance(inner, CondContext):
            yield inner.pred
            yield from _predicates(inner)


def _from_outside(tensor: Tensor) -> Tensor | None:
    """What a loop takes in, if `tensor` only hands that on."""
    op = tensor.op
    while op.type in _HANDING_ON:
        op = op.inputs[0].op
    return op.inputs[0] if is_invariant(op) else None


@dataclass(eq=False, repr=False, kw_only=True)
class ReversedLoop(WhileContext):
    """Runs once for each iteration of `forward`, last first, and may use that iteration's tensors."""

    forward: WhileContext
    counter: TurnCounter  # Of the forward loop.
    stacks_home: Context | None  # All runs of a nested loop share its stacks.
    countdown: TurnCounter = field(init=False)
    pushes: dict[Operation, Operation] = field(default_factory=dict)  # For each pop, its push.
    awaited: list[Operation] = field(default_factory=list)  # Forward ops that must be done beforehand.
    # For each reversed loop directly inside, its predicate and its last count.
    inner_ends: dict[Operation, Operation] = field(default_factory=dict)

    def __post_init__(self) -> None:
        super().__post_init__()
        self._predicates = set(_predicates(self.forward))

    def add_op(self, op: Operation) -> None:
        source = op.inputs[0].op if op.type in _MEASURES else None
        if source is not None and loop_of(source) is self.forward and source.type not in EXITS:
            # Measured in the forward loop, so that only the result has to be kept.
            op.remove_control_inputs()
            source.control_flow_context.add_op(op)
        else:
            super().add_op(op)

    def _drop_foreign_controls(self, op: Operation) -> list[Operation]:
        foreign = super()._drop_foreign_controls(op)
        self.awaited += [control for control in foreign if loop_of(control) is self.forward]
        return [control for control in foreign if loop_of(control) is not self.forward]

    def _bring_in(self, tensor: Tensor) -> Tensor:
        if loop_of(tensor.op) is not self.forward:
            return super()._bring_in(tensor)
        if tensor in self._predicates:
            return self.replay(tensor)
        # A tensor that comes from further out is kept by the loop that computes it, if any does.
        keeper: Context | None = self
        while (outside := _from_outside(tensor)) is not None:
            tensor, keeper = outside, keeper and keeper.outer
            if not isinstance(keeper, ReversedLoop) or loop_of(tensor.op) is not keeper.forward:
                return self.capture(tensor)
        if tensor.op.type == "Const":
            with revisiting(self):
                return apply_op("Const", [], **tensor.op.attrs)
        assert isinstance(keeper, ReversedLoop)
        return self.capture(keeper.replay(tensor))

    def replay(self, tensor: Tensor, condition: tuple[Tensor, int] | None = None) -> Tensor:
        """The value that `tensor` had in the matching forward turn.

        It is there only in the turns that took its branch, or in which a predicate had the given side.
        """
        dtype, home = tensor.dtype.base_dtype, tensor.op.control_flow_context
        is_in_branch = condition is not None or isinstance(home, CondContext)
        around = itertools.takewhile(lambda context: context is not self.stacks_home, home.outward())
        branches = ((each.pred, each.branch) for each in around if isinstance(each, CondContext))
        condition = condition or next(branches, None)
        with revisiting(self.stacks_home):
            stack = apply_op("StackV2", [constant(-1)], name="f_acc", elem_type=dtype)
        with revisiting(home):
            push = apply_op("StackPushV2", [stack, tensor], swap_memory=self.forward.swap_memory).op
        push.add_control_inputs([self.counter.step.op])
        if is_in_branch:
            self.counter.sync()
        with revisiting(self):
            if condition is not None:
                stack = route(self, "Switch", self.capture(stack), self.capture(condition[0]))[condition[1]]
            popped = apply_op("StackPopV2", [stack], elem_type=dtype)
        popped.op.add_control_inputs([self.countdown.step.op])
        if self.parallel_iterations > 1:
            self.countdown.sync()
        popped.set_shape(tensor.dims)
        popped.repeats = tensor
        self.pushes[popped.op] = push
        return popped
