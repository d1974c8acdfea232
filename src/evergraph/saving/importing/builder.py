"""Adding one list of stored nodes, a graph's or a function's, to the default graph."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, Protocol

from tensorboard.compat.proto.op_def_pb2 import OpDef

from evergraph.graph import DType, Operation, Tensor, dtypes, get_default_graph
from evergraph.graph.devices import canonical_device
from evergraph.graph.limits import MAX_OUTPUTS
from evergraph.graph.signatures import Signature, group_by_argument
from evergraph.ops.control_flow.contexts import ENTERS
from evergraph.saving.importing.later import is_translated, signature_for
from evergraph.saving.importing.nodes import (
    CONTROL,
    Edge,
    by_name,
    in_order,
    is_back_edge,
    read_attributes,
)

Element = Tensor | Operation

_FROZEN_IN_TRAINING = (
    " This op writes to a variable that was frozen into a constant, as batch normalization does in training."
    " Build the model with is_training=False, restore it, and freeze that graph."
)


class Referents(Protocol):
    """The functions and op definitions that stored nodes can refer to. A function's body is nodes again."""

    @property
    def producer_ops(self) -> Mapping[str, OpDef]: ...

    def expands(self, op_type: str) -> bool: ...

    def expand(
        self, op_type: str, name: str, attrs: dict[str, Any], inputs: list[Tensor], controls: list[Operation]
    ) -> Operation: ...

    def result_position(self, op_type: str, result: str) -> int: ...

    def resolve(self, attrs: dict[str, Any]) -> dict[str, Any]: ...


class NodeBuilder:
    """Builds `nodes` under `prefix`. An input that is in `given` is taken from there."""

    def __init__(
        self, nodes: Iterable[Any], prefix: str, given: Mapping[Edge, Element], library: Referents
    ) -> None:
        self.graph = get_default_graph()
        self.nodes = by_name(nodes)
        self.edges = {name: list(map(Edge.parse, node.input)) for name, node in self.nodes.items()}
        self.built: dict[str, Operation] = {}
        self._prefix, self._given, self._library = prefix, given, library
        self._names = {name: prefix + name for name in self.nodes}
        self._frames: dict[str, str] = {}
        self._translated: dict[str, tuple[Signature | None, dict[str, Any]]] = {}
        self._uses: dict[str, dict[int, DType | None]] | None = None

    def avoid(self, taken: set[str]) -> None:
        """Give a suffix to each node whose name is `taken`."""
        wanted = set(self._names.values())
        for stored, name in self._names.items():
            unique, suffix = name, 0
            while unique in taken or (suffix and unique in wanted):
                suffix += 1
                unique = f"{name}_{suffix}"
            self._names[stored] = unique

    def build(self) -> None:
        # Ahead of any op, so that those which a function call adds keep clear of these names.
        for name in self._names.values():
            self.graph.reserve_name(name)
        back_edges = []
        for node in in_order(self.nodes, self.edges, self._given):
            edges = self.edges[node.name]
            late = [
                edge for edge in edges if edge not in self._given and is_back_edge(self.nodes, node, edge)
            ]
            back_edges += [(node.name, edges.index(edge), edge) for edge in late]
            try:
                self.built[node.name] = self._build_node(node, late)
            except ValueError as error:
                raise ValueError(f"Node '{node.name}' ({node.op}): {error}") from None
        for name, position, edge in back_edges:
            merge, following = self.built[name], self.find(edge)
            if following.dtype.base_dtype is not merge.attrs["T"]:
                raise ValueError(f"Node '{name}': its next value, {following}, has another dtype")
            merge.update_input(position, following)
        self._place_with_peers()

    def _place_with_peers(self) -> None:
        """A colocated op takes the device of the first of its peers that has one, and loses its own."""
        by_name = {f"loc:@{op.name}": op for op in self.built.values()}
        for op in self.built.values():
            peers = [by_name[group] for group in op.attrs.get("_class", ()) if group in by_name]
            if peers := [peer for peer in peers if peer is not op]:
                op.device = next((peer.device for peer in peers if peer.device), "")

    def find(self, edge: Edge) -> Any:
        """The tensor, or for a control edge the op, that a stored name stands for."""
        if edge in self._given:
            return self._given[edge]
        if edge.node not in self.built:
            raise ValueError(f"'{edge}' not found in graph def")
        op = self.built[edge.node]
        if edge.port == CONTROL:
            return op
        node = self.nodes[edge.node]
        if self._library.expands(node.op):
            outputs, index = op.outputs, edge.port + self._library.result_position(node.op, edge.argument)
        else:
            signature, attrs = self._translated.get(edge.node) or (op.op_def, op.attrs)
            outputs, index = _outputs_named(op, signature, attrs, edge.argument), edge.port
        if index >= len(outputs):
            raise ValueError(f"'{edge}' not found in graph def: the node has {len(outputs)} outputs")
        return outputs[index]

    def _build_node(self, node: Any, late: list[Edge]) -> Operation:
        edges = self.edges[node.name]
        data = [edge for edge in edges if edge.port != CONTROL]
        if data != edges[: len(data)]:
            raise ValueError("Control dependencies must come after regular dependencies")
        # A loop's Merge takes its first value twice, until the next one exists.
        early = [edge for edge in data if edge not in late]
        if late and not early:
            raise ValueError("A loop variable has no first value")
        inputs = [self.graph.adopt(self.find(early[0] if edge in late else edge)) for edge in data]
        controls = [self.find(edge) for edge in edges[len(data) :]]
        attrs = self._localized(node, read_attributes(node, self._library.producer_ops.get(node.op)))
        stored_shapes = attrs.pop("_output_shapes", [])
        name, signature = self._names[node.name], signature_for(node)
        if signature:
            _check_inputs(signature, attrs, inputs)
        if is_translated(node):
            self._translated[node.name] = signature, attrs
        if self._library.expands(node.op) or node.name in self._translated:
            op = self._library.expand(node.op, name, attrs, inputs, controls)
        else:
            types = signature.output_dtypes(attrs) if signature else self._guess_dtypes(node, attrs)
            op = Operation(self.graph, node.op, name, inputs, self._library.resolve(attrs), types)
            op.device = canonical_device(node.device)
            op.add_control_inputs(controls)
            self.graph.admit(op)
        _keep_shapes(op, stored_shapes)
        return op

    def _localized(self, node: Any, attrs: dict[str, Any]) -> dict[str, Any]:
        """Change the attributes that name something, to what it is called in this graph."""
        if node.op in ENTERS:
            frame = attrs["frame_name"]
            if frame not in self._frames:
                with self.graph.name_scope(None):
                    self._frames[frame] = self.graph.unique_name(self._prefix + frame)
            attrs["frame_name"] = self._frames[frame]
        if "PyFunc" in node.op and isinstance(attrs.get("token"), str):
            # The number belonged to the writer's process. Here it could select some other function.
            attrs["token"] = "stored_" + attrs["token"].removeprefix("stored_")
        is_emptied = attrs.get("_class") == []  # As an export of one scope leaves it.
        peers = (str(group).removeprefix("loc:@") for group in _as_list(attrs.pop("_class", [])))
        if (groups := [f"loc:@{self._names[peer]}" for peer in peers if peer in self._names]) or is_emptied:
            attrs["_class"] = groups
        return attrs

    def _guess_dtypes(self, node: Any, attrs: dict[str, Any]) -> list[DType]:
        """For an op without a signature: the outputs that its writer describes, or that its users take."""
        if described := self._library.producer_ops.get(node.op):
            return _described_dtypes(described, attrs)
        uses = self._typed_uses().get(node.name, {})
        count = max(uses, default=0) + 1
        if count > MAX_OUTPUTS:
            raise ValueError(f"Its users take more than {MAX_OUTPUTS} outputs from it")
        usual = attrs["T"] if isinstance(attrs.get("T"), DType) else dtypes.float32
        return [uses.get(index) or usual for index in range(count)]

    def _typed_uses(self) -> dict[str, dict[int, DType | None]]:
        if self._uses is None:
            self._uses = defaultdict(dict)
            for name, edges in self.edges.items():
                data = [edge for edge in edges if edge.port != CONTROL]
                signature, wanted = signature_for(self.nodes[name]), []
                if signature and data:
                    attrs = read_attributes(self.nodes[name], self._library.producer_ops.get(signature.name))
                    wanted = _input_dtypes(signature, attrs, len(data))
                for position, edge in enumerate(data):
                    uses = self._uses[edge.node]
                    uses[edge.port] = wanted[position] if wanted else uses.get(edge.port)
        return self._uses


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _outputs_named(
    op: Operation, signature: Signature | None, attrs: dict[str, Any], argument: str
) -> list[Tensor]:
    if not argument or signature is None:
        return op.outputs
    groups = group_by_argument(signature.outputs, attrs, op.outputs)
    named = {output.name: group for output, group in zip(signature.outputs, groups)}
    return _as_list(named.get(argument, []))


