"""Saving and restoring in eager execution, where there is no session to run ops later."""

from __future__ import annotations

import math
from collections.abc import Sequence

from evergraph.formats.checkpoint import Reader, reading_from
from evergraph.graph import SaveableObject, constant
from evergraph.saving.builder import BaseSaverBuilder, BulkSaverBuilder
from evergraph.saving.variable_saveables import ResourceVariableSaveable, to_restore


def save_now(
    prefix: str, saveables: Sequence[SaveableObject], builder: BaseSaverBuilder | None = None
) -> None:
    (builder or BulkSaverBuilder()).save_op(constant(prefix), saveables)


def restore_now(reader: Reader, saveables: Sequence[SaveableObject], reshape: bool = False) -> None:
    """If a value is missing or does not fit its variable, nothing changes."""
    if not (saveables := to_restore(saveables)):
        return
    path, stored = reader.path, reader.tensors
    for saveable in saveables:
        if isinstance(saveable, ResourceVariableSaveable) and saveable.name in stored:
            variable, shape = saveable.op, stored[saveable.name].shape
            is_reshaped = reshape and variable.shape.num_elements() == math.prod(shape)
            if not (saveable.specs[0].slice_spec or is_reshaped or variable.shape.is_compatible_with(shape)):
                raise ValueError(
                    f"Shapes {variable.shape} and {tuple(shape)} are incompatible: {variable.name} "
                    f"cannot take {saveable.name} from {path}."
                )
    with reading_from(reader):
        values = iter(BulkSaverBuilder().bulk_restore(constant(path), saveables, -1, False))
    for saveable in saveables:
        shapes = [spec.tensor.shape for spec in saveable.specs] if reshape else None
        saveable.restore([next(values) for _ in saveable.specs], shapes)
