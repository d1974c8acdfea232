"""How a stored graph describes a variable."""

from __future__ import annotations

from typing import Any

from evergraph.graph.naming import strip_scope


def variable_to_proto(variable: Any, export_scope: str | None) -> Any:
    """The `VariableDef` that names a variable's ops, or None if it lies outside `export_scope`."""
    from tensorboard.compat.proto.variable_pb2 import VariableDef

    if export_scope is not None and not variable._variable.name.startswith(export_scope):
        return None
    initial, part = variable.initial_value, variable._save_slice_info
    return VariableDef(
        variable_name=strip_scope(variable._variable.name, export_scope),
        initial_value_name=None if initial is None else strip_scope(initial.name, export_scope),
        initializer_name=strip_scope(variable.initializer.name, export_scope),
        snapshot_name=strip_scope(variable._snapshot.name, export_scope),
        save_slice_info_def=part and part.to_proto(export_scope),
        is_resource=variable._is_resource,
        trainable=bool(variable.trainable),
        synchronization=variable.synchronization.value,
        aggregation=variable.aggregation.value,
    )
