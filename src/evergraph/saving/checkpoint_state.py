"""The text file named `checkpoint`, which lists a folder's checkpoints and says which is the latest."""

from __future__ import annotations

import logging
import os
import re
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

from google.protobuf import text_format
from tensorboard.compat.proto.saver_pb2 import SaverDef

from evergraph import errors
from evergraph.formats.checkpoint import bundle, describe_folder, describe_shards
from evergraph.formats.protos.checkpoint_pb2 import CheckpointState
from evergraph.platform import gfile
from evergraph.platform.files import PathLike, local_path
from evergraph.saving.checkpoint_files import checkpoint_exists, remove_checkpoint

_log = logging.getLogger("tensorflow")

_QUOTED = re.compile(r'"((?:\\.|[^"\\\n])*)"')
# What a writer of the text format escapes in a path: backslashes, quotes and the bytes of UTF-8.
_ESCAPED = re.compile(r"""(?:[^\\]|\\[\\"']|\\3[0-7]{2}(?:\\2[0-7]{2})+)*""")

# The folder of each state file that named a checkpoint elsewhere. Programs pass on only the bare path.
_named_in: dict[str, str] = {}


def _state_path(folder: PathLike, latest_filename: str | None) -> str:
    return os.path.join(os.fsdecode(folder), "checkpoint" if latest_filename is None else latest_filename)


def generate_checkpoint_state_proto(
    save_dir: str,
    model_checkpoint_path: str,
    all_model_checkpoint_paths: Sequence[str] | None = None,
    all_model_checkpoint_timestamps: Sequence[float] | None = None,
    last_preserved_timestamp: float | None = None,
) -> CheckpointState:
    """A state whose list ends with the latest path. If `save_dir` is relative, so are they, to it."""
    paths = list(all_model_checkpoint_paths or [])
    if paths[-1:] != [model_checkpoint_path]:
        paths.append(model_checkpoint_path)
    if all_model_checkpoint_timestamps and len(all_model_checkpoint_timestamps) != len(paths):
        raise ValueError(
            "Checkpoint timestamps, if provided, must match checkpoint paths, but "
            f"{paths} has the timestamps {all_model_checkpoint_timestamps}."
        )
    if not os.path.isabs(local_path(save_dir)):
        paths = [path if os.path.isabs(local_path(path)) else _relative(path, save_dir) for path in paths]
    return CheckpointState(
        model_checkpoint_path=paths[-1],
        all_model_checkpoint_paths=paths,
        all_model_checkpoint_timestamps=all_model_checkpoint_timestamps,
        last_preserved_timestamp=last_preserved_timestamp,
    )


def _relative(path: str, folder: str) -> str:
    return os.path.relpath(local_path(path), local_path(folder) or ".")


def update_checkpoint_state(
    save_dir: str,
    model_checkpoint_path: str,
    all_model_checkpoint_paths: Sequence[str] | None = None,
    latest_filename: str | None = None,
    all_model_checkpoint_timestamps: Sequence[float] | None = None,
    last_preserved_timestamp: float | None = None,
    *,
    save_relative_paths: bool = False,
) -> None:
    """Replace the state file of `save_dir`, in one step."""
    state = generate_checkpoint_state_proto(
        save_dir,
        model_checkpoint_path,
        all_model_checkpoint_paths,
        all_model_checkpoint_timestamps,
        last_preserved_timestamp,
    )
    if save_relative_paths:
        paths = state.all_model_checkpoint_paths
        paths[:] = [_relative(path, save_dir) if os.path.isabs(local_path(path)) else path for path in paths]
        state.model_checkpoint_path = paths[-1]
    path = _state_path(save_dir, latest_filename)
    if path == model_checkpoint_path:
        raise RuntimeError(
            f"Save path '{path}' conflicts with path used for checkpoint state. Choose another."
        )
    gfile.atomic_write_string_to_file(path, text_format.MessageToString(state, as_utf8=False))


def retire_checkpoint(
    path: str,
    kept: Collection[str],
    is_own: bool,
    version: int = SaverDef.V2,
    meta_graph_suffix: str = "meta",
) -> None:
    """Delete an old checkpoint, unless it is among `kept` under another spelling, or is another run's."""
    if bundle.identity(path) in map(bundle.identity, kept):
        return
    # The state file in a copy of a run's folder still names the checkpoints of the original.
    if not is_own and (folder := _named_in.get(path)) is not None and not _lies_under(path, folder):
        _log.warning(
            "The old checkpoint %s stays: it is outside %s, whose state file names it.", path, folder
        )
        return
    try:
        remove_checkpoint(path, version, meta_graph_suffix)
    except errors.OpError as error:
        _log.warning("The old checkpoint %s stays: %s", path, error)


def _lies_under(path: str, folder: str) -> bool:
    return Path(local_path(path)).parent.resolve().is_relative_to(Path(local_path(folder)).resolve())


