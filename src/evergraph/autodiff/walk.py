"""The reverse walk: applies each op's gradient rule. It does not care how the ops were found."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any

from evergraph import ops
from evergraph.autodiff.branches import kept_in_branch
from evergraph.autodiff.paths import is_differentiable
from evergraph.autodiff.sums import Gradient, GradientSums
from evergraph.autodiff.zeros import zeros_for_unused
from evergraph.graph import IndexedSlices, Operation, Tensor, colocate_with, convert_to_tensor, name_scope
from evergraph.ops.control_flow.contexts import SWITCHES, CondContext
from evergraph.ops.control_flow.ordering import current_order, in_program_order
from evergraph.ops.core import gradient_rule
from evergraph.ops.core.gradient_rules import has_custom_gradient

_ANYWHERE = nullcontext()


@dataclass
class ReverseWalk:
    """Moves gradients from the outputs of ops to their inputs."""

    colocate: bool = False  # Put the gradient's ops on the device of the op that they are for.
    gate: bool = False  # Let none of an op's gradients be used until all are computed.
    sums: GradientSums = field(default_factory=GradientSums)
    # A tape tells the rules which inputs need a gradient. `tf.gradients` has them build all.
    is_wanted: Callable[[Tensor], bool] | None = None

    def run(self, steps: Iterable[Operation]) -> None:
        """Differentiate `steps`, which lists every op after all those that use its results."""
        for op in steps:
            self.step(op)

    def step(self, op: Operation) -> None:
        grads = [self.sums.total(tensor) for tensor in op.outputs]
        if all(grad is None for grad in grads) or (rule := gradient_rule(op)) is None:
            return
        # A branch's gradient may not run, so the rest of a tf.function must not wait for it.
        order = current_order() if isinstance(op.control_flow_context, CondContext) else None
        with (
            colocate_with(op) if self.colocate else _ANYWHERE,
            in_program_order(order.last) if order else _ANYWHERE,
        ):
            grads = [zeros_for_unused(op, y) if grad is None else grad for y, grad in zip(op.outputs, grads)]
            with name_scope(op.name + "_grad"):
                given = (
                    grads if rule.keeps_slices else [g if g is None else convert_to_tensor(g) for g in grads]
                )
                is_in_branch = isinstance(op.control_flow_context, CondContext) and op.type not in SWITCHES
                since = op.graph.version if is_in_branch else 0
                results = _check_count(op, self._apply(rule.function, op, given))
                if is_in_branch:
                    results = kept_in_branch(op, results, grads, since)
                if self.gate and sum(result is not None for result in results) > 1:
                    results = ops.tuple(results)
            for tensor, result in zip(op.inputs, results):
                if result is not None and is_differentiable(tensor):
                    self.sums.add(tensor, fitted(op, tensor, result))

    def _apply(self, rule: Callable[..., Any], op: Operation, grads: Sequence[Any]) -> Any:
        # A user's rule may work on the results of ours, and expects them all.
        if self.is_wanted is None or has_custom_gradient(op):
            return rule(op, *grads)
        op.skip_input_indices = tuple(i for i, tensor in enumerate(op.inputs) if not self.is_wanted(tensor))
        try:
            return rule(op, *grads)
        finally:
            del op.skip_input_indices


def _check_count(op: Operation, results: Any) -> Sequence[Any]:
    results = results if isinstance(results, (list, tuple)) else [results]
    if len(results) != len(op.inputs):
        raise ValueError(
            f"Num gradients {len(results)} generated for {op.name} do not match num inputs {len(op.inputs)}. "
            "A gradient function returns one entry for each input, with None where no gradient flows."
        )
    return results


def fitted(op: Operation, tensor: Tensor, result: Any) -> Gradient:
    """`result`, with the static shape of `tensor`, the input of `op` whose gradient it is."""
    if isinstance(result, IndexedSlices):
        return result
    gradient = convert_to_tensor(result)
    if gradient.dims != tensor.dims and tensor.dtype.name != "resource":
        try:
            gradient.set_shape(tensor.dims)
        except ValueError:
            raise ValueError(
                f"Incompatible shapes between op input and calculated input gradient: {op.name} takes "
                f"a tensor with shape {tensor.shape}, and its gradient has shape {gradient.shape}."
            ) from None
    return gradient
