"""Carrying the import hook into a command and every Python process that it starts."""

from __future__ import annotations

import os

from evergraph.legacy import hook, tracebacks

_STARTUP_FOLDER = os.path.join(os.path.dirname(__file__), "startup")
_FULL_TRACEBACK = "EVERGRAPH_FULL_TRACEBACK"


def hooked_environment(full_traceback: bool) -> dict[str, str]:
    """This process's environment, changed so that Python calls `prepare_this_process` as it starts."""
    environment = dict(os.environ)
    search_path = [_STARTUP_FOLDER, environment.get("PYTHONPATH")]
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, search_path))
    if full_traceback:
        environment[_FULL_TRACEBACK] = "1"
    return environment


def prepare_this_process() -> None:
    hook.install()
    if not os.environ.get(_FULL_TRACEBACK):
        tracebacks.install()
