"""Reading Python source: which names it uses through its import aliases, and what it calls them with."""

from __future__ import annotations

import ast
import builtins
import dataclasses
import inspect
import re
from collections.abc import Collection, Iterator, Sequence

from evergraph.inspection.check import library_releases, names, plot_model
from evergraph.inspection.check.findings import Finding, Verdict
from evergraph.inspection.check.project import Project
from evergraph.legacy.python2 import moved
from evergraph.legacy.reachable import Source
from evergraph.legacy.tensorflow import lookup

_SHIMMED_METHODS = {"tostring": "tobytes()", "as_matrix": "to_numpy()"}
_PYTHON_2_BUILTINS = moved.BUILTINS | {"cmp", "reload"}


class Scanner(ast.NodeVisitor):
    """Collects findings from one module, or from a notebook's cells in turn."""

    def __init__(self, project: Project, sources: Sequence[Source]) -> None:
        self._project = project
        self._aliases: dict[str, str] = {}
        self._starred: list[str] = []
        self._bound = {name for source in sources for name in source.bound_names}
        self._has_keras = False
        self._is_notebook = any(source.cell is not None for source in sources)
        self._found: list[Finding] = []
        # A star import or `exec` may bring what another of the project's files imports or defines.
        if "*" in self._bound or any(map(project.is_executed, sources)):
            for other in project.sources:
                self._learn_aliases(other, without=self._bound)
            self._bound.update(*(other.bound_names for other in project.sources))
        for source in sources:  # A function may use a name that is imported below it.
            self._learn_aliases(source)

    def _learn_aliases(self, source: Source, without: Collection[str] = ()) -> None:
        for node in ast.walk(source.tree or ast.Pass()):
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                for alias, target, _ in self._imports(node):
                    if alias not in without:
                        self._aliases.setdefault(alias, target)

    def assigned_names(self, tree: ast.AST) -> Iterator[str]:
        """The names that the code puts into libraries."""
        for node in ast.walk(tree):
            match node:
                case ast.Attribute(owner, name, ast.Store()) | ast.Call(
                    ast.Name("setattr"), [owner, ast.Constant(str(name)), _]
                ):
                    if base := self._dotted(owner):
                        yield f"{base}.{name}"

    def scan(self, tree: ast.AST) -> list[Finding]:
        self._found = []
        self.visit(tree)
        return self._found

    def _add(self, node: ast.AST, finding: Finding | None, only_if_sure: bool = False) -> None:
        if finding is not None:
            finding = self._project.weighed(finding, node, only_if_sure)
            self._found.append(dataclasses.replace(finding, line=getattr(node, "lineno", None)))

    def _imports(self, node: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, str, str]]:
        """For each import from outside the project: the alias, what it means, and the whole imported name."""
        if isinstance(node, ast.ImportFrom) and node.level:
            return
        for item in node.names:
            whole = f"{node.module}.{item.name}" if isinstance(node, ast.ImportFrom) else item.name
            whole = re.sub(r"^(evergraph\.tf|tensorflow_estimator)\b", "tensorflow", whole)
            top = whole.partition(".")[0]
            if top == "tensorflow" or not self._project.has_module(top, node):
                is_plain = isinstance(node, ast.Import) and not item.asname
                yield (top, top, whole) if is_plain else (item.asname or item.name, whole, whole)

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> None:
        self._add(node, self._project.absent_module(node), only_if_sure=True)
        for alias, target, whole in self._imports(node):
            whole = whole.removesuffix(".*")
            if alias == "*":
                self._starred.append(whole)
            self._aliases[alias] = target
            if whole.partition(".")[0] == "keras" and not self._has_keras:
                self._has_keras = True
                self._add(node, self._project.keras_release())
            self._add(node, self._project.absent_package(whole), only_if_sure=True)
            self._add(node, self._project.judge(whole, node))

    visit_ImportFrom = visit_Import

    def _dotted(self, node: ast.AST) -> str | None:
        if isinstance(node, ast.Attribute):
            base = self._dotted(node.value)
            if self._project.supplies(f"{base}.{node.attr}"):
                return None
            return base and f"{base}.{node.attr}"
        if not isinstance(node, ast.Name) or node.id in self._aliases:
            return self._aliases.get(getattr(node, "id", ""))
        if node.id in self._bound or hasattr(builtins, node.id):
            return None
        candidates = (f"{module}.{node.id}" for module in self._starred if module.startswith("tensorflow"))
        return next((name for name in candidates if names.judge(name) is None), None)

    def visit_Attribute(self, node: ast.Attribute) -> None:
        name = self._dotted(node)
        if name is None:
            self.generic_visit(node)
        elif isinstance(node.ctx, ast.Load):
            finding = self._project.judge(name, node)
            # What is wrong with an import is said once, where it stands.
            if finding != self._project.judge(self._dotted(_root(node)) or "", node):
                self._add(node, finding)

    def visit_Name(self, node: ast.Name) -> None:
        if node.id in _PYTHON_2_BUILTINS and node.id not in self._bound:
            # A port to Python 3 often leaves these behind, in branches that it never takes.
            self._add(node, self._project.python2_name(node.id), only_if_sure=True)

    def visit_Dict(self, node: ast.Dict) -> None:
        self.generic_visit(node)
        for key, value in zip(node.keys, node.values, strict=True):
            self._add(value, _old_option(key, value))

    def visit_Assign(self, node: ast.Assign) -> None:
        self.generic_visit(node)
        if isinstance(node.targets[0], ast.Subscript):
            self._add(node, _old_option(node.targets[0].slice, node.value))
        meaning = self._dotted(node.value)
        for target in node.targets:
            if isinstance(target, ast.Name) and meaning:
                self._aliases[target.id] = meaning
            elif isinstance(target, ast.Name):
                self._aliases.pop(target.id, None)

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.Lambda) -> None:
        outer = self._aliases
        for default in filter(None, [*node.args.defaults, *node.args.kw_defaults]):
            self.visit(default)
        parameters = {each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)}
        self._aliases = {alias: name for alias, name in outer.items() if alias not in parameters}
        for child in [node.body] if isinstance(node, ast.Lambda) else [*node.decorator_list, *node.body]:
            self.visit(child)
        self._aliases = outer

    visit_Lambda = visit_FunctionDef

    def visit_Call(self, node: ast.Call) -> None:
        self.generic_visit(node)
        name = self._dotted(node.func)
        self._add(node, plot_model.judge_call(name or "", self._is_notebook), only_if_sure=True)
        if name and name.startswith("tensorflow."):
            self._add(node, _wrong_arguments(name, node))
            self._add(node, _wrong_count(name, node), only_if_sure=True)
        elif name:
            self._add(node, _old_call(name, node) or library_releases.judge_call(name, node))
        elif isinstance(node.func, ast.Attribute):
            self._add(node, self._old_method(node.func, node), only_if_sure=True)

    def _old_method(self, method: ast.Attribute, call: ast.Call) -> Finding | None:
        label, receiver = f".{method.attr}()", method.value
        if method.attr in moved.METHODS and method.attr not in self._bound:
            if len(call.args) == (method.attr == "has_key"):
                return self._project.python2_method(label)
        elif method.attr == "gca" and call.keywords:
            problem = "takes no arguments now, and evergraph allows for that"
            return Finding(Verdict.SHIMMED, label, problem, "Use add_subplot.")
        elif method.attr in _SHIMMED_METHODS:
            repair = f"Today it is {_SHIMMED_METHODS[method.attr]}."
            return Finding(
                Verdict.SHIMMED, label, "is supplied by evergraph where it has been removed", repair
            )
        elif (
            method.attr == "item"
            and isinstance(receiver, ast.Call)
            and self._dotted(receiver.func) == "numpy.load"
            and "allow_pickle" not in _keywords(receiver)
        ):
            problem = "needs to unpickle the file, and evergraph reads it as plain data"
            return Finding(
                Verdict.SHIMMED, "numpy.load(...).item()", problem, "Today it takes allow_pickle=True."
            )
        return None


