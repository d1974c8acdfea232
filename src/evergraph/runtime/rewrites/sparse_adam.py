"""Sparse Adam as one update. Every row moves anyway, so one pass with a dense gradient does the least work.

It makes one write of five, so it runs before the order of reads and writes is settled.
"""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from evergraph.runtime.program import Node, Program, Slot
from evergraph.runtime.rewrites.editing import controls_of, is_real

# An op type and its operands, a name for any value, or a constant.
Pattern = tuple["str | Pattern", ...] | str | int

_ROOT: Pattern = ("Sqrt", ("Sub", 1, "beta2_power"))
# The rate with its bias correction, in `tf.train` and in `tf.keras`.
_RATES: list[Pattern] = [
    ("RealDiv", ("Mul", "lr", _ROOT), ("Sub", 1, "beta1_power")),
    ("Mul", "lr", ("RealDiv", _ROOT, ("Sub", 1, "beta1_power"))),
]
_SETTINGS = "beta1_power", "beta2_power", "lr", "beta1", "beta2", "epsilon"
_APPLY = {"AssignSub": "ApplyAdam", "AssignSubVariableOp": "ResourceApplyAdam"}


def _holder(slot: Slot) -> Node:
    while slot.node.type in ("Identity", "ReadVariableOp", "Switch", "Enter"):
        slot = slot.node.inputs[0]
    return slot.node


def _awaited(node: Node, *types: str) -> Node | None:
    """The write that `node` waits for, to the variable that it takes."""
    own = (control for control in node.controls if control.type in types)
    return next((write for write in own if _holder(write.inputs[0]) is _holder(node.inputs[0])), None)


class _Match:
    def __init__(self) -> None:
        self.values: dict[str, Slot] = {}
        self.nodes: list[Node] = []

    def __call__(self, slot: Slot, pattern: Pattern) -> bool:
        if isinstance(pattern, int):
            return slot.constant is not None and np.array_equal(slot.constant, pattern)
        if isinstance(pattern, str):
            return self.values.setdefault(pattern, slot) is slot
        self.nodes.append(slot.node)
        return slot.node.type == pattern[0] and all(map(self, slot.node.inputs, pattern[1:]))

    def average(self, name: str, beta: str, rows: Pattern) -> Slot | None:
        """The variable, if the value `name` is that after `variable *= beta` and a scatter of the rest."""
        last = self.values[name].node
        scatter = _awaited(last, "ResourceScatterAdd") if last.type == "ReadVariableOp" else last
        if scatter is None or scatter.type not in ("ScatterAdd", "ResourceScatterAdd"):
            return None
        if (decay := _awaited(scatter, "Assign", "AssignVariableOp")) is None:
            return None
        reads = [
            each for each in scatter.controls if each.type == "ReadVariableOp" and decay in each.controls
        ]
        self.nodes += [last, scatter, decay, *reads]
        variable, indices, share = scatter.inputs
        fits = self(indices, "indices") and self(share, ("Mul", rows, ("Sub", 1, beta)))
        fits = fits and self(decay.inputs[1], ("Mul", "old " + name, beta))
        return variable if fits and _holder(self.values["old " + name]) is _holder(variable) else None


def _fuse(step: Node, rate: Pattern, users: dict[Node, list[Node | None]]) -> None:
    match, variable = _Match(), step.inputs[0]
    amount: Pattern = ("RealDiv", ("Mul", rate, "m"), ("AddV2", ("Sqrt", "v"), "epsilon"))
    if step.type not in _APPLY or not is_real(step.inputs[1]) or not match(step.inputs[1], amount):
        return
    m, v = match.average("m", "beta1", "grad"), match.average("v", "beta2", ("Mul", "grad", "grad"))
    if m is None or v is None or len({_holder(each) for each in (variable, m, v)}) < 3:
        return
    total, distinct = match.values["grad"].node, match.values["indices"].node
    if total.type != "UnsortedSegmentSum" or distinct.type != "Unique":
        return
    dims, settings = match.values["old m"].dims, [match.values[name] for name in _SETTINGS]
    is_plain = dims and None not in dims and all(setting.dims == () for setting in settings)
    if not is_plain or dims is None or distinct.outputs != [match.values["indices"], total.inputs[1]]:
        return
    # Only what waits for the whole step may wait for a part of it.
    absorbed = dict.fromkeys(match.nodes)
    # The steps of several variables may share their arithmetic on the settings.
    own = [node for node in absorbed if not (node.outputs and node.outputs[0].dims == ())]
    others = {user for node in own for user in users[node] if user not in absorbed and user is not step}
    if not all(user is not None and user.type == "NoOp" and step in user.controls for user in others):
        return
    for user in filter(None, others):
        user.controls = [control for control in user.controls if control not in absorbed]
    (values, *_), (indices,) = total.inputs, distinct.inputs
    count = Node.defined("Const", total.op, {"value": np.array(dims[0], np.int32)})
    count.add_output(total.inputs[2].dtype, ())
    dense = Node.defined(total.type, total.op, total.attrs, [values, indices, *count.outputs])
    inputs = [variable, m, v, *settings, dense.add_output(values.dtype.base_dtype, dims)]
    controls = [
        control for control in controls_of([step, total, distinct, *absorbed]) if control not in absorbed
    ]
    step.turn_into(_APPLY[step.type], inputs, controls)
    step.attrs = {"T": values.dtype.base_dtype, "use_locking": False, "use_nesterov": False}


def fuse_sparse_adam(program: Program) -> None:
    nodes = program.nodes()
    if not any(node.type == "Unique" for node in nodes):
        return
    # None stands for the run itself.
    users: dict[Node, list[Node | None]] = defaultdict(list)
    for node in nodes:
        for earlier in node.predecessors():
            users[earlier].append(node)
    for node in (*(slot.node for slot in program.fetches), *program.targets):
        users[node].append(None)
    for node in nodes:
        for rate in _RATES if node.type in _APPLY else ():
            _fuse(node, rate, users)
