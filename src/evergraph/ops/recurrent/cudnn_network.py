"""What cuDNN's recurrent networks compute, on PyTorch's kernels, which share their gate order."""

from __future__ import annotations

import math
from typing import NamedTuple

import torch

from evergraph.ops.recurrent.cudnn_params import Layout

# The hidden state and, for an LSTM, its memory. Each is [cells, batch, size].
States = list[torch.Tensor]


def cell_weights(layout: Layout, params: torch.Tensor) -> list[list[torch.Tensor]]:
    """For each cell, its weights in PyTorch's order. The gates of one kind lie together as one matrix."""
    rows = layout.gates * layout.units
    shapes = [
        shape
        for cell in range(layout.cells)
        for shape in [
            (rows, layout.input_width(cell)),
            (rows, layout.output_size),
            (layout.projection, layout.units),
        ]
    ]
    *parts, biases = layout.used_part(params).split([*map(math.prod, shapes), 2 * rows * layout.cells])
    matrices = (part.reshape(shape) for part, shape in zip(parts, shapes))
    cells = []
    for pair in biases.reshape(layout.cells, 2, rows):
        on_input, on_state, projection = next(matrices), next(matrices), next(matrices)
        if not on_input.numel():
            on_input = torch.eye(layout.units, dtype=params.dtype, device=params.device).repeat(
                layout.gates, 1
            )
        cells.append([on_input, on_state, *pair, *[projection] * bool(layout.projection)])
    return cells


class Network(NamedTuple):
    """A network for one batch.

    `lengths` is None if all sequences fill the time axis. `kept` holds a [time, batch, size] factor for the
    output of each layer but the last, or is None without dropout.
    """

    layout: Layout
    lengths: list[int] | None
    kept: torch.Tensor | None

    def __call__(self, x: torch.Tensor, states: States, params: torch.Tensor) -> tuple[torch.Tensor, States]:
        """The top layer's outputs for a time-major `x`, zero past each length, and the last states."""
        # oneDNN has no projections, and PyTorch warns of that unless the sequences are packed.
        if self.lengths is None and x.numel() and not self.layout.projection:
            return self._stack(x, None, states, params, self.kept)
        steps, batch, _ = x.shape
        output = x.new_zeros(steps, batch, self.layout.directions * self.layout.output_size)
        lengths = torch.tensor([steps] * batch if self.lengths is None else self.lengths, device="cpu")
        if not lengths.any():
            return output, states
        # Packed, the sequences run longest first, and each step has only those that reach it.
        order = lengths.argsort(descending=True, stable=True)[: int(lengths.count_nonzero())]
        is_running = torch.arange(int(lengths.max()), device="cpu")[:, None] < lengths[order]
        times, ranks = is_running.nonzero(as_tuple=True)
        times, rows, order = times.to(x.device), order[ranks].to(x.device), order.to(x.device)
        kept = None if self.kept is None else self.kept[:, times, rows]
        first = [state[:, order] for state in states]
        packed, last = self._stack(x[times, rows], is_running.sum(1), first, params, kept)
        final = [state.index_copy(1, order, new) for state, new in zip(states, last)]
        return output.index_put((times, rows), packed), final

    def _stack(
        self,
        x: torch.Tensor,
        batch_sizes: torch.Tensor | None,
        states: States,
        params: torch.Tensor,
        kept: torch.Tensor | None,
    ) -> tuple[torch.Tensor, States]:
        layout, weights, finals = self.layout, cell_weights(self.layout, params), []
        kernel = getattr(torch, layout.rnn_mode)
        # One layer with biases and no dropout of PyTorch's own.
        options = True, 1, 0.0, params.requires_grad, layout.directions == 2
        for layer in range(layout.layers):
            if layer and kept is not None:
                x = x * kept[layer - 1]
            cells = slice(layer * layout.directions, (layer + 1) * layout.directions)
            first = [state[cells].contiguous() for state in states]
            given = first if len(first) == 2 else first[0], [part for cell in weights[cells] for part in cell]
            if batch_sizes is None:
                x, *last = kernel(x, *given, *options, False)
            else:
                x, *last = kernel(x, batch_sizes, *given, *options)
            finals.append(last)
        return x, [torch.cat(parts) for parts in zip(*finals)]
