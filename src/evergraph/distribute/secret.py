"""The file whose secret admits a user's tasks to each other."""

from __future__ import annotations

import contextlib
import os
import secrets
import shlex
import stat
import tempfile
from pathlib import Path
from typing import NamedTuple

import platformdirs

from evergraph import errors
from evergraph.platform import logging

TOKEN_VARIABLE = "EVERGRAPH_CLUSTER_TOKEN"


class Secret(NamedTuple):
    text: str
    # What to do about a task that has another one.
    advice: str


# For each file that could not be made, what this process uses in its place.
_UNSAVED: dict[Path, Secret] = {}


def secret_path() -> Path:
    return platformdirs.user_config_path("evergraph", appauthor=False) / "cluster-secret"


def _create(path: Path) -> None:
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
        print(secrets.token_hex(32), file=draft, flush=True)
        os.fsync(draft.fileno())
        # A link appears whole and replaces nothing, even over NFS, so tasks that start together agree.
        with contextlib.suppress(FileExistsError):
            os.link(draft.name, path)


def _read(path: Path) -> str:
    repair = "Copy it again from another task, or delete it to have a new one made."
    try:
        mode, text = stat.S_IMODE(path.stat().st_mode), path.read_text("utf-8-sig").strip()
    except (OSError, UnicodeError) as error:
        raise errors.FailedPreconditionError.of(
            f"The cluster secret {path} cannot be read as text: {error}. {repair}"
        ) from None
    if os.name == "posix" and mode & 0o077:
        raise errors.PermissionDeniedError.of(
            f"The cluster secret {path} is open to other users (mode {mode:o}). Run "
            f"`chmod 600 {shlex.quote(str(path))}`, or, if they may have read it, delete it to have a new "
            f"one made. Where files cannot be private, set {TOKEN_VARIABLE}."
        )
    if not text:
        raise errors.FailedPreconditionError.of(f"The cluster secret {path} is empty. {repair}")
    return text


def _unsaved(path: Path, error: OSError) -> Secret:
    """Servers and sessions within one process need no file."""
    if path not in _UNSAVED:
        advice = (
            f"The cluster secret {path} could not be made ({error}), so no other process can work with this "
            f"one. Give all tasks the same {TOKEN_VARIABLE}, or a configuration folder that can be written."
        )
        logging.warning("%s", advice)
        _UNSAVED.setdefault(path, Secret(secrets.token_hex(32), advice))
    return _UNSAVED[path]


def users_secret() -> Secret:
    """The secret in the user's configuration folder, which is made at its first use."""
    path = secret_path()
    if not os.path.lexists(path):
        try:
            _create(path)
        except OSError as error:
            return _unsaved(path, error)
    advice = (
        "All tasks need the same cluster secret. Copy that task's file (on Linux, "
        f"~/.config/evergraph/{path.name} of the user who runs it) to {path} on this machine, keep it "
        f"private with `chmod 600`, and start this task again. If that task has {TOKEN_VARIABLE} or the "
        "EVERGRAPH_TLS_* variables, set them here instead."
    )
    return Secret(_read(path), advice)