def _described_dtypes(op_def: Any, attrs: dict[str, Any]) -> list[DType]:
    found: list[DType] = []
    for output in op_def.output_arg:
        source = output.type_attr or output.type_list_attr
        types = _as_list(attrs.get(source, dtypes.float32) if source else dtypes.as_dtype(output.type))
        count = attrs.get(output.number_attr, 1)
        if not isinstance(count, int) or len(found) + count * len(types) > MAX_OUTPUTS:
            raise ValueError(f"It declares {count!r} outputs; the limit is {MAX_OUTPUTS}")
        found += [dtype._as_ref if output.is_ref else dtype for dtype in map(dtypes.as_dtype, types)] * count
    return found


def _input_dtypes(signature: Signature, attrs: dict[str, Any], count: int) -> list[DType]:
    expected = sum(argument.count_in(attrs) for argument in signature.inputs)
    if expected != count:
        raise ValueError(
            f"NodeDef expected inputs of {signature.name} ({expected}) do not match {count} given"
        )
    return [dtype for argument in signature.inputs for dtype in argument.dtypes_in(attrs)]


def _check_inputs(signature: Signature, attrs: dict[str, Any], inputs: list[Tensor]) -> None:
    for position, (tensor, dtype) in enumerate(zip(inputs, _input_dtypes(signature, attrs, len(inputs)))):
        if dtype not in (tensor.dtype, tensor.dtype.base_dtype):
            frozen = dtype._is_ref_dtype and tensor.op.type == "Const"
            raise ValueError(
                f"Input {position} was passed {dtypes.runtime_name(tensor.dtype)} from {tensor.name} "
                f"incompatible with expected {dtypes.runtime_name(dtype)}.{_FROZEN_IN_TRAINING * frozen}"
            )


def _keep_shapes(op: Operation, stored_shapes: Any) -> None:
    """Add what the writer knew, such as by `set_shape`, to the inferred shapes."""
    for tensor, dims in zip(op.outputs, _as_list(stored_shapes)):
        # Versions disagree about the shapes of handles, and nothing depends on those.
        if tensor.dtype in (dtypes.resource, dtypes.variant) or not isinstance(dims, tuple):
            continue
        try:
            tensor.set_shape(dims)
        except ValueError:
            raise ValueError(
                f"It has an _output_shapes attribute inconsistent with the GraphDef for output "
                f"#{tensor.value_index}: {list(dims)} is stored, but its inputs give {tensor.shape}."
            ) from None
