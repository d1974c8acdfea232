"""The likely inputs and outputs of a graph that has no signature.

These are suggestions to a person, so unlike the planner they may go by the names that TensorFlow gives.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from evergraph.graph import Operation, Tensor, dtypes
from evergraph.inspection.models.confinement import needed_ops
from evergraph.inspection.models.signatures import Signature, by_name
from evergraph.ops.core import DEFINITIONS, Effect

_SOURCES = re.compile(r"Placeholder|IteratorGetNext(Sync)?|QueueDequeue\w*|Unstage")
_DECODERS = ("DecodeJpeg", "DecodePng", "DecodeWav")
_GRADIENTS = re.compile(r"(^|/)gradients(_\d+)?/")
_NO_RESULTS = re.compile(r"\w*Summary(V2)?|Assert|NoOp|Restore\w*|Save\w*|ShardedFile\w+|\w*Enqueue\w*")
_PLUMBING = re.compile(r"(Ref)?(Switch|Enter|Exit|NextIteration)|LoopCond|Shape|Size|Rank|TensorArraySizeV3")


def _is_source(op: Operation) -> bool:
    return bool(_SOURCES.fullmatch(op.type))


def _reached(starts: Iterable[Operation], within: Collection[Operation]) -> set[Operation]:
    """`starts`, and the ops of `within` that their values flow to."""
    pending = list(starts)
    found = set(pending)
    for op in pending:
        fresh = {user for tensor in op.outputs for user in tensor.consumers() if user in within} - found
        found |= fresh
        pending += fresh
    return found


def _changes_state(op: Operation) -> bool:
    return op.type in DEFINITIONS and DEFINITIONS[op.type].effects & ~Effect.WAITS == Effect.WRITES


def _forward_part(operations: Sequence[Operation]) -> set[Operation]:
    """Without gradients, updates, summaries and savers, and what only follows from those."""
    apart = [
        op
        for op in operations
        if not _is_source(op) and (_NO_RESULTS.fullmatch(op.type) or _changes_state(op))
    ]
    if any("Apply" in op.type or "Scatter" in op.type for op in apart):
        apart += [op for op in operations if _GRADIENTS.search(op.name)]
    return set(operations) - set(apart)


def _ends(part: Collection[Operation], operations: Sequence[Operation]) -> list[Operation]:
    """The ops of `part` whose values no op of `part` takes."""
    return [
        op
        for op in operations
        if op in part and not any(user in part for tensor in op.outputs for user in tensor.consumers())
    ]


def _is_result(op: Operation) -> bool:
    return bool(op.outputs) and not (
        _is_source(op)
        or op.type == "PlaceholderWithDefault"
        or _PLUMBING.fullmatch(op.type)
        or op.outputs[0].dtype in (dtypes.resource, dtypes.variant)
    )


def _results_of(op: Operation) -> list[Tensor]:
    return op.outputs[:1] if op.type.startswith(("FusedBatchNorm", "Merge")) else op.outputs


def likely_outputs(operations: Sequence[Operation]) -> list[Tensor]:
    forward = _forward_part(operations)
    sources = [op for op in operations if _is_source(op)] or list(_defaults(operations))
    awaited = {each for op in operations for each in op.control_inputs}
    flowing = _reached(sources, forward) if sources else forward
    ends = [op for op in _ends(flowing, operations) if _is_result(op)]
    unused = [op for op in ends if op not in awaited and not any(each.consumers() for each in op.outputs)]
    return [tensor for op in unused or ends for tensor in _results_of(op)]


def _defaults(operations: Iterable[Operation]) -> Iterable[Operation]:
    """Ops that are meant to be fed and have a value of their own. Early graphs hold a sample file."""
    for op in operations:
        if op.type == "PlaceholderWithDefault":
            yield op
        elif op.type in _DECODERS and op.inputs[0].op.type == "Const":
            yield op.inputs[0].op


def needs_value(tensor: Tensor) -> bool:
    """Whether an input has no value of its own."""
    return tensor.op.type not in ("PlaceholderWithDefault", "Const")


def signature_for(
    outputs: Mapping[str, Tensor],
    offered: Mapping[str, Tensor],
    kept: Collection[str] = (),
    assets: Collection[Tensor] = (),
) -> Signature:
    """The inputs that `outputs` need: those `offered`, and then others. Those named in `kept` always stay."""
    operations = next(iter(outputs.values())).graph.get_operations() if outputs else []
    sources = {tensor for op in operations if _is_source(op) for tensor in op.outputs}
    fed = {*offered.values(), *assets}
    needed = needed_ops(outputs.values(), fed | sources)
    taken = {*outputs.values(), *(tensor for op in needed for tensor in op.inputs)}
    inputs = {name: tensor for name, tensor in offered.items() if tensor in taken or name in kept}
    inputs |= by_name(sorted(taken & (sources - fed), key=lambda each: (each.op._id, each.value_index)))
    optional = by_name(op.outputs[0] for op in _defaults(needed) if op.outputs[0] not in fed)
    return Signature(inputs, dict(outputs), optional) if inputs else Signature(optional, dict(outputs))


def likely_signature(operations: Sequence[Operation]) -> Signature:
    return signature_for(by_name(likely_outputs(operations)), {})
