"""The code that a program can reach from its entry point, found without running it."""

from __future__ import annotations

import ast
import collections
import dataclasses
import enum
import functools
import importlib.util
import json
import os
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from importlib.machinery import all_suffixes
from pathlib import Path
from typing import NamedTuple

from evergraph.legacy import sys_path
from evergraph.legacy.project import (
    folders_above,
    has_code,
    is_library,
    module_in_other_case,
    read_source,
    root_of,
)

MAX_SOURCE_BYTES = 50 << 20
_SHELL_LINE = re.compile(r"^([ \t]*)(?:[%!?].*|[\w.]+\?+|\w+\s*=\s*[%!].*)$", re.MULTILINE)
_PYTHON_CELL_MAGIC = re.compile(r"%%(time|timeit|capture|prun)\b")
_VERSION_TEST = re.compile(r"(?i)version|\b_?(is_?)?py(thon)?_?[23]|hasattr|\bdir\(")
_CATCHES_ABSENCE = re.compile(
    r"ImportError|ModuleNotFoundError|AttributeError|NameError|\b(Base)?Exception\b"
)
_MOVES_IMPORTS = re.compile(
    r"\bsys\.(path|meta_path|modules)|\bpath\.(append|insert)|addsitedir|chdir|%cd|ipynb|nbimporter"
)
# What `read_sources` raises for a file that is not what its name says.
READ_ERRORS = (OSError, ValueError, SyntaxError, LookupError, TypeError, AttributeError, RecursionError)
_EXEC = ("exec", "__py2__.execute")  # The second is Python 2's statement, once parsed.
_SIMPLE_STATEMENTS = (ast.Import, ast.ImportFrom, ast.Assign, ast.Delete, ast.Expr, ast.Pass, ast.Return)


@dataclasses.dataclass(eq=False)
class Source:
    """A file, or one cell of a notebook."""

    path: Path
    text: str
    cell: int | None = None
    magics: str = ""  # the cell's lines that are for IPython, and not in `text`
    tree: ast.Module | None = None  # None if it is neither Python 3 nor Python 2
    error: SyntaxError | None = None  # why it is not Python 3

    def __post_init__(self) -> None:
        try:
            with warnings.catch_warnings(action="ignore"):
                self.tree = ast.parse(self.text, str(self.path))
        except SyntaxError as error:
            self.error = error
            self.tree = _as_python2(self.text, str(self.path))

    @functools.cached_property
    def bound_names(self) -> frozenset[str]:
        return frozenset(_bound_names(self.tree)) if self.tree else frozenset()

    @functools.cached_property
    def values(self) -> dict[str, list[ast.expr]]:
        return sys_path.values_in(self.tree) if self.tree else {}


def _as_python2(text: str, filename: str) -> ast.Module | None:
    from evergraph.legacy.python2.semantics import parsed  # It loads a second parser.

    try:
        return parsed(text, filename)
    except SyntaxError:
        return None


