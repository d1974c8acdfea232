"""A computation as one step of PyTorch's autograd, whose backward pass is the graph's own gradient.

The backward pass computes the forward values again, as a session's training step does, with the same draws.
"""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NoReturn

import torch
from torch.overrides import TorchFunctionMode

from evergraph.ops.core.gradient_rules import has_custom_gradient
from evergraph.porting.computation import Computation
from evergraph.porting.draws import Draws, continuing
from evergraph.porting.plans import Watcher

Tensors = Sequence[torch.Tensor]


class Call(threading.local):
    """What a step takes besides tensors. A trace keeps one `Call` for all its runs."""

    def __init__(
        self, computation: Computation, earlier: Draws, check: Callable[[Tensors], None] | None = None
    ) -> None:
        self.computation, self.earlier, self.check = computation, earlier, check
        self.draws: Draws = {}

    def __repr__(self) -> str:
        # `torch.jit.trace` checks itself by comparing the texts of two traces.
        return "Call"


@contextlib.contextmanager
def _untraced() -> Iterator[None]:
    # A tracer would record the branches and sizes of this run as if they held for all inputs.
    state = torch._C._get_tracing_state()
    set_state: Callable[[object], None] = torch._C._set_tracing_state  # type: ignore[attr-defined]
    set_state(None)
    try:
        yield
    finally:
        set_state(state)


def device_of(values: Tensors) -> torch.device:
    return values[-1].device if values else torch.device("cpu")


class EvergraphPlan(torch.autograd.Function):
    @staticmethod
    def forward(call: Call, *values: torch.Tensor) -> tuple[torch.Tensor, ...]:
        device = device_of(values)
        with _untraced(), torch._C._DisableAutocast(), continuing(call.earlier) as call.draws:
            if call.check is not None:
                call.check(values)
            results = call.computation.plan(device)([value.detach() for value in values])
        # The copies share memory with nothing, and a tracer must see the results being made.
        return tuple(result.clone() for result in results)

    @staticmethod
    def symbolic(*arguments: Any) -> NoReturn:
        raise NotImplementedError("A module from to_torch cannot go to ONNX by a trace. Pass dynamo=True.")

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        call, *values = inputs
        ctx.computation, ctx.draws = call.computation, call.draws
        ctx.save_for_backward(*values)
        # Zeros for an unused result would meet its infinities, and ops that have no gradient.
        ctx.set_materialize_grads(False)

    @staticmethod
    def backward(ctx: Any, *grads: torch.Tensor | None) -> tuple[torch.Tensor | None, ...]:
        computation, values = ctx.computation, ctx.saved_tensors
        seeds = {position: grad for position, grad in enumerate(grads) if grad is not None}
        wrt = tuple(position for position, needed in enumerate(ctx.needs_input_grad[1:]) if needed)
        try:
            gradient, reached = computation.gradient(tuple(seeds), wrt)
        except (LookupError, TypeError):
            if not computation.is_gradient or any(map(has_custom_gradient, computation.operations)):
                raise
            found = _by_autograd(computation, ctx.draws, values, seeds, wrt)
        else:
            call = Call(gradient, ctx.draws)
            found = dict(zip(reached, EvergraphPlan.apply(call, *seeds.values(), *values))) if reached else {}
        return None, *map(found.get, range(len(values)))

    @staticmethod
    def vmap(
        info: Any, in_dims: tuple[int | None, ...], call: Call, *values: torch.Tensor
    ) -> tuple[Any, int]:
        rows = []
        for row in range(info.batch_size):
            given = (
                value if dim is None else value.select(dim, row) for value, dim in zip(values, in_dims[1:])
            )
            rows.append(EvergraphPlan.apply(call, *given))
            if drawn := [op.name for op in call.draws if op not in call.earlier]:
                raise RuntimeError(f"torch.vmap cannot run the ops that draw or print: {', '.join(drawn)}.")
        return tuple(map(torch.stack, zip(*rows))), 0


class _StayingInTorch(TorchFunctionMode):
    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        leaves = func in (torch.Tensor.numpy, torch.Tensor.item, torch.Tensor.tolist)
        if leaves and args[0].requires_grad:
            raise NotImplementedError(
                "This gradient cannot be differentiated again: TensorFlow has no rule for it, and PyTorch "
                "cannot follow a step that is computed in NumPy."
            )
        return func(*args, **kwargs or {})


def _by_autograd(
    gradient: Computation, draws: Draws, values: Tensors, seeds: dict[int, torch.Tensor], wrt: Sequence[int]
) -> dict[int, torch.Tensor]:
    """The gradient of a gradient where TensorFlow has none, as for loops, from PyTorch's rules."""
    plan, goes_on = gradient.plan(device_of(values), Watcher.AUTOGRAD), torch.is_grad_enabled()
    # Kernels reuse their temporaries, which would spoil what autograd saves of them.
    copying = torch.autograd.graph.saved_tensors_hooks(
        lambda tensor: tensor.detach().clone(), lambda kept: kept
    )
    with torch.enable_grad(), copying, continuing(draws):
        # One value may have come from another, and each must get only its own part of the gradient.
        values = [value.view_as(value) for value in values]
        with _StayingInTorch():
            results = plan(values)
    used = [position for position in seeds if results[position].requires_grad]
    found = torch.autograd.grad(
        [results[position] for position in used],
        [values[position] for position in wrt],
        [seeds[position] for position in used],
        create_graph=goes_on,
        allow_unused=True,
    )
    return dict(zip(wrt, found))
