"""From a Saver's `var_list` to saveable objects, each with its checkpoint key."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from evergraph import ops
from evergraph.graph import SaveableObject, SaveSpec, Tensor, Trackable, apply_op, device
from evergraph.variables import PartitionedVariable, VariableV2

_REFERENCE_OPS = ("Variable", "VariableV2", "AutoReloadVariable")
_SEVERAL = (list, tuple, PartitionedVariable)


class ReferenceVariableSaveable(SaveableObject):
    def __init__(self, var: Any, slice_spec: str, name: str) -> None:
        super().__init__(var, [SaveSpec(var, slice_spec, name)], name)

    def restore(self, restored_tensors: Sequence[Tensor], restored_shapes: Sequence[Any] | None) -> Any:
        value = _reshaped(restored_tensors, restored_shapes)
        return ops.assign(self.op, value, restored_shapes is None and self.op.shape.is_fully_defined())


class ResourceVariableSaveable(SaveableObject):
    """`var` is a resource variable, or a tensor that reads one."""

    def __init__(self, var: Any, slice_spec: str, name: str) -> None:
        def read() -> Tensor:
            with device(var.device):
                value = var.read_value()
                with device("/device:CPU:0"):
                    return ops.identity(value)

        is_read = isinstance(var, Tensor)
        self.handle_op = var.op.inputs[0] if is_read else var.handle
        super().__init__(
            var, [SaveSpec(var if is_read else read, slice_spec, name, var.dtype, var.device)], name
        )

    def restore(self, restored_tensors: Sequence[Tensor], restored_shapes: Sequence[Any] | None) -> Any:
        value = _reshaped(restored_tensors, restored_shapes)
        with device(self.device):
            return apply_op("AssignVariableOp", [self.handle_op, ops.identity(value)])


def _reshaped(tensors: Sequence[Tensor], shapes: Sequence[Any] | None) -> Tensor:
    return tensors[0] if shapes is None else ops.reshape(tensors[0], shapes[0])


def checkpoint_key(variable: Any) -> str:
    """The key that a variable has by default: its name, or that of the whole which it is a part of."""
    if isinstance(variable, SaveableObject | PartitionedVariable) or _has_own_saveables(variable):
        return variable.name
    if isinstance(variable, VariableV2) and (part := variable._save_slice_info) is not None:
        return part.full_name
    if _is_eager(variable):
        return variable._shared_name
    if not isinstance(variable, VariableV2) and not _holds_variable(variable):
        raise TypeError(f"Variable to save is not a Variable: {variable}")
    return variable.op.inputs[0].op.name if variable.op.type == "ReadVariableOp" else variable.op.name


def op_list_to_dict(op_list: Any, convert_variable_to_tensor: bool = True) -> dict[str, Any]:
    """Variables by their default keys, with a list for the parts of a partitioned one."""
    if not isinstance(op_list, list | tuple | set):
        raise TypeError(f"Variables to save should be passed in a dict or a list: {op_list}")
    by_key: dict[str, Any] = {}
    for item in sorted(_flattened(op_list), key=lambda item: item.name):
        key = checkpoint_key(item)
        is_part = isinstance(item, VariableV2) and item._save_slice_info is not None
        if key in by_key and not (is_part and isinstance(by_key[key], list)):
            raise ValueError(f"At least two variables have the same name: {key}")
        if is_part:
            by_key.setdefault(key, []).append(item)
        elif convert_variable_to_tensor and _stands_as_tensor(item):
            by_key[key] = item._as_graph_element()
        else:
            by_key[key] = item
    return by_key


def _flattened(items: Any) -> Iterator[Any]:
    for item in items:
        if isinstance(item, _SEVERAL):
            yield from _flattened(item)
        else:
            yield item


def validate_and_slice_inputs(names_to_saveables: Any) -> list[SaveableObject]:
    """One saveable for each variable or part in a `var_list`, in the order of their keys."""
    if not isinstance(names_to_saveables, Mapping):
        names_to_saveables = op_list_to_dict(names_to_saveables)
    for key in names_to_saveables:
        if not isinstance(key, str):
            raise TypeError(f"The keys of var_list must be checkpoint keys. Name is not a string: {key!r}")
    saveables: dict[int, SaveableObject] = {}
    for key in sorted(names_to_saveables):
        for saveable in saveables_for(names_to_saveables[key], key):
            if id(saveable.op) in saveables:
                raise ValueError(f"The same saveable will be restored with two names: {saveable.name}")
            saveables[id(saveable.op)] = saveable
    return list(saveables.values())


def to_restore(saveables: Sequence[SaveableObject]) -> list[SaveableObject]:
    """All but those of variables that another of them stands for."""
    variables = [each.stands_for for each in saveables if isinstance(each.stands_for, VariableV2)]
    covered = {id(each._as_graph_element() if _stands_as_tensor(each) else each) for each in variables}
    return [each for each in saveables if id(each.op) not in covered]


def saveables_for(item: Any, key: str) -> list[SaveableObject]:
    """The saveables that store a variable, or a list of its parts, under `key`."""
    if isinstance(item, SaveableObject):
        return [item]
    if _has_own_saveables(item):
        return [make(name=key) for make in item._gather_saveables_for_checkpoint().values()]
    if hasattr(item, "_saveable"):  # A distributed variable.
        return [item._saveable(key)]
    if _is_eager(item):
        return [ResourceVariableSaveable(item, "", key)]
    if not isinstance(item, _SEVERAL):
        return [_saveable(item._as_graph_element() if isinstance(item, VariableV2) else item, "", key)]
    for part in item:
        if not isinstance(part, VariableV2) or part._save_slice_info is None:
            raise ValueError(f"Slices must all be slices of a partitioned variable, but {key} has {part}")
    if len(wholes := {checkpoint_key(part) for part in item}) > 1:
        raise ValueError(f"Slices must all be from the same tensor, but {key} has parts of {sorted(wholes)}")
    return [_saveable(part, part._save_slice_info.spec, key) for part in item]


def _has_own_saveables(item: Any) -> bool:
    """Whether it is an object with one piece of state that no variable holds, such as a mutable table."""
    is_object = isinstance(item, Trackable) and not isinstance(item, VariableV2)
    return is_object and len(item._gather_saveables_for_checkpoint()) == 1


def _stands_as_tensor(item: Any) -> bool:
    return isinstance(item, VariableV2) and not _is_eager(item) and not hasattr(item, "_saveable")


def _is_eager(item: Any) -> bool:
    return isinstance(item, VariableV2) and item.graph.executes_eagerly


def _holds_variable(tensor: Any) -> bool:
    return isinstance(tensor, Tensor) and tensor.op.type in (*_REFERENCE_OPS, "ReadVariableOp")


def _saveable(item: Any, spec: str, key: str) -> SaveableObject:
    if not isinstance(item, VariableV2) and not _holds_variable(item):
        raise TypeError(f"var_list must map checkpoint keys to variables. Not a variable: {item}")
    kind = (
        ReferenceVariableSaveable
        if not _is_eager(item) and item.op.type in _REFERENCE_OPS
        else ResourceVariableSaveable
    )
    return kind(item, spec, key)
