"""cuDNN's opaque parameter buffer: its layout, its size, and the ops that pack and unpack it.

The buffer holds every matrix and then every bias. Both run by layer, then direction, then the input's share
before the state's, then gate. A projection follows the other matrices of its direction.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from evergraph.graph import Dims, Operation, Tensor, TensorLike, apply_op, merge_dims
from evergraph.ops.core import PURE, UNDEFINED, Memory, define_op, require, with_rank

GATES = {"lstm": 4, "gru": 3, "rnn_tanh": 1, "rnn_relu": 1}


@dataclass(frozen=True)
class Layout:
    """A network's sizes. A *cell* is one direction of one layer."""

    rnn_mode: str
    layers: int
    units: int
    input_size: int
    input_mode: str
    direction: str
    projection: int = 0

    @classmethod
    def checked(cls, layers: int, units: int, input_size: int, attrs: Mapping[str, Any]) -> Layout:
        """The layout that an op's sizes and attributes describe."""
        mode, projection = attrs["rnn_mode"], attrs.get("num_proj", 0)
        sizes = layers, units, input_size
        require(min(sizes) > 0, "num_layers, num_units and input_size must be positive, but are {}", sizes)
        require(not projection or mode == "lstm", "Only an LSTM takes num_proj, and this is a {}", mode)
        require(0 <= projection <= units, "num_proj is {}, but num_units only {}", projection, units)
        # cuDNN takes a projection to the same size as none.
        layout = cls(mode, *sizes, attrs["input_mode"], attrs["direction"], projection % units)
        require(
            input_size == units or not layout.skips_input,
            "skip_input needs input_size to equal num_units, but they are {} and {}",
            *(input_size, units),
        )
        return layout

    @property
    def gates(self) -> int:
        return GATES[self.rnn_mode]

    @property
    def directions(self) -> int:
        return 2 if self.direction == "bidirectional" else 1

    @property
    def cells(self) -> int:
        return self.layers * self.directions

    @property
    def output_size(self) -> int:
        """The size of one cell's output."""
        return self.projection or self.units

    @property
    def skips_input(self) -> bool:
        """Whether the first layer adds its input to each gate as it is, and so has empty matrices for it."""
        fits = self.input_size == self.units
        return self.input_mode == "skip_input" or (self.input_mode == "auto_select" and fits)

    def input_width(self, cell: int) -> int:
        """The number of columns in a cell's input matrices."""
        if cell >= self.directions:
            return self.directions * self.output_size
        return 0 if self.skips_input else self.input_size

    def cell_shapes(self, cell: int) -> list[tuple[int, int]]:
        """The shapes of one cell's matrices."""
        widths = [self.input_width(cell)] * self.gates + [self.output_size] * self.gates
        return [(self.units, width) for width in widths] + [(self.projection, self.units)] * bool(
            self.projection
        )

    @property
    def weight_shapes(self) -> list[tuple[int, int]]:
        return [shape for cell in range(self.cells) for shape in self.cell_shapes(cell)]

    @property
    def bias_count(self) -> int:
        return 2 * self.gates * self.cells

    @property
    def size(self) -> int:
        first, later = (sum(map(math.prod, self.cell_shapes(cell))) for cell in (0, self.directions))
        return self.directions * (first + (self.layers - 1) * later) + self.bias_count * self.units

    def used_part(self, params: torch.Tensor) -> torch.Tensor:
        """The buffer's start. Programs that guess its size give one that is too long, which cuDNN accepts."""
        require(params.ndim == 1, "params must be a vector, but has shape {}", list(params.shape))
        require(
            len(params) >= self.size, "params has {} values, but {} needs {}", len(params), self, self.size
        )
        return params[: self.size]

    def require_counts(self, weights: int, biases: int) -> None:
        wanted = self.cells * len(self.cell_shapes(0)), self.bias_count
        require(
            (weights, biases) == wanted,
            "Number of params mismatch. Expected {} weights and {} biases, got {} and {}",
            *(*wanted, weights, biases),
        )


