"""Which releases of Keras and TensorLayer have the names and the calls that a program uses.

`release_names.tsv` and `release_keywords.tsv` are written by `python -m tests.libraries.record_names`.
"""

from __future__ import annotations

import ast
import functools
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from packaging.version import Version

from evergraph.inspection.requirements.log_keys import has_only_tf_keras_models, log_keys
from evergraph.legacy.reachable import Source, Use, all_uses
from evergraph.legacy.shims.keras.other_releases import SUPPLIED

NAMES = Path(__file__).with_name("release_names.tsv")
KEYWORDS = Path(__file__).with_name("release_keywords.tsv")
TITLES = {"keras": "Keras", "tensorlayer": "TensorLayer"}
# The classes of Keras whose methods are recorded, and their modules.
METHODS_OF = {"Model": "keras.models", "ImageDataGenerator": "keras.preprocessing.image"}

_KERAS_2 = frozenset({"2.0.8", "2.1.6", "2.2.4", "2.3.1"})
# Calls that only some releases take although no signature shows it, written as `name()` or `name(keyword=)`.
_CALLS = {
    r"keras\.layers\.merge\(\)": frozenset({"1.2.2", "2.0.8", "2.1.6"}),  # Later it is only a module.
    r"keras\.layers\..*\((filters|units|kernel_(?!dim)\w+|use_bias|data_format)=\)": _KERAS_2,
    r"keras\.layers\.([\w.]+\.)?(Conv|\w+Pool)\w+\(padding=\)": _KERAS_2,
    r"keras\.(\w+\.)*Model\((inputs|outputs)=\)": _KERAS_2,
    r"keras\.optimizers\.\w+\(learning_rate=\)": frozenset({"2.3.1"}),
    r"tensorlayer\.layers\.DeConv2d\((out_size|batch_size)=\)": frozenset({"1.7.4"}),
}


@functools.cache
def _read(recording: Path, form: str) -> dict[str, frozenset[str]]:
    """A line has a module or a function, some releases, and the names or keywords that it has in those."""
    found: dict[str, frozenset[str]] = {}
    for line in recording.read_text().splitlines():
        holder, releases, names = line.split("\t")
        found |= dict.fromkeys((form.format(holder, x) for x in names.split()), frozenset(releases.split()))
    return found


def _names() -> dict[str, frozenset[str]]:
    return _read(NAMES, "{}.{}")


@functools.cache
def _recorded(library: str) -> list[str]:
    releases = (each for name, each in _names().items() if name.startswith(f"{library}."))
    return sorted(frozenset[str]().union(*releases), key=Version)


def releases_with(name: str) -> tuple[str, frozenset[str]] | None:
    """The longest part of a dotted name that is recorded, and the recorded releases that have it."""
    while name and name not in _names():
        name = name.rpartition(".")[0]
    return (name, _names()[name]) if name else None


def releases_taking(call: str) -> frozenset[str] | None:
    listed = (releases for form, releases in _CALLS.items() if re.fullmatch(form, call))
    return next(listed, None) or _read(KEYWORDS, "{}({}=)").get(call)


def forms_of(name: str, call: ast.Call) -> list[str]:
    return [f"{name}()", *(f"{name}({each.arg}=)" for each in call.keywords if each.arg)]


class MethodKeyword(NamedTuple):
    use: Use
    form: str  # as `keras.Model.fit(validation_freq=)`
    releases: frozenset[str]


def method_keywords(sources: Sequence[Source]) -> Iterator[MethodKeyword]:
    """The keywords that only some releases of Keras take, in calls such as `model.fit(...)`.

    The object's class is unknown. So a call counts only if the project has no function of that name.
    """
    if has_only_tf_keras_models(sources):
        return
    uses = [use for source in sources for use in all_uses(source)]
    own = {use.node.name for use in uses if isinstance(use.node, ast.FunctionDef)}
    for use in uses:
        match use.node:
            case ast.Call(ast.Attribute(_, method)) as call if method not in own and not use.is_guarded:
                forms = (form for owner in METHODS_OF for form in forms_of(f"keras.{owner}.{method}", call))
                yield from (MethodKeyword(use, form, got) for form in forms if (got := releases_taking(form)))


