"""What the `with` blocks around a new op give it: control inputs, a device, a container, a gradient."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable, Hashable, Iterator
from typing import Any, NamedTuple

from evergraph.graph.devices import merge_devices
from evergraph.graph.operation import Operation
from evergraph.graph.program_order import ProgramOrder

DeviceRule = str | Callable[[Operation], Any]


class ControlBlock(NamedTuple):
    """One `control_dependencies` block: what its ops wait for, and the ops made in it so far."""

    awaited: list[Operation]
    members: set[Operation]


class Surroundings(threading.local):
    """The open blocks of one graph in one thread. Tuples hold the innermost block first."""

    control_blocks: tuple[ControlBlock, ...] = ()
    control_flow_context: Any = None
    device_rules: tuple[DeviceRule, ...] = ()
    colocated: tuple[Operation, ...] = ()
    container = ""
    program_order: ProgramOrder | None = None
    function_collections: dict[Hashable, list[Any]] | None = None
    function_scope = ""  # The name scope around an inlined function, of which its code knows nothing.

    def __init__(self) -> None:
        self.gradient_overrides: dict[str, str] = {}

    @contextlib.contextmanager
    def changed(self, **changes: Any) -> Iterator[None]:
        before = {name: getattr(self, name) for name in changes}
        vars(self).update(changes)
        try:
            yield
        finally:
            vars(self).update(before)

    def awaited_by(self, input_ops: set[Operation]) -> list[Operation]:
        """The control inputs for an op. A block adds none where an input already waits for them."""
        blocks = [block for block in reversed(self.control_blocks) if block.members.isdisjoint(input_ops)]
        return [op for block in blocks for op in block.awaited if op not in input_ops]

    def current_order(self) -> ProgramOrder | None:
        order = self.program_order
        return order if order is not None and order.context is self.control_flow_context else None

    def apply_to(self, op: Operation) -> None:
        if order := self.current_order():
            order.add(op)
        if self.control_blocks:
            op.add_control_inputs(self.awaited_by({tensor.op for tensor in op.inputs}))
            for block in self.control_blocks:
                block.members.add(op)
        for rule in self.device_rules:
            op._set_device(merge_devices(rule, op.device) if isinstance(rule, str) else rule(op) or "")
        if self.colocated:
            groups = {group.decode() for peer in self.colocated for group in peer.colocation_groups()}
            op.attrs["_class"] = sorted(groups)
            for peer in self.colocated:
                op.device = peer.device or op.device
        if self.container and op.attrs.get("container") == "":
            op.attrs["container"] = self.container
        if op.type in self.gradient_overrides:
            op.attrs["_gradient_op_type"] = self.gradient_overrides[op.type]
