"""The likely inputs and outputs of a graph that has no signature.

These are suggestions to a person, so unlike the planner they may go by the names that TensorFlow gives.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from evergraph.graph import Operation, Tensor, dtypes
from evergraph.graph.walks import ancestors
from evergraph.inspection.models.locating import VARIABLES
from evergraph.inspection.models.signatures import Signature, by_name
from evergraph.ops.core import DEFINITIONS, Effect

_SOURCES = re.compile(r"Placeholder|IteratorGetNext(Sync)?|QueueDequeue\w*|Unstage")
_DECODERS = ("DecodeJpeg", "DecodePng", "DecodeWav")
_GRADIENTS = re.compile(r"(^|/)gradients(_\d+)?/")
_NO_RESULTS = re.compile(r"\w*Summary(V2)?|Assert|NoOp|Restore\w*|Save\w*|ShardedFile\w+|\w*Enqueue\w*")
_SIZES = re.compile(r"ShapeN?|Size|Rank|ZerosLike|TensorArraySizeV3")
_PLUMBING = re.compile(r"(Ref)?(Switch|Enter|Exit|NextIteration)|LoopCond|PlaceholderWithDefault")
_LAYERS = re.compile(r"\w*(MatMul|Conv[23]|Conv2dNative|LSTM|GRU|RNN|Einsum)\w*|(Resource)?Gather(V2)?")
_LAST_OF_A_LAYER = re.compile(r"(Bias)?Add(V2)?|Softmax|Sigmoid|Tanh|ArgMax")


def _is_source(op: Operation) -> bool:
    return bool(_SOURCES.fullmatch(op.type))


def _outputs(operations: Iterable[Operation]) -> list[Tensor]:
    return [tensor for op in operations for tensor in op.outputs]


def _users(op: Operation) -> list[Operation]:
    return [user for tensor in op.outputs for user in tensor.consumers()]


def _reached(starts: Iterable[Tensor], within: Collection[Operation]) -> set[Operation]:
    """The ops of `within` that the values of `starts` flow to."""
    pending = list(starts)
    found: set[Operation] = set()
    for tensor in pending:
        fresh = {user for user in tensor.consumers() if user in within} - found
        found |= fresh
        pending += _outputs(fresh)
    return found


def _is_update(op: Operation) -> bool:
    return op.type in DEFINITIONS and DEFINITIONS[op.type].optimizes


def _forward_part(operations: Sequence[Operation]) -> set[Operation]:
    """Without gradients, assignments, summaries and savers."""
    is_trained = any(map(_is_update, operations))

    def is_forward(op: Operation) -> bool:
        writes = op.type in DEFINITIONS and DEFINITIONS[op.type].effects == Effect.WRITES
        return not (writes or _NO_RESULTS.fullmatch(op.type) or (is_trained and _GRADIENTS.search(op.name)))

    return set(filter(is_forward, operations))


def _is_result(op: Operation) -> bool:
    is_plumbing = _is_source(op) or _PLUMBING.fullmatch(op.type)
    return (
        bool(op.outputs) and not is_plumbing and op.outputs[0].dtype not in (dtypes.resource, dtypes.variant)
    )


def _ends(part: Collection[Operation], operations: Sequence[Operation]) -> list[Operation]:
    """The ops of `part` whose values no op of `part` takes."""
    return [
        op for op in operations if op in part and _is_result(op) and not any(x in part for x in _users(op))
    ]


def _scope(op: Operation) -> str:
    return op.name.rpartition("/")[0]


def _before_the_loss(op: Operation, loss: Collection[Operation], part: Collection[Operation]) -> Operation:
    """A loss function's first steps do not take the labels yet, but lie in its name scope."""
    scopes = {scope for user in _users(op) if user in loss for scope in (_scope(user), user.name)} - {""}
    while _scope(op) in scopes and not (_LAYERS.fullmatch(op.type) or _LAST_OF_A_LAYER.fullmatch(op.type)):
        earlier = [each.op for each in op.inputs if each.op in part and each.op._id < op._id]
        if not earlier or not _is_result(earlier[0]):
            break
        op = earlier[0]
    return op


def _predictions(
    operations: Sequence[Operation], sources: Sequence[Tensor], forward: set[Operation]
) -> list[Operation]:
    """For a graph with variables: the last ops that follow its layers and need no labels."""
    variables = _outputs(op for op in operations if op.type in VARIABLES)
    flowing = _reached(sources, forward)
    layers = {op for op in _reached(variables, forward) & flowing if _LAYERS.fullmatch(op.type)}
    # Labels reach an optimizer, and pass through no layer on their way.
    updates = [op for op in operations if _is_update(op)]
    trained_on = {tensor for op in ancestors(updates, sources) for tensor in op.inputs}
    features = {tensor for op in ancestors(layers, sources) for tensor in op.inputs}
    loss = _reached((each for each in sources if each in trained_on and each not in features), forward)
    values = {op for op in forward - loss if not _SIZES.fullmatch(op.type)}
    part = _reached(_outputs(layers - loss), values) | (layers - loss)
    awaited = {each for op in operations for each in op.control_inputs}
    ends = [
        op
        for op in _ends(part, operations)
        if any(user in loss for user in _users(op)) or not (op in awaited or _users(op))
    ]
    return list(dict.fromkeys(_before_the_loss(op, loss, part) for op in ends))


def likely_outputs(operations: Sequence[Operation]) -> list[Tensor]:
    forward = _forward_part(operations)
    sources = _outputs(filter(_is_source, operations)) or _outputs(_defaults(operations))
    if not (found := _predictions(operations, sources, forward)):
        ends = _ends(_reached(sources, forward) if sources else forward, operations)
        awaited = {each for op in operations for each in op.control_inputs}
        found = [op for op in ends if op not in awaited and not _users(op)] or ends
    # The other outputs of these are for the runtime's own use.
    return [
        x
        for op in found
        for x in op.outputs[: 1 if op.type.startswith(("FusedBatchNorm", "Merge")) else None]
    ]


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
    needed = ancestors(outputs.values(), fed | sources)
    taken = {*outputs.values(), *(tensor for op in needed for tensor in op.inputs)}
    inputs = {name: tensor for name, tensor in offered.items() if tensor in taken or name in kept}
    inputs |= by_name(sorted(taken & (sources - fed), key=lambda each: (each.op._id, each.value_index)))
    optional = by_name(op.outputs[0] for op in _defaults(needed) if op.outputs[0] not in fed)
    return Signature(inputs, dict(outputs), optional) if inputs else Signature(optional, dict(outputs))


def likely_signature(operations: Sequence[Operation]) -> Signature:
    return signature_for(by_name(likely_outputs(operations)), {})
