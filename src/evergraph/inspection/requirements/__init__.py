"""A requirements file that installs today, from a project's imports and its own requirements.

Every line is made of our own words, a validated package name and a release from our table. So nothing in
the project can become an option or an address.
"""

from __future__ import annotations

import re
import sys
import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import yaml
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from evergraph.inspection.requirements import packages, releases
from evergraph.inspection.requirements.declared import Declared, declared_in, installed_by_commands
from evergraph.inspection.requirements.implied import implied_by
from evergraph.inspection.requirements.imports import Import, files_under, hides, imports_of
from evergraph.legacy.project import root_of
from evergraph.legacy.python2 import moved
from evergraph.legacy.reachable import READ_ERRORS, Program, Reach, Source, read_sources
from evergraph.legacy.shims import vendored

_STANDARD = {*sys.stdlib_module_names, *moved.RENAMED, *moved.MERGED, *packages.WITH_EVERGRAPH, "__main__"}
_UNREADABLE = (*READ_ERRORS, yaml.YAMLError)
# How a package's name usually differs from its import.
_PACKAGE_FORMS = ("{}", "python-{}", "{}-python", "py{}", "py-{}", "{}-py", "numpy-{}")
# These left plotly with its release 4.
_PLOTLY_ONLINE = ("plotly.plotly", "plotly.grid_objs", "plotly.tools.set_credentials_file")
# The headings of the comments.
_UNKNOWN = "Imported, but evergraph does not know which package that is. Add the right one"
_OPTIONAL = "Imported where the code can do without"
_UNTRIED = "Left out, since it may bring TensorFlow and no release is known to run on evergraph"
_FRAGILE = "Left out, since it often fails to install today. Try it with a command of its own"
_ROS = "Left out, since it comes with ROS"
_ON_SOME_PATHS = "Left out, since only some options import it. For those, try it with a command of its own"
_UNUSED = "Listed by the project, but not imported"
_CHANGED = "The project asks for another release, which is not known to run today"
_NOT_READ = "Could not be read"


def _comment(heading: str, items: Iterable[str]) -> list[str]:
    text = ", ".join(sorted(re.sub(r"[^\w./=<>~!-]", "?", item, flags=re.ASCII) for item in items))
    return textwrap.wrap(
        f"{heading}: {text}", 110, initial_indent="# ", subsequent_indent="#   ", break_on_hyphens=False
    )


def _release(package: str, wanted: SpecifierSet) -> str | None:
    """The one that is wanted, or else the next later one that runs. None lifts the pin."""
    if package not in packages.OLD:
        last = packages.IF_PINNED.get(package, "")
        series = last.partition(".")[0]
        is_pinned = any(
            each.operator in ("==", "<=", "~=") and each.version.startswith(f"{series}.") for each in wanted
        )
        return (
            last if last and (is_pinned or (last in wanted and str(int(series) + 1) not in wanted)) else None
        )
    running = packages.OLD[package].releases.split()
    if fitting := next(wanted.filter(running), None):
        return fitting
    numbers = re.findall(r"\d+(?:\.\d+)*", str(wanted))
    lowest, by_age = min(map(Version, numbers or running[:1])), sorted(running, key=Version)
    if package == "gym" and lowest < Version("0.22"):  # The interface matters more than the release.
        by_age.pop()
    return next((release for release in by_age if Version(release) >= lowest), by_age[-1])


