"""Giving variables values from a checkpoint or from arrays."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from evergraph import ops
from evergraph.contrib.framework.variables import get_variable_full_name
from evergraph.graph import GraphKeys, Operation, Tensor, get_collection, nest
from evergraph.platform import logging
from evergraph.saving.checkpoint_reader import CheckpointReader
from evergraph.saving.saver import Saver

Assignment = tuple[Operation, dict[Tensor, Any]]


def _fed_assignment(values: list[tuple[Any, Any]]) -> Assignment:
    """Values are fed, so that they do not swell the graph."""
    assigns, feed = [], {}
    for var, value in values:
        holder = ops.placeholder(var.dtype.base_dtype, var.shape, f"placeholder/{var.op.name}")
        assigns.append(var.assign(holder))
        feed[holder] = np.reshape(value, var.shape.as_list())
    return ops.group(*assigns), feed


def assign_from_values(var_names_to_values: Mapping[str, Any]) -> Assignment:
    """An op and its feed, which give each named variable its value."""
    values = []
    for name, value in var_names_to_values.items():
        matches = get_collection(GraphKeys.GLOBAL_VARIABLES, name)
        exact = [var for var in matches if name in (var.name, var.op.name)]
        if not matches:
            raise ValueError(f"Variable {name} wasn't found")
        if len(matches) > 1 and not exact:
            raise ValueError(f"Variable {name} doesn't uniquely identify a variable")
        values.append(((exact or matches)[0], value))
    return _fed_assignment(values)


def assign_from_values_fn(var_names_to_values: Mapping[str, Any]) -> Callable[[Any], Any]:
    """A function of a session that runs `assign_from_values`."""
    op, feed = assign_from_values(var_names_to_values)
    return lambda session: session.run(op, feed)


def _by_key(var_list: Any) -> dict[str, list[Any]]:
    if isinstance(var_list, Mapping):
        return {key: nest.flatten(value) for key, value in var_list.items()}
    groups: dict[str, list[Any]] = {}
    for var in var_list:
        groups.setdefault(get_variable_full_name(var), []).append(var)
    return groups


def _is_stored(reader: CheckpointReader, key: str, model_path: str) -> bool:
    stored = reader.has_tensor(key)
    if not stored:
        logging.warning("Variable %s missing in checkpoint %s", key, model_path)
    return stored


def _share_of(var: Any, key: str, stored: Any) -> Any:
    part = var._save_slice_info
    expected = tuple(part.full_shape if part else var.shape.as_list())
    if np.shape(stored) != expected:
        raise ValueError(
            f"Total size of new array must be unchanged for {key}: "
            f"the checkpoint has shape {np.shape(stored)} and the variable {expected}"
        )
    if not part:
        return stored
    return stored[tuple(slice(at, at + size) for at, size in zip(part.var_offset, part.var_shape))]


def assign_from_checkpoint(model_path: str, var_list: Any, ignore_missing_vars: bool = False) -> Assignment:
    """An op and its feed, which restore a list of variables or a dictionary from keys to variables."""
    reader, values = CheckpointReader(model_path), []
    for key, group in _by_key(var_list).items():
        if _is_stored(reader, key, model_path):
            stored = reader.get_tensor(key)
            values += [(var, _share_of(var, key, stored)) for var in group]
        elif not ignore_missing_vars:
            raise ValueError(f"Checkpoint is missing variable [{key}]")
    return _fed_assignment(values)


def assign_from_checkpoint_fn(
    model_path: str, var_list: Any, ignore_missing_vars: bool = False, reshape_variables: bool = False
) -> Callable[[Any], None] | None:
    """A function of a session that restores `var_list`; None if the checkpoint has none of it."""
    if not var_list:
        raise ValueError("var_list cannot be empty")
    if ignore_missing_vars:
        reader = CheckpointReader(model_path)
        var_list = {
            key: group if group[0]._save_slice_info else group[0]
            for key, group in _by_key(var_list).items()
            if _is_stored(reader, key, model_path)
        }
    if not var_list:
        logging.warning("No Variables to restore")
        return None
    saver = Saver(var_list, reshape=reshape_variables)
    return lambda session: saver.restore(session, model_path)
