"""The Python variables of a plan, and the conversions between their forms."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch

from evergraph import errors
from evergraph.graph import DType
from evergraph.ops.core.values import CPU, HOST_FORMS, Form, converter, natural_form, to_numpy
from evergraph.runtime.backends.python.source import Statement
from evergraph.runtime.ir import ALWAYS, Guard
from evergraph.runtime.program import Node


@dataclass(frozen=True)
class Place:
    """Where a statement goes: the end of `block`, under `guard`."""

    block: list[Statement]
    guard: Guard = ALWAYS

    def add(self, text: str, reads: Sequence[str], writes: Sequence[str], node: Node | None = None) -> None:
        self.block.append(Statement(text, reads, writes, self.guard, node))


@dataclass(eq=False, slots=True)
class Register:
    """A name that holds one value in one form. `place` is None for a value that is bound beforehand."""

    name: str
    form: Form
    dtype: DType
    place: Place | None
    # Whether it may share a reference variable's buffer, and so change under a later write.
    shared: bool = False
    # Of a tensor, or of what a variable or another resource holds.
    device: torch.device = CPU
    # The feed whose elements this holds in another shape.
    reshapes: Register | None = None
    converted: dict[tuple[Form, torch.device], Register] = field(default_factory=dict)


def _copied_array(value: Any) -> np.ndarray:
    return to_numpy(value).copy()


def _shaped_like(tensor: torch.Tensor, other: torch.Tensor | np.ndarray) -> torch.Tensor:
    return tensor.reshape(other.shape)


class Registers:
    def __init__(self) -> None:
        self.bound: dict[str, Any] = {}
        self._numbers = itertools.count()
        self._names_by_identity: dict[int, str] = {}
        # The kinds of device that any value is on.
        self.device_types: set[str] = set()
        # Feeds are copied to a GPU here, before it has any work that a copy could wait for.
        self.start, self.feeds = Place([]), set[Register]()

    def name(self, letter: str) -> str:
        return f"{letter}{next(self._numbers)}"

    def bind(self, value: Any) -> str:
        """The global name under which the plan finds `value`."""
        if id(value) not in self._names_by_identity:
            self._names_by_identity[id(value)] = name = self.name("g")
            self.bound[name] = value
        return self._names_by_identity[id(value)]

    def constant(self, value: Any, form: Form, dtype: DType, device: torch.device = CPU) -> Register:
        if form is Form.ARRAY and value.ndim == 0 and value.dtype != object:
            # Arithmetic on NumPy scalars is ten times as fast as on arrays of rank 0.
            value = value[()]
        self.device_types.add(device.type)
        return Register(self.bind(value), form, dtype, None, device=CPU if form in HOST_FORMS else device)

    def new(
        self, form: Form, dtype: DType, place: Place, shared: bool = False, device: torch.device = CPU
    ) -> Register:
        letter = "n" if form in (Form.SCALAR, Form.INTS, Form.CELL) else "v"
        self.device_types.add(device.type)
        return Register(self.name(letter), form, dtype, place, shared, CPU if form in HOST_FORMS else device)

    def in_form(
        self, source: Register, form: Form | None, place: Place, node: Node | None, device: torch.device = CPU
    ) -> Register:
        """`source` in `form`, a tensor being on `device`. None takes any form but a reference, anywhere."""
        if source.form is Form.CELL and form is not Form.CELL:
            cell = source
            source = self.new(natural_form(cell.dtype), cell.dtype.base_dtype, place, True, cell.device)
            place.add(f"{source.name} = {cell.name}.read()", [cell.name], [source.name], node)
        if form is None or (form is source.form and (form is not Form.TENSOR or device == source.device)):
            return source
        key = form, device if form is Form.TENSOR else CPU
        if key in source.converted:
            return source.converted[key]
        convert: Callable[..., Any] = converter(source.form, form, source.dtype, device)
        if source.place is None:
            try:
                source.converted[key] = self.constant(
                    convert(self.bound[source.name]), form, source.dtype, device
                )
                return source.converted[key]
            except errors.OpError:
                pass  # The op may never run, so it fails when it does.
        if source.shared and form is Form.ARRAY:
            convert = _copied_array
        # Converting beside the source serves all its users, and keeps the work out of loops.
        home = place if source.shared or source.place is None else source.place
        result = self.new(form, source.dtype, home, device=device)
        at, operands = self.start if source in self.feeds and key[1].type != "cpu" else home, [source.name]
        if source.reshapes and key[1].type != "cpu":
            # A copy made here would wait for Apple's GPU. The feed's is made at the start.
            convert = _shaped_like
            operands.insert(0, self.in_form(source.reshapes, form, place, node, device).name)
        at.add(f"{result.name} = {self.bind(convert)}({', '.join(operands)})", operands, [result.name], node)
        if home is source.place and not source.shared:
            source.converted[key] = result
        return result