def _root(node: ast.AST) -> ast.AST:
    while isinstance(node, ast.Attribute):
        node = node.value
    return node


def _keywords(call: ast.Call) -> set[str]:
    return {keyword.arg for keyword in call.keywords if keyword.arg}


def _old_option(key: ast.AST | None, value: ast.AST) -> Finding | None:
    name = key.value if isinstance(key, ast.Constant) else None
    if name in ("pgf.preamble", "text.latex.preamble") and isinstance(value, (ast.List, ast.Tuple)):
        problem = "is one string in Matplotlib now, and evergraph allows for that"
        return Finding(Verdict.SHIMMED, str(name), problem, "Join the lines.")
    return None


def _old_call(name: str, call: ast.Call) -> Finding | None:
    if name == "numpy.reshape" and (old_keywords := _keywords(call) & {"a", "newshape"}):
        problem = f"has lost the keyword `{max(old_keywords)}`, and evergraph allows for that"
        return Finding(Verdict.SHIMMED, name, problem, "Give the array and the shape by position.")
    if name == "numpy.array" and "copy=False" in map(ast.unparse, call.keywords):
        problem = "with copy=False now refuses to copy, and evergraph allows for that"
        return Finding(Verdict.SHIMMED, name, problem, "Use numpy.asarray.")
    for old, keyword, position, repair in (
        ("numpy.fromstring", "sep", 4, "numpy.frombuffer"),
        ("yaml.load", "Loader", 2, "yaml.safe_load"),
    ):
        if name == old and keyword not in _keywords(call) and len(call.args) < position:
            return Finding(
                Verdict.SHIMMED,
                name,
                f"now needs `{keyword}`, and evergraph allows for that",
                f"Use {repair}.",
            )
    return None


def _wrong_arguments(name: str, call: ast.Call) -> Finding | None:
    if row := lookup.old_call(name, call):
        return names.earlier(names.short(name), "lost this form of call", row)
    function = names.resolve_tensorflow(name)[0]
    if not (
        inspect.isfunction(function) or (inspect.isclass(function) and inspect.isfunction(function.__init__))
    ):
        return None
    label = names.short(name)
    parameters = inspect.signature(function.__init__ if inspect.isclass(function) else function).parameters
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        return None
    if unknown := sorted(_keywords(call) - parameters.keys()):
        known = ", ".join(each for each in parameters if each != "self")
        return Finding(
            Verdict.MISSING, label, f"has no argument {' or '.join(unknown)}", f"It takes: {known}."
        )
    return None


def _wrong_count(name: str, call: ast.Call) -> Finding | None:
    """Too few or too many arguments for a function that never had another form."""
    function = names.resolve_tensorflow(name)[0]
    is_spread = any(isinstance(each, ast.Starred) for each in call.args) or any(
        not x.arg for x in call.keywords
    )
    # An old form has a stand-in, and `arg_scope` and its like supply arguments through a wrapper.
    if not inspect.isfunction(function) or hasattr(function, "__wrapped__") or is_spread:
        return None
    if lookup.has_old_form(name) or _wrong_arguments(name, call):
        return None
    try:
        inspect.signature(function).bind(*call.args, **dict.fromkeys(_keywords(call)))
    except TypeError as error:
        return Finding(Verdict.BROKEN, names.short(name), f"is called wrongly: {error}", "Correct the call.")
    return None
