"""The branch or loop that ops are being added to, and how values from outside get into it.

An op's `control_flow_context` is the place where its outputs can be used. So an `Enter`, and a `Switch`
that brings a value into a branch, belong inside; an `Exit` and a conditional's `Merge` belong outside.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from evergraph.graph import Dims, Operation, Tensor, apply_op, get_default_graph
from evergraph.graph.graph import require_outside_loops
from evergraph.graph.naming import prepend_scope


def is_ref(tensor: Tensor) -> bool:
    return tensor.dtype is not tensor.dtype.base_dtype


def with_ref_form(op_type: str) -> tuple[str, str]:
    return op_type, "Ref" + op_type


SWITCHES, MERGES, ENTERS, EXITS = map(with_ref_form, ("Switch", "Merge", "Enter", "Exit"))


def is_invariant(op: Operation) -> bool:
    """Whether `op` brings into a loop a value that is the same in all iterations."""
    return op.type in ENTERS and op.attrs["is_constant"]


def loop_of(op: Operation) -> WhileContext | None:
    """The innermost loop that `op` is in."""
    context = op.control_flow_context
    return None if context is None else context.loop


def _adopted(tensor: Tensor) -> Tensor:
    """A loop's first value or a branch's result may come straight from outside the traced function."""
    graph = get_default_graph()
    return graph.adopt(tensor) if graph.building_function else tensor


def capture(context: Context | None, tensor: Tensor) -> Tensor:
    """`tensor` as `context` sees it. None is the top level, which sees nothing that is in a loop."""
    if context is not None:
        return context.capture(tensor)
    require_outside_loops(tensor)
    return tensor


@contextmanager
def building_in(context: Any) -> Iterator[None]:
    """Add new ops to `context`, or to the top level for None."""
    graph = get_default_graph()
    previous, graph.control_flow_context = graph.control_flow_context, context
    try:
        yield
    finally:
        graph.control_flow_context = previous


@contextmanager
def revisiting(context: Any) -> Iterator[None]:
    """Like `building_in`, but free of the `control_dependencies` that the caller is in."""
    with get_default_graph().control_dependencies(None), building_in(context):
        yield


@dataclass
class _Verbatim:
    """Stands in for a context, to put an op there with its inputs left as they are."""

    context: Context | None

    def add_op(self, op: Operation) -> None:
        place(op, self.context)


def place(op: Operation, context: Context | None) -> None:
    """Record that `op` belongs to `context`. Its results may not exist in a run, so it cannot be fetched."""
    op.control_flow_context = context
    if context is None:
        return
    context.ops.append(op)
    op.graph.prevent_fetching(op)
    if context is context.loop:
        for tensor in op.outputs:
            op.graph.prevent_feeding(tensor)


def route(
    context: Context | None,
    op_type: str,
    data: Tensor,
    *others: Tensor,
    name: str | None = None,
    **attrs: Any,
) -> Any:
    """Add one of the ops that carry `data` across a boundary, in its Ref form if `data` is a reference."""
    with building_in(_Verbatim(context)):
        return apply_op(with_ref_form(op_type)[is_ref(data)], [data, *others], name=name, **attrs)


@dataclass(eq=False, repr=False, kw_only=True)
class Context:
    """What a branch and a loop have in common."""

    name: str
    outer: Context | None
    ops: list[Operation] = field(default_factory=list)
    external_values: dict[Tensor, Tensor] = field(default_factory=dict)  # Outside tensor: its stand-in here.
    nested: list[Context] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.outer is not None:
            self.outer.nested.append(self)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"

    @property
    def values(self) -> list[Tensor]:
        """The tensors that are made directly in this context."""
        return [tensor for op in self.ops if op.control_flow_context is self for tensor in op.outputs]

    @property
    def loop(self) -> WhileContext | None:
        """This context if it is a loop, or else the innermost loop around it."""
        return None if self.outer is None else self.outer.loop

    def to_proto(self, export_scope: str | None = None) -> Any:
        """Its `CondContextDef` or `WhileContextDef`, or None if it lies outside `export_scope`."""
        from evergraph.ops.control_flow.context_protos import context_to_proto  # it needs these classes

        return context_to_proto(self, export_scope)

    @staticmethod
    def from_proto(context_def: Any, import_scope: str | None = None) -> Context:
        """The context of the default graph that a message describes."""
        pivot = get_default_graph().get_tensor_by_name(prepend_scope(context_def.pivot_name, import_scope))
        if pivot.op.control_flow_context is None:
            raise NotImplementedError("evergraph rebuilds contexts only in tf.train.import_meta_graph.")
        return pivot.op.control_flow_context

    def outward(self) -> Iterator[Context]:
        """This context, and then each one around it."""
        context: Context | None = self
        while context is not None:
            yield context
            context = context.outer

    def add_op(self, op: Operation) -> None:
        """Make a new op part of this context. The graph calls this."""
        place(op, self)
        for position, tensor in enumerate(op.inputs):
            if not self._sees(tensor):
                op.update_input(position, self.capture(tensor))
        self._order(op)

    def capture(self, tensor: Tensor) -> Tensor:
        """`tensor` itself if it was made here, or else its stand-in, which is added on first use."""
        tensor = _adopted(tensor)
        if self._sees(tensor):
            return tensor
        if tensor not in self.external_values:
            if tensor.graph.surroundings.program_order:
                self._refuse_other_branch(tensor)
            with tensor.graph.control_dependencies(None):
                self.external_values[tensor] = self._bring_in(tensor)
        return self.external_values[tensor]

    def _refuse_other_branch(self, tensor: Tensor) -> None:
        """Outside functions 1.15 allows this, and the value is then missing in a run."""
        home = tensor.op.control_flow_context
        if isinstance(home, CondContext) and any(
            isinstance(each, CondContext) and each.pred is home.pred and each.branch != home.branch
            for each in self.outward()
        ):
            raise ValueError(f"Tensor {tensor.name} in one branch is accessed from another, which lacks it.")

    def _sees(self, tensor: Tensor) -> bool:
        home = tensor.op.control_flow_context
        return home is self or (home is not None and home.loop is self.loop and self in home.outward())

    def _bring_in(self, tensor: Tensor) -> Tensor:
        raise NotImplementedError

    def _order(self, op: Operation) -> None:
        """Adjust control inputs, so that `op` runs exactly when this context does."""
        raise NotImplementedError

    def _drop_foreign_controls(self, op: Operation) -> list[Operation]:
        """Remove and return the control inputs from outside the loop. An edge cannot cross frames."""
        loop = self.loop
        foreign = [control for control in op.control_inputs if loop and loop_of(control) is not loop]
        if foreign:
            kept = [control for control in op.control_inputs if control not in foreign]
            op.remove_control_inputs()
            op.add_control_inputs(kept)
        return foreign


@dataclass(eq=False, repr=False, kw_only=True)
class CondContext(Context):
    """One branch of a conditional."""

    pred: Tensor
    branch: int  # 1 for the true branch.
    pivot: Tensor  # Exists only when this branch is taken.

    def see_predicate(self) -> None:
        """Let the gradient ops in this branch use its predicate as it is, with no Switch."""
        self.external_values[self.pred] = self.pred

    def _bring_in(self, tensor: Tensor) -> Tensor:
        outside = capture(self.outer, tensor)
        with outside.graph.colocate_with(outside, ignore_existing=True):
            return route(self, "Switch", outside, self.pred, name="Switch")[self.branch]

    def _order(self, op: Operation) -> None:
        self._drop_foreign_controls(op)
        if not op.inputs and not any(control.control_flow_context is self for control in op.control_inputs):
            op.add_control_inputs([self.pivot.op])


@dataclass(eq=False)
class LoopVariable:
    """The tensors that carry one value around a loop."""

    merged: Tensor  # What the predicate sees.
    current: Tensor  # What the body sees.
    leaving: Tensor  # The value once the predicate has failed, still inside the loop.

    @property
    def enter(self) -> Tensor:
        return self.merged.op.inputs[0]

    @property
    def following(self) -> Tensor:
        """The value for the next iteration."""
        return self.merged.op.inputs[1]


@dataclass(eq=False, repr=False, kw_only=True)
class WhileContext(Context):
    """A loop: its predicate and its body."""

    parallel_iterations: int = 10
    back_prop: bool = True
    swap_memory: bool = False
    maximum_iterations: Tensor | None = None
    pivot: Tensor | None = None  # The LoopCond.
    pivot_for_pred: Tensor | None = None
    pivot_for_body: Tensor | None = None
    loop_enters: list[Tensor] = field(default_factory=list)
    loop_exits: list[Tensor] = field(default_factory=list)

    @property
    def loop(self) -> WhileContext:
        return self

    def enter_variables(self, initial: Sequence[Tensor], invariants: Sequence[Dims]) -> list[Tensor]:
        """Start variables from tensors of the outer context, and return what the predicate sees."""
        outside = [capture(self.outer, _adopted(tensor)) for tensor in initial]
        return self.merge_variables([self.enter(tensor) for tensor in outside], invariants)

    def merge_variables(self, enters: list[Tensor], invariants: Sequence[Dims]) -> list[Tensor]:
        """The same for values that have entered already."""
        for enter, dims in zip(enters, invariants):
            enter.set_shape(dims)
        self.loop_enters += enters
        with building_in(_Verbatim(self)):
            return [apply_op(MERGES[is_ref(enter)], [[enter, enter]], name="Merge")[0] for enter in enters]

    def enter(self, first: Tensor) -> Tensor:
        """A tensor of the outer context, as a value of the first iteration only."""
        # Built as an op of the outer context, to get its control dependencies and its pivot.
        with building_in(self.outer):
            enter = apply_op(ENTERS[is_ref(first)], [first], is_constant=False, **self.frame())
        place(enter.op, self)
        return enter

    def switch_variable(self, merged: Tensor) -> LoopVariable:
        assert self.pivot is not None
        leaving, current = route(self, "Switch", merged, self.pivot, name="Switch")
        return LoopVariable(merged, current, leaving)

    def add_variable(self, initial: Tensor, invariant: Dims) -> LoopVariable:
        """One more variable for a loop that has its predicate already."""
        return self.switch_variable(*self.enter_variables([initial], [invariant]))

    def carry(self, variable: LoopVariable, following: Tensor) -> None:
        """Close the cycle: `following` is the variable's value in the next iteration."""
        with building_in(self):
            carried = apply_op(with_ref_form("NextIteration")[is_ref(following)], [following])
        variable.merged.op.update_input(1, carried)

    def leave(self, variable: LoopVariable) -> Tensor:
        """The variable's last value, in the outer context."""
        self.loop_exits.append(route(self.outer, "Exit", variable.leaving))
        return self.loop_exits[-1]

    def frame(self) -> dict[str, Any]:
        """The attributes of its Enter ops."""
        return {"frame_name": self.name, "parallel_iterations": self.parallel_iterations}

    def _bring_in(self, tensor: Tensor) -> Tensor:
        return route(self, "Enter", capture(self.outer, tensor), is_constant=True, **self.frame())

    def _order(self, op: Operation) -> None:
        foreign = self._drop_foreign_controls(op)
        pivot = self.pivot_for_pred if self.pivot_for_body is None else self.pivot_for_body
        assert pivot is not None
        # Otherwise it would run once more, in the iteration in which the predicate fails.
        if not op.control_inputs and all(is_invariant(tensor.op) for tensor in op.inputs):
            op.add_control_inputs([pivot.op])
        # A dependency on something outside can only come in as data.
        for control in foreign:
            if control.outputs:
                with revisiting(self):
                    op.add_control_inputs([apply_op("Identity", [control.outputs[0]]).op])
            elif loop_of(control) is (self.outer and self.outer.loop):
                # What was brought in for this very op can wait instead, as the handle of a written variable.
                for tensor in op.inputs:
                    if is_invariant(tensor.op) and tensor.op._id > op._id:
                        tensor.op.add_control_inputs([control])
