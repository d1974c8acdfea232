"""Jacobians, from one reverse walk for each element of the result."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from evergraph import ops
from evergraph.autodiff.gradients import gradients, source_tensor
from evergraph.autodiff.sums import Gradient
from evergraph.graph import Tensor, TensorLike, convert_to_tensor, nest
from evergraph.ops.control_flow.primitives import zeros_for

Differentiate = Callable[[list[Tensor], list[Tensor], list[Tensor]], Sequence[Gradient | None]]


def by_element(
    differentiate: Differentiate, target: Tensor, sources: list[Tensor], batch_rank: int, zeros: bool
) -> list[Tensor | None]:
    """One reverse walk for each element of `target` after its first `batch_rank` axes."""
    shape = ops.shape(target)
    count = ops.reduce_prod(shape[batch_rank:])
    connected: list[bool] = []

    def rows(index: Tensor) -> list[Tensor]:
        chosen = ops.reshape(ops.one_hot(index, count, dtype=target.dtype), shape[batch_rank:])
        found = differentiate([target], sources, [ops.broadcast_to(chosen, shape)])
        connected[:] = [grad is not None for grad in found]
        return [zeros_for(x) if grad is None else convert_to_tensor(grad) for x, grad in zip(sources, found)]

    def arranged(stack: Tensor) -> Tensor:
        rest = ops.shape(stack)[1 + batch_rank :]
        dims = stack.dims and target.dims is not None and (*target.dims, *stack.dims[1 + batch_rank :])
        if batch_rank:
            stack = ops.transpose(stack, ops.concat([[1, 0], ops.range(2, ops.rank(stack))], 0))
        result = ops.reshape(stack, ops.concat([shape, rest], 0))
        result.set_shape(dims if isinstance(dims, tuple) else None)
        return result

    if count.is_eager and not np.asarray(count):
        # A walk for no element still tells which sources are connected.
        stacks = [ops.expand_dims(row, 0)[:0] for row in rows(count)]
    else:
        stacks = ops.map_fn(rows, ops.range(count), [zeros_for(source).dtype for source in sources])
    return [arranged(stack) if zeros or found else None for stack, found in zip(stacks, connected)]


def check_rows(target: Tensor, source: Tensor, least_rank: int) -> None:
    shapes = [item.shape.with_rank_at_least(least_rank) for item in (target, source)]
    if not shapes[0][:1].is_compatible_with(shapes[1][:1]):
        raise ValueError(
            f"Need first dimension of target shape ({shapes[0]}) and source shape ({shapes[1]}) to match."
        )


def jacobian(
    output: TensorLike, inputs: object, use_pfor: bool = True, parallel_iterations: int | None = None
) -> object:
    """For each tensor in the nest `inputs`, the derivative of each element of `output`."""
    sources = [source_tensor(each) for each in nest.flatten(inputs)]
    return nest.pack_sequence_as(inputs, by_element(gradients, convert_to_tensor(output), sources, 0, False))


def batch_jacobian(
    output: Tensor, inp: Tensor, use_pfor: bool = True, parallel_iterations: int | None = None
) -> Tensor | None:
    """The Jacobian of each row of `output` by the same row of `inp`. Rows must not mix."""
    check_rows(output, inp, 1)
    return by_element(gradients, output, [source_tensor(inp)], 1, False)[0]
