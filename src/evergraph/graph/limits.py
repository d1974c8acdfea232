"""What a stored model may ask for while it is imported. A small file can declare far more than it holds."""

from __future__ import annotations

import contextlib
import contextvars
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np

    from evergraph.graph.operation import Operation
    from evergraph.graph.tensor import Tensor

MAX_OUTPUTS = 2**20
MAX_RANK = 254
MAX_SIZE = 2**63 - 1
MAX_TENSOR_BYTES = 2**34
MAX_PADDING_BYTES = 2**30
# The ops that an import may add are these, and some more for each node that the file holds.
SPARE_OPS = 100_000
OPS_PER_NODE = 50

# Beyond these, shape rules take a value as unknown, which refuses nothing.
_MOST_EVALUATED_ELEMENTS = 2**20
_WORK = 2**26
_WORK_PER_NODE = 2**14
_WORK_PER_STEP = 2**9

_current: contextvars.ContextVar[Allowance | None] = contextvars.ContextVar("allowance", default=None)
current_allowance = _current.get


def check_rank(rank: int) -> None:
    if rank > MAX_RANK:
        raise ValueError(f"A tensor has {rank:,} dimensions; the limit is {MAX_RANK}")


class Allowance:
    """What is left for the import of a file with `nodes` nodes or layers."""

    def __init__(self, nodes: int) -> None:
        self._most_ops = self._ops = SPARE_OPS + OPS_PER_NODE * nodes
        self._most_outputs = self._outputs = MAX_OUTPUTS + OPS_PER_NODE * nodes
        self._padding = MAX_PADDING_BYTES
        # A graph's variables take no memory at import. Those of a Keras model do.
        self.variable_bytes = math.inf
        self._work = _WORK + _WORK_PER_NODE * nodes
        # By the identity of its message, which is kept too. A function's constants are read at each call.
        self.constants: dict[int, tuple[object, np.ndarray]] = {}

    def check_room_for(self, op_count: int) -> None:
        if op_count > self._ops:
            raise ValueError(
                f"The model would expand to more than {self._most_ops:,} ops, the limit for its size"
            )

    def count_op(self, op: Operation) -> None:
        self.check_room_for(1)
        self._ops -= 1
        self._outputs -= len(op.outputs)
        if self._outputs < 0:
            raise ValueError(
                f"The ops have more than {self._most_outputs:,} outputs, the limit for the model's size"
            )
        if op.type in ("VariableV2", "VarHandleOp"):
            self.variable_bytes -= (
                math.prod(size or 0 for size in op.attrs["shape"] or ()) * op.attrs["dtype"].size
            )
            if self.variable_bytes < 0:
                raise ValueError(
                    f"The variables exceed the stored weights by more than {MAX_PADDING_BYTES:,} bytes"
                )
        for dims in {tensor.dims or () for tensor in op.outputs}:
            check_rank(len(dims))
            if any(size is not None and size > MAX_SIZE for size in dims):
                raise ValueError(f"A tensor has a dimension above the limit of {MAX_SIZE:,}")

    def count_padding(self, byte_count: int) -> None:
        """For the values of a constant that the file leaves out."""
        self._padding -= byte_count
        if self._padding < 0:
            raise ValueError(
                f"The constants repeat their last values past the limit of {MAX_PADDING_BYTES:,} bytes"
            )

    def spend(self, elements: int) -> bool:
        """Whether one more step of working out a value, with this many elements, is within the allowance."""
        self._work -= _WORK_PER_STEP + elements
        return self._work >= 0


def _elements(tensor: Tensor) -> int:
    return math.prod(size or 1 for size in tensor.dims or ())


def is_too_large(tensor: Tensor) -> bool:
    """Whether an import should leave a tensor's value alone, even if it is known."""
    return current_allowance() is not None and _elements(tensor) > _MOST_EVALUATED_ELEMENTS


def may_evaluate(*tensors: Tensor) -> bool:
    """Whether a builder or a shape rule should work out these values. In an import, that is counted."""
    if (allowance := current_allowance()) is None:
        return True
    # The length of joined strings is no part of their shape.
    is_joined = any(tensor.dtype.name == "string" and tensor.op.type.startswith("Add") for tensor in tensors)
    return not (is_joined or any(map(is_too_large, tensors))) and allowance.spend(
        sum(map(_elements, tensors))
    )


@contextlib.contextmanager
def limited_import(nodes: int) -> Iterator[Allowance]:
    """In the block, this thread's ops count against the limits. Deep recursion becomes a ValueError."""
    allowance = Allowance(nodes)
    token = _current.set(allowance)
    try:
        yield allowance
    except RecursionError:
        raise ValueError("The model is nested too deeply, past Python's limit on recursion") from None
    finally:
        _current.reset(token)
