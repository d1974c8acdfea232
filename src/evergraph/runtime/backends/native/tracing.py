"""Walking a plan's instructions, to lower each under what has been observed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from evergraph.graph import dtypes
from evergraph.graph.signatures import signature_of
from evergraph.ops.core import DEFINITIONS, Effect, KernelContext, Memory, element_count
from evergraph.ops.core.binding import bind
from evergraph.ops.core.context import Store
from evergraph.ops.core.known import KERNEL_FAILURES, evaluate
from evergraph.ops.core.values import Form, fed_form
from evergraph.runtime.backends.native import calls
from evergraph.runtime.backends.native.builder import Builder, Declined, Tensor, Unsupported
from evergraph.runtime.backends.native.calls import Known, Opaque, native_dtype
from evergraph.runtime.backends.native.carrying import Table
from evergraph.runtime.backends.native.kernels import as_callback, resting_form
from evergraph.runtime.backends.native.lowering import Lowering, lowerings_of
from evergraph.runtime.backends.native.lowering.registry import Reads
from evergraph.runtime.backends.native.lowering.sums import Total
from evergraph.runtime.backends.native.observations import Observations, is_variable
from evergraph.runtime.backends.native.sizes import Size, Symbol, equal
from evergraph.runtime.backends.native.variables import Shared, Variable, Variables
from evergraph.runtime.backends.native.views import OBJECT, Scalars, View
from evergraph.runtime.interrupts import calls_or_waits
from evergraph.runtime.program import FENCE, Node, Slot

# An op of constants is computed now if its results are no larger.
_MOST_EVALUATED = 512


def _takes_variable(node: Node, position: int) -> bool:
    """Whether the op wants that input as the variable itself, and not its value."""
    if node.inputs[position].dtype is dtypes.resource:
        return True
    signature = signature_of(node.type)
    return signature is not None and position < len(signature.inputs) and signature.inputs[position].is_ref


def _shares_rows(result: View, source: View) -> bool:
    """Whether TensorFlow would give this part of a variable without copying it."""
    if not result.is_dense or result.elements == 0:
        return False
    count, row = result.elements, source.at(0, 0).elements if source.rank else 1
    if not isinstance(count, int) or not isinstance(row, int):
        raise Unsupported("a slice of a variable whose size only a run knows")
    return count == source.elements or not (count % row or row * source.dtype.itemsize % 64)


class Tracer:
    """Knows the value of each slot, and lowers single ops. `control.py` does the loops and branches."""

    def __init__(self, b: Builder, observations: Observations, store: Store, reads: Reads) -> None:
        self.b, self.observations, self.reads, self._store = b, observations, reads, store
        self.variables = Variables(b, observations.written)
        self._context = Lowering(b, self.variables, store, reads)
        self.values: dict[Slot, Any] = {}
        self._sizes_by_history: dict[tuple[int | None, ...], Size] = {}
        # Whether a value that shared a written variable's buffer has been copied.
        self._has_detached = False
        # How often ops run natively and how often their Python kernels do, with loops weighing more.
        self.lowered = self.called = 0

    def _resolved(self, value: Any) -> Any:
        """What a reference or a view of one shows now."""
        if isinstance(value, Shared):
            return value.view._replace(buffer=value.variable.view().buffer)
        return (
            value.view() if isinstance(value, Variable) and not value.is_resource and value.dtype else value
        )

    def _fresh(self, value: Any) -> Any:
        return self.variables.fresh(value) if isinstance(value, View) else value

    def value_of(self, slot: Slot) -> Any:
        return self._fresh(self._resolved(self.values[slot]))

    def lasting_value_of(self, slot: Slot) -> Any:
        """For a place where it is no longer known to be a view of a variable."""
        held, value = self.values[slot], self.value_of(slot)
        if slot.dtype._is_ref_dtype or not isinstance(value, View):
            return held
        self._has_detached |= isinstance(held, Variable | Shared) and value.buffer.variable.is_written
        return self.variables.lasting(value)

    def forward(self, node: Node) -> None:
        value = self.values[node.inputs[0]]
        follows_write = node.type == FENCE and node.after and "variable" in node.attrs
        if follows_write and self._has_detached and not isinstance(value, Variable | Shared):
            raise Unsupported("a write that shows through a loop variable or a conditional")
        self.values.update(dict.fromkeys(node.outputs, value))

    def take(self, position: int, slot: Slot, form: Form) -> View | Opaque:
        """A feed or a kernel's result, with the sizes that it has always had."""
        b, dtype, dims = self.b, native_dtype(slot.dtype), self.observations.dims(slot)
        if dtype is None or dims is None:
            calls.take(b, position, buffer := b.buffer(OBJECT))
            return Opaque(buffer, form)
        histories = {
            axis: self.observations.history(slot, axis) for axis, size in enumerate(dims) if size is None
        }
        symbols = {axis: b.like(max(filter(None, each), default=32)) for axis, each in histories.items()}
        given: list[int | Symbol] = [
            symbols[axis] if size is None else size for axis, size in enumerate(dims)
        ]
        calls.take(b, position, buffer := b.buffer(dtype), given)
        sizes: list[Size] = [each if isinstance(each, int) else each.value for each in given]
        # Sizes that have always changed together, as those of a batch do, are taken to be one.
        for axis, history in histories.items():
            if history in self._sizes_by_history:
                b.same_size(self._sizes_by_history[history], sizes[axis])
                sizes[axis] = self._sizes_by_history[history]
            elif history and None not in history and not b.depth and not symbols[axis].is_guarded:
                self._sizes_by_history[history] = sizes[axis]
        return View.dense(buffer, sizes)

    def feed(self, position: int, slot: Slot) -> None:
        self.values[slot] = value = self.take(position, slot, fed_form(slot.dtype))
        if (cell := self.observations.fed_variables.get(slot)) is not None:
            self.b.require(equal(value.buffer.address, self.b.address_of(cell)))
            self.values[slot] = self.variables.of(cell)

    def _constant(self, value: Any, form: Form, slot: Slot) -> Any:
        if is_variable(value):
            return self.variables.of(value)
        return (
            self.b.constant(value) if form is Form.ARRAY and native_dtype(slot.dtype) else Known(value, form)
        )

    def _evaluated(self, node: Node, inputs: Sequence[Any]) -> list[Any] | None:
        arrays = [value.constant if isinstance(value, Tensor) else None for value in inputs]
        if node.effects or node.kernel or any(array is None for array in arrays):
            return None
        for slot in node.outputs:
            count = element_count(self.observations.dims(slot))
            if count is None or count > _MOST_EVALUATED or not native_dtype(slot.dtype):
                return None
        try:
            return [self.b.constant(array) for array in evaluate(node, node.op, arrays)]
        except KERNEL_FAILURES:
            return None

    def _with_ones(self, value: Any, slot: Slot) -> Any:
        """A size that has always been 1 is taken to stay so, since it decides how the tensor broadcasts."""
        if isinstance(value, View) and not all(type(size) is int for size in value.sizes):
            for axis, (size, seen) in enumerate(zip(value.sizes, self.observations.dims(slot) or ())):
                if seen == 1 and not isinstance(size, int) and equal(size, 1) != 0:
                    value = value.sliced(axis, 0, self.b.same_size(size, 1))
        return value

    def _lowered(self, node: Node, inputs: Sequence[Any], lower: Callable[..., Any]) -> list[Any] | None:
        b = self.b
        depth = (
            max((value.depth for value in inputs), default=0) if node.effects in Effect.CHECKS else b.depth
        )
        with b.hoisted(depth):
            try:
                self._context.node, b.checked_depth = node, 0
                results = lower(self._context, *map(self._fresh, inputs))
            except Declined:
                return None
            results = results if isinstance(results, list) else [results] * len(node.outputs)
            results = list(map(self._with_ones, results, node.outputs))
            # What reads a view must not be hoisted above the check that makes the view valid.
            return [b.copy(x) if isinstance(x, View) and x.depth < b.checked_depth else x for x in results]

    def passable(self, value: Any, slot: Slot) -> View | Opaque | Known:
        """The value as Python can get it."""
        if isinstance(value, Total):
            value.leave_to_kernels()
        if isinstance(value, Table):
            value.contents.leave_to_kernels()
        if isinstance(value, Variable):
            return Known(value.cell, Form.OBJECT if value.is_resource else Form.CELL)
        return self.b.view(value) if isinstance(value, Scalars) else self._fresh(value)

    def _called(self, node: Node, inputs: Sequence[Any]) -> list[Any]:
        b, kernel = self.b, self.observations.kernels[node]
        written = [value for value in inputs if isinstance(value, Variable) and node.writes]
        for position, value in enumerate(inputs):
            if isinstance(value, Variable) and value.is_written and not _takes_variable(node, position):
                raise Unsupported("a written variable that only Python kernels can read")
        is_hidden = any(isinstance(x, Opaque) and x.form in (Form.CELL, Form.OBJECT) for x in inputs)
        if is_hidden and node in self.observations.variable_ops:
            raise Unsupported("a variable that is made or chosen as the plan runs")
        given = [self.passable(value, slot) for value, slot in zip(inputs, node.inputs)]
        if not node.allocates:
            # A result may be a view of an input, and a wait or a write may keep or change one.
            given = [self.variables.lasting(value) if isinstance(value, View) else value for value in given]
        if calls_or_waits(node):
            self.variables.wait()
        step = calls.call(b, *as_callback(kernel, node, given))
        if node.writes:
            self.variables.note_write(step, written)
        for variable in written:
            variable.is_kernels, variable.current = True, None
        return [
            written[0] if written and slot.dtype._is_ref_dtype else self._taken(position, slot)
            for position, slot in enumerate(node.outputs)
        ]

    def _taken(self, position: int, slot: Slot) -> Any:
        return self.take(position, slot, resting_form(slot)) if self.reads[slot] else None

    def _keep_sharing(self, node: Node, results: list[Any]) -> None:
        """Mark the results that are a reference variable's own buffer."""
        for position, slot in enumerate(node.inputs):
            held = self.values[slot]
            if not isinstance(held, Variable | Shared) or slot.dtype is dtypes.resource:
                continue
            variable = held if isinstance(held, Variable) else held.variable
            for output in node.sharing(position) if variable.dtype else ():
                result, source = results[output.index], self._resolved(held)
                if not isinstance(result, View) or result.buffer is not source.buffer:
                    self._has_detached |= variable.is_written
                elif node.memory is Memory.SHARED or not variable.is_written or _shares_rows(result, source):
                    results[output.index] = Shared(result, variable)

    def _mark_densities(self, node: Node, inputs: Sequence[Any]) -> None:
        for slot, value in zip(node.inputs, inputs):
            if isinstance(value, View) and (density := self.observations.densities.get(slot)) is not None:
                self.b.densities[value.buffer] = max(density, self.b.densities.get(value.buffer, 0))

    def call(self, node: Node) -> None:
        definition, weight = DEFINITIONS.get(node.type), 1 if self.b.regions[-1].loop is None else 16
        if node.type == "Const":
            results = [self._constant(node.attrs["value"], Form.ARRAY, node.outputs[0])]
        elif definition and definition.once and not node.inputs:
            kernel = bind(node, KernelContext(node.op, self._store))
            results = list(map(self._constant, kernel([]), kernel.outputs, node.outputs))
        elif node.type == "IdentityN":
            results = [self.values[slot] for slot in node.inputs]
        else:
            inputs = [
                self.values[slot] if _takes_variable(node, position) else self._resolved(self.values[slot])
                for position, slot in enumerate(node.inputs)
            ]
            self._mark_densities(node, inputs)
            attempts = (self._lowered(node, inputs, lower) for lower in lowerings_of(node))
            found = self._evaluated(node, inputs) or next(
                (each for each in attempts if each is not None), None
            )
            results = self._called(node, inputs) if found is None else found
            self.called += weight * (found is None)
            self.lowered += weight * (found is not None)
            self._keep_sharing(node, results)
        self.values.update(zip(node.outputs, results))