def get_checkpoint_state(
    checkpoint_dir: PathLike, latest_filename: str | None = None
) -> CheckpointState | None:
    """A folder's state, with paths that can be opened from here. None if it has none that can be read.

    Args:
        checkpoint_dir: The folder.
        latest_filename: The state's file in it, by default "checkpoint".
    """
    folder, path = os.fsdecode(checkpoint_dir), _state_path(checkpoint_dir, latest_filename)
    if not gfile.exists(path):
        return None
    try:
        text = gfile.read_file_to_string(path, binary_mode=True).decode("utf-8-sig")
        state = text_format.Merge(_QUOTED.sub(_escape_typed_backslashes, text), CheckpointState())
    except UnicodeDecodeError as error:
        raise ValueError(f"{path} is not UTF-8 text ({error}). Save it again as UTF-8.") from None
    except (errors.OpError, text_format.ParseError) as error:
        _log.warning("%s: Checkpoint ignored. %s%s", path, error, describe_folder(folder))
        return None
    if not state.model_checkpoint_path:
        raise ValueError(
            f"Invalid checkpoint state loaded from {folder}: {path} has no model_checkpoint_path."
            + describe_folder(folder)
        )
    state.model_checkpoint_path = _resolved(state.model_checkpoint_path, folder)
    state.all_model_checkpoint_paths[:] = [
        _resolved(each, folder) for each in state.all_model_checkpoint_paths
    ]
    return state


def _escape_typed_backslashes(quoted: re.Match[str]) -> str:
    """People paste `runs\\new` as it is, and mean no newline."""
    return quoted[0] if _ESCAPED.fullmatch(quoted[1]) else quoted[0].replace("\\", "\\\\")


def _resolved(stored: str, folder: str) -> str:
    path = stored if "://" in stored else os.path.join(folder, stored)
    with_slashes = os.path.join(folder, stored.replace("\\", "/"))
    if "\\" in stored and not gfile.exists(path + ".index") and gfile.exists(with_slashes + ".index"):
        return with_slashes
    if os.path.basename(stored) != stored or "\\" in stored:
        _named_in[path] = folder
    return path


def whereabouts(path: str) -> str:
    """Sentences to append to the error for a missing checkpoint, saying what there is instead."""
    if shards := describe_shards(path):
        return shards
    folder = _named_in.get(path)
    if folder is None or os.path.abspath(folder) == os.path.abspath(os.path.dirname(path)):
        return describe_folder(path if gfile.isdir(path) else os.path.dirname(path))
    return (
        f" The state file in {folder} names that path. Was the folder moved?{describe_folder(folder)}"
        " Restore from one by its prefix, or correct the state file; Saver(save_relative_paths=True) writes"
        " one that can be moved."
    )


def latest_checkpoint(checkpoint_dir: PathLike, latest_filename: str | None = None) -> str | None:
    """The prefix that the folder's state calls the latest, or None if that or the state is missing.

    Args:
        checkpoint_dir: The folder.
        latest_filename: The state's file in it, by default "checkpoint".
    """
    missing = None
    # A saver may delete the checkpoint that was just read from the state, once it has named a newer one.
    while (state := get_checkpoint_state(checkpoint_dir, latest_filename)) is not None:
        path = state.model_checkpoint_path
        if exists_or_explain(path):
            return path
        if path == missing:
            _log.error("Couldn't match files for checkpoint %s.%s", path, whereabouts(path))
            break
        missing = path
    return None


def exists_or_explain(path: str) -> bool:
    """`checkpoint_exists`, whose error for a missing folder also says where the checkpoint may be now."""
    try:
        return checkpoint_exists(path)
    except errors.NotFoundError as error:
        raise errors.NotFoundError.of(
            f"{error.message}, so there is no checkpoint {path}.{whereabouts(path)}"
        ) from None


def wait_for_new_checkpoint(
    checkpoint_dir: PathLike,
    last_checkpoint: str | None = None,
    seconds_to_sleep: float = 1,
    timeout: float | None = None,
) -> str | None:
    """The latest checkpoint once it is not `last_checkpoint`, or None after `timeout` seconds."""
    start = time.monotonic()
    while (path := latest_checkpoint(checkpoint_dir)) in (None, last_checkpoint):
        if timeout is not None and time.monotonic() - start + seconds_to_sleep > timeout:
            return None
        time.sleep(seconds_to_sleep)
    return path


def checkpoints_iterator(
    checkpoint_dir: PathLike,
    min_interval_secs: float = 0,
    timeout: float | None = None,
    timeout_fn: Callable[[], bool] | None = None,
) -> Iterator[str]:
    """Yield the latest checkpoint whenever there is a new one. A timeout ends it, if `timeout_fn` agrees."""
    last = None
    while True:
        path = wait_for_new_checkpoint(checkpoint_dir, last, timeout=timeout)
        if path is not None:
            last, due = path, time.monotonic() + min_interval_secs
            yield path
            time.sleep(max(due - time.monotonic(), 0))
        elif timeout_fn is None or timeout_fn():
            return