def lacks(library: str, release: str, having: Collection[str]) -> bool:
    """A release between two recorded ones is known to lack only what both of them lack."""
    before = [each for each in _recorded(library) if Version(each) <= Version(release)]
    after = [each for each in _recorded(library) if Version(each) >= Version(release)]
    return bool(before and after) and before[-1] not in having and after[0] not in having


class _Imports:
    """What the expressions of one file mean. After star imports, a name has a meaning for each module."""

    def __init__(self, cells: Sequence[Source], bound: Collection[str]) -> None:
        self._aliases: dict[str, set[str]] = {}
        self._starred: list[str] = []
        self._bound = bound
        for node in (node for cell in cells if cell.tree for node in ast.walk(cell.tree)):
            if isinstance(node, ast.Import):
                for each in node.names:
                    meaning = each.name if each.asname else each.name.partition(".")[0]
                    self._aliases.setdefault(each.asname or meaning, set()).add(meaning)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                self._starred += [node.module for each in node.names if each.name == "*"]
                for each in node.names:
                    self._aliases.setdefault(each.asname or each.name, set()).add(
                        f"{node.module}.{each.name}"
                    )

    def meanings(self, node: ast.AST) -> list[str]:
        if isinstance(node, ast.Attribute):
            return [f"{base}.{node.attr}" for base in self.meanings(node.value)]
        if not isinstance(node, ast.Name):
            return []
        if node.id in self._aliases or node.id in self._bound:
            return sorted(self._aliases.get(node.id, ()))
        return [name for module in self._starred if (name := f"{module}.{node.id}") in _names()]


def _needs(node: ast.AST, imports: _Imports) -> Iterator[tuple[str, frozenset[str]]]:
    """What a node uses, with the releases that have it."""
    if isinstance(node, ast.Import | ast.ImportFrom) and not getattr(node, "level", 0):
        prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
        yield from filter(None, (releases_with(prefix + each.name) for each in node.names))
    elif isinstance(node, ast.Call):
        for name in imports.meanings(node.func)[:1]:
            yield from ((form, found) for form in forms_of(name, node) if (found := releases_taking(form)))
    elif isinstance(getattr(node, "ctx", None), ast.Load):
        known = list(filter(None, map(releases_with, imports.meanings(node))))
        if known:
            yield known[0][0], frozenset[str]().union(*(releases for _, releases in known))


def best_release(library: str, wanted: str, others: Iterable[str], sources: Sequence[Source]) -> str:
    """The release that lacks the least of what the code uses: `wanted` if it can be, else the first such."""
    bound = {name for source in sources for name in source.bound_names}
    files: dict[Path, list[Source]] = {}
    for source in sources:
        files.setdefault(source.path, []).append(source)
    needs: set[tuple[str, frozenset[str]]] = set()
    for cells in files.values():
        imports = _Imports(cells, bound)
        nodes = [use.node for cell in cells for use in all_uses(cell) if not use.is_guarded]
        needs.update(need for node in nodes for need in _needs(node, imports))
    needs = {need for need in needs if need[0].startswith(f"{library}.")}
    having = [releases for name, releases in needs if not SUPPLIED.fullmatch(name)]
    # What a shim supplies only breaks ties, and so does a key that a callback can do without.
    liked = [releases for name, releases in needs if SUPPLIED.fullmatch(name)]
    if library == "keras":
        having += {each.form: each.releases for each in method_keywords(sources)}.values()
    reads = log_keys(sources) if library == "keras" else []
    liked += {read.key: read.releases for read in reads if read.is_required}.values()
    watched = {read.key: read.releases for read in reads}.values()
    return min(
        [wanted, *(each for each in others if each in _recorded(library))],
        key=lambda release: [
            sum(lacks(library, release, each) for each in kind) for kind in (having, liked, watched)
        ],
    )
