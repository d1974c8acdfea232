"""Running part of a graph on eager tensors, on the devices where those are."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch

from evergraph.eager import devices
from evergraph.eager.kernels import from_result
from evergraph.eager.tensor import EagerTensor
from evergraph.graph import Operation, Tensor
from evergraph.ops.core.cell import device_of
from evergraph.ops.core.context import Store
from evergraph.ops.core.values import CPU, Form, natural_form
from evergraph.runtime.plan import Plan


class EagerPlan:
    """With GPUs there is a plan for each way in which the fed tensors lie on devices."""

    def __init__(
        self, store: Store, fetches: Sequence[Tensor], targets: Sequence[Operation], fed: Sequence[Tensor]
    ) -> None:
        self._parts, self._types = (store, fetches, targets, fed), [tensor.dtype for tensor in fetches]
        self._gives_handles = any(natural_form(dtype) is Form.OBJECT for dtype in self._types)
        self._by_devices: dict[tuple[torch.device, ...], Plan] = {}
        self.on_cpu = None if devices.gpus() else Plan(*self._parts, feeds_are_checked=True)

    def run(self, given: Sequence[EagerTensor]) -> list[EagerTensor]:
        plan, fed = self._prepared(given)
        # Only arrays can come from a compiled plan.
        if plan is self.on_cpu and not self._gives_handles:
            return [from_result(x, Form.ARRAY, dtype) for x, dtype in zip(plan.fetch(fed), self._types)]
        return list(map(from_result, plan.run(fed), plan.forms, self._types))

    def fetch(self, given: Sequence[EagerTensor]) -> list[Any]:
        """The results as `Session.run` gives them."""
        plan, fed = self._prepared(given)
        return plan.fetch(fed)

    def _prepared(self, given: Sequence[EagerTensor]) -> tuple[Plan, list[Any]]:
        if self.on_cpu is not None:
            return self.on_cpu, [x.held if x.form is Form.OBJECT else x.held_as(Form.ARRAY) for x in given]
        default, fed_on = devices.current_device(), [device_of(x.held) for x in given]
        if (key := (default, *fed_on)) not in self._by_devices:
            placement = devices.EagerPlacement(default)
            self._by_devices[key] = Plan(*self._parts, (), placement, feeds_are_checked=True, fed_on=fed_on)
        return self._by_devices[key], [
            x.held if x.form is Form.OBJECT or device is not CPU else x.held_as(Form.ARRAY)
            for x, device in zip(given, fed_on)
        ]
