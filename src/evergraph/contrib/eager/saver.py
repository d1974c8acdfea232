"""Checkpoints by variable name, with no session."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterator
from typing import Any

from evergraph import errors
from evergraph.formats.checkpoint import open_checkpoint
from evergraph.graph import executing_eagerly, get_default_graph
from evergraph.platform.files import PathLike
from evergraph.saving import saver


def _require_eager(name: str) -> None:
    if not executing_eagerly():
        raise RuntimeError(
            f"tfe.{name} can only be used when eager execution is enabled. Use tf.train.Saver."
        )


class Saver:
    """`tf.train.Saver` for eager variables."""

    def __init__(self, var_list: Any) -> None:
        _require_eager("Saver")
        self._saver: Any = saver.Saver(var_list)

    def save(self, file_prefix: PathLike, global_step: Any = None) -> str:
        return self._saver.save(None, file_prefix, global_step)

    def restore(self, file_prefix: PathLike) -> None:
        self._saver.restore(None, file_prefix)


def get_optimizer_variables(optimizer: Any) -> list[Any]:
    return optimizer.variables()


@contextlib.contextmanager
def restore_variables_on_create(
    save_path: PathLike | None, map_func: Callable[[str], str] | None = None
) -> Iterator[None]:
    """Give each variable that is made inside its stored value, under the key `map_func(name)`."""
    _require_eager("restore_variables_on_create")
    reader = open_checkpoint(os.fsdecode(save_path)) if save_path else None

    def restore(variable: Any) -> None:
        if reader is not None:
            key = map_func(variable._shared_name) if map_func else variable._shared_name
            if key not in reader.tensors:
                raise errors.NotFoundError.of(f"Variable {key} not found in checkpoint {reader.path}")
            variable.assign(reader.read(key))

    with get_default_graph().deferred_restores.at_creation(restore):
        yield
