"""Finding ops and tensors: by name, by a test, or by walking along the edges."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import Any

from evergraph.graph import Graph, Operation, Tensor


def _listed(items: Any) -> list[Any]:
    return list(items) if isinstance(items, Iterable) and not isinstance(items, Tensor) else [items]


def _only(
    kind: type[Operation | Tensor], items: Any, ignored: tuple[type, ...], check_graph: bool
) -> list[Any]:
    items = [item for item in _listed(items) if not isinstance(item, ignored)]
    for item in items:
        if not isinstance(item, kind):
            raise TypeError(f"Expected a tf.{kind.__name__}, got: {type(item)}")
        if check_graph and item.graph is not items[0].graph:
            raise ValueError(f"Operation {item.name} does not belong to the graph of {items[0].name}")
    return items


def make_list_of_op(
    ops: Any, check_graph: bool = True, allow_graph: bool = True, ignore_ts: bool = False
) -> list[Operation]:
    """A list from one op, several, or a whole graph."""
    ops = ops.get_operations() if allow_graph and isinstance(ops, Graph) else ops
    return _only(Operation, ops, (Tensor,) * ignore_ts, check_graph)


def make_list_of_t(
    ts: Any, check_graph: bool = True, allow_graph: bool = True, ignore_ops: bool = False
) -> list[Tensor]:
    """A list from one tensor, several, or a whole graph."""
    ts = get_tensors(ts) if allow_graph and isinstance(ts, Graph) else ts
    return _only(Tensor, ts, (Operation,) * ignore_ops, check_graph)


def get_tensors(graph: Graph) -> list[Tensor]:
    return [tensor for op in graph.get_operations() for tensor in op.outputs]


def get_generating_ops(ts: Any) -> list[Operation]:
    return [tensor.op for tensor in make_list_of_t(ts)]


def get_consuming_ops(ts: Any) -> list[Operation]:
    return list(dict.fromkeys(op for tensor in make_list_of_t(ts) for op in tensor.consumers()))


def filter_ops(ops: Any, positive_filter: Any) -> list[Operation]:
    """The ops that pass a test. `True` passes all."""
    return [op for op in make_list_of_op(ops) if positive_filter is True or positive_filter(op)]


def filter_ts(ops: Any, positive_filter: Any) -> list[Tensor]:
    """Those inputs and outputs of `ops` that pass a test. `True` passes all."""
    ops = make_list_of_op(ops)
    tensors = dict.fromkeys([*(t for op in ops for t in op.inputs), *(t for op in ops for t in op.outputs)])
    return [tensor for tensor in tensors if positive_filter is True or positive_filter(tensor)]


def filter_ops_from_regex(ops: Any, regex: Any) -> list[Operation]:
    return filter_ops(ops, lambda op: re.search(regex, op.name))


def filter_ts_from_regex(ops: Any, regex: Any) -> list[Tensor]:
    return filter_ts(ops, lambda tensor: re.search(regex, tensor.name))


def _selection(
    by_regex: Callable[[Any, Any], list[Any]], as_list: Callable[[Any], list[Any]]
) -> Callable[..., list[Any]]:
    def select(*args: Any, graph: Graph | None = None, positive_filter: Any = None) -> list[Any]:
        """What the arguments are, or what they match in `graph` if they are regular expressions."""
        found = []
        for argument in args:
            if not isinstance(argument, (str, re.Pattern)):
                found += as_list(argument)
            elif graph is None:
                raise ValueError("Use the keyword argument 'graph' to use regex.")
            else:
                found += by_regex(graph, argument)
        return list(filter(positive_filter or (lambda item: True), dict.fromkeys(found)))

    return select


select_ops = _selection(filter_ops_from_regex, lambda items: make_list_of_op(items, ignore_ts=True))
select_ts = _selection(filter_ts_from_regex, lambda items: make_list_of_t(items, ignore_ops=True))


class ControlOutputs:
    """For each op, the ops that wait for it."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._waiting: dict[Operation, list[Operation]] = {}
        for op in graph.get_operations():
            for awaited in op.control_inputs:
                self._waiting.setdefault(awaited, []).append(op)

    def get(self, op: Operation) -> list[Operation]:
        return self._waiting.get(op, [])


def _walk(
    seeds: Any,
    ops_of: Callable[[Any], list[Operation]],
    neighbours: Callable[[Operation], list[Operation]],
    inclusive: bool,
    within_ops: Any,
    within_ops_fn: Any,
) -> list[Operation]:
    seeds = _listed(seeds)
    start = ops_of(seeds) if seeds and isinstance(seeds[0], Tensor) else make_list_of_op(seeds)
    allowed = frozenset(make_list_of_op(within_ops)) if within_ops else None
    reached = [op for op in dict.fromkeys(start) if allowed is None or op in allowed]
    seen, seed_count = set(reached), len(reached)
    for op in reached:
        for other in neighbours(op):
            is_within = (allowed is None or other in allowed) and (not within_ops_fn or within_ops_fn(other))
            if is_within and other not in seen:
                seen.add(other)
                reached.append(other)
    return reached if inclusive else reached[seed_count:]


def get_forward_walk_ops(
    seed_ops: Any,
    inclusive: bool = True,
    within_ops: Any = None,
    within_ops_fn: Any = None,
    stop_at_ts: Any = (),
    control_outputs: ControlOutputs | None = None,
) -> list[Operation]:
    """The ops that depend on the seeds, nearest first. A tensor stands for the ops that read it."""
    stops = frozenset(make_list_of_t(stop_at_ts))

    def readers(op: Operation) -> list[Operation]:
        waiting = control_outputs.get(op) if control_outputs else []
        return get_consuming_ops([tensor for tensor in op.outputs if tensor not in stops]) + waiting

    return _walk(seed_ops, get_consuming_ops, readers, inclusive, within_ops, within_ops_fn)


def get_backward_walk_ops(
    seed_ops: Any,
    inclusive: bool = True,
    within_ops: Any = None,
    within_ops_fn: Any = None,
    stop_at_ts: Any = (),
    control_inputs: bool = False,
    only_differentiable: bool = False,
) -> list[Operation]:
    """The ops on which the seeds depend, nearest first. A tensor stands for its op."""
    if only_differentiable:
        raise NotImplementedError("evergraph does not have get_backward_walk_ops with only_differentiable.")
    stops = frozenset(make_list_of_t(stop_at_ts))

    def sources(op: Operation) -> list[Operation]:
        awaited = op.control_inputs if control_inputs else []
        return [tensor.op for tensor in op.inputs if tensor not in stops] + awaited

    return _walk(seed_ops, get_generating_ops, sources, inclusive, within_ops, within_ops_fn)


def get_walks_intersection_ops(
    forward_seed_ops: Any,
    backward_seed_ops: Any,
    forward_inclusive: bool = True,
    backward_inclusive: bool = True,
    within_ops: Any = None,
    within_ops_fn: Any = None,
    control_inputs: bool = False,
    control_outputs: ControlOutputs | None = None,
    control_ios: ControlOutputs | None = None,
) -> list[Operation]:
    """The ops on the paths from the first seeds to the second."""
    within = within_ops, within_ops_fn, ()
    after = get_forward_walk_ops(forward_seed_ops, forward_inclusive, *within, control_ios or control_outputs)
    follows_control = control_inputs or control_ios is not None
    before = set(get_backward_walk_ops(backward_seed_ops, backward_inclusive, *within, follows_control))
    return [op for op in after if op in before]
