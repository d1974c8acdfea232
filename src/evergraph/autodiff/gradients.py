"""`tf.gradients` and `tf.hessians`."""

from __future__ import annotations

import enum
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from evergraph import ops
from evergraph.autodiff.loops import LoopReversal
from evergraph.autodiff.paths import Schedule, ops_between, ops_to_walk
from evergraph.autodiff.sums import AggregationMethod, Gradient, GradientSums
from evergraph.autodiff.walk import ReverseWalk
from evergraph.graph import (
    IndexedSlices,
    Operation,
    Tensor,
    TensorLike,
    VariableLike,
    convert_to_tensor,
    convert_to_tensor_or_indexed_slices,
    executing_eagerly,
    get_default_graph,
    name_scope,
)
from evergraph.ops.control_flow.contexts import SWITCHES, Context, WhileContext
from evergraph.ops.control_flow.primitives import zeros_for
from evergraph.ops.control_flow.tensor_array_gradients import separate_gradient_arrays


class UnconnectedGradients(enum.Enum):
    """What to return for a source on which the targets do not depend."""

    NONE = "none"
    ZERO = "zero"


def wants_zeros(unconnected_gradients: UnconnectedGradients | str) -> bool:
    if unconnected_gradients not in (*UnconnectedGradients, "none", "zero"):
        raise ValueError(f"Unknown value for unconnected_gradients: {unconnected_gradients!r}")
    return UnconnectedGradients(unconnected_gradients) is UnconnectedGradients.ZERO


def gradients(
    ys: Any,
    xs: Any,
    grad_ys: Any = None,
    name: str | None = "gradients",
    colocate_gradients_with_ops: bool = False,
    gate_gradients: bool = False,
    aggregation_method: int | None = None,
    stop_gradients: Any = None,
    unconnected_gradients: UnconnectedGradients | str = UnconnectedGradients.NONE,
) -> list[Any]:
    """For each of `xs`, the derivative of the sum of `ys`, each weighted by its entry of `grad_ys`.

    The tensors in `stop_gradients` count as constants.

    Args:
        ys: A tensor or a list of them.
        xs: Tensors or variables. One that `ys` do not depend on gets None.
        grad_ys: The weights, by default ones.
        colocate_gradients_with_ops: Put each op's gradient on that op's device.
        gate_gradients: Finish all of an op's gradients before any is used.
        aggregation_method: An `AggregationMethod`, for how several gradients of a tensor are added.
        unconnected_gradients: "zero" gives zeros in place of None.
    """
    if executing_eagerly():
        raise RuntimeError(
            "tf.gradients is not supported when eager execution is enabled. Use tf.GradientTape."
        )
    ys, xs = _as_list(ys), _as_list(xs)
    grad_ys = [None] * len(ys) if grad_ys is None else _as_list(grad_ys)
    stops = [] if stop_gradients is None else _as_list(stop_gradients)
    if len(grad_ys) != len(ys):
        raise ValueError(f"Passed {len(grad_ys)} grad_ys for {len(ys)} ys")
    if aggregation_method is not None and aggregation_method not in _AGGREGATION_METHODS:
        raise ValueError(f"Invalid aggregation_method specified {aggregation_method}.")
    zeros = wants_zeros(unconnected_gradients)
    if any(value is None for value in (*ys, *xs)):
        raise AttributeError(
            "'NoneType' object has no attribute 'op': tf.gradients got None in `ys` or `xs`."
        )

    with name_scope(name, "gradients", [*ys, *xs, *stops, *grad_ys]), separate_gradient_arrays():
        targets = [_seen_here(convert_to_tensor(y, name="y")) for y in ys]
        sources = [source_tensor(x) for x in xs]
        walk = ReverseWalk(colocate_gradients_with_ops, gate_gradients, GradientSums(aggregation_method))
        for position, (target, weight) in enumerate(zip(targets, grad_ys)):
            walk.sums.add(target, _seed(target, weight, f"grad_ys_{position}"))
        totals = _totals(walk, targets, sources, stops)
    return [_zeros(x) if total is None and zeros else total for x, total in zip(sources, totals)]


def taped_gradients(
    ys: Sequence[Tensor],
    xs: Sequence[Tensor],
    grad_ys: Sequence[Any],
    stops: Sequence[Tensor],
    watched: Iterable[Tensor] = (),
) -> list[Gradient | None]:
    """`gradients` with the ops that a tape builds: none for what depends on neither `xs` nor `watched`."""
    with name_scope(None, "gradients", [*ys, *xs]), separate_gradient_arrays():
        targets, sources = [_seen_here(y) for y in ys], [source_tensor(x) for x in xs]
        starts = [*sources, *watched]
        wanted = {*ops_between(targets, starts), *(start.op for start in starts)}
        walk = ReverseWalk(is_wanted=lambda tensor: tensor.op in wanted)
        for target, weight in zip(targets, grad_ys):
            walk.sums.add(target, _taped_seed(target, weight))
        return _totals(walk, targets, sources, stops)


def _taped_seed(target: Tensor, weight: Any) -> Gradient:
    dtype = target.dtype.base_dtype
    if weight is None:
        return ops.ones(target.shape, dtype) if target.shape.is_fully_defined() else ops.ones_like(target)
    seed = convert_to_tensor_or_indexed_slices(weight, dtype)
    # The walk refines the static shapes of gradients, and must not change that of the caller's tensor.
    return seed if isinstance(seed, IndexedSlices) or seed.dims == target.dims else ops.identity(seed)