class _Project:
    def __init__(self, path: Path) -> None:
        self.root = path if path.is_dir() else root_of(path)
        self.notes: dict[str, set[str]] = defaultdict(set)
        self.declared: dict[str, Declared] = {}
        self.on_some_paths: set[str] = set()  # the top-level imports that the script is not sure to make
        # Where two files disagree, the one nearest the root holds.
        files = sorted(files_under(self.root), key=lambda file: len(file.parts))
        code = [file for file in files if file.suffix.lower() in (".py", ".pyx", ".ipynb", ".so", ".proto")]
        self.own = {part for file in code for part in (*file.relative_to(self.root).parts[:-1], file.stem)}
        self.own |= {self.root.name, *(f"{file.stem}_pb2" for file in code if file.suffix == ".proto")}
        for reader in (declared_in, installed_by_commands):
            for file in files:
                self._declare(file, reader)
        scripts = [
            file for file in code if file.suffix.lower() in (".py", ".ipynb") and file.name != "setup.py"
        ]
        self.sources = sources = list(self._read(scripts)) if path.is_dir() else self._reached(path)
        self.imports = list(self._imports(sources))
        self.implied = {package for source in sources for package in implied_by(source)}

    def _cannot_read(self, file: Path) -> None:
        self.notes[_NOT_READ].add(
            file.relative_to(self.root).as_posix() if file.is_relative_to(self.root) else file.name
        )

    def _declare(self, file: Path, reader: Callable[[Path], Iterable[Declared]]) -> None:
        try:
            for each in reader(file):
                name = packages.ALIASES.get(each.name, each.name)
                if name not in self.declared or (each.versions and not self.declared[name].versions):
                    self.declared[name] = each
        except _UNREADABLE:
            self._cannot_read(file)

    def _read(self, files: list[Path]) -> Iterator[Source]:
        for file in files:
            try:
                yield from read_sources(file)
            except _UNREADABLE:
                self._cannot_read(file)

    def _reached(self, script: Path) -> list[Source]:
        program = Program(script)
        for file in program.unreadable:
            self._cannot_read(file)
        # Through `sys.path`, a script also reaches files outside the root.
        files = (
            source.path for source in program.sources if not source.path.resolve().is_relative_to(self.root)
        )
        self.own.update(file.parent.name if file.stem == "__init__" else file.stem for file in files)
        self.own |= program.found
        sure = (program.outside_imports.get(use.node, ()) for use in program.uses if use.reach is Reach.SURE)
        maybe = (
            program.outside_imports.get(use.node, ()) for use in program.uses if use.reach is Reach.BRANCH
        )
        self.on_some_paths = set[str]().union(*maybe).difference(*sure)
        return program.sources

    def _imports(self, sources: Iterable[Source]) -> Iterator[Import]:
        for source in sources:
            if source.tree is None:
                self._cannot_read(source.path)
            found = imports_of(source)
            yield from (
                each for each in found if not hides(each.name.partition(".")[0], source.path, self.root)
            )

    def package_of(self, name: str) -> str | None:
        """Known to us, or else named by the project both in its code and to pip."""
        parts, package = name.split("."), packages.package_named(name)
        if package == "opencv-python":
            return next((variant for variant in packages.OPENCV if variant in self.declared), package)
        if parts[0] in self.own and package not in packages.UNMISTAKABLE:
            return None
        if package in packages.KNOWN:
            return package
        spellings = (form.format(package) for form in _PACKAGE_FORMS)
        return next(
            (each for each in spellings if each in self.declared and self.declared[each].is_on_pypi), None
        )


def _imported(project: _Project) -> set[str]:
    """The packages behind the imports. The other imports go into the notes."""
    names, notes = set(), project.notes
    for name, is_optional in project.imports:
        if packages.SERVED_BY.get(".".join(name.split(".")[:2])) == "evergraph":
            continue
        top, package = name.partition(".")[0], project.package_of(name)
        if top in packages.REMOVED_FROM_PYTHON:
            names.add("{}; python_version >= '{}'".format(*packages.REMOVED_FROM_PYTHON[top]))
        elif (copy := vendored.copy_in(name)) and not is_optional and (package or top not in project.own):
            names.update(filter(None, (package, vendored.COPIES[copy])))
        elif top in _STANDARD or packages.is_tensorflow(top) or (top in project.own and not package):
            continue
        elif canonicalize_name(top) in packages.WITH_ROS:
            notes[_ROS].add(top)
        elif package not in packages.KNOWN and packages.may_need_tensorflow(top):
            notes[_UNTRIED].add(top)
        elif canonicalize_name(top) in packages.FRAGILE:
            notes[_FRAGILE].add(canonicalize_name(top))
        elif is_optional and package not in (*project.declared, *packages.OLD):
            notes[_OPTIONAL].add(top)
        elif package and package not in packages.KNOWN and top in project.on_some_paths:
            notes[_ON_SOME_PATHS].add(package)  # If pip cannot install it, it installs nothing at all.
        elif package is None:
            notes[_UNKNOWN].add(top)
        else:
            names.add(package)
    notes[_OPTIONAL] = {
        top for top in notes[_OPTIONAL] - notes[_UNKNOWN] if project.package_of(top) not in names
    }
    return names


