"""The gradient of a whole loop: a second loop, which walks the body backwards.

It has the ops of TensorFlow's, though not in their order, so seeds that are drawn afterwards are the same.
"""

from __future__ import annotations

from collections.abc import Callable

from evergraph import ops
from evergraph.autodiff.replay import ReversedLoop, TurnCounter
from evergraph.autodiff.sums import Gradient
from evergraph.autodiff.walk import ReverseWalk, fitted
from evergraph.autodiff.zeros import zeros_by_shape
from evergraph.graph import (
    Dims,
    IndexedSlices,
    Operation,
    Tensor,
    apply_op,
    constant,
    convert_to_tensor,
    get_default_graph,
    name_scope,
)
from evergraph.graph.walks import reachable
from evergraph.ops.control_flow.contexts import (
    EXITS,
    SWITCHES,
    CondContext,
    Context,
    LoopVariable,
    WhileContext,
    building_in,
    is_invariant,
    loop_of,
    revisiting,
    route,
)
from evergraph.ops.control_flow.primitives import dims_and_dtype, measured
from evergraph.ops.core import element_count


def _count_turns(loop: WhileContext) -> tuple[TurnCounter, Tensor]:
    """Add a counter to a finished loop. Gives it and its last value."""
    with revisiting(loop.outer):
        variable = loop.add_variable(constant(0, name="f_count"), ())
    with revisiting(loop):
        step = ops.add(variable.current, 1)
        loop.carry(variable, step)
    # The caller's control dependencies may come from this loop's results, so its own ops must not have them.
    with revisiting(loop.outer):
        return TurnCounter(loop, step, variable.following, "f_sync"), loop.leave(variable)


def _count_down(backward: ReversedLoop, turns: Tensor) -> Tensor:
    """Give the reversed loop its predicate. Gives the last count."""
    with building_in(backward.outer):
        one = constant(1, name="b_count")
    (remaining,) = backward.enter_variables([turns], [()])
    backward.pivot_for_pred = remaining
    with building_in(backward):
        backward.pivot = apply_op("LoopCond", [remaining >= one])
        variable = backward.switch_variable(remaining)
        backward.pivot_for_body = step = ops.subtract(variable.current, one)
    backward.carry(variable, step)
    backward.countdown = TurnCounter(backward, step, variable.following, "b_sync")
    return backward.leave(variable)


def _keeps_shape(variable: LoopVariable) -> bool:
    """Whether the program gave the variable no looser shape than that of its first value."""
    return variable.merged.dims == variable.enter.op.inputs[0].dims


