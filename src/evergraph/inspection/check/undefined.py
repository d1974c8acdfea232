"""Names that a file reads, or imports from the project, and that nothing defines. They fail on any Python."""

from __future__ import annotations

import ast
import builtins
import re
from collections.abc import Iterator, Sequence

from evergraph.inspection.check.findings import Finding, Verdict
from evergraph.inspection.check.project import Project
from evergraph.legacy.python2 import moved
from evergraph.legacy.reachable import Reach, Source, is_exec

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)
# `site`, IPython, Windows and Python 2 have builtins of their own.
_OTHER_BUILTINS = """exit quit help copyright display get_ipython WindowsError
    StandardError apply buffer cmp coerce file intern reload"""
_BUILTINS = {*dir(builtins), *moved.BUILTINS, *_OTHER_BUILTINS.split()}
_IN_NOTEBOOKS = {"In", "Out", "_", "_dh", "_ih", "_oh"}
# With any of these, names can appear that the source does not show.
_MAKES_NAMES = re.compile(r"\b(globals|locals)\b *\(|\bvars *\( *\)|\bsys\.modules\b|\bget_ipython\b")
_MAGIC_MAKES_NAMES = re.compile(r"%(run|pylab|load|loadpy|store|cython)\b|\bimport +\*")
_CHANGES_MODULES = re.compile(r"\bsys\.(path|modules)\b|\bsetattr *\((?!self\b)")
_MAKES_BUILTINS = re.compile(r"\b(__)?builtins?(__)?\b *[.,\[]|import .*builtin.* as |gettext")


def _own_nodes(scope: ast.AST) -> Iterator[ast.AST]:
    pending = list(ast.iter_child_nodes(scope))
    while pending:
        yield (node := pending.pop())
        if not isinstance(node, _SCOPES):
            pending += ast.iter_child_nodes(node)


def _bound_by(node: ast.AST) -> str | None:
    match node:
        case ast.Name(name, ast.Store()) | ast.arg(name) | ast.MatchMapping(rest=name):
            return name
        case ast.alias(name, alias):
            return alias or name.partition(".")[0]
    return getattr(node, "name", None)


def _globals_of(tree: ast.Module) -> set[str]:
    declared = {name for node in ast.walk(tree) if isinstance(node, ast.Global) for name in node.names}
    return declared | set(filter(None, map(_bound_by, _own_nodes(tree))))


def _unbound(tree: ast.Module, known: set[str]) -> Iterator[tuple[ast.Name, ast.AST]]:
    """Each with its scope. A comprehension binds in the scope around it, as in Python 2."""
    pending: list[tuple[ast.AST, set[str]]] = [(tree, _BUILTINS | known)]
    for scope, outer in pending:
        nodes = list(_own_nodes(scope))
        bound = outer | set(filter(None, map(_bound_by, nodes)))
        pending += [(node, bound) for node in nodes if isinstance(node, _SCOPES)]
        for node in nodes:
            if isinstance(node, ast.Name) and node.id not in bound and not node.id.startswith("__"):
                yield node, scope


def _expected_to_fail(tree: ast.Module) -> set[ast.AST]:
    """What a `try` runs under `except NameError`, however long the block is."""
    return {
        node
        for block in ast.walk(tree)
        if isinstance(block, ast.Try)
        and any(each.type and re.search(r"\bNameError\b", ast.unparse(each.type)) for each in block.handlers)
        for step in block.body
        if not isinstance(step, _SCOPES)
        for node in _own_nodes(step)
    }


def _called(parts: Sequence[Source], project: Project) -> list[ast.AST]:
    """The modules, and the functions that they are sure to call. Any other may be dead code."""
    trees = [part.tree for part in parts if part.tree]
    functions = {node.name: node for tree in trees for node in tree.body if isinstance(node, ast.FunctionDef)}
    scopes: list[ast.AST] = [*trees]
    for scope in scopes:
        for node in _own_nodes(scope):
            if isinstance(node, ast.Call) and project.reach_of(node) is Reach.SURE:
                name = ast.unparse(node.func)
                if function := functions.pop("main" if name.endswith("app.run") else name, None):
                    scopes.append(function)
    return scopes


def _parts_with(source: Source, project: Project) -> list[Source]:
    """The sources that share its global names: a notebook's cells, and both sides of an `exec`."""

    def shares(part: Source) -> bool:
        return project.is_executed(part) or any(map(project.follows, ast.walk(part.tree or ast.Pass())))

    paths = {source.path}
    if project.has_exec and any(shares(part) for part in project.sources if part.path == source.path):
        paths.update(part.path for part in project.sources if shares(part))
    return [part for part in project.sources if part.path in paths]


