"""Carrying the import hook into a command and every Python process that it starts."""

from __future__ import annotations

import functools
import os
import sys
from types import ModuleType
from typing import Any, NamedTuple

from evergraph.legacy import (
    era,
    hook,
    keras_release,
    project,
    random_streams,
    tensorboard_plugins,
    tracebacks,
)
from evergraph.legacy.python2 import importing, notebooks
from evergraph.legacy.shims import applying
from evergraph.legacy.tensorflow import release
from evergraph.legacy.watching import after_import
from evergraph.platform.switches import switch

_STARTUP_FOLDER = os.path.join(os.path.dirname(__file__), "startup")
_FULL_TRACEBACK = "EVERGRAPH_FULL_TRACEBACK"
_SHIMS = "EVERGRAPH_SHIMS"


def hooked_environment(
    full_traceback: bool,
    shims: bool = True,
    device: str | None = None,
    python: int | None = None,
    tensorflow: str | None = None,
) -> dict[str, str]:
    """This process's environment, changed so that Python calls `prepare_this_process` as it starts."""
    environment = dict(os.environ)
    search_path = environment.get("PYTHONPATH", "").split(os.pathsep)
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, dict.fromkeys([_STARTUP_FOLDER, *search_path])))
    environment["PATH"] = os.pathsep.join([*os.get_exec_path(), os.path.join(_STARTUP_FOLDER, "bin")])
    environment["EVERGRAPH_EXECUTABLE"] = sys.executable
    if sys.platform == "win32":
        # Redirected output would be in the machine's code page, and a print outside that would raise.
        environment.setdefault("PYTHONIOENCODING", "utf-8")
    if python:
        environment[era.PYTHON] = str(python)
    if tensorflow:
        environment[release.TENSORFLOW] = tensorflow
    if full_traceback:
        environment[_FULL_TRACEBACK] = "1"
    if not shims:
        environment[_SHIMS] = "off"
    if device:
        environment["EVERGRAPH_DEVICE"] = device
    return environment


@functools.cache
def _translate_python2() -> None:
    importing.install()
    after_import("IPython.core.interactiveshell", notebooks.install)


@functools.cache
def _supply_earlier_tensorflows(_: ModuleType) -> None:
    from evergraph.legacy.tensorflow.applying import install

    install()


def _install_here(shims: bool | None) -> None:
    project.library_folders()  # Finding them imports modules, which our finders would ask about.
    hook.install()
    if switch(_SHIMS, True) if shims is None else shims:
        applying.install()
        after_import("evergraph.tf", _supply_earlier_tensorflows)
    keras_release.install()
    random_streams.install()
    tensorboard_plugins.install()
    _translate_python2()


class _Installation(NamedTuple):
    """Installs evergraph in the child that receives it."""

    shims: bool | None

    def __reduce__(self) -> tuple[Any, ...]:
        return install, (self.shims,)


@functools.cache
def _carry_into_spawned_children(shims: bool | None) -> None:
    def extend(spawn: Any) -> None:
        # This is the first thing that a child of multiprocessing reads, before any module of the program.
        prepare = spawn.get_preparation_data
        spawn.get_preparation_data = lambda name: prepare(name) | {"evergraph": _Installation(shims)}

    after_import("multiprocessing.spawn", extend)


def install(shims: bool | None, python: int | None = None, tensorflow: str | None = None) -> None:
    if python not in (None, 2, 3):
        raise ValueError(f"`python` must be 2 or 3, not {python!r}.")
    if tensorflow is not None:
        os.environ[release.TENSORFLOW] = str(release.parse_release(tensorflow, "`tensorflow`"))
    release.chosen_release()
    if python:
        os.environ[era.PYTHON] = str(python)
    _install_here(shims)
    _carry_into_spawned_children(shims)


def prepare_this_process() -> None:
    try:
        shims, full_traceback = switch(_SHIMS, True), switch(_FULL_TRACEBACK, False)
        era.python_choice()
        release.chosen_release()
    except ValueError as error:
        # Python would only print an exception from `sitecustomize`, and go on without evergraph.
        print(f"evergraph: {error}", file=sys.stderr, flush=True)
        os._exit(2)
    _install_here(shims)
    if not full_traceback:
        tracebacks.install()
