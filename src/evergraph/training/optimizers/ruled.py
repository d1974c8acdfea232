"""The mixin of optimizers whose update is one of the rules in `ops.updates`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from evergraph import ops
from evergraph.graph import IndexedSlices, Tensor, convert_to_tensor
from evergraph.ops.updates import apply_update
from evergraph.training.optimizers.base import UpdateSteps
from evergraph.training.optimizers.groups import VariableGroup
from evergraph.variables.initializers import Constant


class UpdatesByRule(UpdateSteps):
    """All four kinds of update go through `_update`.

    A setting `x` is kept as `self._x` and made a tensor as `self._x_tensor` or `self._x_t`, where 1.15
    has it: programs and subclasses read and replace both.

    List it after `Optimizer`, which libraries expect to find as each optimizer's `__base__`.
    """

    # From each setting's name to that of the op's input.
    _settings: ClassVar[Mapping[str, str]] = {}
    _tensor_suffix = "tensor"
    _constant_names: ClassVar[Mapping[str, str]] = {}  # where a setting's op has another name
    # Whether `_update` takes a `VariableGroup`. Subclasses, which may change any step, do not inherit this.
    _updates_groups = False

    def _keep(self, **settings: Any) -> None:
        for setting, value in settings.items():
            setattr(self, f"_{setting}", value)

    def _prepare(self: Any) -> None:
        for setting in self._settings:
            value = self._call_if_callable(getattr(self, f"_{setting}"))
            tensor = convert_to_tensor(value, name=self._constant_names.get(setting, setting))
            setattr(self, f"_{setting}_{self._tensor_suffix}", tensor)

    def _filled_slot(self: Any, var: Any, value: float, slot_name: str, op_name: str) -> Any:
        dtype = var.dtype.base_dtype
        if var.shape.is_fully_defined():
            start = Constant(value, dtype)
            return self._get_or_make_slot_with_initializer(var, start, var.shape, dtype, slot_name, op_name)
        filled = ops.cast(ops.fill(ops.shape(var.initialized_value()), value), dtype)
        return self._get_or_make_slot(var, filled, slot_name, op_name)

    def _by_rule(self: Any, rule: str, var: Any, *slot_names: str, **given: Any) -> Any:
        """The op of `rule`, with the settings cast to the variable's dtype. A `given` of None is left out."""
        dtype = var.dtype.base_dtype
        numbers = {
            key: ops.cast(getattr(self, f"_{name}_{self._tensor_suffix}"), dtype)
            for name, key in self._settings.items()
        }
        given = {key: value for key, value in (numbers | given).items() if value is not None}
        if type(var) is VariableGroup:
            slots = [[self.get_slot(each, name) for each in var.variables] for name in slot_names]
            return var.update(rule, slots, given)
        state = [self.get_slot(var, slot_name) for slot_name in slot_names]
        return apply_update(rule, var, *state, use_locking=self._use_locking, **given)

    def _update(self, var: Any, grad: Tensor, indices: Tensor | None) -> Any:
        raise NotImplementedError

    def _updated_together(self, pairs: Sequence[tuple[Any, Any]]) -> bool:
        is_plain = getattr(self._resource_apply_dense, "__func__", None) is _RESOURCE_APPLY_DENSE
        if not (is_plain and vars(type(self)).get("_updates_groups") and (group := VariableGroup.of(pairs))):
            return False
        self._update(group, group.grads[0], None)
        return True

    def _apply_dense(self, grad: Tensor, var: Any) -> Any:
        return self._update(var, grad, None)

    def _resource_apply_dense(self, grad: Tensor, handle: Any) -> Any:
        return self._update(handle, grad, None)

    def _apply_sparse(self, grad: IndexedSlices, var: Any) -> Any:
        return self._update(var, grad.values, grad.indices)

    def _resource_apply_sparse(self, grad: Tensor, handle: Any, indices: Tensor) -> Any:
        return self._update(handle, grad, indices)


_RESOURCE_APPLY_DENSE = UpdatesByRule._resource_apply_dense
