"""`tf.train.Checkpoint`, which saves objects by their places among each other, and its manager."""

from __future__ import annotations

import dataclasses
import os
import time
from collections.abc import Mapping
from typing import Any

from evergraph import ops, variables
from evergraph.graph import (
    AutoTrackable,
    SaveableObject,
    SaveSpec,
    Tensor,
    constant,
    device,
    dtypes,
    executing_eagerly,
    init_scope,
    name_scope,
)
from evergraph.platform import gfile
from evergraph.platform.files import PathLike
from evergraph.platform.locks import keeping_lock_of
from evergraph.saving import object_graph
from evergraph.saving.builder import BulkSaverBuilder
from evergraph.saving.checkpoint_state import (
    get_checkpoint_state,
    retire_checkpoint,
    update_checkpoint_state,
)
from evergraph.saving.eager_saving import save_now
from evergraph.saving.load_status import EagerLoadStatus, LoadStatus, Values, saveables_of, session_or_default
from evergraph.saving.saver import Saver


@dataclasses.dataclass
class _Ops:
    """Ops that were built earlier, by the state that they cover, so that the graph stops growing."""

    counter: Any = None
    increment: Any = None
    saves: dict[tuple, tuple[Tensor, Tensor]] = dataclasses.field(default_factory=dict)
    savers: dict[tuple, Saver] = dataclasses.field(default_factory=dict)


def _fingerprint(values: Values) -> tuple:
    return tuple((key, id(node), name) for key, (node, name) in values.items())


class Checkpoint(AutoTrackable):
    """Saves its keywords and attributes, and all that they hold, under keys made of those names."""

    def __init__(self, **kwargs: Any) -> None:
        self._self_ops = _Ops()
        for name, value in sorted(kwargs.items()):
            if not object_graph.is_trackable(value):
                raise ValueError(
                    f"`Checkpoint` was expecting a trackable object for {name}, such as a variable or "
                    f"a layer, got {value!r}. A list or a dict can be set as an attribute afterwards."
                )
            setattr(self, name, value)

    def _trackable_children(self) -> Mapping[str, Any]:
        return {**super()._trackable_children(), "save_counter": self._self_ops.counter}

    @property
    def save_counter(self) -> Any:
        """The variable that numbers the saves. It is made at its first use."""
        built = self._self_ops
        if built.counter is None:
            with init_scope():
                built.counter = variables.ResourceVariable(0, False, name="save_counter", dtype=dtypes.int64)
                built.increment = None if executing_eagerly() else built.counter.assign_add(1)
        return built.counter

    def _count_save(self, session: Any) -> int:
        if executing_eagerly():
            return int(self.save_counter.assign_add(1))
        with session.graph.as_default():
            counter = self.save_counter
        if not session.run(counter._is_initialized_op):
            session.run(counter.initializer)
        return int(session.run(self._self_ops.increment))

    def write(self, file_prefix: PathLike, session: Any = None) -> str:
        """Save to exactly this prefix, with no count and no state file."""
        prefix, session = os.fsdecode(file_prefix), session_or_default(session)
        snapshot = object_graph.snapshot(self)
        description = snapshot.proto.SerializeToString()
        gfile.makedirs(os.path.dirname(prefix))
        if executing_eagerly():
            save_now(prefix, _with_description(snapshot.values, constant(description)))
            return prefix
        fingerprint = (description, _fingerprint(snapshot.values))
        if fingerprint not in self._self_ops.saves:
            with session.graph.as_default(), name_scope("checkpoint"):
                self._self_ops.saves[fingerprint] = _build_save(snapshot.values, description)
        path, save = self._self_ops.saves[fingerprint]
        session.run(save, {path: prefix})
        return prefix

    def save(self, file_prefix: PathLike, session: Any = None) -> str:
        """Save to `file_prefix-N`, where N counts the saves, and make that the folder's latest."""
        session = session_or_default(session)
        prefix = f"{os.fsdecode(file_prefix)}-{self._count_save(session)}"
        with keeping_lock_of(prefix):
            self.write(prefix, session)
            update_checkpoint_state(os.path.dirname(prefix), prefix, save_relative_paths=True)
        return prefix

    def restore(self, save_path: PathLike | None) -> LoadStatus:
        """Match objects with a checkpoint. A graph's values change only at `run_restore_ops`."""
        _ = self.save_counter
        kind = EagerLoadStatus if executing_eagerly() else LoadStatus
        return kind(self, None if save_path is None else os.fsdecode(save_path), self._saver_for)

    def _saver_for(self, values: Values) -> Saver:
        fingerprint, savers = _fingerprint(values), self._self_ops.savers
        if fingerprint not in savers:
            savers[fingerprint] = Saver(saveables_of(values), name="checkpoint", allow_empty=True)
        return savers[fingerprint]