class LoopReversal:
    """Moves gradients from the results of `loop` to its initial values and the tensors that it captures.

    `members` are the loop's ops that matter. `enclosing` are the contexts that the gradient is taken in.
    """

    def __init__(
        self, loop: WhileContext, members: list[Operation], walk: ReverseWalk, enclosing: set[Context]
    ) -> None:
        self._loop, self._members, self._enclosing = loop, members, enclosing
        self._sums, self._gate = walk.sums, walk.gate
        self._here = get_default_graph().control_flow_context

    def build(self, walk_body: Callable[[set[Operation]], None], stops: set[Operation]) -> None:
        """`walk_body` differentiates the members, but for those that it is given."""
        loop, sums = self._loop, self._sums
        results = {result.op.inputs[0]: result for result in loop.loop_exits}
        results |= {op.inputs[0]: op.outputs[0] for op in self._members if op.type in EXITS}
        grads = {leaving: None if y.op in stops else sums.total(y) for leaving, y in results.items()}
        switches = [op for op in self._members if op.type in SWITCHES and op.inputs[1] is loop.pivot]
        variables = [LoopVariable(op.inputs[0], op.outputs[1], op.outputs[0]) for op in switches]
        captured = [op for op in self._members if is_invariant(op)]
        boundary = {*switches, *captured, *(result.op for result in results.values())}
        boundary.update(tensor.op for variable in variables for tensor in (variable.merged, variable.enter))
        has_gradient = any(grad is not None for grad in grads.values())
        if has_gradient and loop.back_prop and any(op.type == "StackPopV2" for op in loop.ops):
            raise TypeError(
                f"Second-order gradient for while loops not supported, and '{loop.name}' computes a "
                "gradient. Unroll the loop, for example with static_rnn in place of dynamic_rnn."
            )

        with name_scope(loop.name.rpartition("/")[0] + "_grad") as scope:
            self._open()
            results |= {v.leaving: loop.leave(v) for v in variables if v.leaving not in results}
            starts = {
                leaving: self._start(result, grads.get(leaving))
                for leaving, result in results.items()
                if has_gradient and (result.dtype.is_floating or result.dtype.is_complex)
            }
            variables = [variable for variable in variables if variable.leaving in starts and loop.back_prop]
            carried = [self._carry_back(variable, starts.pop(variable.leaving)) for variable in variables]
            # TensorFlow lets in the gradients of all results before it finds which of them go any further.
            for unused in starts.values() if loop.back_prop else ():
                self._enter(unused)
        with building_in(self._backward):
            walk_body(boundary)
        with name_scope(scope):
            for variable, grad_variable in zip(variables, carried):
                self._close(variable, grad_variable)
            for enter in captured:
                with building_in(self._backward):
                    term = sums.total(enter.outputs[0])
                if term is not None:
                    sums.add(enter.inputs[0], self._sum_over_turns(enter.inputs[0], term))
            self._keep_stacks_in_order()

    def _open(self) -> None:
        loop, here = self._loop, self._here
        around = [] if loop.outer is None else list(loop.outer.outward())
        # A loop in a branch is reversed in that branch, unless a reversed loop around it replays the choice.
        is_in_branch = isinstance(loop.outer, CondContext) and (here is None or here in around)
        if isinstance(loop.outer, CondContext) and is_in_branch:
            loop.outer.see_predicate()
        counter, turns = _count_turns(loop)
        self._backward = backward = ReversedLoop(
            name=get_default_graph().unique_name("while_context"),
            outer=loop.outer if is_in_branch else here,
            parallel_iterations=loop.parallel_iterations,
            swap_memory=loop.swap_memory,
            forward=loop,
            counter=counter,
            stacks_home=next((context for context in around if context in self._enclosing), None),
        )
        if not isinstance(here, ReversedLoop) or here.forward not in around:
            _count_down(backward, turns)
            return
        # The runs of a nested loop use its stacks one after another.
        loop.loop_enters[-1].op.inputs[0].op.add_control_inputs([here.counter.step.op])
        end = _count_down(backward, here.replay(turns))
        assert backward.pivot is not None
        here.countdown.sync()
        here.inner_ends[backward.pivot.op] = end.op

    def _start(self, result: Tensor, grad: Gradient | None) -> Tensor:
        """The dense gradient of one of the loop's results."""
        if grad is not None:
            start = convert_to_tensor(grad)
        elif element_count(result.dims) is not None:
            start = ops.zeros(result.dims, result.dtype)
        elif isinstance(self._here, ReversedLoop):
            start = zeros_by_shape(result)
        else:
            start = ops.zeros_like(result, optimize=False)
        return start

    def _enter(self, start: Tensor) -> Tensor:
        backward = self._backward
        if backward.outer is self._here:
            return backward.enter(start)
        # For a loop in a branch, the gradient exists only there already, and so needs no Switch.
        return route(backward, "Enter", start, is_constant=False, **backward.frame())

    def _carry_back(self, variable: LoopVariable, start: Tensor) -> LoopVariable:
        backward, first = self._backward, self._enter(start)
        carried = backward.switch_variable(*backward.merge_variables([first], [variable.merged.dims]))
        if self._gate:
            with building_in(self._backward):
                carried.leaving, carried.current = ops.tuple([carried.leaving, carried.current])
        self._sums.add(variable.following, carried.current)
        return carried

    def _close(self, variable: LoopVariable, carried: LoopVariable) -> None:
        backward, sums = self._backward, self._sums
        with building_in(backward):
            # The body can also use a tensor that the predicate made.
            if (through_predicate := sums.total(variable.merged)) is not None:
                sums.add(variable.current, through_predicate)
            grad = sums.total(variable.current)
            following = self._no_gradient(variable, carried) if grad is None else convert_to_tensor(grad)
        backward.carry(carried, following)
        first = variable.enter.op.inputs[0]
        sums.add(first, fitted(variable.enter.op, first, backward.leave(carried)))

    def _no_gradient(self, variable: LoopVariable, carried: LoopVariable) -> Tensor:
        """For a variable whose value the body does not use."""
        start = carried.enter.op.inputs[0]
        if not _keeps_shape(variable):
            return zeros_by_shape(variable.current)
        with building_in(self._backward if element_count(start.dims) is not None else self._backward.outer):
            return zeros_by_shape(start)

    def _accumulated(self, first: Tensor, dims: Dims, combine: Callable[[Tensor], Tensor]) -> Tensor:
        variable = self._backward.add_variable(first, dims)
        with building_in(self._backward):
            self._backward.carry(variable, combine(variable.current))
        return self._backward.leave(variable)

    def _sum_over_turns(self, source: Tensor, grad: Gradient) -> Gradient:
        """Add up the gradient that each turn gives to `source`, a tensor from outside the loop."""
        if isinstance(grad, IndexedSlices):
            return self._joined_over_turns(source, grad)
        with building_in(self._backward.outer):
            is_static = element_count(grad.dims) is not None
            zeros = zeros_by_shape(grad if is_static else source, "b_acc")
        return self._accumulated(zeros, dims_and_dtype(source)[0], lambda total: ops.add(total, grad))

    def _joined_over_turns(self, source: Tensor, grad: IndexedSlices) -> IndexedSlices:
        """TensorFlow starts from one row of zeros at index 0, which sparse optimizers then count as used."""
        values, indices = grad.values, grad.indices
        row = values.dims and values.dims[1:]
        with building_in(self._backward.outer):
            if element_count(values.dims) is not None:
                first_row = constant(0, values.dtype, (1, *row), name="b_acc")
            else:
                first_row = ops.zeros(ops.concat([[1], measured(source)[1:]], 0), values.dtype)
            first_index = constant([0], indices.dtype)
            dims = dims_and_dtype(source)[0]
            shape = measured(source) if element_count(dims) is None else constant(dims, "int32")
        return IndexedSlices(
            self._accumulated(
                first_row, None if row is None else (None, *row), lambda rows: ops.concat([rows, values], 0)
            ),
            self._accumulated(first_index, (None,), lambda earlier: ops.concat([earlier, indices], 0)),
            shape
            if grad.dense_shape is None
            else self._accumulated(
                shape, shape.dims, lambda most: ops.maximum(ops.cast(grad.dense_shape, "int32"), most)
            ),
        )

    def _keep_stacks_in_order(self) -> None:
        """Only for the pops that some result needs: rules also build gradients that nobody wants."""
        backward = self._backward

        def producers(op: Operation) -> list[Operation]:
            loop = loop_of(op)
            is_inside = loop is not None and backward in loop.outward()
            return [*(tensor.op for tensor in op.inputs), *op.control_inputs] if is_inside else []

        needed = reachable((result.op.inputs[0].op for result in backward.loop_exits), producers)
        pops = [op for op in needed if op in backward.pushes]
        backward.counter.wait_for([*(backward.pushes[pop] for pop in pops), *backward.awaited])
        ends = [backward.inner_ends[op] for op in needed if op in backward.inner_ends]
        backward.countdown.wait_for([*ends, *(pops if backward.parallel_iterations > 1 else ())])
