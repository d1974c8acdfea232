"""Asking the installed libraries for a program's names, in a process that has the shims of `evergraph run`.

Only the standard library and packages that we know are imported, and never a file of the project.
"""

from __future__ import annotations

import contextlib
import importlib.util
import inspect
import json
import subprocess
import sys
from pathlib import Path

from evergraph.inspection.check.findings import Finding, Verdict
from evergraph.inspection.requirements import packages
from evergraph.legacy.launch import hooked_environment
from evergraph.legacy.project import is_library

# Importing these does more than define names: it opens a browser or a window, or asks a server for news.
_ACT_ON_IMPORT = {"albumentations", "antigravity", "deepctr", "idlelib", "nipype", "this", "turtledemo"}
_PROGRAM_NAMES = {"conftest", "examples", "setup", "test", "tests"}


def _may_import(name: str) -> bool:
    top, *rest = name.split(".")
    if (
        not top
        or top in _ACT_ON_IMPORT
        or any(part.startswith("__") or part in _PROGRAM_NAMES for part in rest)
    ):
        return False
    if top not in sys.stdlib_module_names and packages.package_named(name) not in packages.KNOWN:
        return False
    spec = None if top == "keras" else importlib.util.find_spec(top)
    return top == "keras" or bool(spec and (not spec.has_location or is_library(str(spec.origin))))


def _is_loaded(name: str) -> bool:
    """Most names are in modules that this process has, and need no other."""
    top, *rest = name.split(".")
    found: object = sys.modules.get(top)
    for part in rest:
        if inspect.ismodule(found):
            found = vars(found).get(part)
    return found is not None


class Libraries(contextlib.ExitStack):
    def __init__(self) -> None:
        super().__init__()
        self._process: subprocess.Popen[str] | None = None
        self._answers: dict[tuple[str, bool], Finding | None] = {}
        self._exports: dict[str, list[str] | None] = {}

    def judge(self, name: str, is_python2: bool, keras_backend: str | None) -> Finding | None:
        if (key := (name, is_python2)) not in self._answers:
            is_open = not _is_loaded(name) and _may_import(name)
            self._answers[key] = self._ask(name, is_python2, keras_backend) if is_open else None
        return self._answers[key]

    def exported(self, module: str, keras_backend: str | None) -> list[str] | None:
        """The names that a star import brings, if the library may be asked."""
        if module not in self._exports:
            answer = self._answer(f"{module}.*", False, keras_backend) if _may_import(module) else ""
            self._exports[module] = json.loads(answer or "null")
        return self._exports[module]

    def _start(self) -> subprocess.Popen[str]:
        # As text, it counts as a program's own code, and so gets the shims. `-P` hides the project's files.
        command = [sys.executable, "-P", "-c", Path(__file__).with_name("library_probe.py").read_text()]
        environment = hooked_environment(False) | {"MPLBACKEND": "Agg"}
        pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
        return self.enter_context(
            subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=nowhere, env=environment, text=True)
        )

    def _answer(self, name: str, is_python2: bool, keras_backend: str | None) -> str:
        """A line of JSON, or nothing if the import ends the process."""
        self._process = process = self._process or self._start()
        assert process.stdin and process.stdout
        print(json.dumps([name, is_python2, keras_backend]), file=process.stdin, flush=True)
        if not (answer := process.stdout.readline()):
            self._process = None
        return answer

    def _ask(self, name: str, is_python2: bool, keras_backend: str | None) -> Finding | None:
        ended = [name.partition(".")[0], "ends the process when it is imported"]
        answer = self._answer(name, is_python2, keras_backend)
        if (failure := json.loads(answer) if answer else ended) is None:
            return None
        reached, problem = failure
        return Finding(Verdict.BROKEN, reached, problem, "Another release of that library may do.")
