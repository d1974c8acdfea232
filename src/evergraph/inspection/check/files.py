"""Finding the files to check, and reading each kind."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from evergraph.formats import hdf5
from evergraph.inspection.check import library_releases
from evergraph.inspection.check.findings import Finding, Verdict
from evergraph.inspection.check.graphs import check_graph_file
from evergraph.inspection.check.keras_files import check_keras_file
from evergraph.inspection.check.libraries import Libraries
from evergraph.inspection.check.project import Project
from evergraph.inspection.check.source import Scanner
from evergraph.inspection.check.undefined import undefined_imports, undefined_names
from evergraph.inspection.requirements.imports import files_under, imports_of
from evergraph.inspection.requirements.log_keys import log_keys
from evergraph.inspection.requirements.releases import method_keywords
from evergraph.legacy.era import Era, python_choice
from evergraph.legacy.reachable import READ_ERRORS, Source, read_sources
from evergraph.legacy.tensorflow.release import LATEST
from evergraph.platform.packages import MissingPackageError

_CODE = (".py", ".ipynb")
_GRAPHS = (".pb", ".pbtxt", ".meta")
_MOST_NEIGHBOURS = 100_000


def _is_stored_model(path: Path) -> bool:
    return path.suffix.lower() in _GRAPHS or hdf5.is_hdf5_file(str(path))


def _unreadable(path: Path, error: Exception) -> Finding:
    is_system = isinstance(error, OSError) and error.strerror
    reason = getattr(error, "strerror", "") if is_system else f"{type(error).__name__}: {error}"
    return Finding(
        Verdict.UNREADABLE, "file", f"cannot be read ({reason})", "Repair it, or leave it out.", str(path)
    )


def _syntax(source: Source, project: Project, is_python3_forced: bool) -> Finding | None:
    if source.error is None or (source.tree and project.python == 2):
        return None
    line, problem = source.error.lineno, source.error.msg
    if source.tree is None:
        finding = Finding(Verdict.BROKEN, "syntax", f"is neither Python 3 nor 2: {problem}", "Correct it.")
    elif is_python3_forced or project.is_executed(source):
        finding = Finding(Verdict.BROKEN, "syntax", f"is not Python 3: {problem}", "Pass --python 2.")
    else:
        finding = Finding(Verdict.SHIMMED, "syntax", "is Python 2's", "It is translated as it is loaded.")
    return dataclasses.replace(finding, line=line)


def _for_another_keras(project: Project) -> Iterator[Finding]:
    sources = project.sources
    if not any(each.name.partition(".")[0] == "keras" for source in sources for each in imports_of(source)):
        return
    judged = [(read.use, library_releases.judge_log_key(read)) for read in log_keys(sources)]
    judged += [(each.use, library_releases.judge_method(each)) for each in method_keywords(sources)]
    for (source, node, _), finding in judged:
        if finding:
            finding, line = project.weighed(finding, node, only_if_sure=True), getattr(node, "lineno", None)
            yield dataclasses.replace(finding, file=str(source.path), cell=source.cell, line=line)


def _check_code(project: Project, is_python3_forced: bool) -> Iterator[Finding]:
    files = [list(cells) for _, cells in itertools.groupby(project.sources, lambda source: source.path)]
    scanners = [Scanner(project, cells) for cells in files]
    for scanner, cells in zip(scanners, files):
        project.assigned.update(*(list(scanner.assigned_names(cell.tree)) for cell in cells if cell.tree))
    for scanner, cells in zip(scanners, files):
        for source in cells:
            try:
                found = scanner.scan(source.tree) if source.tree else []
            except RecursionError as error:
                found = [_unreadable(source.path, error)]
            found += undefined_imports(source, project)
            found += filter(None, [_syntax(source, project, is_python3_forced)])
            for finding in dict.fromkeys(found):
                yield dataclasses.replace(finding, file=str(source.path), cell=source.cell)
        yield from undefined_names(cells, project)
    yield from _for_another_keras(project)


def _check_model(path: Path, was_named: bool, scripts: Sequence[Path]) -> list[Finding]:
    try:
        is_graph = path.suffix.lower() in _GRAPHS
        found = check_graph_file(path, was_named) if is_graph else check_keras_file(path, scripts)
    except MissingPackageError as error:
        found = [Finding(Verdict.UNREADABLE, "file", f"cannot be read without {error.name}", error.msg)]
    except (*READ_ERRORS, MemoryError) as error:
        found = [_unreadable(path, error)]
    return [dataclasses.replace(finding, file=str(path)) for finding in dict.fromkeys(found)]


def _own_modules(root: Path, files: Iterable[Path]) -> set[str]:
    code = (file for file in files if file.suffix.lower() in (*_CODE, ".so", ".pyd", ".pyc"))
    parts = {part.partition(".")[0] for file in code for part in file.relative_to(root).parts}
    return parts | {root.resolve().name}


def _era_findings(era: Era, is_python_chosen: bool) -> Iterator[Finding]:
    if era.python.version == 2 and not is_python_chosen:
        problem = f"is how this program runs, since {era.python.reason}"
        yield Finding(Verdict.SHIMMED, "Python 2", problem, "If it should not, pass --python 3.")
    if era.tensorflow.reason and era.tensorflow.release < LATEST:
        name = f"TensorFlow {era.tensorflow.release}"
        problem = f"is how this program runs, since {era.tensorflow.reason}"
        yield Finding(Verdict.SHIMMED, name, problem, "For 1.15, run it with --tensorflow 1.15.")


def _check_script(script: Path, libraries: Libraries, python: int | None) -> tuple[list[Finding], int]:
    era = Era(script.absolute())
    program = era.program
    assert program
    own = _own_modules(era.root, itertools.islice(files_under(era.root), _MOST_NEIGHBOURS))
    own.update(program.found, (source.path.stem for source in program.sources))
    project = Project(program.sources, own, libraries, python or era.python.version, program)
    findings = [dataclasses.replace(each, file=str(era.entry)) for each in _era_findings(era, bool(python))]
    findings += [_unreadable(path, error) for path, error in program.unreadable.items()]
    findings += _check_code(project, python == 3)

    def as_given(file: str) -> str:
        path = Path(file).resolve() if ".." in Path(file).parts else Path(file)
        is_near = not script.is_absolute() and path.is_relative_to(Path.cwd())
        return str(path.relative_to(Path.cwd()) if is_near else path)

    count = len({source.path for source in program.sources} | program.unreadable.keys() | {era.entry})
    return [dataclasses.replace(each, file=as_given(each.file)) for each in findings], count


def _check_folder(
    root: Path, libraries: Libraries, python: int | None, scripts: Sequence[Path]
) -> tuple[list[Finding], int]:
    everything = [file for file in files_under(root) if not file.name.startswith("._")]
    code = [file for file in everything if file.suffix.lower() in _CODE]
    models = [file for file in everything if file.suffix.lower() in (*_GRAPHS, *hdf5.SUFFIXES)]
    findings, sources = [], []
    for file in code:
        try:
            sources += read_sources(file)
        except READ_ERRORS as error:
            findings.append(_unreadable(file, error))
    findings += _check_code(Project(sources, _own_modules(root, everything), libraries, python), python == 3)
    scripts = [*(file for file in code if file.suffix.lower() == ".py"), *scripts]
    findings += [finding for file in models for finding in _check_model(file, False, scripts)]
    return findings, len(code) + len(models)


def check_paths(paths: Iterable[Path], python: int | None = None) -> tuple[list[Finding], int]:
    """The findings in files and folders, and how many files were read. A bad file is one more finding."""
    paths, python = list(paths), python or python_choice()
    scripts = [path for path in paths if path.suffix.lower() == ".py"]
    findings: list[Finding] = []
    total = 0
    for path in paths:
        with Libraries() as libraries:  # Each project may choose another back end for Keras.
            if path.is_dir():
                found, count = _check_folder(path, libraries, python, scripts)
            elif _is_stored_model(path):
                found, count = _check_model(path, True, [*path.parent.glob("*.py"), *scripts]), 1
            else:
                found, count = _check_script(path, libraries, python)
        findings += sorted(found, key=lambda each: (each.file, each.cell or 0, each.line or 0))
        total += count
    return list(dict.fromkeys(findings)), total
