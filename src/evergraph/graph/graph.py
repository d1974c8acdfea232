"""Graph: operations in the order of their making, with their names and collections."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, TypeVar

from evergraph.errors import NotFoundError
from evergraph.graph.collections import Collections, GraphKeys
from evergraph.graph.deferred_restores import DeferredRestores
from evergraph.graph.devices import DeviceSpec, canonical_device
from evergraph.graph.dtypes import DType
from evergraph.graph.limits import current_allowance
from evergraph.graph.naming import OP_NAME, Naming
from evergraph.graph.operation import Operation
from evergraph.graph.operators import VariableLike
from evergraph.graph.private_names import GraphPrivates
from evergraph.graph.signatures import signature_of
from evergraph.graph.stacks import Pushed
from evergraph.graph.surroundings import ControlBlock, Surroundings
from evergraph.graph.tensor import Tensor
from evergraph.platform.version import GRAPH_DEF_VERSION

T = TypeVar("T")

# Filled by `define_op`: for each op type, a function that gives its outputs' static shapes.
SHAPE_RULES: dict[str, Callable[[Operation], Any]] = {}


def infer_shapes(op: Operation) -> None:
    """Set the static shapes of `op`'s outputs from its inputs and attributes."""
    if op.type not in SHAPE_RULES:
        return
    try:
        found = SHAPE_RULES[op.type](op)
    except ValueError as error:
        shapes = ", ".join(str(tensor.shape) for tensor in op.inputs)
        message = f"{str(error).rstrip('.')} for '{op.name}' (op: '{op.type}') with input shapes: {shapes}."
        raise ValueError(message) from None
    for tensor, dims in zip(op.outputs, found if isinstance(found, list) else [found] * len(op.outputs)):
        tensor.dims = dims


def require_outside_loops(tensor: Tensor) -> None:
    context = tensor.op.control_flow_context
    if context is not None and context.loop:
        raise ValueError(
            f"Cannot use '{tensor.op.name}' here because it is in a while loop ('{context.loop.name}'), "
            "and has another value in each iteration. Return it from the loop's body, or write it to a "
            "TensorArray."
        )


