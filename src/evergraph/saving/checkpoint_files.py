"""The files that make up the checkpoint with a given prefix."""

from __future__ import annotations

import contextlib
import glob
import os
import re
from collections.abc import Iterable

from tensorboard.compat.proto.saver_pb2 import SaverDef

from evergraph import errors
from evergraph.formats.checkpoint import bundle, remove_bundle
from evergraph.formats.table import is_table
from evergraph.platform import gfile
from evergraph.platform.files import PathLike, local_path


def _matches(pattern: str) -> list[str]:
    # Folders are often named after hyperparameters, brackets included.
    return [pattern] if gfile.exists(pattern) else gfile.glob(pattern)


def _main_files(prefix: PathLike) -> list[str]:
    path = local_path(prefix)
    return _matches(bundle.index_path(path)) or _matches(path)


def checkpoint_exists(checkpoint_prefix: PathLike) -> bool:
    """Whether a checkpoint of either version has this prefix. A missing folder raises NotFoundError."""
    return bool(_main_files(checkpoint_prefix))


def get_checkpoint_mtimes(checkpoint_prefixes: Iterable[PathLike]) -> list[float]:
    """When each checkpoint was written. Missing ones are left out."""
    found = filter(None, map(_main_files, checkpoint_prefixes))
    return [gfile.stat(files[0]).mtime_nsec / 1e9 for files in found]


def meta_graph_filename(checkpoint_filename: str, meta_graph_suffix: str = "meta") -> str:
    """Where a checkpoint's graph is kept. The shards of a version 1 checkpoint share one."""
    return f"{re.sub(r'-[0-9?]+-of-[0-9]+$', '', checkpoint_filename)}.{meta_graph_suffix}"


def remove_checkpoint(
    checkpoint_prefix: PathLike, checkpoint_format_version: int = SaverDef.V2, meta_graph_suffix: str = "meta"
) -> None:
    """Delete a checkpoint and its graph."""
    prefix = local_path(checkpoint_prefix)
    if not gfile.isdir(os.path.dirname(prefix) or "."):
        return
    tables = []
    if checkpoint_format_version == SaverDef.V2:
        remove_bundle(prefix)
    else:
        # A state file may give any name or pattern, so only a wildcard for the shard's number is followed.
        pattern = re.sub(r"-(\[\?\]){5}(?=-of-\d+$)", "-?????", glob.escape(prefix))
        tables = [path for path in glob.glob(pattern) if is_table(path)]
    for path in [*tables, meta_graph_filename(prefix, meta_graph_suffix)]:
        with contextlib.suppress(errors.NotFoundError):
            gfile.remove(path)
