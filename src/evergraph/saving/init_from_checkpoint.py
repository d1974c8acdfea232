"""Making variables' initializers read from a checkpoint."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from evergraph import ops
from evergraph.formats.checkpoint import Reader, open_checkpoint
from evergraph.graph import Tensor, TensorShape, device
from evergraph.platform.files import PathLike
from evergraph.saving.checkpoint_reader import checkpoint_prefix
from evergraph.saving.variable_saveables import checkpoint_key, saveables_for
from evergraph.variables import PartitionedVariable, VariableV2, default_store


def init_from_checkpoint(ckpt_dir_or_file: PathLike, assignment_map: Mapping[str, Any]) -> None:
    """Replace initializers with reads from a checkpoint. Initializers that were grouped earlier miss it.

    The map's entries are `"key": variable`, `"key": "variable's name"` or `"old_scope/": "new_scope/"`,
    where `"/"` is the root. Names find only variables made by `get_variable`.
    """
    reader = open_checkpoint(checkpoint_prefix(ckpt_dir_or_file))
    store = default_store()
    named: dict[str, Any] = {
        name: v for name, v in store._vars.items() if not _is_part(v)
    } | store._partitioned_vars
    for source, target in sorted(assignment_map.items(), key=lambda item: item[0]):
        if not isinstance(target, str):
            _initialize(target, reader, source)
        elif (variable := named.get(target, store._vars.get(target))) is not None:
            _initialize(variable, reader, source)
        elif source.endswith("/"):
            scope = target.rpartition("/")[0]
            old, new = "" if source == "/" else source, scope and scope + "/"
            for name in sorted(name for name in named if name.startswith(new)):
                _initialize(named[name], reader, old + name.removeprefix(new))
        else:
            raise ValueError(
                f"Assignment map with scope only name {target} should map to scope only {source}: "
                f"get_variable made no {target}. For scopes, write 'scope/': 'other_scope/'."
            )


def _is_part(variable: Any) -> bool:
    return getattr(variable, "_save_slice_info", None) is not None


def parts_of(variable: Any) -> list[Any]:
    return list(variable) if isinstance(variable, list | tuple | PartitionedVariable) else [variable]


def _initialize(variable: Any, reader: Reader, key: str) -> None:
    for part in parts_of(variable):
        if not isinstance(part, VariableV2):
            raise TypeError(f"The assignment map gives {key} to {part!r}, which is no variable.")
        if key not in reader.tensors:
            raise ValueError(
                f"Tensor {key} is not found in {reader.path} checkpoint, for {checkpoint_key(part)}. "
                "tf.train.list_variables shows the keys."
            )
        # A part on its own takes a whole stored tensor.
        where = None if part is variable else part._save_slice_info
        shape, stored = TensorShape(where.full_shape if where else part.shape), reader.tensors[key].shape
        if not shape.is_compatible_with(stored):
            raise ValueError(
                f"Shape of variable {part.name} ({shape}) doesn't match with shape of tensor {key} "
                f"({list(stored)}) from checkpoint reader."
            )
        with part.graph.as_default(), device(part.device), device("/cpu:0"):
            spec = where.spec if where else ""
            (value,) = ops.io.restore_v2(
                reader.path, [key], [spec], [part.dtype.base_dtype], "checkpoint_initializer"
            )
        set_initial_value(part, value)


def set_initial_value(variable: Any, value: Tensor) -> None:
    """Make the variable's initializer assign `value`."""
    (saveable,) = saveables_for(variable, variable.op.name)
    assign = saveable.restore([value], None)
    variable._initializer_op = assign.op if isinstance(assign, Tensor) else assign
    value.set_shape(variable.shape)
    variable._initial_value = value