def _size_shape(op: Operation) -> Dims:
    for size in op.inputs:
        merge_dims(size.dims, ())
    return (1,)


@define_op("CudnnRNNParamsSize", shape=_size_shape, gradient=UNDEFINED, effects=PURE, memory=Memory.NEW)
def _size_kernel(
    layers: int, units: int, input_size: int, *, S: torch.dtype, device: torch.device, **attrs: object
) -> torch.Tensor:
    return torch.tensor([Layout.checked(layers, units, input_size, attrs).size], dtype=S, device=device)


def _counts(attrs: Mapping[str, Any]) -> list[int]:
    return [attrs.get("num_params") or attrs[f"num_params_{kind}"] for kind in ("weights", "biases")]


def _unpacked_shapes(op: Operation) -> list[Dims]:
    with_rank(op.inputs[3].dims, 1)
    weights, biases = _counts(op.attrs)
    return [*[(None, None)] * weights, *[(None,)] * biases]


def _unpack_kernel(
    layers: int, units: int, input_size: int, params: torch.Tensor, **attrs: object
) -> tuple[list[torch.Tensor], list[torch.Tensor]]:
    layout = Layout.checked(layers, units, input_size, attrs)
    layout.require_counts(*_counts(attrs))
    shapes = layout.weight_shapes
    *weights, biases = layout.used_part(params).split([*map(math.prod, shapes), layout.bias_count * units])
    return [weight.reshape(shape) for weight, shape in zip(weights, shapes)], list(biases.split(units))


def _pack_kernel(
    layers: int,
    units: int,
    input_size: int,
    weights: list[torch.Tensor],
    biases: list[torch.Tensor],
    **attrs: object,
) -> torch.Tensor:
    layout = Layout.checked(layers, units, input_size, attrs)
    layout.require_counts(len(weights), len(biases))
    parts = [part.flatten() for part in (*weights, *biases)]
    wanted = [*map(math.prod, layout.weight_shapes), *[units] * len(biases)]
    found = [len(part) for part in parts]
    require(found == wanted, "Params size mismatch. Expected {}, got {}", wanted, found)
    return torch.cat(parts)


for _version in ("", "V2"):
    define_op(
        f"CudnnRNNParamsToCanonical{_version}", shape=_unpacked_shapes, gradient=UNDEFINED, effects=PURE
    )(_unpack_kernel)
    define_op(
        f"CudnnRNNCanonicalToParams{_version}",
        shape=lambda op: (None,),
        gradient=UNDEFINED,
        effects=PURE,
        memory=Memory.NEW,
    )(_pack_kernel)


def _converting(
    op_type: str, layout: Layout, operands: list[Any], name: str | None, attrs: dict[str, Any]
) -> Any:
    attrs |= {"rnn_mode": layout.rnn_mode, "input_mode": layout.input_mode, "direction": layout.direction}
    if layout.projection:
        op_type, attrs["num_proj"] = op_type + "V2", layout.projection
    return apply_op(op_type, [layout.layers, layout.units, layout.input_size, *operands], name, **attrs)


def params_to_canonical(
    layout: Layout, params: TensorLike, name: str | None = None, **attrs: object
) -> tuple[list[Tensor], list[Tensor]]:
    """Each gate's matrices and each gate's biases, in the order that they have in `params`."""
    count = layout.bias_count
    with_projections = {"num_params_weights": count + layout.cells, "num_params_biases": count}
    attrs |= with_projections if layout.projection else {"num_params": count}
    return tuple(_converting("CudnnRNNParamsToCanonical", layout, [params], name, attrs))


def canonical_to_params(
    layout: Layout,
    weights: Sequence[TensorLike],
    biases: Sequence[TensorLike],
    name: str | None = None,
    **attrs: object,
) -> Tensor:
    """The inverse of `params_to_canonical`."""
    return _converting("CudnnRNNCanonicalToParams", layout, [list(weights), list(biases)], name, attrs)
