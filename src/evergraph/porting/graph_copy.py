"""A private copy of a part of a graph, to which gradients can be added while the user's stays as it is."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from evergraph.graph import Dims, DType, Graph, Operation, Tensor
from evergraph.graph.walks import reachable
from evergraph.ops.control_flow.contexts import CondContext, Context, WhileContext, place
from evergraph.variables.store import VariableStore

T = TypeVar("T")

# The fields of a context that hold a tensor. Its gradient may need them where the results do not.
_ANCHORS = ("pred", "pivot", "pivot_for_pred", "pivot_for_body", "maximum_iterations")


class Bypass(NamedTuple):
    """In place of an op: `value` as it is, once the ops `after` have run."""

    value: Tensor
    after: list[Operation]


# What becomes of an op in a copy: a bypass, or other values for some attributes.
Change = Bypass | dict[str, float]


def _anchors(context: Context) -> dict[str, Tensor]:
    return {name: tensor for name in _ANCHORS if (tensor := getattr(context, name, None)) is not None}


class GraphCopy(Graph):
    """Copies each tensor of `source` when it is first used here, with all that it needs as far as `fed`.

    So a custom gradient may use any of the user's tensors, as it may use outer ones in a function's graph.
    """

    building_function = True

    def __init__(self, source: Graph, fed: Sequence[Tensor], changes: Mapping[Operation, Change]) -> None:
        super().__init__()
        self.source, self.seed = source, source.seed
        self.originals: dict[Operation, Operation] = {}
        self._bypasses = {op: change for op, change in changes.items() if isinstance(change, Bypass)}
        self._new_attrs = {op: change for op, change in changes.items() if isinstance(change, dict)}
        self._copies: dict[Operation, Operation] = {}
        self._contexts: dict[Context | None, Context | None] = {None: None}
        self._collections.update({key: list(items) for key, items in source._collections.items()})
        # New loops and gradient arrays are told from the copied ones by their names.
        self._names_in_use.update(source._names_in_use)
        self._fed = {tensor: self.add_input(tensor.dtype, tensor.dims) for tensor in fed}

    def add_input(self, dtype: DType, dims: Dims) -> Tensor:
        attrs = {"dtype": dtype.base_dtype, "shape": dims}
        return self.make_op("Placeholder", [], name="input", attrs=attrs).outputs[0]

    def extension(self, kind: Callable[[], T]) -> T:
        return self.source.extension(kind) if kind is VariableStore else super().extension(kind)

    def adopt(self, tensor: Tensor) -> Tensor:
        if tensor.owning_graph is self:
            return tensor
        if tensor not in self._fed:
            self._copy(self.source.adopt(tensor).op)
        return self._copy_of(tensor)

    def as_graph_element(self, obj: Any, allow_tensor: bool = True, allow_operation: bool = True) -> Any:
        is_name = isinstance(obj, str) and obj.partition(":")[0] in self.source._operations
        if is_name or getattr(obj, "graph", None) is self.source:
            obj = self.source.as_graph_element(obj, allow_tensor, allow_operation)
            if isinstance(obj, Tensor):
                return self.adopt(obj)
            return self._fed[obj.outputs[0]].op if self._is_fed(obj) else self._copy(obj)
        return super().as_graph_element(obj, allow_tensor, allow_operation)

    def _copy_of(self, tensor: Tensor) -> Tensor:
        return (
            self._fed[tensor] if tensor in self._fed else self._copies[tensor.op].outputs[tensor.value_index]
        )

    def _is_fed(self, op: Operation) -> bool:
        return op.type == "Placeholder" and op.outputs[0] in self._fed

    def _edges(self, op: Operation) -> tuple[list[Tensor], list[Operation]]:
        bypass = self._bypasses.get(op)
        inputs, controls = (
            (op.inputs, op.control_inputs) if bypass is None else ([bypass.value], bypass.after)
        )
        return inputs, [control for control in controls if not self._is_fed(control)]

    def _missing_before(self, op: Operation) -> Iterable[Operation]:
        inputs, controls = self._edges(op)
        if (context := op.control_flow_context) is not None:
            inputs = [*inputs, *(tensor for each in context.outward() for tensor in _anchors(each).values())]
        earlier = [*(tensor.op for tensor in inputs if tensor not in self._fed), *controls]
        return (each for each in earlier if each not in self._copies)

    def _copy(self, root: Operation) -> Operation:
        if root not in self._copies:
            # Loops are cycles, so all ops are made before any is connected.
            missing = sorted(reachable([root], self._missing_before), key=lambda op: op._id)
            self._copies.update((op, self._unconnected(op)) for op in missing)
            for op in missing:
                copy, (inputs, controls) = self._copies[op], self._edges(op)
                copy.inputs = [self._copy_of(tensor) for tensor in inputs]
                copy.control_inputs = [self._copies[control] for control in controls]
                self.insert(copy)
                self.originals[copy] = op
                place(copy, self._context(op.control_flow_context))
        return self._copies[root]

    def _unconnected(self, op: Operation) -> Operation:
        name = self.unique_name(op.name) if op.name in self._operations else op.name
        self.reserve_name(name)
        types = [tensor.dtype for tensor in op.outputs]
        if op in self._bypasses:
            copy = Operation(self, "Identity", name, [], {"T": types[0]}, types)
        else:
            copy = Operation(self, op.type, name, [], {**op.attrs, **self._new_attrs.get(op, {})}, types)
            copy.own_gradient = op.own_gradient
        copy.origin = op.origin
        for tensor, original in zip(copy.outputs, op.outputs):
            tensor.dims = original.dims
        return copy

    def _context(self, context: Context | None) -> Context | None:
        if context is not None and context not in self._contexts:
            fields: dict[str, Any] = {
                name: self._copy_of(tensor) for name, tensor in _anchors(context).items()
            }
            fields.update(name=context.name, outer=self._context(context.outer))
            if isinstance(context, WhileContext):
                self._contexts[context] = WhileContext(back_prop=context.back_prop, **fields)
            elif isinstance(context, CondContext):
                self._contexts[context] = CondContext(branch=context.branch, **fields)
        return self._contexts[context]
