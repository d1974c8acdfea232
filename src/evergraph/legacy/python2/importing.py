"""Loading a program's files as Python 2, the main script too. Nothing is written to disk."""

from __future__ import annotations

import ast
import importlib.util
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from evergraph.legacy import era
from evergraph.legacy.project import is_library, read_source
from evergraph.legacy.shims import rewriting, subscripts

# These adapt to the Python that runs them.
_PORTABLE = ("six.py",)
# A module's builtins are fixed when its code starts, so this runs first and sets them.
_STARTER = compile(f"__import__({__name__!r}, fromlist=['']).run_file(globals())", __file__, "exec")


def _source_of(path: str) -> str:
    try:
        return read_source(path)
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        problem = (
            f"the file is not {error.encoding}. Name its encoding in a comment such as `# coding: latin-1`"
        )
        raise SyntaxError(problem, (path, line, 1, "")) from None


def run_file(scope: dict[str, Any]) -> None:
    """Run a module's file with its old meaning, in the module's namespace."""
    path, spec = scope["__spec__"].origin, scope["__spec__"]
    if spec.name == "__main__":  # Make it look as it does after `python script.py`.
        sys.path[:] = [
            os.path.dirname(os.path.realpath(path)) if x == spec.loader_state else x for x in sys.path
        ]
        scope.update(__spec__=None, __package__=None)
    source = _source_of(path)
    if not (_is_python2(path) or _only_parses_as_python2(path)):
        exec(compile(rewriting.rewritten(ast.parse(source, path)), path, "exec", dont_inherit=True), scope)
        return
    from evergraph.legacy.python2 import semantics, syntax
    from evergraph.legacy.python2.runtime import namespace

    namespace.TREES[path] = tree = subscripts.rewritten(semantics.translated(source, path))
    namespace.FUTURES[path] = syntax.futures_in(source)
    scope["__builtins__"] = namespace.BUILTINS
    exec(semantics.compiled(tree, path), scope)


def _is_python2(path: str) -> bool:
    """Whether the file belongs to a Python 2 program, and needs nothing of Python 3."""
    from evergraph.legacy.python2.detection import has_new_syntax

    program = era.of_process(Path(path))
    if program.python.version == 3 or os.path.basename(path) in _PORTABLE:
        return False
    is_installed = path.startswith(_Startup.folders) and not Path(path).is_relative_to(program.root)
    source = program.source_of(Path(path))
    return not is_installed and not (source and has_new_syntax(source))


def _only_parses_as_python2(path: str) -> bool:
    source = era.of_process(Path(path)).source_of(Path(path))
    return bool(source and source.error and source.tree) and era.python_choice() != 3


def _needs_rewriting(path: str) -> bool:
    source = era.of_process(Path(path)).source_of(Path(path))
    return bool(source and source.tree and not source.error and rewriting.is_needed(source.tree))


class _Startup:
    folders: tuple[str, ...] = ()  # on `sys.path` before the program ran, as those of editable installs are


class _Loader(SourceFileLoader):
    """For Python 2 files, Python 3's cached bytecode is neither read nor written."""

    def get_code(self, fullname: str) -> CodeType | None:
        if _is_python2(self.path) or _needs_rewriting(self.path):
            return _STARTER
        try:
            return super().get_code(fullname)
        except SyntaxError:
            if not _only_parses_as_python2(self.path):
                raise
        era.say(f"{self.path} has Python 2's syntax, so it runs as Python 2. The rest runs as Python 3.")
        return _STARTER


def load_source(name: str, pathname: str, file: object = None) -> ModuleType:
    """`imp.load_source`."""
    loader = (SourceFileLoader if is_library(pathname) else _Loader)(name, os.path.abspath(pathname))
    spec = importlib.util.spec_from_file_location(name, pathname, loader=loader)
    assert spec
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    loader.exec_module(module)
    return module


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if era.is_being_decided() or (path is not None and all(map(is_library, path))):
            return None
        if name in ("sitecustomize", "usercustomize"):  # They run first, and would be taken for the entry.
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None or type(spec.loader) is not SourceFileLoader or is_library(spec.loader.path):
            return None
        spec.loader = _Loader(name, spec.loader.path)
        return spec


class _ScriptFinder:
    """Python asks its path hooks about a script, in case that is an archive with a `__main__` in it."""

    def __init__(self, script: str) -> None:
        path = os.path.abspath(script)
        is_own = os.path.isfile(path) and not is_library(path)
        if not (is_own and (_is_python2(path) or _only_parses_as_python2(path) or _needs_rewriting(path))):
            raise ImportError("the script needs no translation", path=script)
        self._script = script

    def find_spec(self, name: str, target: ModuleType | None = None) -> ModuleSpec | None:
        if name != "__main__":
            return None
        path = os.path.abspath(self._script)
        spec = ModuleSpec(name, _Loader(name, path), origin=path, loader_state=self._script)
        spec.has_location = True
        return spec


def install() -> None:
    if _ScriptFinder not in sys.path_hooks:
        _Startup.folders = tuple(os.path.join(folder, "") for folder in sys.path if os.path.isabs(folder))
        sys.path_hooks.append(_ScriptFinder)
        sys.meta_path.insert(sys.meta_path.index(PathFinder), _Finder())
