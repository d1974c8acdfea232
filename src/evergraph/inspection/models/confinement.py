"""Keeping a stored graph to computing. It reads only the files whose paths it is fed, and writes none."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Iterable

from evergraph.graph import Operation, Tensor
from evergraph.graph.limits import MAX_TENSOR_BYTES
from evergraph.graph.walks import ancestors
from evergraph.ops.core import DEFINITIONS, Effect

_INSIDE = Effect.CHECKS | Effect.SCRATCH | Effect.DRAWS | Effect.PRINTS
# Ops whose state is a variable, a table or the like. Any other op with state is refused, also a new one.
_IN_MEMORY = re.compile(
    r"(Temporary)?Variable(V2|Shape)?|VarHandleOp|VarIsInitializedOp|IsVariableInitialized|ReadVariableOp"
    r"|Assign(Add|Sub)?(VariableOp)?|(Resource)?(Gather(Nd)?|Scatter\w+|CountUpTo|StridedSliceAssign)"
    r"|(Resource)?(Sparse)?Apply\w+|(Mutable(Dense)?)?HashTable(OfTensors)?(V2)?|LookupTable\w+"
    r"|InitializeTable(V2)?|Timestamp|BoostedTrees\w+|\w+Sparse(To|From)TensorsMap"
)
_COPIES = ("Identity", "IdentityN")
_STORED = ("Variable", "VariableV2", "ReadVariableOp", "Restore", "RestoreSlice", "RestoreV2")
# For each op that reads one file, the input that is its path.
_PATH_INPUTS = {
    **dict.fromkeys(("ReadFile", "Restore", "RestoreSlice", "RestoreV2"), 0),
    **dict.fromkeys(("InitializeTableFromTextFile", "InitializeTableFromTextFileV2"), 1),
}


def _origin(tensor: Tensor, fed: Collection[Tensor]) -> Tensor:
    while tensor not in fed and tensor.op.type in _COPIES:
        tensor = tensor.op.inputs[tensor.value_index]
    return tensor


def _holds_only_fed_values(handle: Tensor, fed: Collection[Tensor]) -> bool:
    """Whether this is a variable that no op of the graph can give any other value."""
    if handle.op.type != "VarHandleOp":
        return False
    # Ops with the same shared name are one variable.
    name = handle.op.attrs["shared_name"] or handle.op.name
    twins = (op for op in handle.graph.get_operations() if (op.attrs.get("shared_name") or op.name) == name)
    handles = [tensor for op in twins for tensor in op.outputs]
    for tensor in handles:
        for user in dict.fromkeys(tensor.consumers()):
            if user.type in _COPIES:
                handles += [copy for copy, source in zip(user.outputs, user.inputs) if source is tensor]
            elif user.type == "AssignVariableOp" and _origin(user.inputs[1], fed) in fed:
                continue
            elif user.type not in ("ReadVariableOp", "VarIsInitializedOp"):
                return False
    return True


def _is_fed(tensor: Tensor, fed: Collection[Tensor]) -> bool:
    source = _origin(tensor, fed)
    if source not in fed and source.op.type == "ReadVariableOp":
        # TensorFlow 2 keeps an asset's path in a variable.
        return _holds_only_fed_values(_origin(source.op.inputs[0], fed), fed)
    return source in fed


def outside_reach(op: Operation, fed: Collection[Tensor]) -> str | None:
    """How an op could reach beyond the session's memory, if it could. One without a kernel never runs."""
    if op.type not in DEFINITIONS:
        return None
    if op.type in _PATH_INPUTS:
        return (
            None if _is_fed(op.inputs[_PATH_INPUTS[op.type]], fed) else "reads a file that the graph chooses"
        )
    if op.attrs.get("vocab_file"):
        return "reads a file that the graph chooses"
    if str(op.attrs.get("output_stream")).startswith("file://"):
        return "writes a file"
    effects = DEFINITIONS[op.type].effects
    if not effects & ~_INSIDE or _IN_MEMORY.fullmatch(op.type):
        return None
    return "calls Python" if effects == Effect.CALLS else "can use files, queues or other processes"


def check_sizes(results: Iterable[Tensor | Operation], fed: Collection[Tensor]) -> None:
    """Raise ValueError if the shapes alone show that a run would make a tensor past the limit."""
    for op in ancestors(results, fed):
        # A variable's size comes from its checkpoint, and so does that of what is made from it.
        largest = max(map(_byte_count, op.outputs), default=0)
        if largest > max([MAX_TENSOR_BYTES, *map(_byte_count, op.inputs)]) and op.type not in _STORED:
            raise ValueError(
                f"{op.name} ({op.type}) would make a tensor of {largest:,} bytes, and the limit is "
                f"{MAX_TENSOR_BYTES:,}. --trust lifts it."
            )


def _byte_count(tensor: Tensor) -> int:
    return math.prod(1 if size is None else size for size in tensor.dims or ()) * tensor.dtype.size


def trespassers(results: Iterable[Tensor | Operation], fed: Collection[Tensor]) -> list[str]:
    """A line for each op of a run that reaches outside."""
    given = set(fed)
    reaches = ((op, outside_reach(op, given)) for op in ancestors(results, given))
    return [f"{op.name} ({op.type}) {reach}" for op, reach in reaches if reach]