def _build_save(values: Values, description: bytes) -> tuple[Tensor, Tensor]:
    with device("/cpu:0"):
        path, graph = ops.placeholder_with_default("model", ()), constant(description)
    return path, BulkSaverBuilder().add_sharded_save(path, _with_description(values, graph))


def _with_description(values: Values, graph: Tensor) -> list[SaveableObject]:
    key = object_graph.GRAPH_KEY
    return [*saveables_of(values).values(), SaveableObject(graph, [SaveSpec(graph, "", key)], key)]


class CheckpointManager:
    """Numbers a `Checkpoint`'s saves in one folder and deletes old ones, those of earlier managers too."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        directory: PathLike,
        max_to_keep: int | None,
        keep_checkpoint_every_n_hours: float | None = None,
        checkpoint_name: str = "ckpt",
    ) -> None:
        if max_to_keep is not None and max_to_keep <= 0:
            raise ValueError(f"Expected a positive integer or `None` for `max_to_keep`, got {max_to_keep}.")
        self._checkpoint = checkpoint
        self._directory = os.fsdecode(directory)
        self._prefix = os.path.join(self._directory, checkpoint_name)
        self._max_to_keep = max_to_keep
        self._keep_every_n_hours = keep_checkpoint_every_n_hours
        self._saved_at: dict[str, float] = {}
        self._last_preserved = time.time() - 1
        self.latest_checkpoint: str | None = None
        if (state := get_checkpoint_state(self._directory)) is not None:
            self.latest_checkpoint = state.model_checkpoint_path
            now = time.time()  # Another machine's clock may have been ahead.
            self._last_preserved = min(state.last_preserved_timestamp, now)
            for path, saved_at in zip(
                state.all_model_checkpoint_paths, state.all_model_checkpoint_timestamps
            ):
                if min(saved_at, now) > self._last_preserved:
                    self._saved_at[path] = min(saved_at, now)

    @property
    def checkpoints(self) -> list[str]:
        """The checkpoints that later saves may delete, oldest first."""
        return list(self._saved_at)

    def save(self, checkpoint_number: Any = None) -> str:
        """Save in the default session, under `checkpoint_number` or else the count of saves."""
        session = session_or_default(None)
        number = self._checkpoint._count_save(session)
        if checkpoint_number is not None:
            is_symbolic = not executing_eagerly() and isinstance(
                checkpoint_number, Tensor | variables.VariableV2
            )
            number = int(session.run(checkpoint_number) if is_symbolic else checkpoint_number)
        with keeping_lock_of(self._prefix):
            prefix = self._checkpoint.write(f"{self._prefix}-{number}", session)
            self._record(prefix)
        return prefix

    def _record(self, prefix: str) -> None:
        self._saved_at.pop(prefix, None)
        self._saved_at[prefix] = time.time()
        self.latest_checkpoint = prefix
        doomed = self._drop_oldest()
        update_checkpoint_state(
            self._directory,
            prefix,
            self.checkpoints,
            all_model_checkpoint_timestamps=list(self._saved_at.values()),
            last_preserved_timestamp=self._last_preserved,
            save_relative_paths=True,
        )
        for path in doomed:
            retire_checkpoint(path, self._saved_at, is_own=False)

    def _drop_oldest(self) -> list[str]:
        """Forget those past the limit, and return the ones that are not to be kept for good."""
        doomed = []
        for path in self.checkpoints[: -self._max_to_keep] if self._max_to_keep else []:
            saved_at, hours = self._saved_at.pop(path), self._keep_every_n_hours
            if hours and saved_at - hours * 3600 >= self._last_preserved:
                self._last_preserved = saved_at
            else:
                doomed.append(path)
        return doomed
