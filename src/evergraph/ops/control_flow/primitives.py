"""Switch, Merge and the frame ops. They have no kernels: the planner turns them into `if` and `while`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from evergraph import ops
from evergraph.graph import (
    Dims,
    DType,
    IndexedSlices,
    Operation,
    Tensor,
    TensorLike,
    apply_op,
    convert_to_tensor,
    name_scope,
)
from evergraph.ops.control_flow.contexts import MERGES, CondContext, is_ref, with_ref_form
from evergraph.ops.control_flow.structures import as_slices, components, convert_leaf, rebuild
from evergraph.ops.core import (
    PURE,
    UNDEFINED,
    Memory,
    define_op,
    element_count,
    handle_dims_and_dtype,
    no_outputs,
    same_shape,
    with_rank,
)


def switch(data: Any, pred: TensorLike, dtype: Any = None, name: str | None = None) -> tuple[Any, Any]:
    """Two copies of `data`: the first exists only if `pred` is false, the second only if it is true."""
    with name_scope(name, "Switch", [data, pred]) as scope:
        data = convert_leaf(data, dtype, "data")
        pred = convert_to_tensor(pred, name="pred")
        pairs = [
            apply_op("Switch", [part, pred], name=None if position else scope)
            for position, part in enumerate(components(data))
        ]
    return rebuild(data, (pair[0] for pair in pairs)), rebuild(data, (pair[1] for pair in pairs))


def merge(inputs: Sequence[Any], name: str | None = None) -> tuple[Any, Tensor]:
    """Whichever of `inputs` exists, and its position."""
    if any(value is None for value in inputs):
        raise ValueError(f"At least one of the merge inputs is None: {inputs}")
    values = [convert_leaf(value) for value in inputs]
    if any(isinstance(value, IndexedSlices) for value in values):
        values = _with_common_indices([as_slices(value) for value in values])
    merged = [
        apply_op(MERGES[all(map(is_ref, parts))], [list(parts)], name=name or "Merge")
        for parts in zip(*map(components, values))
    ]
    template = min(values, key=lambda value: len(components(value)))
    return type(merged[0])(rebuild(template, (output for output, _ in merged)), merged[0][1])


def _with_common_indices(values: list[IndexedSlices]) -> list[IndexedSlices]:
    layouts = {tuple(part.dtype for part in components(value)[1:]) for value in values}
    if len(layouts) == 1:
        return values
    return [rebuild(v, iter([v.values, *(ops.cast(p, "int64") for p in components(v)[1:])])) for v in values]


def dims_and_dtype(tensor: Tensor) -> tuple[Dims, DType | None]:
    """Those of a gradient for `tensor`: its own, or those of the variable behind a handle."""
    if tensor.dtype.name == "resource":
        return handle_dims_and_dtype(tensor)
    return tensor.dims, tensor.dtype.base_dtype


def measured(tensor: Tensor) -> Tensor:
    """The shape of a gradient for `tensor`, from an op that needs the tensor even if the shape is known."""
    return apply_op("VariableShape" if tensor.dtype.name == "resource" else "Shape", [tensor])


def zeros_for(tensor: Tensor) -> Tensor:
    """The gradient that stands for "no effect": zeros like `tensor`, or like the variable behind a handle."""
    if tensor.dtype.name == "variant":
        return ops.zeros_like(tensor)
    dims, dtype = dims_and_dtype(tensor)
    return ops.zeros(measured(tensor) if element_count(dims) is None else dims, dtype)


def _switch_shape(op: Operation) -> list[Dims]:
    with_rank(op.inputs[1].dims, 0)
    return [op.inputs[0].dims] * 2


def _switch_gradient(op: Operation, *grads: Any) -> list[Any]:
    """The gradient from the side that was taken."""
    if isinstance(op.control_flow_context, CondContext):
        return [merge(grads, name="cond_grad")[0], None]
    return [merge([switch(grad, op.inputs[1])[side] for side, grad in enumerate(grads)])[0], None]


def _merge_shape(op: Operation) -> list[Dims]:
    shapes = [tensor.dims for tensor in op.inputs]
    known = [dims for dims in shapes if dims is not None]
    if len(known) < len(shapes) or len({len(dims) for dims in known}) > 1:
        return [None, ()]
    return [tuple(sizes[0] if len(set(sizes)) == 1 else None for sizes in zip(*known)), ()]


def _merge_gradient(op: Operation, grad: Any, _: None) -> list[Any]:
    homes = [tensor.op.control_flow_context for tensor in op.inputs]
    sides = [(home.pred, home.branch) for home in homes if isinstance(home, CondContext)]
    if len(homes) == len(sides) == 2 and sides[0][0] is sides[1][0] and sides[0][1] != sides[1][1]:
        pair = switch(grad, sides[0][0], name="cond_grad")
        return [pair[side] for _, side in sides]
    is_taken = [ops.equal(op.outputs[1], position) for position in range(len(op.inputs))]
    return [switch(grad, each)[1] for each in is_taken]


def _enter_shape(op: Operation) -> Dims:
    # A loop variable's shape can change, so only its builder can say more.
    return op.inputs[0].dims if op.attrs["is_constant"] else None


def _pass_gradient(op: Operation, grad: Any) -> list[Any]:
    return [grad]


def _loop_cond_shape(op: Operation) -> Dims:
    return with_rank(op.inputs[0].dims, 0)


# The frame ops' rules serve gradients taken inside a loop's body. Whole loops are reversed by autodiff.
for _type, _shape, _gradient in [
    ("Switch", _switch_shape, _switch_gradient),
    ("Merge", _merge_shape, _merge_gradient),
    ("Enter", _enter_shape, _pass_gradient),
    ("Exit", same_shape, _pass_gradient),
    ("NextIteration", same_shape, _pass_gradient),
]:
    for _form in with_ref_form(_type):
        define_op(
            _form, shape=_shape, gradient=_gradient, effects=PURE, memory=Memory.SHARED, keeps_slices=True
        )(None)
define_op("LoopCond", shape=_loop_cond_shape, gradient=None, effects=PURE)(None)
define_op("ControlTrigger", shape=no_outputs, gradient=UNDEFINED, effects=PURE)(None)
