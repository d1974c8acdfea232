"""Finds the ops between two sets of tensors in a graph, and the order in which to differentiate them."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence

from evergraph.graph import Operation, Tensor
from evergraph.graph.walks import reachable
from evergraph.ops.control_flow.contexts import ENTERS, EXITS, WhileContext, loop_of

Step = Operation | WhileContext


def is_differentiable(tensor: Tensor) -> bool:
    dtype = tensor.dtype
    return dtype.is_floating or dtype.is_complex or dtype.name in ("resource", "variant")


def _users(ys: Iterable[Tensor], follows: Callable[[Tensor], bool]) -> dict[Operation, list[Operation]]:
    """Who takes each op's differentiable results, among the ops that `follows` finds behind `ys`."""
    users: dict[Operation, list[Operation]] = defaultdict(list)

    def producers(op: Operation) -> Iterator[Operation]:
        for tensor in filter(follows, op.inputs):
            if is_differentiable(tensor):
                users[tensor.op].append(op)
            yield tensor.op

    reachable((y.op for y in ys), producers)
    return users


def ops_between(ys: Iterable[Tensor], xs: Iterable[Tensor]) -> list[Operation]:
    """The ops that take something which depends on `xs`, and give something on which `ys` depend."""
    users = _users(ys, is_differentiable)
    return reachable((user for x in xs for user in users[x.op]), users.__getitem__)


def ops_to_walk(ys: Sequence[Tensor], xs: Sequence[Tensor]) -> list[Operation]:
    """The ops that TensorFlow visits: those of `xs` too, and those that only give an index or a shape.

    They pass no gradient on, but they decide the order of the others, and which loops are reversed.
    """
    users = _users(ys, lambda _: True)
    reached = set(reachable((x.op for x in xs), users.__getitem__))
    between = reachable(
        (y.op for y in ys if y.op in reached), lambda op: (t.op for t in op.inputs if t.op in reached)
    )
    # A source at the edge of a loop is no reason to reverse that loop.
    edges = {x.op for x in xs if x.op.type in EXITS and x.op.inputs[0].op not in reached}
    return [op for op in between if op not in edges]


class Schedule:
    """Orders ops for the reverse walk. A whole loop is one step of the frame around it.

    The `open_loops` are the exception: they are still being built, and the gradient is taken inside them.
    """

    def __init__(self, between: Iterable[Operation], open_loops: set[WhileContext]) -> None:
        self._open_loops = open_loops
        self._members: dict[WhileContext | None, list[Operation]] = defaultdict(list)
        for op in between:
            self._members[self._frame(_running_in(op))].append(op)

    def members(self, frame: WhileContext | None) -> list[Operation]:
        """The ops directly in a loop, its Enter and Exit ops included. None is the top level."""
        return self._members[frame]

    def steps(self, frame: WhileContext | None, skip: set[Operation]) -> Iterator[Step]:
        """The ops in `frame` but for `skip`, and the loops directly in it, each after all its users."""
        sources: dict[Step, list[Step]] = {}
        for inner, members in self._members.items():
            if inner is frame:
                sources.update((op, self._sources([op])) for op in members if op not in skip)
            elif inner is not None and self._parent(inner) is frame:
                sources[inner] = self._sources([op for op in members if op.type in ENTERS])
        waiting = Counter(source for step in sources.values() for source in step)
        ready = deque(step for step in sources if not waiting[step])
        while ready:
            step = ready.popleft()
            yield step
            for source in sources[step]:
                waiting[source] -= 1
                if not waiting[source] and source in sources:
                    ready.append(source)

    def _sources(self, users: list[Operation]) -> list[Step]:
        """The steps that make the inputs of `users`."""
        producers = [tensor.op for op in users for tensor in op.inputs]
        return [(op.type in EXITS and self._frame(_running_in(op))) or op for op in producers]

    def _frame(self, loop: WhileContext | None) -> WhileContext | None:
        return None if loop in self._open_loops else loop

    def _parent(self, loop: WhileContext) -> WhileContext | None:
        return None if loop.outer is None else self._frame(loop.outer.loop)


def _running_in(op: Operation) -> WhileContext | None:
    if op.type not in EXITS:
        return loop_of(op)
    loop = loop_of(op.inputs[0].op)
    if loop is None:
        raise ValueError(
            f"Cannot differentiate the loop that ends in '{op.name}': it came without its WhileContext. "
            "A GraphDef does not hold that; import the MetaGraph instead."
        )
    return loop