def _bound_names(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif isinstance(node, ast.alias):
            yield node.asname or node.name
        elif isinstance(node, ast.arg):
            yield node.arg
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name


def is_notebook(path: Path) -> bool:
    return path.suffix.lower() == ".ipynb"


def read_sources(path: Path) -> list[Source]:
    """A file, or a notebook's code cells with `pass` for their shell commands and magics."""
    if path.stat().st_size > MAX_SOURCE_BYTES:
        raise ValueError(f"it is larger than {MAX_SOURCE_BYTES >> 20} MB")
    if not is_notebook(path):
        return [Source(path, read_source(path))]
    notebook, sources = json.loads(path.read_bytes()), []
    # Before format 4, the cells were in worksheets and their code was called `input`.
    cells = [cell for sheet in notebook.get("worksheets") or [notebook] for cell in sheet["cells"]]
    for number, cell in enumerate(cells, 1):
        code = "".join(cell.get("source") or cell.get("input") or "")
        if cell["cell_type"] == "code":
            sources.append(_cell(path, code, number))
    return sources


def _cell(path: Path, code: str, number: int) -> Source:
    if code.startswith("%%") and not _PYTHON_CELL_MAGIC.match(code):
        return Source(path, "", number, code)
    if (source := Source(path, code, number)).tree:
        return source
    magics = "\n".join(line[0] for line in _SHELL_LINE.finditer(code))
    return Source(path, _SHELL_LINE.sub(r"\1pass", code), number, magics)


class Reach(enum.IntEnum):
    """How surely a piece of code runs."""

    SURE = 0
    BRANCH = 1  # only on some paths
    GUARDED = 2  # the code allows for its failing, or asks for a version first


class Use(NamedTuple):
    """A node that may run."""

    source: Source
    node: ast.AST
    reach: Reach

    @property
    def is_guarded(self) -> bool:
        return self.reach is Reach.GUARDED


def is_guard(node: ast.AST) -> bool:
    if isinstance(node, ast.If | ast.IfExp):
        return bool(_VERSION_TEST.search(ast.unparse(node.test)))
    if not isinstance(node, ast.Try):
        return False
    # A long block under a broad `except` is the program's work, and not a probe for a version.
    caught = (ast.unparse(handler.type) if handler.type else "Exception" for handler in node.handlers)
    return all(isinstance(step, _SIMPLE_STATEMENTS) for step in node.body) and any(
        map(_CATCHES_ABSENCE.search, caught)
    )


def _is_main_block(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"


def children(use: Use) -> Iterator[Use]:
    node = use.node
    is_guarding = is_guard(node)
    is_choice = isinstance(node, ast.If | ast.IfExp) and not _is_main_block(node)
    for child in ast.iter_child_nodes(node):
        is_branch = isinstance(child, ast.ExceptHandler) or (is_choice and child is not node.test)  # type: ignore[attr-defined]
        reach = Reach.GUARDED if is_guarding else Reach.BRANCH if is_branch else Reach.SURE
        yield Use(use.source, child, max(use.reach, reach))


def all_uses(source: Source) -> list[Use]:
    """Every node of a file, as if each of its functions were called."""
    uses = [Use(source, source.tree, Reach.SURE)] if source.tree else []
    for use in uses:
        uses += children(use)
    return uses


class Program:
    """The entry's file and the project's files that it imports, or runs with `exec`.

    A function counts once its name is mentioned in code that counts, even as a string.
    """

    def __init__(self, entry: Path) -> None:
        self.entry, self.root = entry, root_of(entry)
        self.sources: list[Source] = []
        self.uses: list[Use] = []
        self.unreadable: dict[Path, Exception] = {}
        self.imported: set[str] = set()  # the top-level modules from outside the project
        self.implicit_imports: list[Use] = []  # those that only find their module as in Python 2
        self.outside_imports: dict[ast.AST, set[str]] = collections.defaultdict(set)  # `imported`, by node
        self.absent: dict[ast.AST, str] = {}  # the modules that the project's own packages lack
        self.imported_from: dict[ast.AST, Path] = {}  # the project's file, where only one can be meant
        self.followed_execs: set[ast.AST] = set()  # the calls that run those of `executed`
        self.executed: set[Path] = set()  # the files that run among the names of another
        self.found: set[str] = set()  # the top-level modules that are the project's own
        # Python looks beside the file that a link leads to.
        beside = entry.resolve().parent if entry.is_symlink() else entry.absolute().parent
        self._folders = dict.fromkeys([beside, Path.cwd(), self.root])
        self._above = folders_above(entry.parent, self.root) if entry.exists() else []
        self._unfound: dict[str, list[Callable[[], None]]] = collections.defaultdict(list)  # to follow again
        self._seen: set[Path] = set()
        self._mentioned = {"main"}
        self._switches: set[ast.AST] = set()  # `if options.plot:` is no use of a function `plot`.
        self._waiting: dict[str, list[Use]] = collections.defaultdict(list)
        # The surest code goes first, so that a file or a function gets the best reach that it has.
        self._pending: list[collections.deque[Use]] = [collections.deque() for _ in Reach]
        self._add_file(entry, Reach.SURE)
        while queue := next(filter(None, self._pending), None):
            self._walk(queue.popleft())

    @functools.cached_property
    def may_move_imports(self) -> bool:
        """Whether it may find a module elsewhere than in the folders that were searched here."""
        return any(_MOVES_IMPORTS.search(source.text + source.magics) for source in self.sources)

    def _add_file(self, path: Path, reach: Reach) -> None:
        if path.resolve() in self._seen:
            return
        self._seen.add(path.resolve())
        try:
            sources = read_sources(path)
        except READ_ERRORS as error:
            self.unreadable[path] = error
            return
        self.sources += sources
        self._pending[reach] += [Use(source, source.tree, reach) for source in sources if source.tree]

    def _walk(self, start: Use) -> None:
        stack = [start]
        while stack:
            self.uses.append(use := stack.pop())
            self._note(use)
            node, below = use.node, list(children(use))
            if (
                _is_main_block(node)
                and use.source.path != self.entry
                and use.source.path not in self.executed
            ):
                below = [child for child in below if child.node in node.orelse]  # type: ignore[attr-defined]
            inherits = isinstance(node, ast.ClassDef) and any(ast.unparse(x) != "object" for x in node.bases)
            below = [child for child in below if not self._waits(child, inherits)]
            stack += [child for child in reversed(below) if child.reach is start.reach]
            for child in below:
                if child.reach is not start.reach:
                    self._pending[child.reach].append(child)

    def _waits(self, use: Use, is_in_subclass: bool) -> bool:
        """A base class, a decorator or Python itself may call a function that nobody names."""
        node = use.node
        if not isinstance(node, ast.FunctionDef | ast.ClassDef) or node.name in self._mentioned:
            return False
        if is_in_subclass or node.decorator_list or node.name.startswith("__"):
            return False
        self._waiting[node.name].append(use)
        return True

    def _note(self, use: Use) -> None:
        node = use.node
        name = getattr(node, "id", None) or getattr(node, "attr", None)
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            name = node.value
        elif isinstance(node, ast.alias) and node.asname:
            name = node.name
        if isinstance(node, ast.If | ast.IfExp):
            self._switches.update(_switches_in(node.test))
        if name and name not in self._mentioned and node not in self._switches:
            self._mentioned.add(name)
            for waiting in self._waiting.pop(name, ()):
                # `try: main()` is no guard for all that `main` does.
                reach = max(waiting.reach, min(use.reach, Reach.BRANCH))
                self._pending[reach].append(waiting._replace(reach=reach))
        if isinstance(node, ast.Import):
            for alias in node.names:
                self._follow(use, alias.name)
        elif isinstance(node, ast.ImportFrom):
            self._follow(use, node.module or "", node.level, [alias.name for alias in node.names])
        elif added := sys_path.added_by(node):
            self._add_folders(use.source, added)
        elif isinstance(node, ast.Call) and (file := _executed_file(node)):
            self._execute(use, file)

    def _execute(self, use: Use, file: str) -> None:
        # `open` looks in the working folder, which is mostly the entry's.
        for path in (self.entry.absolute().parent / file, Path.cwd() / file):
            if os.path.isfile(path):
                self.executed.add(path)
                self.followed_execs.add(use.node)
                self._add_file(path, use.reach)
                return

    def _add_folders(self, source: Source, added: ast.expr) -> None:
        def values_of(name: str) -> list[ast.expr]:
            others = (value for other in self.sources for value in other.values.get(name, ()))
            return source.values.get(name) or list(others)

        own = source.path.absolute().parent
        for tail in sys_path.relative_folders(added, values_of):
            for base in (own, own.parent, Path.cwd(), self.root):
                if os.path.isdir(base / tail):  # Unlike `Path.is_dir`, it takes any text.
                    self._folders[base / tail] = None
        # A file's imports are followed before the files that they name, such as `_init_paths`, are read.
        for name in list(self._unfound):
            places = (folder / name for folder in self._folders if not is_library(str(folder)))
            if any(map(_module_at, places)) and not _is_installed(name):
                self.imported.discard(name)
                for names in self.outside_imports.values():
                    names.discard(name)
                for follow in self._unfound.pop(name):
                    follow()

    def _follow(self, use: Use, name: str, level: int = 0, members: list[str] | None = None) -> None:
        own, parts = use.source.path.absolute().parent, list(filter(None, name.split(".")))
        folders = [own.joinpath(*[".."] * (level - 1))] if level else list(self._folders)
        base = next((folder for folder in folders if level or _module_at(folder / parts[0])), None)
        sibling = _file_of(own / parts[0]) if base is None and (own / "__init__.py").is_file() else None
        # In Python 3, an installed module of that name is what is meant.
        if sibling not in (None, use.source.path.absolute()) and not _is_installed(parts[0]):
            self.implicit_imports.append(use)
            base = own
        if base is None and not _is_installed(parts[0]):
            base = next((folder for folder in self._above if has_code(folder / parts[0])), None)
        if base is None or is_library(str(base)):
            if not level:
                self.imported.add(parts[0])
                self.outside_imports[use.node].add(parts[0])
                self._unfound[parts[0]].append(functools.partial(self._follow, use, name, level, members))
            return
        self.found.update(() if level else parts[:1])
        for count in range(0 if level else 1, len(parts)):
            if _lacks(place := base.joinpath(*parts[: count + 1])):
                parts[count] = (module_in_other_case(place) or place).name
        places = [base.joinpath(*parts[:count]) for count in range(1, len(parts) + 1)]
        if places and _lacks(places[-1]):
            self.absent[use.node] = "." * level + name
        file = _file_of(base.joinpath(*parts)) if members else None
        if file and (level or not self._has_namesake(parts[0], base, own)):
            self.imported_from[use.node] = file
        for place in [*places, *(base.joinpath(*parts, member) for member in members or ())]:
            if path := _file_of(place):
                self._add_file(path, use.reach)

    def _has_namesake(self, name: str, base: Path, own: Path) -> bool:
        """Whether an import could find another module than the one in `base`."""
        others = {folder.resolve() for folder in (own, *self._folders)} - {base.resolve()}
        is_first = base == self.entry.absolute().parent and name not in sys.stdlib_module_names
        return any(_module_at(folder / name) for folder in others) or (not is_first and _is_installed(name))


def _switches_in(test: ast.expr) -> list[ast.expr]:
    """The parts of a condition of which only the truth is asked."""
    match test:
        case ast.BoolOp(_, values):
            return [switch for value in values for switch in _switches_in(value)]
        case ast.UnaryOp(ast.Not(), operand):
            return _switches_in(operand)
    return [test]


def is_exec(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and ast.unparse(node.func) in (*_EXEC, "execfile")


def _executed_file(call: ast.Call) -> str | None:
    """The name in `execfile("name")` or `exec(open("name").read())`, also through `compile`."""
    match call:
        case ast.Call(ast.Name("execfile"), [ast.Constant(str(name)), *_]):
            return name
        case ast.Call(function, [code, *_]) if ast.unparse(function) in _EXEC:
            for node in ast.walk(code):
                match node:
                    case ast.Call(ast.Name("open"), [ast.Constant(str(name)), *_]):
                        return name
    return None


def _lacks(place: Path) -> bool:
    """Whether its package has no such module, not even a compiled one."""
    has_it = place.is_dir() or any(Path(f"{place}{suffix}").is_file() for suffix in all_suffixes())
    return place.parent.is_dir() and not has_it


def _file_of(place: Path) -> Path | None:
    return next((path for path in (place / "__init__.py", Path(f"{place}.py")) if path.is_file()), None)


def _module_at(place: Path) -> bool:
    """A folder without `__init__.py` counts only if no installed package has its name."""
    is_file = any(Path(f"{place}{suffix}").is_file() for suffix in all_suffixes())
    return is_file or _file_of(place) is not None or (place.is_dir() and not _is_installed(place.name))


def _is_installed(name: str) -> bool:
    try:
        spec = importlib.util.find_spec(name)
    except (ImportError, ValueError):
        return False
    return name == "tensorflow" or (spec is not None and spec.origin is not None)
