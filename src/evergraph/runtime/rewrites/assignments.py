"""Giving a large variable its value without first making a second copy of that value."""

from __future__ import annotations

import numpy as np
import torch

from evergraph.graph.literals import repeats_one_element
from evergraph.ops.core import Ints, element_count
from evergraph.ops.core.values import Form, natural_form
from evergraph.runtime.program import Program, Slot
from evergraph.runtime.rewrites.editing import Uses, constant_like, fused, rewire
from evergraph.runtime.schedule import ASSIGNMENTS

_LARGE = 1 << 16


def _is_large(slot: Slot) -> bool:
    return (element_count(slot.dims) or 0) > _LARGE and natural_form(slot.dtype) is Form.TENSOR


def _repeated(sizes: Ints, element: torch.Tensor) -> torch.Tensor:
    return element.expand(sizes)


def _as_one_element(value: Slot) -> Slot | None:
    node = value.node
    if node.type == "Fill" and node.inputs[1].dims == ():
        forms = [Form.INTS, Form.TENSOR]
        return fused("_Repeated", _repeated, node.inputs, [value], forms=forms, allocates=False)[0]
    if (array := value.constant) is not None and repeats_one_element(array):
        element = constant_like(value, np.array(array.flat[0]), [])
        return fused("_Repeated", lambda x: x.expand(array.shape), [element], [value], allocates=False)[0]
    return None


def spare_copies(program: Program) -> None:
    """One element stands for a value that repeats it, and a new value's buffer may become the variable's."""
    if large := [node for node in program.nodes() if node.type in ASSIGNMENTS and _is_large(node.inputs[1])]:
        uses = Uses(program)
        for node in large:
            variable, value = node.inputs
            if repeated := _as_one_element(value):
                rewire(node, [variable, repeated])
            elif value.node.allocates and uses.sole(value, value.node.type):
                node.attrs = node.attrs | {"is_given_away": True}