def _totals(
    walk: ReverseWalk, targets: Sequence[Tensor], sources: Sequence[Tensor], stops: Sequence[Any]
) -> list[Gradient | None]:
    """Take a walk that has the gradients of `targets` to `sources`, and give theirs."""
    context = get_default_graph().control_flow_context
    enclosing = set() if context is None else set(context.outward())
    open_loops = {context for context in enclosing if isinstance(context, WhileContext)}
    between = ops_to_walk(targets, sources)
    walked = set(between)
    ends = {x.op for x in sources if walked.isdisjoint(tensor.op for tensor in x.op.inputs)}
    ends.update(_seen_here(stop).op for stop in stops)
    _GraphWalk(walk, Schedule(between, open_loops), ends, enclosing).run(None, set())
    return [walk.sums.total(source) for source in sources]


def _zeros(source: Tensor) -> Tensor:
    return zeros_for(source) if source.dtype.name == "resource" else ops.zeros_like(source)


_AGGREGATION_METHODS = range(AggregationMethod.EXPERIMENTAL_ACCUMULATE_N + 1)


@dataclass
class _GraphWalk:
    """Feeds the reverse walk from a graph, which can hold loops."""

    walk: ReverseWalk
    schedule: Schedule
    stops: set[Operation]
    enclosing: set[Context]  # The branches and loops that the gradient is being taken in.

    def run(self, frame: WhileContext | None, skip: set[Operation]) -> None:
        for step in self.schedule.steps(frame, skip):
            if isinstance(step, WhileContext):
                reversal = LoopReversal(step, self.schedule.members(step), self.walk, self.enclosing)
                reversal.build(partial(self.run, step), self.stops)
            elif step in self.stops:
                for tensor in step.outputs:
                    self.walk.sums.total(tensor)
            else:
                self._check_not_initial(step)
                self.walk.step(step)

    def _check_not_initial(self, op: Operation) -> None:
        """The loops that the gradient's own ops are in cannot be reversed."""
        loop = op.control_flow_context
        is_variable = op.type in SWITCHES and loop in self.enclosing and op.inputs[1] is loop.pivot
        if is_variable and self.walk.sums.total(op.outputs[1]) is not None:
            raise ValueError(
                f"Cannot compute gradient inside while loop '{loop.name}' with respect to or through the "
                "initial value of a loop variable. Use the body's argument, or a captured tensor."
            )


def _as_list(values: Any) -> list[Any]:
    return list(values) if isinstance(values, list | tuple) else [values]


def source_tensor(x: TensorLike) -> Tensor:
    """The tensor that stands for `x`. For a variable, that is the one through which all its reads go."""
    if isinstance(x, VariableLike):
        x = x.handle if hasattr(x, "handle") else convert_to_tensor(x, as_ref=True)
    return _seen_here(convert_to_tensor(x, name="x"))


def _seen_here(value: Any) -> Any:
    graph = get_default_graph()
    return graph.adopt(value) if graph.building_function and isinstance(value, Tensor) else value


def _seed(target: Tensor, weight: Any, name: str) -> Gradient:
    dtype = target.dtype.base_dtype
    if weight is None:
        if dtype.is_complex:
            raise TypeError(f"Gradients of complex tensors must set grad_ys (y.dtype = {dtype!r})")
        if dtype.is_bool:
            raise TypeError(f"Expected a number to differentiate, but {target.name} is a bool.")
        return ops.fill(ops.shape(target), ops.constant(1, dtype, name=name))
    weight = convert_to_tensor_or_indexed_slices(weight)
    if weight.dtype.is_complex != dtype.is_complex:
        raise TypeError(
            f"Gradient type {weight.dtype.name} generated for {target.name} with type {dtype.name} must be "
            f"{'complex' if dtype.is_complex else 'real or integer'}."
        )
    # The walk refines the static shapes of gradients, so it must not be given the caller's tensor.
    return weight if isinstance(weight, IndexedSlices) else ops.identity(weight, name=name)


def hessians(
    ys: Any,
    xs: Any,
    name: str = "hessians",
    colocate_gradients_with_ops: bool = False,
    gate_gradients: bool = False,
    aggregation_method: int | None = None,
) -> list[Tensor]:
    """For each of `xs`, the second derivatives of the sum of `ys`, with that tensor's shape twice over."""
    differentiate = partial(
        gradients,
        colocate_gradients_with_ops=colocate_gradients_with_ops,
        gate_gradients=gate_gradients,
        aggregation_method=aggregation_method,
    )

    def hessian(slope: Gradient, x: TensorLike) -> Tensor:
        flat, count = ops.reshape(slope, [-1]), ops.size(x)
        _, rows = ops.while_loop(
            lambda i, _: i < count,
            lambda i, rows: (i + 1, rows.write(i, differentiate(flat[i], x)[0])),
            [0, ops.TensorArray(flat.dtype, count)],
        )
        return ops.reshape(rows.stack(), ops.concat([ops.shape(x)] * 2, 0))

    return [hessian(slope, x) for slope, x in zip(differentiate(ys, xs), _as_list(xs))]
