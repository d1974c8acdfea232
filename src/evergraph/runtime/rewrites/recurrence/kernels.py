"""What runs around the layers, in place of a loop. A sequence is a tensor whose first axis is the turns."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from evergraph.graph import DType
from evergraph.ops.control_flow.tensor_array_storage import Elements
from evergraph.ops.core import require
from evergraph.runtime.rewrites.recurrence.layers import Layer


def count_turns(*limits: int) -> int:
    return max(0, min(limits))


def read_turns(array: Elements, flow: Any, turns: int, *, dtype: DType, source: str = "") -> Tensor:
    """The first elements of an array, or with a `source` those of its gradient."""
    array = array.gradient(source) if source else array
    array.check_dtype(dtype, "read")
    return array.read_first(turns) if turns else array.zeros((0, 1, 1))


def write_turns(
    array: Elements, flow: Any, sequence: Tensor, *, dtype: DType, source: str = ""
) -> np.float32:
    array = array.gradient(source) if source else array
    array.check_dtype(dtype, "write")
    array.write_first(sequence)
    return np.float32(0)


def turn_shape(sequence: Tensor) -> list[int]:
    return list(sequence.shape[1:])


def for_each_turn(value: Tensor) -> Tensor:
    """A value of unknown rank, which must not reach the axis of the turns when it is broadcast."""
    require(
        value.ndim <= 2, "Incompatible shapes: {} has more axes than a cell's matrices", list(value.shape)
    )
    return value


def _finished(lengths: Tensor, sequence: Tensor) -> Tensor:
    turns = torch.arange(len(sequence), device=sequence.device)
    return (turns[:, None] >= lengths)[..., None]


def pad(lengths: Tensor, padding: Tensor, sequence: Tensor) -> Tensor:
    return torch.where(_finished(lengths, sequence), padding, sequence)


def pad_gradient(grad: Tensor, lengths: Tensor) -> Tensor:
    return grad.masked_fill(_finished(lengths, grad), 0) if len(grad) else grad


def operand_gradient(grad: Tensor, operand: Tensor, other: Tensor, *, apply: Callable[..., Tensor]) -> Tensor:
    return apply(grad, other).sum_to_size(operand.shape) if len(grad) else operand


def run_layer(
    x: Tensor, *values: Tensor, layer: Callable[..., Layer], states: int, masked: bool, for_gradients: bool
) -> tuple[Any, ...]:
    """The run, its outputs and its last states, from the first states, the parameters and maybe lengths."""
    lengths = values[-1] if masked else None
    run = layer(x, values[:states], values[states : len(values) - masked], lengths, for_gradients)
    return run, run.outputs(), *map(run.last, range(states))


def layer_gradients(run: Layer, *grads: Tensor, given: Sequence[bool], of_input: bool) -> list[Tensor | None]:
    """`given` says which of the outputs and last states have a gradient among `grads`."""
    remaining = iter(grads)
    output, *lasts = (next(remaining) if is_given else None for is_given in given)
    return run.gradients(output, lasts, of_input)
