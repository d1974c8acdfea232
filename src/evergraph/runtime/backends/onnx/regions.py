"""`If` and `Loop` nodes, for the graph's control flow and for lowerings."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence

from evergraph.graph import Tensor, dtypes
from evergraph.runtime.backends.onnx.builder import Builder
from evergraph.runtime.backends.onnx.nodes import (
    INPUT,
    Array,
    OnnxNode,
    Subgraph,
    TensorSequence,
    Unsupported,
    value_of,
)
from evergraph.runtime.proved_shapes import common_dims

Values = Sequence[Tensor]


def _parts(values: Values) -> list[Tensor]:
    """The tensors and sequences that ONNX passes for these values."""
    return [part for x in values for part in ((x.items, x.count, x.places) if isinstance(x, Array) else (x,))]


def _any_of(b: Builder, node: OnnxNode, options: Values) -> Tensor:
    """New outputs of `node`, for a value that is one of `options`."""
    arrays = [option for option in options if isinstance(option, Array)]
    if not arrays:
        dims, is_sequence = common_dims(x.dims for x in options), isinstance(options[0], TensorSequence)
        return b.output(node, options[0].dtype, dims, is_sequence)
    if len(arrays) < len(options):
        raise Unsupported("is a TensorArray on one path only")
    array = arrays[0].copy()
    array.items, array.count, array.places = (
        _any_of(b, node, x) for x in zip(*(_parts([a]) for a in arrays))
    )
    written = [each for each in arrays if not each.is_blank]
    array.element = common_dims(each.element for each in written or arrays)
    array.is_blank, array.stacked = not written, None
    return array


def either(b: Builder, predicate: Tensor, if_true: Values, if_false: Values) -> list[Tensor]:
    """One of two lists of values. The nodes that were made under either side run only on that side."""
    differing = [at for at, (x, y) in enumerate(zip(if_true, if_false)) if x is not y]
    then, otherwise = (
        Subgraph((predicate, side), [], _parts([values[at] for at in differing]))
        for side, values in ((True, if_true), (False, if_false))
    )
    node, results = b.node("If", [predicate], then_branch=then, else_branch=otherwise), list(if_true)
    for at in differing:
        results[at] = _any_of(b, node, [if_true[at], if_false[at]])
    return results


def branch(
    b: Builder, predicate: Tensor, if_true: Callable[[], Tensor], if_false: Callable[[], Tensor]
) -> Tensor:
    if (known := value_of(predicate)) is not None:
        return if_true() if known else if_false()
    sides = []
    for side, make in ((True, if_true), (False, if_false)):
        with b.guarded(b.guard | {(predicate, side)}):
            sides.append([make()])
    return either(b, predicate, *sides)[0]


def _form(value: Tensor) -> Hashable:
    return (value.element, value.is_blank, value.places.dims) if isinstance(value, Array) else value.dims


def loop(
    b: Builder, first: Values, test: Callable[[Values], Tensor], body: Callable[[Values], Values]
) -> list[Tensor]:
    """The last values of a `while` loop. It is built again until the shapes that it assumes are borne out."""
    going = test(first)
    if (known := value_of(going)) is not None and not known:
        return list(first)
    options = [[value] for value in first]
    while True:
        inputs = b.node(INPUT, [])
        turn, _ = b.output(inputs, dtypes.int64, ()), b.output(inputs, dtypes.bool, ())
        current = [_any_of(b, inputs, each) for each in options]
        with b.guarded(b.guard | {(turn, True)}):
            inputs.guard = b.guard
            following = body(current)
            again = test(following)
        options = [list(pair) for pair in zip(current, following)]
        subgraph = Subgraph((turn, True), inputs.outputs, [again, *_parts(following)])
        node = b.node("Loop", [None, going, *_parts(first)], body=subgraph)
        last = [_any_of(b, node, each) for each in options]
        if all(_form(x) == _form(y) for x, y in zip(current, last)):
            break
    inputs.attrs["loop"] = node
    for before, during, after, array in zip(first, current, following, last):
        if isinstance(before, Array) and isinstance(during, Array) and isinstance(after, Array):
            assert isinstance(array, Array)
            _scan(b, node, before, during, after, array)
    return last


def _scan(b: Builder, node: OnnxNode, first: Array, current: Array, following: Array, last: Array) -> None:
    """Have the loop stack an array that gets one element in each turn. The sequence is then seldom needed."""
    insert = b.source_of(following.items).op
    if not (first.is_blank and last.element is not None and (last.has_one_shape or None not in last.element)):
        return
    if insert.type == "onnx.SequenceInsert" and insert.inputs[0] is current.items:
        node.attrs["body"].outputs.append(insert.inputs[1])
        last.stacked = b.output(node, last.items.dtype, (None, *last.element))


def repeat(b: Builder, count: Tensor, first: Values, step: Callable[[Tensor, Values], Values]) -> Values:
    """The values after `step` has had each index below `count`."""

    def body(values: Values) -> Values:
        return [values[0] + 1, *step(values[0], values[1:])]

    return loop(b, [b.constant(0, count.dtype), *first], lambda values: values[0] < count, body)[1:]
