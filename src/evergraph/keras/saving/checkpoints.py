"""A model's weights, and its optimizer's state, as an object-based checkpoint."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from evergraph import errors
from evergraph.formats.checkpoint import open_checkpoint
from evergraph.graph import executing_eagerly
from evergraph.keras.backend.session import get_session
from evergraph.keras.backend.settings import GraphState
from evergraph.keras.engine.model import Model
from evergraph.platform import logging
from evergraph.platform.locks import keeping_lock_of
from evergraph.saving import object_graph
from evergraph.saving.checkpoint import Checkpoint
from evergraph.saving.checkpoint_state import update_checkpoint_state
from evergraph.saving.load_status import LoadStatus
from evergraph.session import Session
from evergraph.variables import VariableV2


class _AtModel(Checkpoint):
    """A checkpoint whose root is the model itself, so that keys have no prefix."""

    save_counter = None

    def __init__(self, model: Model, include_optimizer: bool) -> None:
        super().__init__()
        self._self_model, self._self_left_out = model, None if include_optimizer else "optimizer"

    def _trackable_children(self) -> Mapping[str, Any]:
        children = self._self_model._trackable_children()
        return {name: child for name, child in children.items() if name != self._self_left_out}


def _checkpoint_for(model: Model, include_optimizer: bool = True) -> Checkpoint:
    kept = vars(model).setdefault("_self_checkpoints", {})  # so that saving again adds no ops
    return kept.setdefault(include_optimizer, _AtModel(model, include_optimizer))


def is_checkpoint(path: str) -> bool:
    """False for a file of another kind. Where there is none, opening the checkpoint says what is there."""
    try:
        return bool(not os.path.isfile(path) or open_checkpoint(path))
    except errors.DataLossError:
        return os.path.exists(f"{path}.index")


def write_checkpoint(model: Model, path: str, include_optimizer: bool = True) -> None:
    _checkpoint_for(model, include_optimizer).write(path, None if executing_eagerly() else get_session())


def save_weights(model: Model, path: str) -> None:
    if model.optimizer and not object_graph.is_trackable(model.optimizer):
        logging.warning("A checkpoint cannot hold the state of %r. Save the model as HDF5.", model.optimizer)
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    with keeping_lock_of(path):
        write_checkpoint(model, path)
        update_checkpoint_state(os.path.dirname(path), path, [path], save_relative_paths=True)


def _restore_later(status: LoadStatus, path: str, session: Session, model: Model) -> None:
    """Give the weights and slots that a graph gets later their values, from the file as it is now."""
    reader, restored = open_checkpoint(path), set(status._matched())
    waiting = session.graph.extension(GraphState).deferred_restores

    def look_again() -> None:
        if session._closed:
            del waiting[model]
            return
        for key, (node, _) in status._matched().items():
            if key not in restored and key in reader.tensors and isinstance(node, VariableV2):
                restored.add(key)
                if not node.shape.is_compatible_with(shape := reader.tensors[key].shape):
                    raise ValueError(
                        f"Shapes {node.shape} and {shape} are incompatible, for {key} in {path}."
                    )
                node.load(reader.read(key), session)
        if all(key in restored or key.endswith("_CONFIG_JSON") for key in status._keys):
            del waiting[model]

    waiting[model] = look_again
    look_again()


def load_weights(model: Model, path: str, by_name: bool) -> LoadStatus:
    if by_name:
        raise NotImplementedError("A checkpoint is matched by the model's structure: `by_name` is for HDF5.")
    root = _checkpoint_for(model)
    status = root.restore(path)
    if status._proto and root._trackable_children() and len(object_graph.match(root, status._proto)) == 1:
        raise AssertionError(
            f"Nothing except the root object matched a checkpointed value in {path}. If tf.train.Checkpoint "
            "wrote it, restore it through one with the same keywords."
        )
    if not executing_eagerly():
        session = get_session()
        status.run_restore_ops(session)
        _restore_later(status, path, session, model)
    return status
