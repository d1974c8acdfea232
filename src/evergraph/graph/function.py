"""A function's body: a graph of its own that captures the outer tensors it uses."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from evergraph.graph.dtypes import DType
from evergraph.graph.graph import Graph
from evergraph.graph.operation import Operation
from evergraph.graph.origin import Origin, user_line
from evergraph.graph.scopes import get_default_graph
from evergraph.graph.shapes import Dims
from evergraph.graph.tensor import Tensor

T = TypeVar("T")


class FunctionGraph(Graph):
    """To run it, fetch `outputs` and `effects`, feeding `inputs` and the placeholders in `captures`.

    It shares the outer graph's seed, collections and variable store.
    """

    building_function = True

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name
        self.outer = get_default_graph()
        self.seed = self.outer.seed
        self.inputs: list[Tensor] = []
        self.captures: dict[Tensor, Tensor] = {}
        self.outputs: list[Tensor] = []
        self.effects: list[Operation] = []
        self.variables: tuple[Any, ...] = ()  # The trainable ones that it reads, where a tape must know.
        self.seed_used_at: Origin | None = None  # The first random op that had only the graph's seed.
        self._collections = self.outer._collections

    def next_op_seed(self) -> int:
        self.seed_used_at = self.seed_used_at or user_line()
        return super().next_op_seed()

    def extension(self, kind: Callable[[], T]) -> T:
        return self.outer.extension(kind)

    def _placeholder(self, dtype: DType, dims: Dims, name: str) -> Tensor:
        attrs = {"dtype": dtype.base_dtype, "shape": dims}
        with self.name_scope(None), self.control_dependencies(None):
            return self.make_op("Placeholder", [], name=name, attrs=attrs).outputs[0]

    def add_input(self, dtype: DType, dims: Dims) -> Tensor:
        self.inputs.append(self._placeholder(dtype, dims, f"args_{len(self.inputs)}"))
        return self.inputs[-1]

    def adopt(self, tensor: Tensor) -> Tensor:
        if tensor.owning_graph is self:
            return tensor
        if tensor not in self.captures:
            self.captures[tensor] = inner = self._placeholder(tensor.dtype, tensor.dims, "captured")
            inner.op.captured = tensor
        return self.captures[tensor]

    def as_graph_element(self, obj: Any, allow_tensor: bool = True, allow_operation: bool = True) -> Any:
        obj = self.adopt(obj) if isinstance(obj, Tensor) else obj
        return super().as_graph_element(obj, allow_tensor, allow_operation)
