"""Tensor: one output of an operation."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NoReturn

from evergraph.errors import OperatorNotAllowedInGraphError
from evergraph.graph.dtypes import DType
from evergraph.graph.operators import Operators
from evergraph.graph.private_shapes import PrivateShapes
from evergraph.graph.shapes import Dims, TensorShape, as_dims, merge_dims
from evergraph.graph.stacks import session_for

if TYPE_CHECKING:
    from evergraph.graph.graph import Graph
    from evergraph.graph.operation import Operation

TensorLike = Any


class Tensor(PrivateShapes, Operators):
    """A value that a session can compute. It holds a dtype and a static shape, but no data."""

    _wrapped_dims: TensorShape | None = None
    # Whether `dims` may say more than the op's shape rule does, so that it can be untrue.
    has_claimed_shape = False
    # An earlier tensor whose value this one is sure to have, though no edge joins them.
    repeats: Tensor | None = None
    is_eager = False

    def __init__(self, op: Operation, value_index: int, dtype: DType) -> None:
        self.op = op
        self.value_index = value_index
        self.dtype = dtype
        self.dims: Dims = None
        self._consumers: list[Operation] = []

    @property
    def name(self) -> str:
        return f"{self.op.name}:{self.value_index}"

    @property
    def label(self) -> str:
        """What a message calls this tensor. Unlike `name`, an eager tensor has one too."""
        return self.name

    @property
    def graph(self) -> Graph:
        return self.op.graph

    @property
    def owning_graph(self) -> Graph:
        """As `graph`, which programs probe for and an eager tensor therefore lacks. It has this."""
        return self.op.graph

    @property
    def device(self) -> str:
        return self.op.device

    @property
    def rank(self) -> int | None:
        return None if self.dims is None else len(self.dims)

    @property
    def shape(self) -> TensorShape:
        # With unknown sizes, a shape equals only itself and its copies.
        if self._wrapped_dims is None or as_dims(self._wrapped_dims) != self.dims:
            self._wrapped_dims = TensorShape(self.dims)
        return self._wrapped_dims

    def get_shape(self) -> TensorShape:
        return self.shape

    def set_shape(self, shape: Any) -> None:
        """Add to what is known of the static shape. Nothing checks the claim at run time."""
        claimed = merge_dims(self.dims, as_dims(shape))
        if claimed != self.dims:
            self.dims, self.has_claimed_shape = claimed, True

    def _rank(self) -> int | None:
        return self.rank

    def _shape_tuple(self) -> Dims:
        return self.dims

    def _shape_as_list(self) -> list[int | None] | None:
        return None if self.dims is None else list(self.dims)

    def consumers(self) -> list[Operation]:
        """The operations that take this tensor as an input."""
        return list(self._consumers)

    def eval(self, feed_dict: Any = None, session: Any = None) -> Any:
        """Compute the value in `session`, or in the default one."""
        return session_for(self.graph, session, "evaluate tensor using `eval()`").run(self, feed_dict)

    def __str__(self) -> str:
        shape = "" if self.dims is None else f", shape={self.shape}"
        device = f", device={self.device}" if self.device else ""
        return f'Tensor("{self.name}"{shape}, dtype={self.dtype.name}{device})'

    def __repr__(self) -> str:
        return f"<tf.Tensor '{self.name}' shape={self.shape} dtype={self.dtype.name}>"

    def __copy__(self) -> Tensor:
        return self

    def __bool__(self) -> bool:
        raise OperatorNotAllowedInGraphError(
            f"using a `tf.Tensor` as a Python `bool` is not allowed in Graph execution: {self.name} has no "
            "value yet. Write `if t is not None` to test for a tensor, or tf.cond to branch on its value."
        )

    def __iter__(self) -> Iterator[Tensor]:
        # TensorFlow Probability borrows this class's method for the values of both modes.
        if self.is_eager:
            if not self.dims:
                raise TypeError("Cannot iterate over a scalar tensor.")
            return (self[index] for index in range(len(self)))
        raise OperatorNotAllowedInGraphError(
            f"iterating over `tf.Tensor` is not allowed in Graph execution: {self.name} has no value yet. "
            "Use tf.unstack or tf.map_fn."
        )

    def __contains__(self, item: object) -> bool:
        # Without this, Python would replace the error from `__iter__` with its own.
        return any(element == item for element in self)

    def __len__(self) -> int:
        raise TypeError(f"len is not well defined for symbolic Tensors ({self.name}). Use its shape.")

    def __array__(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise NotImplementedError(
            f"Cannot convert a symbolic Tensor ({self.name}) to a numpy array. Fetch it with Session.run."
        )