class Graph(Naming, Collections, GraphPrivates):
    """A computation, described but not run. Builders add to the default graph, or to their inputs' graph."""

    building_function = False
    executes_eagerly = False
    # The oldest producer and the newest required consumer among the graphs that were imported.
    imported_versions = GRAPH_DEF_VERSION, 0
    # The eager graph's short path for `apply_op`.
    apply_known: Callable[[str, Sequence[Any], dict[str, Any]], Any] | None = None

    def __init__(self) -> None:
        Naming.__init__(self)
        Collections.__init__(self)
        self.seed: int | None = None
        self.version = 0
        self.surroundings = Surroundings()
        self.deferred_restores = DeferredRestores()
        self._operations: dict[str, Operation] = {}
        self._extensions: dict[Any, Any] = {}
        self._unfeedable: set[Tensor] = set()
        self._unfetchable: set[Operation] = set()
        self._lock = threading.RLock()

    def as_default(self) -> Pushed[Graph]:
        return Pushed("graphs", self)

    def extension(self, kind: Callable[[], T]) -> T:
        """This graph's one `kind()`, in which a higher layer keeps its state."""
        if kind not in self._extensions:
            self._extensions.setdefault(kind, kind())
        return self._extensions[kind]

    def thread_states(self) -> list[threading.local]:
        """Everything that this graph keeps for each thread apart."""
        scopes = self._collections.get(GraphKeys._VARSCOPESTORE_KEY, ())
        kept = [self.surroundings, self._current, *self._extensions.values(), *scopes]
        return [state for state in kept if isinstance(state, threading.local)]

    def switch_to_thread_local(self) -> None:
        """Give each thread its own device, colocation and dependency blocks. Here they always have."""

    def set_seed(self, seed: int | None) -> None:
        self.seed = seed

    def next_op_seed(self) -> int:
        """The seed of a random op that has none of its own: the number of ops before it."""
        return self.version

    @property
    def finalized(self) -> bool:
        return self._finalized

    def finalize(self) -> None:
        """Refuse new ops from now on."""
        self._finalized = True

    def _unsafe_unfinalize(self) -> None:
        self._finalized = False

    def as_graph_def(self, from_version: int | None = None, add_shapes: bool = False) -> Any:
        from evergraph.graph.serialization import graph_to_proto

        return graph_to_proto(self, add_shapes)

    @property
    def graph_def_versions(self) -> Any:
        from tensorboard.compat.proto.versions_pb2 import VersionDef

        producer, min_consumer = self.imported_versions
        return VersionDef(producer=producer, min_consumer=min_consumer)

    # Making ops

    def create_op(
        self,
        op_type: str,
        inputs: Sequence[Tensor],
        dtypes: Iterable[DType] | None = None,
        input_types: Sequence[DType] | None = None,
        name: str | None = None,
        attrs: Mapping[str, object] | None = None,
        op_def: object = None,
        compute_shapes: bool = True,
        compute_device: bool = True,
    ) -> Operation:
        """Add an op by its type and `AttrValue`s. Types follow from the inputs, the rest from defaults."""
        from evergraph.graph.apply import completed_attributes
        from evergraph.graph.attribute_protos import plain_attributes

        for position, tensor in enumerate(inputs):
            if not isinstance(tensor, Tensor):
                raise TypeError(f"Input #{position} is not a tensor: {tensor}")
        found = [tensor.dtype for tensor in inputs]
        if input_types is not None and not all(map(DType.is_compatible_with, input_types, found)):
            raise TypeError(f"In op '{name}', input types ({found}) are not compatible with {input_types}")
        signature = signature_of(op_type)
        if signature is None:
            raise NotFoundError.of(f"Op type not registered '{op_type}'")
        if op_type not in SHAPE_RULES:
            import evergraph.all_ops  # noqa: F401
        plain = completed_attributes(signature, inputs, plain_attributes(signature, attrs or {}))
        op = self.make_op(op_type, inputs, None, name, plain)
        if not compute_device:
            op.device = ""
        return op

    def make_op(
        self,
        op_type: str,
        inputs: Iterable[Tensor],
        dtypes: Iterable[DType] | None = None,
        name: str | None = None,
        attrs: dict[str, Any] | None = None,
    ) -> Operation:
        """Add an op whose inputs are tensors and whose attributes are complete. Builders use `apply_op`."""
        self._check_not_finalized()
        attrs = attrs or {}
        name = name.decode() if isinstance(name, bytes) else name or op_type
        name = name[:-1] if name.endswith("/") else self.unique_name(name)
        if not OP_NAME.match(name):
            raise ValueError(f"'{name}' is not a valid node name")
        if dtypes is None:
            signature = signature_of(op_type)
            if signature is None:
                raise ValueError(f"Op type not registered '{op_type}'")
            dtypes = signature.output_dtypes(attrs)
        op = Operation(self, op_type, name, [self.adopt(tensor) for tensor in inputs], attrs, dtypes)
        self.admit(op)
        return op

    def admit(self, op: Operation) -> None:
        """Add a new op with its shapes, inside the open blocks and the present branch or loop."""
        infer_shapes(op)
        self.insert(op)
        self.surroundings.apply_to(op)
        op.control_flow_context = context = self.surroundings.control_flow_context
        if context is not None:
            context.add_op(op)
        else:
            for tensor in op.inputs:
                require_outside_loops(tensor)

    def insert(self, op: Operation) -> None:
        """Record a finished op, untouched by the open blocks."""
        with self._lock:
            if op.name in self._operations:
                raise ValueError(f"Duplicate node name in graph: '{op.name}'")
            self._operations[op.name] = op
            self.version = op._id = self.version + 1
        for tensor in op.inputs:
            tensor._consumers.append(op)
        if allowance := current_allowance():
            allowance.count_op(op)

    @contextlib.contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """Take out the ops that the block added, if it fails."""
        with self._lock:
            start = self.version
            try:
                yield
            except BaseException:
                for _ in range(self.version - start):
                    op = self._operations.popitem()[1]
                    for tensor in op.inputs:
                        tensor._consumers.remove(op)
                self.version = start
                raise

    def adopt(self, tensor: Tensor) -> Tensor:
        """The tensor by which this graph reads `tensor`. A function's graph captures outer tensors here."""
        if tensor.owning_graph is not self:
            raise ValueError(f"{tensor} must be from the same graph as the op that takes it.")
        return tensor

    # Finding ops

    def get_operations(self) -> list[Operation]:
        return list(self._operations.values())

    def get_operation_by_name(self, name: str) -> Operation:
        if not isinstance(name, str):
            raise TypeError(f"Operation names are strings, not {type(name).__name__}.")
        return self.as_graph_element(name, allow_tensor=False)

    def get_tensor_by_name(self, name: str) -> Tensor:
        if not isinstance(name, str):
            raise TypeError(f"Tensor names are strings, not {type(name).__name__}.")
        return self.as_graph_element(name, allow_operation=False)

    def as_graph_element(self, obj: Any, allow_tensor: bool = True, allow_operation: bool = True) -> Any:
        """The tensor or operation of this graph that `obj` is, names or stands for."""
        if hasattr(obj, "_as_graph_element"):
            obj = obj._as_graph_element()
        if isinstance(obj, (str, bytes)):
            return self._named(obj if isinstance(obj, str) else obj.decode(), allow_tensor, allow_operation)
        kinds = (Tensor,) * allow_tensor + (Operation,) * allow_operation
        if not isinstance(obj, kinds):
            wanted = " or ".join(kind.__name__ for kind in kinds)
            raise TypeError(f"Can not convert a {type(obj).__name__} into a {wanted}.")
        if (obj.owning_graph if isinstance(obj, Tensor) else obj.graph) is not self:
            kind = "Tensor" if isinstance(obj, Tensor) else "Operation"
            shown = str(obj) if isinstance(obj, Tensor) else repr(obj)
            raise ValueError(f"{kind} {shown} is not an element of this graph.")
        return obj

    def _named(self, name: str, allow_tensor: bool, allow_operation: bool) -> Tensor | Operation:
        op_name, colon, index = name.partition(":")
        op = self._operations.get(op_name)
        if not colon:
            if not allow_operation:
                kind = "refers to an Operation" if op else "looks like an (invalid) Operation name"
                raise ValueError(
                    f"The name {name!r} {kind}, not a Tensor. Tensor names must be of the form "
                    f"\"<op_name>:<output_index>\", such as '{name}:0'."
                )
            if op is None:
                raise KeyError(f"The name {name!r} refers to an Operation not in the graph.")
            return op
        if not allow_tensor:
            raise ValueError(f"Name {name!r} appears to refer to a Tensor, not a Operation.")
        if not index.isdigit():
            raise ValueError(f'The name {name!r} is not of the form "<op_name>:<output_index>".')
        if op is None or int(index) >= len(op.outputs):
            reason = f"{op_name!r} has {len(op.outputs)} outputs" if op else f"no op is named {op_name!r}"
            raise KeyError(f"The name {name!r} refers to a Tensor which does not exist: {reason}.")
        return op.outputs[int(index)]

    def prevent_feeding(self, tensor: Tensor) -> None:
        self._unfeedable.add(tensor)

    def is_feedable(self, tensor: Tensor) -> bool:
        return tensor not in self._unfeedable

    def prevent_fetching(self, op: Operation) -> None:
        self._unfetchable.add(op)

    def is_fetchable(self, tensor_or_op: Tensor | Operation) -> bool:
        return (
            tensor_or_op.op if isinstance(tensor_or_op, Tensor) else tensor_or_op
        ) not in self._unfetchable

    # Blocks that affect new ops

    @property
    def control_flow_context(self) -> Any:
        return self.surroundings.control_flow_context

    @control_flow_context.setter
    def control_flow_context(self, context: Any) -> None:
        self.surroundings.control_flow_context = context

    def control_dependencies(self, control_inputs: Iterable[Any] | None) -> AbstractContextManager[None]:
        """New ops run after `control_inputs`. None clears the outer blocks and leaves any cond or loop."""
        if control_inputs is None:
            return self.surroundings.changed(control_blocks=(), control_flow_context=None, program_order=None)
        return self._awaiting([self._operation_for(item) for item in control_inputs])

    @contextlib.contextmanager
    def _awaiting(self, awaited: list[Operation]) -> Iterator[None]:
        blocks = (ControlBlock(awaited, set()), *self.surroundings.control_blocks)
        with self.surroundings.changed(control_blocks=blocks):
            yield

    def _operation_for(self, item: Any) -> Operation:
        if isinstance(item, VariableLike) and self.building_function and not hasattr(item, "op"):
            item = item._to_tensor()
        if not isinstance(item, (Tensor, Operation)) and hasattr(item, "op"):
            item = item.op
        element = self.as_graph_element(item)
        return element.op if isinstance(element, Tensor) else element

    @contextlib.contextmanager
    def device(self, device_name_or_function: Any) -> Iterator[None]:
        """Place new ops by a name, merged with the outer ones, or by a function. None clears them."""
        rule = device_name_or_function
        if isinstance(rule, DeviceSpec):
            rule = rule.to_string()
        if not (rule is None or callable(rule)):
            rule = canonical_device(rule)
        rules = () if rule is None else (rule, *self.surroundings.device_rules)
        outer, self.surroundings.device_rules = self.surroundings.device_rules, rules
        try:
            yield
        except BaseException:
            self.surroundings.device_rules = outer
            raise
        if self.surroundings.device_rules is not rules:
            raise RuntimeError(
                "Exiting device scope without proper scope nesting. Leave the inner one first."
            )
        self.surroundings.device_rules = outer

    @contextlib.contextmanager
    def colocate_with(self, op: Any, ignore_existing: bool = False) -> Iterator[None]:
        """Place new ops with `op`, whatever device blocks are open."""
        if op is None and not ignore_existing:
            raise ValueError("Trying to reset colocation (op is None) but ignore_existing is not True")
        peers = () if ignore_existing else self.surroundings.colocated
        op = getattr(op, "op", op)
        if isinstance(op, Operation):
            peers = (op, *peers)
        with self.surroundings.changed(colocated=peers, device_rules=()):
            yield

    @contextlib.contextmanager
    def container(self, container_name: str) -> Iterator[str]:
        """Keep new variables and queues in a container that `Session.reset` can clear by name."""
        with self.surroundings.changed(container=container_name):
            yield container_name

    @contextlib.contextmanager
    def gradient_override_map(self, op_type_map: dict[str, str]) -> Iterator[None]:
        """Differentiate new ops of each key's type with the gradient registered under its value."""
        if not isinstance(op_type_map, dict) or not all(
            isinstance(name, str) for pair in op_type_map.items() for name in pair
        ):
            raise TypeError("op_type_map must be a dictionary mapping strings to strings")
        with self.surroundings.changed(gradient_overrides=self.surroundings.gradient_overrides | op_type_map):
            yield
