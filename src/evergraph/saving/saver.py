"""`tf.train.Saver`."""

from __future__ import annotations

import logging
import numbers
import os
import re
import time
from collections.abc import Iterable
from typing import Any

from tensorboard.compat.proto.saver_pb2 import SaverDef

from evergraph import errors, variables
from evergraph.formats.checkpoint import Reader, open_checkpoint, reading_from
from evergraph.graph import Graph, GraphKeys, executing_eagerly, get_collection, get_default_graph
from evergraph.graph.naming import prepend_scope
from evergraph.platform import gfile
from evergraph.platform.files import PathLike
from evergraph.platform.locks import keeping_lock_of
from evergraph.runtime.session import BaseSession
from evergraph.saving import checkpoint_files, checkpoint_state, object_graph
from evergraph.saving.builder import BulkSaverBuilder
from evergraph.saving.eager_saving import restore_now, save_now
from evergraph.saving.meta_graph import export_meta_graph
from evergraph.saving.mismatches import check_needs, needs_of
from evergraph.saving.saver_def import StoredSaver, renamed
from evergraph.saving.variable_saveables import op_list_to_dict, validate_and_slice_inputs

_log = logging.getLogger("tensorflow")


class Saver:
    """Saves and restores variables: those in `var_list`, or all that exist when it is built.

    `var_list` is a list, or a dict from checkpoint keys to variables. With `saver_def`, the saver adds no
    ops and uses those that it names. It deletes only checkpoints that it saved or was told about.

    Args:
        var_list: The variables, as above.
        reshape: Restore a stored tensor of another shape with as many elements.
        sharded: Write a data file for each device.
        max_to_keep: Older checkpoints than the last so many are deleted. None or 0 keeps all.
        keep_checkpoint_every_n_hours: One checkpoint in each such period is spared from that.
        restore_sequentially: Restore one variable after another.
        saver_def: Names the ops of a saver that the graph has already.
        builder: A `BaseSaverBuilder` that adds the ops.
        defer_build: Add no ops until `build` is called.
        allow_empty: Accept having no variables.
        write_version: 2 is the usual format, and 1 that of before 2016's end.
        pad_step_number: Write the step in file names with eight digits.
        save_relative_paths: List checkpoints relative to their folder, so that it can be moved.
        filename: The prefix that the ops use when none is fed.
    """

    def __init__(
        self,
        var_list: Any = None,
        reshape: bool = False,
        sharded: bool = False,
        max_to_keep: int | None = 5,
        keep_checkpoint_every_n_hours: float = 10000.0,
        name: str | None = None,
        restore_sequentially: bool = False,
        saver_def: Any = None,
        builder: Any = None,
        defer_build: bool = False,
        allow_empty: bool = False,
        write_version: int = SaverDef.V2,
        pad_step_number: bool = False,
        save_relative_paths: bool = False,
        filename: str | None = None,
    ) -> None:
        if defer_build and var_list:
            raise ValueError(
                "If `var_list` is provided then build cannot be deferred: drop it, or defer_build."
            )
        self.saver_def = saver_def
        # Programs read and set these by their names in TensorFlow.
        self._var_list = var_list
        self._max_to_keep = max_to_keep
        self._last_checkpoints: list[tuple[str, float]] = []
        self._options: dict[str, Any] = {
            "reshape": reshape,
            "sharded": sharded,
            "keep_checkpoint_every_n_hours": keep_checkpoint_every_n_hours,
            "name": name,
            "restore_sequentially": restore_sequentially,
            "filename": filename,
        }
        self._builder = builder or BulkSaverBuilder(write_version)
        self._allow_empty = allow_empty
        self._pad_step_number = pad_step_number
        self._save_relative_paths = save_relative_paths
        self._is_built = self._is_empty = False
        self._last_kept_time = time.time()
        self._written: set[str] = set()
        if not defer_build:
            self.build()

    def build(self) -> None:
        """Add the ops, for a saver made with `defer_build`."""
        if self._is_built:
            return
        if executing_eagerly():
            if self._var_list is None:
                raise RuntimeError(
                    "When eager execution is enabled, `var_list` must specify the variables to save."
                )
            hours = self._options["keep_checkpoint_every_n_hours"]
            self.saver_def = SaverDef(
                max_to_keep=self._max_to_keep,
                keep_checkpoint_every_n_hours=hours,
                version=self._builder._write_version,
            )
        elif self.saver_def is None:
            self._build_ops()
        elif not isinstance(self.saver_def, SaverDef):
            raise ValueError(f"saver_def must be a SaverDef, not {self.saver_def!r}")
        elif not (self.saver_def.save_tensor_name and self.saver_def.restore_op_name):
            raise ValueError(
                f"saver_def must specify the save_tensor_name and restore_op_name: {self.saver_def}"
            )
        elif self._options["name"]:
            self.saver_def = renamed(self.saver_def, prepend_scope, self._options["name"])
        self._is_built = True

    def _build_ops(self) -> None:
        if self._var_list is None:
            self._var_list = get_collection(GraphKeys.GLOBAL_VARIABLES) + get_collection(
                GraphKeys.SAVEABLE_OBJECTS
            )
        if isinstance(self._var_list, variables.VariableV2) or self._var_list:
            self.saver_def = self._builder.build(
                self._var_list, max_to_keep=self._max_to_keep, **self._options
            )
        elif self._allow_empty:
            self._is_empty = True
        else:
            raise ValueError("No variables to save. Make the Saver after the variables, and in their graph.")

    def as_saver_def(self) -> Any:
        return self.saver_def

    def to_proto(self, export_scope: str | None = None) -> Any:
        """The `SaverDef`, or None if its ops lie outside `export_scope`."""
        return StoredSaver(self.saver_def).to_proto(export_scope)

    @staticmethod
    def from_proto(saver_def: Any, import_scope: str | None = None) -> Saver:
        return Saver(saver_def=saver_def, name=import_scope)

    # Saving

    def save(
        self,
        sess: BaseSession,
        save_path: PathLike,
        global_step: Any = None,
        latest_filename: str | None = None,
        meta_graph_suffix: str = "meta",
        write_meta_graph: bool = True,
        write_state: bool = True,
        strip_default_attrs: bool = False,
        save_debug_info: bool = False,
    ) -> str | None:
        """Write a checkpoint at `save_path-global_step`, and return that prefix.

        The state file names it only once it is all on the disk, and older ones are deleted after that.
        """
        if not self._is_built:
            raise RuntimeError("`build()` should be called before save if defer_build==True")
        latest_filename = "checkpoint" if latest_filename is None else latest_filename
        if os.path.dirname(latest_filename):
            raise ValueError(f"'latest_filename' must not contain path components: {latest_filename}")
        if not isinstance(sess, BaseSession) and not executing_eagerly():
            raise TypeError(f"'sess' must be a Session; {sess}")
        path = os.fsdecode(save_path) + self._step_suffix(sess, global_step)
        if os.path.basename(path) == latest_filename and not self._options["sharded"]:
            raise ValueError(f"'latest_filename' collides with 'save_path': '{latest_filename}' and '{path}'")
        # No other saver may overwrite or delete the variables before their graph and the state are written.
        with keeping_lock_of(path):
            prefix = None if self._is_empty else self._write_variables(sess, path)
            if write_meta_graph and not executing_eagerly():
                with sess.graph.as_default():
                    self.export_meta_graph(
                        checkpoint_files.meta_graph_filename(path, meta_graph_suffix),
                        strip_default_attrs=strip_default_attrs,
                        save_debug_info=save_debug_info,
                    )
            if write_state and prefix is not None:
                self._record(prefix, latest_filename, meta_graph_suffix)
        return prefix

    def _step_suffix(self, sess: BaseSession, step: Any) -> str:
        if step is None:
            return ""
        number = (
            step
            if isinstance(step, numbers.Integral) or executing_eagerly()
            else variables.global_step(sess, step)
        )
        return f"-{int(number):0{8 if self._pad_step_number else 1}d}"

    def _write_variables(self, sess: BaseSession, path: str) -> str:
        folder = os.path.dirname(path) or "."
        try:
            if executing_eagerly():
                save_now(path, validate_and_slice_inputs(self._var_list), self._builder)
                return path
            return sess.run(
                self.saver_def.save_tensor_name, {self.saver_def.filename_tensor_name: path}
            ).decode()
        except (errors.NotFoundError, errors.FailedPreconditionError) as error:
            if gfile.isdir(folder):
                raise
            raise ValueError(
                f"Parent directory of {path} doesn't exist, can't save. Make {folder} first."
            ) from error

    def _record(self, prefix: str, latest_filename: str, meta_graph_suffix: str) -> None:
        limit = self.saver_def.max_to_keep
        kept, dropped = self._last_checkpoints, []
        if limit:
            self._written.add(prefix)
            kept = [entry for entry in kept if entry[0] != prefix] + [(prefix, time.time())]
            if len(kept) > limit:
                dropped.append(kept.pop(0))
        checkpoint_state.update_checkpoint_state(
            os.path.dirname(prefix),
            prefix,
            [path for path, _ in kept],
            latest_filename,
            save_relative_paths=self._save_relative_paths,
        )
        self._last_checkpoints = kept
        for path, saved_at in dropped:
            self._retire(path, saved_at, meta_graph_suffix)

    def _retire(self, path: str, saved_at: float, meta_graph_suffix: str) -> None:
        interval = self.saver_def.keep_checkpoint_every_n_hours * 3600
        if saved_at > self._last_kept_time + interval:
            self._last_kept_time += interval
        else:
            checkpoint_state.retire_checkpoint(
                path, self.last_checkpoints, path in self._written, self.saver_def.version, meta_graph_suffix
            )
        self._written.discard(path)

    @property
    def last_checkpoints(self) -> list[str]:
        """The checkpoints that later saves will delete, oldest first."""
        return [path for path, _ in self._last_checkpoints]

    def set_last_checkpoints(self, last_checkpoints: Iterable[str]) -> None:
        """Take on checkpoints of unknown age. As in 1.15, those count as due to be kept for good."""
        self._last_checkpoints = [(path, float("inf")) for path in last_checkpoints]

    def set_last_checkpoints_with_time(self, last_checkpoints_with_time: Iterable[tuple[str, float]]) -> None:
        self._last_checkpoints = list(last_checkpoints_with_time)

    def recover_last_checkpoints(self, checkpoint_paths: Iterable[str]) -> None:
        """Take on those of an earlier run's checkpoints that still exist."""
        self._last_checkpoints = [
            (path, mtime)
            for path in checkpoint_paths
            if gfile.isdir(os.path.dirname(path) or ".")
            for mtime in checkpoint_files.get_checkpoint_mtimes([path])
        ]

    def export_meta_graph(
        self,
        filename: PathLike | None = None,
        collection_list: Iterable[str] | None = None,
        as_text: bool = False,
        export_scope: str | None = None,
        clear_devices: bool = False,
        clear_extraneous_savers: bool = False,
        strip_default_attrs: bool = False,
        save_debug_info: bool = False,
    ) -> Any:
        """The default graph with this saver as a `MetaGraphDef`, also written to `filename` if given."""
        return export_meta_graph(
            filename=filename,
            graph=get_default_graph(),
            saver_def=self.saver_def,
            collection_list=collection_list,
            as_text=as_text,
            export_scope=export_scope,
            clear_devices=clear_devices,
            clear_extraneous_savers=clear_extraneous_savers,
            strip_default_attrs=strip_default_attrs,
            save_debug_info=save_debug_info,
        )

    # Restoring

    def restore(self, sess: BaseSession, save_path: PathLike | None) -> None:
        """Load the variables, which need not be initialized. If this fails, none of them has changed."""
        if self._is_empty:
            return
        if save_path is None:
            raise ValueError(
                "Can't load save_path when it is None. tf.train.latest_checkpoint gives None if the folder "
                "has no state file, or lacks the checkpoint that the file names."
            )
        path = os.fsdecode(save_path)
        if not checkpoint_state.exists_or_explain(path):
            raise ValueError(
                f"The passed save_path is not a valid checkpoint: {path}.{checkpoint_state.whereabouts(path)}"
            )
        _log.info("Restoring parameters from %s", path)
        reader = open_checkpoint(path)
        if executing_eagerly():
            restore_now(reader, validate_and_slice_inputs(self._var_list), self._options["reshape"])
            return
        with reading_from(reader):
            self._run_restore(sess, path, reader)

    def _run_restore(self, sess: BaseSession, path: str, reader: Reader) -> None:
        graph, names = sess.graph, self.saver_def
        needs = needs_of(
            graph.as_graph_element(names.restore_op_name), graph.as_graph_element(names.filename_tensor_name)
        )
        if any(need.key not in reader.tensors for need in needs) and (
            other := self._by_other_keys(reader, graph)
        ):
            other.restore(sess, path)
            return
        check_needs(needs, reader)
        sess.run(names.restore_op_name, {names.filename_tensor_name: path})

    @property
    def _write_version(self) -> int:
        return self._builder._write_version

    def _by_other_keys(self, reader: Reader, graph: Graph) -> Saver | None:
        """A saver for the same variables, if `tf.train.Checkpoint` or the first release chose the keys."""
        if not self._var_list:
            return None
        named = self._var_list if isinstance(self._var_list, dict) else op_list_to_dict(self._var_list)
        keys = object_graph.keys_by_variable_name(reader) or _keys_of_first_release(named, reader)
        if not named.keys() <= keys.keys():
            return None
        with graph.as_default():
            return Saver({keys[name]: variable for name, variable in named.items()})


def _keys_of_first_release(names: Iterable[str], reader: Reader) -> dict[str, str]:
    """Unlike 1.15, that release gave a `MultiRNNCell` in a Keras `RNN` a scope of its own."""
    scoped = {name: re.sub(r"(?<![^/])(?=cell_\d+/)", "multi_rnn_cell/", name, count=1) for name in names}
    keys = {name: name if name in reader.tensors else key for name, key in scoped.items()}
    return keys if all(key in reader.tensors for key in keys.values()) else {}
