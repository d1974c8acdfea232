"""For gradient rules that differentiate a formula. `autodiff`, which is above the ops, supplies the walk."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from evergraph.graph import Tensor

Formula = Callable[..., Sequence[Tensor]]
Walk = Callable[[Formula, Sequence[Tensor], Sequence[Tensor]], list[Tensor | None]]

_walk: Walk


def differentiate_with(walk: Walk) -> None:
    global _walk
    _walk = walk


def gradients_through(
    formula: Formula, inputs: Sequence[Tensor], grads: Sequence[Tensor]
) -> list[Tensor | None]:
    """The gradients of `inputs`, if `grads` are those of the results of `formula(*inputs)`."""
    return _walk(formula, inputs, grads)