def _names_from(source: Source, project: Project, seen: frozenset[Source] = frozenset()) -> set[str] | None:
    """The global names that it may define. None if the source does not show them all."""
    if source.tree is None or _MAKES_NAMES.search(source.text) or _MAGIC_MAKES_NAMES.search(source.magics):
        return None
    names = _globals_of(source.tree) | {*re.findall(r"\w+", source.magics)}
    for node in ast.walk(source.tree):
        if is_exec(node) and not project.follows(node):
            return None
        if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
            module = project.origin_of(node)
            if module is None and (exported := project.exported_by_library(node)) is not None:
                names.update(exported)
                continue
            if module is None or module.path.name == "__init__.py":  # A package may export its modules.
                return None
            parts = [part for part in _parts_with(module, project) if part not in seen]
            if (theirs := _names_in(parts, project, seen | {source})) is None:
                return None
            names |= theirs
    return names


def _names_in(
    parts: Sequence[Source], project: Project, seen: frozenset[Source] = frozenset()
) -> set[str] | None:
    found = [_names_from(part, project, seen) for part in parts]
    return None if None in found else set[str]().union(*filter(None, found))


def _given_names(project: Project) -> set[str]:
    """One file can put a name into another: `module.name = value`."""
    nodes = (node for other in project.sources if other.tree for node in ast.walk(other.tree))
    return {
        node.attr
        for node in nodes
        if isinstance(node, ast.Attribute)
        and isinstance(node.ctx, ast.Store)
        and ast.unparse(node.value) != "self"
    }


def _may_have(module: Source, name: str, project: Project) -> bool:
    if module.tree is None or name == "*" or name.startswith("__"):
        return True
    if {name, "__getattr__", "__path__"} & {each.partition(".")[0] for each in module.bound_names}:
        return True
    is_package = module.path.name == "__init__.py"
    if is_package and any(each.name.partition(".")[0] == name for each in module.path.parent.iterdir()):
        return True
    names = _names_in(_parts_with(module, project), project)
    return names is None or name in names or name in _given_names(project)


def undefined_imports(source: Source, project: Project) -> Iterator[Finding]:
    """Each `from module import name` where the project's own module has no such name."""
    for node in ast.walk(source.tree or ast.Pass()):
        if not isinstance(node, ast.ImportFrom) or (module := project.origin_of(node)) is None:
            continue
        for name in (alias.name for alias in node.names if not _may_have(module, alias.name, project)):
            # With another folder on the path, a module of the same name may be found first.
            is_sure = node.level or not any(_CHANGES_MODULES.search(each.text) for each in project.sources)
            verdict, problem = Verdict.BROKEN if is_sure else Verdict.NOTE, f"is not in {module.path.name}"
            finding = Finding(
                verdict, name, problem, "Define it there, or drop the import.", line=node.lineno
            )
            yield project.weighed(finding, node, only_if_sure=True)


def _unbound_in(
    cells: Sequence[Source], known: set[str], project: Project
) -> Iterator[tuple[Source, ast.Name, ast.AST]]:
    """At the top of a cell, what only later cells define is missing still."""
    is_notebook = cells[0].cell is not None
    defined = [_names_from(cell, project) or set() for cell in cells] if is_notebook else []
    for count, cell in enumerate(cells, 1):
        assert cell.tree
        later = set[str]().union(*defined[count:]).difference(*defined[:count])
        for node, scope in _unbound(cell.tree, known - later | (_IN_NOTEBOOKS if is_notebook else set())):
            is_output = is_notebook and re.fullmatch(r"_i?\d+", node.id)
            if not is_output and (scope is cell.tree or node.id not in later):
                yield cell, node, scope


def undefined_names(cells: Sequence[Source], project: Project) -> list[Finding]:
    """For one file, or for all the cells of a notebook."""
    parts = _parts_with(cells[0], project)
    if (known := _names_in(parts, project)) is None:
        return []
    unbound = sorted(_unbound_in(cells, known, project), key=lambda each: (each[0].cell or 0, each[1].lineno))
    if not unbound or any(_MAKES_BUILTINS.search(other.text) for other in project.sources):
        return []
    given = _given_names(project)
    called = _called(parts, project) if any(map(project.is_entry, parts)) else []
    expected = {node for cell in cells if cell.tree for node in _expected_to_fail(cell.tree)}
    findings: dict[tuple[str, bool], Finding] = {}
    for cell, node, scope in unbound:
        reach = project.reach_of(node)
        if node.id in given or node in expected or reach in (None, Reach.GUARDED):
            continue
        is_sure = reach is Reach.SURE and scope in called
        verdict = Verdict.BROKEN if is_sure else Verdict.NOTE
        problem = "is defined only in a later cell" if node.id in known else "is not defined"
        problem += "" if is_sure else ", which matters if this line runs"
        repair = "Define it, or import it."
        finding = Finding(verdict, node.id, problem, repair, str(cell.path), cell=cell.cell, line=node.lineno)
        findings.setdefault((node.id, is_sure), finding)
    return list(findings.values())
