"""What the files of one check share: which of their code runs, on which Python, with which libraries."""

from __future__ import annotations

import ast
import dataclasses
import importlib.util
import sys
from collections.abc import Collection, Sequence

from evergraph.inspection.check import names, standalone_keras
from evergraph.inspection.check.findings import Finding, Verdict
from evergraph.inspection.check.libraries import Libraries
from evergraph.inspection.requirements import packages
from evergraph.legacy.python2 import moved
from evergraph.legacy.reachable import Program, Reach, Source, all_uses

_PYTHON_2_MODULES = {*moved.RENAMED, *moved.MERGED}
_WHY_ONLY_A_NOTE = {
    None: "in code that this program does not reach",
    Reach.BRANCH: "which matters only if that branch is taken",
    Reach.GUARDED: "but the code has a way around it",
}


class Project:
    """With a `program`, its entry point decides what runs. Without one, any of `sources` may.

    `python` is None where only an entry point could tell. `own_modules` are the names of files and folders.
    """

    def __init__(
        self,
        sources: Sequence[Source],
        own_modules: Collection[str],
        libraries: Libraries,
        python: int | None,
        program: Program | None = None,
    ) -> None:
        self.sources, self.python = sources, python
        self.has_exec = bool(program and program.executed)
        self._by_path = {source.path.resolve(): source for source in sources}
        self.assigned: set[str] = set()  # the names that the project puts into libraries
        self._own_modules, self._libraries, self._program = own_modules, libraries, program
        uses = program.uses if program else [use for source in sources for use in all_uses(source)]
        if program and _only_defines(program):
            uses = [
                *(use for source in sources for use in all_uses(source) if _is_entry(source, program)),
                *uses,
            ]
        self._reach = {use.node: use.reach for use in uses}
        backends = (standalone_keras.chosen_backend(source.tree) for source in sources if source.tree)
        self._keras_backend = next(filter(None, backends), None)

    def weighed(self, finding: Finding, node: ast.AST, only_if_sure: bool = False) -> Finding:
        """`finding`, as a note if the program gets by without `node`."""
        reach = self._reach.get(node)
        if (
            not finding.verdict.is_failure
            or reach is Reach.SURE
            or (reach is Reach.BRANCH and not only_if_sure)
        ):
            return finding
        problem = f"{finding.problem}, {_WHY_ONLY_A_NOTE[reach]}"
        return dataclasses.replace(finding, verdict=Verdict.NOTE, problem=problem)

    def reach_of(self, node: ast.AST) -> Reach | None:
        return self._reach.get(node)

    def is_entry(self, source: Source) -> bool:
        return self._program is not None and _is_entry(source, self._program)

    def is_executed(self, source: Source) -> bool:
        """Whether another file runs it with `exec`, and so gives it its own names and its Python."""
        return self._program is not None and source.path in self._program.executed

    def follows(self, call: ast.AST) -> bool:
        """Whether the file that this call of `exec` runs is among the sources."""
        return self._program is not None and call in self._program.followed_execs

    def origin_of(self, node: ast.ImportFrom) -> Source | None:
        """The project's file that the names are imported from."""
        path = self._program and self._program.imported_from.get(node)
        return self._by_path.get(path.resolve()) if path else None

    def exported_by_library(self, node: ast.ImportFrom) -> list[str] | None:
        """What a star import brings. Python 2's modules had other names, so they are not asked."""
        top = (node.module or "").partition(".")[0]
        is_asked = self._program and self.python == 3 and self._reach.get(node) is Reach.SURE
        if (
            not is_asked
            or node.level
            or top in self._own_modules
            or (top == "keras" and self.keras_release())
        ):
            return None
        return self._libraries.exported(node.module or "", self._keras_backend)

    def has_module(self, name: str, node: ast.AST) -> bool:
        if self._program is None or node not in self._reach:
            return name in self._own_modules
        is_outside = name in self._program.outside_imports.get(node, ())
        # The program may add the module's folder to `sys.path` in a way that cannot be followed.
        is_near = not is_outside or (self._program.may_move_imports and not _is_installed(name))
        return name in self._own_modules and is_near

    def absent_module(self, node: ast.AST) -> Finding | None:
        name = self._program and self._program.absent.get(node)
        repair = "It may have to be compiled or generated first."
        return Finding(Verdict.BROKEN, name, "is not in the project", repair) if name else None

    def absent_package(self, whole: str) -> Finding | None:
        """`whole` is the imported name in full."""
        name = _package_in(whole)
        if name in ("keras", *_PYTHON_2_MODULES) or _is_installed(packages.SERVED_BY.get(name, name)):
            return None
        package = packages.package_named(name)
        is_known = package in packages.KNOWN
        unknown = "Install its package, or add the file if it is the project's own."
        repair = f"`evergraph requirements` lists it, as {package}." if is_known else unknown
        if name in self._own_modules and not is_known:
            repair = "Put the folder that holds it in PYTHONPATH."
            return Finding(Verdict.BROKEN, name, "is in the project, but not where Python looks", repair)
        # In a folder, it may be for a script that nobody runs.
        return Finding(
            Verdict.BROKEN if self._program else Verdict.NOTE, name, "is not installed here", repair
        )

    def keras_release(self) -> Finding | None:
        return standalone_keras.judge_release(self._keras_backend, is_needed=self._program is not None)

    def python2_name(self, name: str) -> Finding | None:
        if self.python == 3:
            repair = "If the program is for Python 2, pass --python 2."
            return Finding(Verdict.BROKEN, name, "is from Python 2, and the program runs as Python 3", repair)
        repair = "It is supplied if the program runs as Python 2."
        return None if self.python else Finding(Verdict.SHIMMED, name, "is from Python 2", repair)

    def python2_method(self, name: str) -> Finding | None:
        """Some libraries' objects have such a method in Python 3 too."""
        is_theirs = self._program and self._program.imported & {"pandas", "gensim"}
        return None if is_theirs else self.python2_name(name)

    def supplies(self, name: str) -> bool:
        """Whether the project itself puts this name into a library that lacks it."""
        return name in self.assigned and (not name.startswith("tensorflow.") or bool(names.judge(name)))

    def judge(self, name: str, node: ast.AST) -> Finding | None:
        """What is wrong with a name, given in full with its import alias resolved."""
        parts = name.split(".")
        if parts[0] in _PYTHON_2_MODULES and not _is_installed(parts[0]):
            return self.python2_name(parts[0])
        if ".".join(parts[:2]) in moved.ATTRIBUTES:
            return self.python2_name(".".join(parts[:2]))
        finding = names.judge(name)
        # A module that a shim supplies may still lack the name that is taken from it.
        is_inside_shim = (
            finding and finding.verdict is Verdict.SHIMMED and name.startswith(f"{finding.name}.")
        )
        if parts[0] == "tensorflow" or (finding and not is_inside_shim):
            return finding
        if self._reach.get(node) not in (Reach.SURE, Reach.BRANCH) or (
            parts[0] == "keras" and self.keras_release()
        ):
            return finding
        return self._libraries.judge(name, self.python != 3, self._keras_backend) or finding


def _is_entry(source: Source, program: Program) -> bool:
    return source.path == program.entry


def _only_defines(program: Program) -> bool:
    """Whether the entry is a module for others to use: it has functions, and nothing calls any of them."""
    kinds = (ast.FunctionDef, ast.ClassDef)
    return not any(isinstance(use.node, kinds) and _is_entry(use.source, program) for use in program.uses)


def _package_in(name: str) -> str:
    """A namespace such as `google` is no package, and holds those that are installed."""
    parts = name.split(".")
    return ".".join(parts[: 2 if parts[0] in packages.NAMESPACES else 1])


def _is_installed(package: str) -> bool:
    if "." in package and not _is_installed(package.partition(".")[0]):
        return False
    if package in ("tensorflow", *packages.WITH_EVERGRAPH) or package in sys.modules:
        return True
    # A standard module of another system, such as `winreg`, is behind a test that we cannot follow.
    is_standard = package in sys.stdlib_module_names and package not in packages.REMOVED_FROM_PYTHON
    return is_standard or importlib.util.find_spec(package) is not None
