"""A product and its bias as one kernel."""

from __future__ import annotations

from collections.abc import Sequence

import torch

from evergraph.runtime.program import Node, Program, Slot
from evergraph.runtime.rewrites.editing import Uses, fused, is_real, sweep


def _affine(x: torch.Tensor, weights: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
    return torch.addmm(bias, x, weights)


def _transposed_affine(x: torch.Tensor, weights: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
    return torch.addmm(bias, x, weights.t())


def fuse_biases(program: Program) -> None:
    uses = Uses(program)

    def with_bias(node: Node) -> Sequence[Slot] | None:
        if node.type not in ("BiasAdd", "Add", "AddV2") or not is_real(node.outputs[0]):
            return None
        value, bias = node.inputs
        product = uses.sole(value, "MatMul")
        # Static sizes rule out every case in which the separate kernels would raise or broadcast otherwise.
        if product is None or product.attrs["transpose_a"] or not _fits(product, bias):
            return None
        function = _transposed_affine if product.attrs["transpose_b"] else _affine
        name = "_TransposedAffine" if product.attrs["transpose_b"] else "_Affine"
        return fused(name, function, [*product.inputs, bias], node.outputs, [product])

    sweep(program, with_bias, uses.nodes)


def _fits(product: Node, bias: Slot) -> bool:
    columns = (product.outputs[0].dims or (None,))[-1]
    return columns is not None and bias.dims in ((columns,), (1, columns))
