"""On which device each instruction of a plan runs, given where its operands are."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import torch

from evergraph.ops.core import DEFINITIONS
from evergraph.ops.core.binding import host_inputs
from evergraph.ops.core.values import CPU, Form, natural_form
from evergraph.runtime.backends.python.registers import Register
from evergraph.runtime.devices import Placement, can_hold, dtypes_of
from evergraph.runtime.ir import Carried
from evergraph.runtime.program import POP, PUSH, SIZES, Node, Slot

_HANDLES = (Form.OBJECT, Form.CELL)
_GIVE_FLOWS = {f"TensorArray{kind}V3" for kind in ("", "Grad", "Write", "Scatter", "Split")}


def _takes_any_device(node: Node) -> bool:
    definition = DEFINITIONS.get(node.type)
    return node.type == SIZES or bool(definition and definition.any_device)


def _is_made_on_host(slot: Slot, held: Mapping[Slot, Register]) -> bool:
    """Whether a scalar in a loop comes only from sizes, flows and what is on the CPU already."""
    pending, seen = [slot], {slot}
    for each in pending:
        if each.node.type in _GIVE_FLOWS or _takes_any_device(each.node):
            continue
        if each in held:
            if held[each].device is not CPU:
                return False
        elif natural_form(each.dtype) is Form.OBJECT or (each.dims != () and each.dtype.is_floating):
            return False
        else:
            sources = each.node.inputs[:1] if each.node.type == "Switch" else each.node.inputs
            sources = each.node.attrs["push"].inputs[1:] if each.node.type == POP else sources
            pending += (new := [source for source in sources if source not in seen])
            seen.update(new)
    return True


class Placer:
    """Without a `placement`, only an op on a GPU's variable leaves the CPU."""

    def __init__(self, placement: Placement | None) -> None:
        self._placement = placement
        self._pushed_on: dict[Node, torch.device] = {}
        self.has_gpus = bool(placement and placement.gpus)

    def device(self, node: Node, sources: Sequence[Register]) -> torch.device:
        """An op on a variable or another resource runs where that is. A bare stack moves nothing."""
        if node.type == PUSH:
            return self._pushed_on.setdefault(node, sources[1].device)
        if node.type == POP:
            return self._pushed_on[node.attrs["push"]]
        if _takes_any_device(node):
            return CPU
        for source in sources:
            if source.form is Form.CELL and source.device is not CPU:
                # The op may only read the variable, as a cast to a dtype that the device lacks does.
                return source.device if can_hold(source.device, node.effects, dtypes_of(node)) else CPU
            if source.form in _HANDLES:
                return source.device
        if self._placement is None:
            return CPU
        return self._placement.device_for(node, all(source.device is CPU for source in sources))

    def input_devices(
        self, node: Node, sources: Sequence[Register], device: torch.device
    ) -> list[torch.device]:
        if _takes_any_device(node):
            return [source.device for source in sources]
        on_host = () if device is CPU else host_inputs(node)
        return [CPU if position in on_host else device for position in range(len(sources))]

    def is_on_gpu(self, node: Node, sources: Sequence[Register], device: torch.device) -> bool:
        """See `KernelContext.on_gpu`."""
        if device.type != "cpu":
            return True
        is_free = self.has_gpus and all(source.form not in _HANDLES for source in sources)
        return bool(is_free and self._placement and self._placement.has_on_gpu(node))

    def loop_device(self, carried: Carried, held: Mapping[Slot, Register]) -> torch.device:
        """A floating scalar is kept where the loop computes it, or each turn would wait for a copy."""
        current, entering = carried.current, held[carried.first]
        is_scalar = current.dims == () and current.dtype.is_floating and entering.form not in _HANDLES
        if not (self._placement and self.has_gpus and is_scalar):
            return self.device(current.node, [entering])
        on_host = entering.device is CPU and _is_made_on_host(carried.following, held)
        return CPU if on_host else self._placement.device_for(current.node, inputs_on_cpu=False)
