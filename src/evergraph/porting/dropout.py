"""Finding dropout by its arithmetic, which is all that a stored graph has of it."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from evergraph.graph import Operation, Tensor
from evergraph.ops.control_flow.contexts import SWITCHES, CondContext, is_invariant
from evergraph.ops.core import known_value
from evergraph.porting.graph_copy import Bypass, Change

_SUMS = ("Add", "AddV2")
_QUOTIENTS = ("RealDiv", "Div")


def _origin(tensor: Tensor) -> Tensor:
    """The tensor that was merely handed on, or brought into a branch or a loop, as `tensor`."""
    while (op := tensor.op).type == "Identity" or _enters_branch(op) or is_invariant(op):
        tensor = op.inputs[0]
    return tensor


def _enters_branch(op: Operation) -> bool:
    return op.type in SWITCHES and isinstance(op.control_flow_context, CondContext)


def _number(tensor: Tensor) -> float | None:
    value = known_value(_origin(tensor)) if tensor.dims == () else None
    return None if value is None else float(value)


def _same(a: Tensor, b: Tensor) -> bool:
    return _origin(a) is _origin(b) or _number(a) == _number(b) is not None


def _operands(tensor: Tensor, *types: str) -> Iterator[tuple[Tensor, Tensor]]:
    """Those of the op behind `tensor` if it has one of `types`; in both orders where they commute."""
    op = _origin(tensor).op
    if op.type in types:
        yield op.inputs[0], op.inputs[1]
        if op.type in ("Mul", *_SUMS):
            yield op.inputs[1], op.inputs[0]


def _is_unit_noise(tensor: Tensor) -> bool:
    """Whether it is `RandomUniform * (1 - 0) + 0`."""
    return any(
        _number(low) == 0 and _number(width) == 1 and _origin(noise).op.type == "RandomUniform"
        for scaled, low in _operands(tensor, *_SUMS)
        for noise, width in _operands(scaled, "Mul")
    )


def _keeps_with(mask: Tensor, chance: Tensor) -> bool:
    """Whether `mask` is `floor(chance + noise)`, or `cast(noise >= rate)` where `chance` is `1 - rate`."""
    op = _origin(mask).op
    if op.type == "Floor":
        return any(_same(a, chance) and _is_unit_noise(b) for a, b in _operands(op.inputs[0], *_SUMS))
    return op.type == "Cast" and any(
        _is_unit_noise(noise) and _number(one) == 1 and _same(rate, taken)
        for noise, rate in _operands(op.inputs[0], "GreaterEqual")
        for one, taken in _operands(chance, "Sub")
    )


def _scalings(scaled: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
    """Each `x` and `chance` for which `scaled` is `x / chance` or `x * (1 / chance)`."""
    yield from _operands(scaled, *_QUOTIENTS)
    for x, scale in _operands(scaled, "Mul"):
        yield from ((x, chance) for one, chance in _operands(scale, *_QUOTIENTS) if _number(one) == 1)


def find_dropout(operations: Collection[Operation]) -> dict[Operation, Change]:
    """The last op of each dropout among `operations`, with the change that turns it off."""
    # cuDNN's networks have their rate as an attribute.
    within: dict[Operation, Change] = {op: {"dropout": 0.0} for op in operations if op.attrs.get("dropout")}
    return within | {
        op: Bypass(x, [*op.control_inputs, *scaled.op.control_inputs])
        for op in operations
        if op.type == "Mul"
        for scaled, mask in _operands(op.outputs[0], "Mul")
        for x, chance in _scalings(scaled)
        if x in scaled.op.inputs and chance.dims in ((), None) and _keeps_with(mask, chance)
    }