def _needed(project: _Project) -> dict[str, str | None]:
    """Each package, with its release where that matters."""
    pending = sorted(
        _imported(project) | project.implied | packages.UNIMPORTED.intersection(project.declared)
    )
    needed: dict[str, str | None] = {}
    while pending:
        name, _, release = pending.pop().partition("==")
        if name not in needed:
            wanted = project.declared[name].versions if name in project.declared else SpecifierSet()
            needed[name] = _release(name, wanted)
            pending += (
                packages.OLD[name].needs if name in packages.OLD else packages.COMPANIONS.get(name, "")
            ).split()
        needed[name] = release or needed[name]
    for name in releases.TITLES:
        if chosen := needed.get(name):
            others = packages.OLD[name].releases.split()
            needed[name] = releases.best_release(name, chosen, others, project.sources)
    if any(each.name.startswith("keras.utils.visualize_util") for each in project.imports):
        needed["pydot-ng"] = None  # Keras 1 calls a function that pydot has dropped, and prefers this fork.
    if any(each.name.startswith(_PLOTLY_ONLINE) for each in project.imports):
        needed["plotly"] = "3.10.0"
    return needed


def requirements_of(path: Path) -> list[str]:
    """The file's lines, for a folder, or for one script and the files that it imports."""
    project = _Project(path.resolve())
    needed, notes = _needed(project), project.notes
    lines = ["# For use with evergraph, which takes TensorFlow's place."]
    bare: list[str] = []
    for name, release in sorted(needed.items()):
        if name in packages.ELSEWHERE:
            continue
        is_bare = name in packages.OLD and release == packages.OLD[name].bare
        (bare if is_bare else lines).append(
            f"{name}=={release}" if release else name + packages.LIMITS.get(name, "")
        )
        if release and name in project.declared and release not in project.declared[name].versions:
            notes[_CHANGED].add(f"{name}{project.declared[name].versions}")
    if bare:
        lines += [
            "# These ask for what cannot be installed. Afterwards, run:",
            f"#   pip install --no-deps {' '.join(bare)}",
        ]
    for name in sorted(needed.keys() & packages.ELSEWHERE):
        lines += [
            f"# PyPI has no {name} that installs today. Afterwards, run:",
            f"#   pip install {packages.ELSEWHERE[name]}",
        ]
    if needed.keys() & packages.NEED_GRAPHVIZ:
        lines += [
            "# Drawing needs Graphviz, which pip lacks. Run this, or the same with brew or conda:",
            f"#   {packages.INSTALL_GRAPHVIZ}",
        ]
    left_out = (_UNKNOWN, _UNTRIED, _FRAGILE, _ROS, _ON_SOME_PATHS)
    mentioned = {*needed, *(canonicalize_name(name) for heading in left_out for name in notes[heading])}
    notes[_UNUSED] = {
        name for name in project.declared.keys() - mentioned if not packages.is_tensorflow(name)
    }
    for heading in (*left_out, _CHANGED, _OPTIONAL, _UNUSED, _NOT_READ):
        lines += _comment(heading, notes[heading]) if notes[heading] else []
    return lines
