"""Eager variables that one call of an update rule changes together."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import Any, NamedTuple

from evergraph.graph import (
    DType,
    Tensor,
    as_dims,
    convert_to_tensor,
    dtypes,
    executing_eagerly,
    get_default_graph,
)
from evergraph.graph.signatures import signature_of
from evergraph.ops.core.transfers import MPS_LOCK, to_device
from evergraph.ops.core.values import Form
from evergraph.ops.updates.family import JOINT_RULES
from evergraph.variables import ResourceVariable


def _held(value: Any, form: Form) -> Any:
    tensor: Any = convert_to_tensor(value)
    return tensor.held_as(form)


class VariableGroup(NamedTuple):
    """It stands in for one variable in an optimizer's `_update`."""

    variables: tuple[ResourceVariable, ...]
    grads: tuple[Any, ...]
    dtype: DType

    @staticmethod
    def of(pairs: Sequence[tuple[Any, Any]]) -> VariableGroup | None:
        """None unless all are plain dense updates. Any other, or a wrong one, is left to its own op."""
        grads, variables = zip(*pairs)
        dtype = variables[0].dtype
        if not executing_eagerly() or dtype not in (dtypes.float32, dtypes.float64):
            return None
        for grad, variable in pairs:
            if type(variable) is not ResourceVariable or variable.constraint is not None:
                return None
            if not (isinstance(grad, Tensor) and grad.is_eager and grad.dtype is variable.dtype is dtype):
                return None
            if not variable._eager_name or as_dims(variable.shape) != grad.dims:
                return None
            if _held(variable.handle, Form.OBJECT).device != _held(variables[0].handle, Form.OBJECT).device:
                return None
        return VariableGroup(variables, grads, dtype) if len(set(map(id, variables))) == len(pairs) else None

    def update(self, rule_name: str, slots: Sequence[Sequence[Any]], given: dict[str, Any]) -> None:
        """`slots` has a list for each kind of slot, and `given` the op's other inputs and attributes."""
        rule, signature = JOINT_RULES["ResourceApply" + rule_name], signature_of("ResourceApply" + rule_name)
        assert signature
        numbers = {name: _held(given[name], Form.SCALAR) for name in rule.numbers}
        options = {name: given.get(name, signature.attrs[name].default) for name in rule.options}
        handles = [[variable.handle for variable in kind] for kind in (self.variables, *slots)]
        get_default_graph().deferred_restores.before_using(handles)
        cells = [[handle.held for handle in kind] for kind in handles]
        grads, device = [_held(grad, Form.TENSOR) for grad in self.grads], cells[0][0].device
        with MPS_LOCK if device.type == "mps" else contextlib.nullcontext():
            rule(
                cells,
                [grad if grad.device == device else to_device(grad, device) for grad in grads],
                **numbers,
                **options,
            )
