"""The draws that a random op in a loop makes over many turns, all at once."""

from __future__ import annotations

import numpy as np
import torch

from evergraph.ops.core import Ints, KernelContext, to_torch
from evergraph.ops.random import unseeded, variates
from evergraph.ops.random.seeds import op_stream
from evergraph.ops.random.uniform_normal import sample_count


def uniform_turns(shape: Ints, turns: int, *, dtype: torch.dtype, context: KernelContext) -> torch.Tensor:
    """The next `turns` results of the RandomUniform op `context.op`, stacked. Its stream moves past them."""
    count, stream = sample_count(shape), op_stream(context)
    if not (stream.seeded and turns):
        return unseeded.uniform(torch.empty(turns, *shape, dtype=dtype, device=context.device))
    blocks, drawn = count * variates.RESERVED_PER_OUTPUT, context.op.attrs["dtype"]
    start, length = stream.reserve(turns * blocks), count * variates.words_per_value(drawn)
    words = np.stack([start.skip(turn * blocks).words(length) for turn in range(turns)])
    return to_torch(variates.unit_floats(words, drawn).reshape(turns, *shape), context.device).to(dtype)
