"""What passes are written with: a sweep that replaces nodes, and ways to match and make them."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from evergraph.graph import Dims, dtypes
from evergraph.ops.core import PURE, Effect, Memory
from evergraph.ops.core.binding import Kernel
from evergraph.ops.core.values import Form
from evergraph.runtime.program import SIZES, Node, Program, Slot
from evergraph.runtime.rewrites.dependencies import handed_on, lost_edges, past_behind

Pass = Callable[[Program], None]
Rule = Callable[[Node], Sequence[Slot] | None]

# The type of a node that gives a tensor's sizes, and does not look at its elements.


def _standing_for(old: Slot, new: Slot) -> Slot:
    """`new`, made to wait for the effects that `old` waited for, and to stay in its branch or loop.

    Every replacement goes through here or through `become`, so no pass has to think of control edges.
    """
    if new is old or (new.may_be_variable and not old.may_be_variable):
        return old  # What was a copy must not begin to show a variable's later writes.
    is_fresh = new.node.past is None
    if not (edges := lost_edges([old.node], past_behind([new]))):
        return new
    if not is_fresh:
        return handed_on(new, edges)
    new.node.controls, new.node.past = [*new.node.controls, *edges], None
    return new


def sweep(program: Program, rule: Rule, nodes: Sequence[Node] | None = None) -> None:
    """Offer each node to `rule`, earlier ones first. The slots that it returns replace the node's outputs.

    A replaced node still runs if a control edge needs it, so only nodes without effects may be replaced.
    """
    replaced: dict[Slot, Slot] = {}
    nodes = program.nodes() if nodes is None else nodes
    for node in nodes:
        if replaced:
            node.inputs = [replaced.get(slot, slot) for slot in node.inputs]
        if (slots := rule(node)) is not None:
            replaced.update((old, _standing_for(old, new)) for old, new in zip(node.outputs, slots))
    for node in nodes if replaced else ():
        if node.type == "Merge":
            node.inputs = [replaced.get(slot, slot) for slot in node.inputs]
    program.fetches = [replaced.get(slot, slot) for slot in program.fetches]


def replace(program: Program, replacements: dict[Slot, Slot]) -> None:
    """Have everything read the new slots for the old ones, the new nodes included."""
    if not replacements:
        return
    replaced = {old: _standing_for(old, new) for old, new in replacements.items()}
    program.fetches = [replaced.get(slot, slot) for slot in program.fetches]
    pending = [slot.node for slot in program.fetches] + program.targets
    seen = set(pending)
    while pending:
        node = pending.pop()
        node.inputs = [replaced.get(slot, slot) for slot in node.inputs]
        unseen = set(node.predecessors()) - seen
        seen |= unseen
        pending += unseen


def rewire(node: Node, inputs: Sequence[Slot], controls: Sequence[Node] = ()) -> None:
    """Give `node` other inputs. It still waits for the effects behind those that it had."""
    controls = [*node.controls, *controls]
    controls += lost_edges([node], past_behind(inputs, controls))
    node.inputs, node.controls = list(inputs), list(dict.fromkeys(controls))


def become(node: Node, made: Sequence[Slot]) -> None:
    """Turn `node` into the fused node behind `made`, keeping its edges and its place in a cycle."""
    new = made[0].node
    rewire(node, new.inputs, new.controls)
    node.type, node.attrs, node.kernel, node.memory = new.type, new.attrs, new.kernel, new.memory


class Uses:
    """How often each slot is read, and which nodes are waited for, when a pass begins."""

    def __init__(self, program: Program) -> None:
        self.nodes = program.nodes()
        self.reads = Counter(slot for node in self.nodes if node.type != SIZES for slot in node.inputs)
        self._measures = {node.inputs[0]: node for node in self.nodes if node.type == SIZES}
        self.reads.update(program.fetches)
        self.awaited = {control for node in self.nodes for control in node.controls}.union(program.targets)

    def sole(self, slot: Slot, *types: str) -> Node | None:
        """The node behind `slot`, if it has one of `types` and nothing else needs that result."""
        node = slot.node
        return node if node.type in types and self.reads[slot] == 1 and node not in self.awaited else None

    def is_measured(self, slot: Slot) -> bool:
        return slot in self._measures

    def hand_over(self, old: Node, new: Sequence[Slot]) -> Sequence[Slot]:
        """Record that the readers of `old` now read `new`, so that later matches can go on from there."""
        for before, after in zip(old.outputs, new):
            self.reads[after] = self.reads[before]
            self.same_shape(before, after)
        return new

    def same_shape(self, old: Slot, new: Slot) -> None:
        """Have what only measures `old` measure `new`, so that `old` need not be computed for that."""
        if measure := self._measures.pop(old, None):
            measure.inputs = [new]
            self._measures.setdefault(new, measure)


def is_real(slot: Slot) -> bool:
    """Whether the slot has a dtype for which fused kernels are written."""
    return slot.dtype is dtypes.float32 or slot.dtype is dtypes.float64


def number(slot: Slot) -> int | None:
    """The value of a constant axis."""
    return value.item() if (value := slot.constant) is not None and value.size == 1 else None


def controls_of(nodes: Iterable[Node]) -> list[Node]:
    return list(dict.fromkeys(control for node in nodes for control in node.controls))


def constant_like(slot: Slot, value: np.ndarray, controls: list[Node]) -> Slot:
    """A constant for `slot`. Its controls keep it in the branch or loop where the slot was."""
    return Node.defined("Const", slot.node.op, {"value": value}, controls=controls).add_output(
        slot.dtype, value.shape
    )


def copied(node: Node, inputs: Sequence[Slot], dims: Dims) -> list[Slot]:
    """The same op, which has one output, on other inputs."""
    copy = Node.defined(node.type, node.op, node.attrs, inputs, node.controls)
    return [copy.add_output(node.outputs[0].dtype, dims)]


def added_up(terms: list[Slot]) -> Slot:
    first = terms[0]
    if len(terms) == 1:
        return first
    last_made = max((term.node.op for term in terms), key=lambda op: op._id)
    node = Node.defined("AddN", last_made, {"N": len(terms), "T": first.dtype}, terms)
    return node.add_output(first.dtype, first.dims)


def fused(
    name: str,
    function: Callable[..., Any],
    inputs: Sequence[Slot],
    like: Sequence[Slot],
    absorbed: Sequence[Node] = (),
    forms: Sequence[Form] | None = None,
    results: Sequence[Form] | None = None,
    allocates: bool = True,
    effects: Effect = PURE,
    **attrs: Any,
) -> list[Slot]:
    """A node that computes slots `like` those given as `function(*inputs, **attrs)`, by default on tensors.

    It waits for whatever the nodes of `like` and the `absorbed` nodes waited for.
    """
    node = Node(name, like[0].node.op, attrs, list(inputs), controls_of([*(s.node for s in like), *absorbed]))
    node.effects, node.memory = effects, Memory.NEW if allocates else Memory.VIEW
    node.kernel = Kernel(
        functools.partial(function, **attrs) if attrs else function,
        tuple(forms or [Form.TENSOR] * len(inputs)),
        tuple(results or [Form.TENSOR] * len(like)),
        (None,) * len(inputs),
        (None,) * len(like),
    )
    return [node.add_output(slot.dtype, slot.dims) for slot in like]
