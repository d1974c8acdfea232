"""Walking and rerouting the graph that is being rewritten."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from evergraph import ops
from evergraph.graph import Operation, Tensor, dtypes, get_default_graph, name_scope
from evergraph.variables import get_variable, initializers

LAYERS = ("Conv2D", "MatMul", "DepthwiseConv2dNative")
ADDS = ("Add", "AddV2")
_STEP = "fake_quantization_step"


def folder(name: str) -> str:
    """The scope that a name is in, with its slash, or nothing at the top."""
    return name[: name.rstrip("/").rfind("/") + 1]


def readers(tensor: Tensor, types: Collection[str] | None = None) -> list[Operation]:
    """Each op that takes `tensor`, once."""
    return [op for op in dict.fromkeys(tensor.consumers()) if types is None or op.type in types]


def source(tensor: Tensor, through: Collection[str]) -> Tensor:
    """What `tensor` is before the ops of these types."""
    while tensor.op.type in through:
        tensor = tensor.op.inputs[0]
    return tensor


def reroute(old: Tensor, new: Tensor, consumers: Iterable[Operation]) -> None:
    """Make `consumers` read `new` in place of `old`."""
    for op in consumers:
        for index, tensor in enumerate(op.inputs):
            if tensor is old:
                op.update_input(index, new)


def has_passed(delay: int) -> Tensor:
    """Whether this is at least the `delay`-th run that asks. All the graph's delays share one counter."""
    try:
        step = get_default_graph().get_tensor_by_name(f"{_STEP}/Identity:0")
    except KeyError:
        with name_scope(None):
            counter = get_variable(_STEP, [], dtypes.int64, initializers.Zeros(), trainable=False)
        with name_scope(f"{_STEP}/"):
            step = ops.identity(ops.assign_add(counter, 1))
    return step >= delay
