"""Operation: one node of a graph."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NoReturn

from evergraph.graph.dtypes import DType
from evergraph.graph.origin import user_line
from evergraph.graph.private_names import OperationPrivates
from evergraph.graph.signatures import Signature, signature_of
from evergraph.graph.stacks import session_for
from evergraph.graph.tensor import Tensor

if TYPE_CHECKING:
    from evergraph.graph.graph import Graph


class _InputList(list[Tensor]):
    """Changing it would not change the graph's edges. `Operation.update_input` does."""

    __slots__ = ()

    @property
    def _absent(self) -> NoReturn:
        raise AttributeError("An op's inputs cannot be changed this way. Use tf.contrib.graph_editor.")

    append = extend = insert = pop = remove = clear = sort = reverse = _absent

    def __reduce__(self) -> tuple[type, tuple[list[Tensor]]]:
        return _InputList, (list(self),)

    def __setitem__(self, index: object, value: object) -> NoReturn:
        raise TypeError("An op's inputs do not support item assignment. Use tf.contrib.graph_editor.")

    __iadd__ = list.__add__  # type: ignore[assignment]


class Operation(OperationPrivates):
    """A node with a type, inputs and attributes. `Graph.make_op` makes them."""

    # For a function's placeholder, the outer tensor that it stands for.
    captured: Tensor | None = None
    # A gradient rule for this op alone, in place of its type's.
    own_gradient: Callable[..., Any] | None = None
    # The inputs whose gradients a tape will not use, so that a rule may give None for them.
    skip_input_indices: tuple[int, ...] = ()

    def __init__(
        self,
        graph: Graph,
        op_type: str,
        name: str,
        inputs: list[Tensor],
        attrs: dict[str, Any],
        output_dtypes: Iterable[DType],
    ) -> None:
        self.graph = graph
        self.type = op_type
        self.name = name
        self.inputs: list[Tensor] = _InputList(inputs)
        self.attrs = attrs
        self.outputs = [Tensor(self, index, dtype) for index, dtype in enumerate(output_dtypes)]
        self.control_inputs: list[Operation] = []
        self.device = ""
        self.control_flow_context: Any = None
        self.origin = user_line()
        self._id = 0

    @property
    def gradient_type(self) -> str:
        """The name under which the gradient is looked up; `gradient_override_map` changes it."""
        return self.attrs.get("_gradient_op_type", self.type)

    @property
    def op_def(self) -> Signature | None:
        return signature_of(self.type)

    @property
    def node_def(self) -> Any:
        from evergraph.graph.serialization import node_to_proto

        return node_to_proto(self)

    @property
    def traceback(self) -> list[tuple[str, int, str, str]]:
        """The user's line that made the op, as a traceback of one entry."""
        return [(*self.origin[:3], self.origin.source)]

    @property
    def traceback_with_start_lines(self) -> list[tuple[str, int, str, str, int]]:
        """As `traceback`, with the line on which that function starts."""
        return [(*entry, self.origin.function_line) for entry in self.traceback]

    def values(self) -> tuple[Tensor, ...]:
        return tuple(self.outputs)

    def get_attr(self, name: str) -> Any:
        """An attribute as TensorFlow gives it: bytes for strings, protos for shapes and tensors."""
        from evergraph.graph.attribute_protos import public_attribute

        if name not in self.attrs:
            raise ValueError(f"Operation '{self.name}' has no attr named '{name}'.")
        return public_attribute(self, name)

    def colocation_groups(self) -> list[bytes]:
        return [group.encode() for group in self.attrs.get("_class") or [f"loc:@{self.name}"]]

    def run(self, feed_dict: Any = None, session: Any = None) -> None:
        """Run the op in `session`, or in the default one."""
        session_for(self.graph, session, "execute operation using `run()`").run(self, feed_dict)

    def update_input(self, index: int, tensor: Tensor) -> None:
        self.inputs[index]._consumers.remove(self)
        list.__setitem__(self.inputs, index, tensor)
        tensor._consumers.append(self)
        for output in self.outputs:
            output.has_claimed_shape = True

    def add_control_inputs(self, operations: Iterable[Operation]) -> None:
        self.control_inputs = list(dict.fromkeys([*self.control_inputs, *operations]))

    def remove_control_inputs(self) -> None:
        self.control_inputs = []

    def _set_device(self, device: Any) -> None:
        self.device = device if isinstance(device, str) else device.to_string()

    def __str__(self) -> str:
        from google.protobuf import text_format

        # Unlike `str`, this sorts the attributes.
        return text_format.MessageToString(self.node_def)

    def __repr__(self) -> str:
        return f"<tf.Operation '{self.name}' type={self.type}>"
