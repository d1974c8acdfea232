"""One update rule defines up to four ops: dense and sparse, for reference and resource variables."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from evergraph.graph import Dims, Operation, TensorLike, apply_op, merge_dims
from evergraph.graph.signatures import Signature, signature_of
from evergraph.ops.core import Cell, Timing, define_op, handle_dims_and_dtype, require, to_torch, with_rank

Rule = Callable[..., None]
_GRADIENT_NAMES = ("grad", "delta")


def _shape(op: Operation) -> Dims:
    assert op.op_def
    state: Dims = None
    for argument, tensor in zip(op.op_def.inputs, op.inputs):
        if argument.is_ref or argument.dtype == "resource":
            state = merge_dims(state, tensor.dims if argument.is_ref else handle_dims_and_dtype(tensor)[0])
        elif argument.name in _GRADIENT_NAMES:
            rows = tensor.dims and (None, *tensor.dims[1:])
            state = merge_dims(state, rows if "Sparse" in op.type else tensor.dims)
        else:
            with_rank(tensor.dims, int(argument.name == "indices"))
    return state


def require_alike(var: torch.Tensor, *others: torch.Tensor) -> None:
    """The fused kernels would read past the end of a smaller slot or gradient."""
    shape = var.shape
    for other in others:
        if other.shape != shape:
            require(
                False, "var and grad do not have the same shape: {} and {}", list(shape), list(other.shape)
            )


def _on_rows(
    rule: Rule, state: list[torch.Tensor], grad: torch.Tensor, indices: np.ndarray, /, **rest: Any
) -> None:
    """Apply `rule` to some rows of the variable and its slots; a repeated row is updated once each time."""
    require(
        grad.shape == (len(indices), *state[0].shape[1:]),
        "grad must have one row of the variable for each index, got {} for {} indices",
        list(grad.shape),
        len(indices),
    )
    ordered, limit = np.sort(indices), len(state[0])
    if len(ordered) and not 0 <= ordered[0] <= ordered[-1] < limit:
        offset = np.flatnonzero((indices < 0) | (indices >= limit))[0]
        require(False, "Index {} at offset {} in indices is out of range", indices[offset], offset)
    chosen = to_torch(indices.astype(np.int64), grad.device)
    repeats = (ordered[1:] == ordered[:-1]).any()
    for where, slopes in zip(chosen.split(1), grad.split(1)) if repeats else [(chosen, grad)]:
        rows = [whole.index_select(0, where) for whole in state]
        rule(*rows, slopes, **rest)
        for whole, changed in zip(state, rows):
            whole.index_copy_(0, where, changed)


def _kernel(rule: Rule, signature: Signature) -> Callable[..., Any]:
    names = [argument.name for argument in signature.inputs]
    count = sum(argument.is_ref or argument.dtype == "resource" for argument in signature.inputs)
    gradient_name = "delta" if "delta" in names else "grad"

    def kernel(*values: Any, **attrs: Any) -> Cell:
        attrs.update(zip(names[count:], values[count:]))
        grad = attrs.pop(gradient_name)
        with values[0].lock:
            state = [cell.writable() for cell in values[:count]]
            if "indices" in attrs:
                _on_rows(rule, state, grad, attrs.pop("indices"), **attrs)
            else:
                require_alike(*state, grad)
                rule(*state, grad, **attrs)
        return values[0]

    # The inputs come in the op's order, and all but the variables, gradient and indices are numbers.
    parameter = inspect.Parameter
    kinds = dict.fromkeys(names[:count], Cell) | {gradient_name: torch.Tensor, "indices": np.ndarray}
    parameters = [
        parameter(name, parameter.POSITIONAL_ONLY, annotation=kinds.get(name, float)) for name in names
    ]
    options = [name for name in inspect.signature(rule).parameters if name in signature.attrs]
    parameters += [parameter(name, parameter.KEYWORD_ONLY) for name in options]
    kernel.__signature__ = inspect.Signature(parameters, return_annotation=Cell)  # type: ignore[attr-defined]
    return kernel


def update_rule(*names: str) -> Callable[[Rule], Rule]:
    """Define the ops for `rule(var, *slots, grad, **numbers)`, which changes its tensors in place."""

    def register(rule: Rule) -> Rule:
        for name in names:
            for prefix in ("Apply", "SparseApply", "ResourceApply", "ResourceSparseApply"):
                if signature := signature_of(prefix + name):
                    define = define_op(signature.name, shape=_shape, gradient=None, timing=Timing.WRITE)
                    define(_kernel(rule, signature))
        return rule

    return register


def apply_update(rule_name: str, var: Any, *slots: Any, grad: TensorLike, **given: Any) -> Operation:
    """Add the op of a rule that suits the variable's kind; with `indices` it is the sparse one."""
    is_resource = not var.dtype._is_ref_dtype
    prefix = "Resource" * is_resource + "Sparse" * ("indices" in given) + "Apply"
    signature = signature_of(prefix + rule_name)
    assert signature
    state = [getattr(item, "handle", item) if is_resource else item for item in (var, *slots)]
    rest = [
        grad if arg.name in _GRADIENT_NAMES else given.pop(arg.name) for arg in signature.inputs[len(state) :]
    ]
    result = apply_op(signature.name, [*state, *rest], **given)
    return result if is_resource else result.op
