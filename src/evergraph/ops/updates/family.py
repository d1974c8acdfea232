"""One update rule defines up to four ops: dense and sparse, for reference and resource variables."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from evergraph.graph import Dims, Operation, TensorLike, apply_op, merge_dims
from evergraph.graph.signatures import Signature, signature_of
from evergraph.ops.core import (
    Cell,
    Effect,
    define_op,
    handle_dims_and_dtype,
    require,
    with_rank,
)
from evergraph.ops.updates.rows import on_rows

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


def _require_alike(var: torch.Tensor, *others: torch.Tensor) -> None:
    """The fused kernels would read past the end of a smaller slot or gradient."""
    shape = var.shape
    for other in others:
        if other.shape != shape:
            require(
                False, "var and grad do not have the same shape: {} and {}", list(shape), list(other.shape)
            )


def _for_one(rule: Rule) -> Rule:
    @functools.wraps(rule)
    def single(*tensors: torch.Tensor, **numbers: Any) -> None:
        rule(*[[tensor.contiguous()] for tensor in tensors], **numbers)

    return single


class JointRule(NamedTuple):
    """A rule for many variables at once, and where a dense op has its arguments."""

    rule: Rule
    # The op's first inputs are the variable and its slots.
    state_count: int
    gradient: int
    numbers: dict[str, int]
    options: list[str]

    def __call__(self, state: Sequence[list[Cell]], grads: list[torch.Tensor], **numbers: Any) -> None:
        """`state` has a list of the variables, and one for each kind of slot."""
        # One order for all threads, so that two steps never wait for each other.
        locks, held = sorted([cell.lock for cell in state[0]], key=id), []
        try:
            for lock in locks:
                lock.acquire()
                held.append(lock)
            buffers = [[cell.writable() for cell in cells] for cells in state]
            for tensors in zip(*buffers, grads):
                _require_alike(*tensors)
            self.rule(*buffers, [grad.contiguous() for grad in grads], **numbers)
        finally:
            for lock in held:
                lock.release()


JOINT_RULES: dict[str, JointRule] = {}


def _state_count(signature: Signature) -> int:
    return sum(argument.is_ref or argument.dtype == "resource" for argument in signature.inputs)


def _options(rule: Rule, signature: Signature) -> list[str]:
    return [name for name in inspect.signature(rule).parameters if name in signature.attrs]


def _joint(rule: Rule, signature: Signature) -> JointRule:
    count = _state_count(signature)
    numbers = {argument.name: i for i, argument in enumerate(signature.inputs) if i >= count}
    gradient = numbers.pop("delta" if "delta" in numbers else "grad")
    return JointRule(rule, count, gradient, numbers, _options(rule, signature))


def _kernel(rule: Rule, signature: Signature) -> Callable[..., Any]:
    names = [argument.name for argument in signature.inputs]
    count = _state_count(signature)
    gradient_name = "delta" if "delta" in names else "grad"

    def kernel(*values: Any, **attrs: Any) -> Cell:
        attrs.update(zip(names[count:], values[count:]))
        grad = attrs.pop(gradient_name)
        with values[0].lock:
            state = [cell.writable() for cell in values[:count]]
            if "indices" in attrs:
                on_rows(rule, state, grad, attrs.pop("indices"), **attrs)
            else:
                _require_alike(*state, grad)
                rule(*state, grad, **attrs)
        return values[0]

    # The inputs come in the op's order, and all but the variables, gradient and indices are numbers.
    parameter = inspect.Parameter
    kinds = dict.fromkeys(names[:count], Cell) | {gradient_name: torch.Tensor, "indices": np.ndarray}
    parameters = [
        parameter(name, parameter.POSITIONAL_ONLY, annotation=kinds.get(name, float)) for name in names
    ]
    parameters += [parameter(name, parameter.KEYWORD_ONLY) for name in _options(rule, signature)]
    kernel.__signature__ = inspect.Signature(parameters, return_annotation=Cell)  # type: ignore[attr-defined]
    return kernel


def update_rule(*names: str, joint: bool = False) -> Callable[[Rule], Rule]:
    """Define the ops for `rule(var, *slots, grad, **numbers)`, which changes its tensors in place.

    A `joint` rule gets a list of contiguous tensors for each, so that one call can update many variables.
    """

    def register(rule: Rule) -> Rule:
        for name in names:
            for prefix in ("Apply", "SparseApply", "ResourceApply", "ResourceSparseApply"):
                if signature := signature_of(prefix + name):
                    define = define_op(
                        signature.name, shape=_shape, gradient=None, effects=Effect.WRITES, optimizes=True
                    )
                    define(_kernel(_for_one(rule) if joint else rule, signature))
                    if joint and "Sparse" not in prefix:
                        JOINT_RULES[signature.name] = _joint(rule, signature)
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
