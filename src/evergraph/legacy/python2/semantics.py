"""Rewriting a parsed module so that Python 3 gives it Python 2's meaning.

Where that depends on values, as with `/`, the new code calls `runtime`.
"""

from __future__ import annotations

import ast
import collections
import copy
import re
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

from evergraph.legacy.python2 import syntax
from evergraph.legacy.python2.runtime import attributes, calls
from evergraph.legacy.shims import rewriting

_FUNCTIONS = (ast.FunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_ORDERS = {ast.Lt: "less", ast.LtE: "less_equal", ast.Gt: "greater", ast.GtE: "greater_equal"}
_SURROGATE = re.compile("[\udc80-\udcff]")


def _name(name: str, context: type[ast.expr_context] = ast.Load) -> ast.Name:
    return ast.Name(name, context())


def _helper(name: str, *arguments: Any) -> ast.Call:
    given = [each if isinstance(each, ast.expr) else ast.Constant(each) for each in arguments]
    return ast.Call(ast.Attribute(_name(syntax.HELPERS), name, ast.Load()), given, [])


def _own_nodes(roots: Iterable[ast.AST], *skipped: type) -> Iterator[ast.AST]:
    """The nodes of one scope. Nested functions and classes come too, without what is inside them."""
    pending = list(roots)
    while pending:
        yield (node := pending.pop())
        if not isinstance(node, (*_FUNCTIONS, ast.ClassDef, *skipped)):
            pending += ast.iter_child_nodes(node)


def _names(nodes: Iterable[ast.AST], context: type[ast.expr_context]) -> list[str]:
    return [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, context)]


def _targets(comprehension: Any) -> set[str]:
    return set(_names((x for each in comprehension.generators for x in ast.walk(each.target)), ast.Store))


def _is_text(node: ast.AST) -> bool:
    """Whether it is a string literal, or a list of them."""
    first = next(iter(node.elts), node) if isinstance(node, ast.List | ast.Tuple | ast.Set) else node
    return isinstance(first, ast.Constant) and isinstance(first.value, str)


def _has_call(node: ast.AST) -> bool:
    return any(isinstance(each, ast.Call | ast.Yield) for each in ast.walk(node))


def _read_outside_comprehensions(body: list[Any]) -> set[str]:
    """The names that a scope reads somewhere where no comprehension binds them."""
    reads = collections.Counter(_names(_own_nodes(body), ast.Load))
    for node in _own_nodes(body, *_COMPREHENSIONS):
        if isinstance(node, _COMPREHENSIONS):
            inside = list(_own_nodes([node]))
            bound = {name for each in inside if isinstance(each, _COMPREHENSIONS) for name in _targets(each)}
            reads.subtract(name for name in _names(inside, ast.Load) if name in bound)
    return set(+reads)


class _Rewriter(ast.NodeTransformer):
    def __init__(self, futures: frozenset[str]) -> None:
        self._divides_truly = "division" in futures
        self._absolute_level = 0 if "absolute_import" in futures else -1
        self._variables: set[str] = set()  # the current function's own
        self._leaking: set[str] = set()
        self._of_class: set[str] = set()  # the names that the class's body has bound so far

    def visit(self, node: ast.AST) -> Any:
        result = super().visit(node)
        for each in result if isinstance(result, list) else [result]:
            if each is not node:
                ast.copy_location(each, node)
        return result

    # Scopes

    def _scope(self, body: list[ast.stmt], is_class: bool = False) -> list[ast.stmt]:
        outer = self._leaking, self._of_class
        self._leaking, self._of_class = set() if is_class else _read_outside_comprehensions(body), set()
        # Python 2 let `global` come after a use of the name.
        shared = sorted(
            {name for each in _own_nodes(body) if isinstance(each, ast.Global) for name in each.names}
        )
        result: list[ast.stmt] = []
        for statement in body:
            bound = _names(_own_nodes([statement], *_COMPREHENSIONS), ast.Store) if is_class else []
            visited = self.visit(statement)
            result += visited if isinstance(visited, list) else [visited]
            self._of_class.update(bound)
        self._leaking, self._of_class = outer
        return _prefixed(result, [ast.Global(shared)] if shared else [])

    def visit_Module(self, node: ast.Module) -> ast.Module:
        node.body = [each for each in self._scope(node.body) if not isinstance(each, ast.Global)]
        return node

    def visit_Global(self, node: ast.Global) -> ast.stmt:
        return ast.Pass()

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.FunctionDef:
        node.decorator_list = [self.visit(each) for each in node.decorator_list]
        node.args = self.visit(node.args)
        is_generator = any(isinstance(each, ast.Yield) for each in _own_nodes(node.body))
        unpacking = [
            ast.Assign([pattern], _name(name)) for name, pattern in _tuple_parameters(node.args, node)
        ]
        outer, parameters = self._variables, [parameter.arg for parameter in node.args.args]
        self._variables = {*parameters, *_names(_own_nodes(node.body), ast.Store)}
        node.body = _prefixed(self._scope(node.body), unpacking)
        self._variables = outer
        if is_generator:  # StopIteration ended it.
            start = _first_statement(node.body)
            handler = ast.ExceptHandler(_name("StopIteration"), None, [ast.Return(None)])
            node.body[start:] = [ast.Try(node.body[start:], [handler], [], [])]
        return node

    def visit_Lambda(self, node: ast.Lambda) -> ast.Lambda:
        node.args = self.visit(node.args)
        node.body = self._without_leaks(node.body)
        loops = [
            ast.comprehension(pattern, ast.List([_name(name)], ast.Load()), [], 0)
            for name, pattern in _tuple_parameters(node.args, node)
        ]
        if loops:
            node.body = ast.Subscript(ast.ListComp(node.body, loops), ast.Constant(0), ast.Load())
        return node

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.ClassDef:
        node.bases = [self.visit(each) for each in node.bases]
        node.decorator_list = [*map(self.visit, node.decorator_list), _helper("with_special_methods").func]
        for statement in node.body:
            if isinstance(statement, ast.Assign) and _names(statement.targets, ast.Store) == [
                "__metaclass__"
            ]:
                node.keywords = [ast.keyword("metaclass", copy.deepcopy(statement.value))]
        node.body = self._scope(node.body, is_class=True)
        return node

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.ExceptHandler:
        """The name outlives the block."""
        self.generic_visit(node)
        if node.name:
            node.body.insert(0, ast.Assign([_name(node.name, ast.Store)], _name("_py2_error")))
            node.name = "_py2_error"
        return node

    # Loops and comprehensions

    def visit_For(self, node: ast.For) -> ast.For:
        self.generic_visit(node)
        node.iter = _helper("items_of", node.iter)
        return node

    def _without_leaks(self, node: Any, visit: Any = None) -> Any:
        outer, self._leaking, self._of_class = (self._leaking, self._of_class), set(), set()
        result = (visit or self.visit)(node)
        self._leaking, self._of_class = outer
        return result

    def visit_comprehension(self, node: ast.comprehension) -> ast.comprehension:
        node.iter = _helper("items_of", self._without_leaks(node.iter))  # Python 3 allows no `:=` here.
        node.ifs = [self.visit(each) for each in node.ifs]
        return node

    def visit_GeneratorExp(self, node: ast.AST) -> Any:
        return self._without_leaks(node, self.generic_visit)

    visit_SetComp = visit_DictComp = visit_GeneratorExp

    def visit_ListComp(self, node: ast.ListComp) -> ast.expr:
        """It had no scope of its own: it saw a class's names, and its variables stayed behind."""
        if seen := sorted(self._of_class.intersection(_names(ast.walk(node), ast.Load))):
            parameters = ast.arguments([], [ast.arg(name) for name in seen], None, [], [], None, [])
            return ast.Call(ast.Lambda(parameters, self._without_leaks(node)), list(map(_name, seen)), [])
        self.generic_visit(node)
        for loop in node.generators:
            for target in [
                x for x in ast.walk(loop.target) if isinstance(x, ast.Name) and x.id in self._leaking
            ]:
                name, target.id = target.id, f"_py2_{target.id}"
                kept = ast.NamedExpr(_name(name, ast.Store), _name(target.id))
                loop.ifs.insert(0, ast.List([kept], ast.Load()))
        return node

    # Operators

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        has_text = _is_text(node.left), _is_text(node.right)
        self.generic_visit(node)
        if isinstance(node.op, ast.Div) and not self._divides_truly:
            return _helper("divide", node.left, node.right)
        if isinstance(node.op, ast.Add | ast.Mod) and has_text == (True, False):
            node.right = _helper("native", node.right)
        elif isinstance(node.op, ast.Add) and has_text == (False, True):
            node.left = _helper("native", node.left)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        self.generic_visit(node)
        if not isinstance(node.op, ast.Div) or self._divides_truly:
            return node
        target, before = node.target, []
        for field in ("value", "slice"):  # Each is computed once.
            if (part := getattr(target, field, None)) is not None and _has_call(part):
                if field == "slice":
                    part = ast.Subscript(_helper("INDEX").func, part, ast.Load())
                before.append(ast.Assign([_name(f"_py2_{field}", ast.Store)], part))
                setattr(target, field, _name(f"_py2_{field}"))
        current = copy.deepcopy(target)
        current.ctx = ast.Load()
        return [*before, ast.Assign([target], _helper("divide_in_place", current, node.value))]

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        sides = [node.left, *node.comparators]
        is_text, is_repeatable = list(map(_is_text, sides)), not any(map(_has_call, sides[1:-1]))
        sides = [self.visit(side) for side in sides]
        if any(is_text) and not isinstance(node.ops[0], ast.Is | ast.IsNot):
            sides = [side if text else _helper("native_alone", side) for side, text in zip(sides, is_text)]
        if not is_repeatable or not any(type(op) in _ORDERS for op in node.ops):
            return ast.Compare(sides[0], node.ops, sides[1:])
        links: list[ast.expr] = [
            _helper(_ORDERS[type(op)], left, right)
            if type(op) in _ORDERS
            else ast.Compare(left, [op], [right])
            for left, op, right in zip(sides, node.ops, copy.deepcopy(sides[1:]))
        ]
        return links[0] if len(links) == 1 else ast.BoolOp(ast.And(), links)

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        if isinstance(node.value, str) and _SURROGATE.search(node.value):
            return _helper("native", node.value.encode("utf-8", "surrogateescape"))
        return node

    # Attributes and calls

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        root = node.value
        while isinstance(root, ast.Attribute):
            root = root.value
        may_be_module = isinstance(root, ast.Name) and root.id not in self._variables
        is_changed = isinstance(node.ctx, ast.Load) and (
            node.attr in attributes.OBJECT_NAMES or (may_be_module and node.attr in attributes.MODULE_NAMES)
        )
        self.generic_visit(node)
        return _helper("attribute", node.value, node.attr) if is_changed else node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        callee = node.func
        name = callee.attr if isinstance(callee, ast.Attribute) else getattr(callee, "id", "")
        if name in ("append", "extend") and getattr(getattr(callee, "value", None), "attr", "") == "value":
            name = "BytesList"  # as in `feature.bytes_list.value.append(text)`
        is_builtin = isinstance(callee, ast.Name) and name == "eval"
        self.generic_visit(node)
        if name in calls.ADAPTERS and not is_builtin:
            node.func = ast.copy_location(_helper("callee", node.func, name), callee)
        return node

    # Imports

    def visit_Import(self, node: ast.Import) -> list[ast.stmt]:
        return [
            ast.Assign(
                [_name(alias.asname or alias.name.partition(".")[0], ast.Store)],
                _helper("import_module", alias.name, self._absolute_level, bool(alias.asname)),
            )
            for alias in node.names
        ]

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.stmt:
        if node.module == "__future__":
            return ast.Pass()
        where = node.module or "", node.level or self._absolute_level
        if node.names[0].name == "*":
            return ast.Expr(_helper("import_all", *where))
        targets: list[ast.expr] = [_name(alias.asname or alias.name, ast.Store) for alias in node.names]
        names = tuple(alias.name for alias in node.names)
        return ast.Assign([ast.Tuple(targets, ast.Store())], _helper("import_from", *where, names))


def _first_statement(body: list[ast.stmt]) -> int:
    """The position after the docstring."""
    return int(bool(body) and isinstance(body[0], ast.Expr) and isinstance(body[0].value, ast.Constant))


def _prefixed(body: list[ast.stmt], statements: list[Any]) -> list[ast.stmt]:
    start = _first_statement(body)
    return [*body[:start], *statements, *body[start:]]


def _tuple_parameters(parameters: ast.arguments, place: ast.AST) -> Iterator[tuple[str, Any]]:
    for position, parameter in enumerate(parameters.args):
        if parameter.arg.startswith(syntax.TUPLE_PARAMETER):
            text = bytes.fromhex(parameter.arg.removeprefix(syntax.TUPLE_PARAMETER)).decode()
            pattern = ast.parse(f"{text} = 0").body[0].targets[0]  # type: ignore[attr-defined]
            for node in ast.walk(pattern):
                ast.copy_location(node, place)
            parameter.arg = f"{syntax.TUPLE_PARAMETER}{position}"
            yield parameter.arg, pattern


def with_old_meaning(tree: ast.Module, futures: frozenset[str]) -> ast.Module:
    return ast.fix_missing_locations(_Rewriter(futures).visit(rewriting.for_both_pythons(tree)))


def parsed(source: str, filename: str, futures: frozenset[str] = frozenset()) -> ast.Module:
    """Python 2 source as a tree that Python 3 accepts, before its meaning is restored."""
    text = syntax.as_python3(source, filename, futures)
    with warnings.catch_warnings(action="ignore"):  # of escapes that Python 2 took as they were
        tree = ast.parse(text, filename)
    # On a line that was rewritten, a traceback would mark the wrong columns.
    moved = {number for number, (a, b) in enumerate(zip(source.split("\n"), text.split("\n")), 1) if a != b}
    for node in ast.walk(tree) if moved else ():
        if getattr(node, "lineno", 0) in moved or getattr(node, "end_lineno", 0) in moved:
            node.col_offset = node.end_col_offset = -1  # type: ignore[attr-defined]
    return tree


def translated(source: str, filename: str, futures: frozenset[str] = frozenset()) -> ast.Module:
    return with_old_meaning(parsed(source, filename, futures), futures | syntax.futures_in(source))


def compiled(tree: ast.Module | ast.Expression, filename: str) -> Any:
    with warnings.catch_warnings(action="ignore"):
        return compile(tree, filename, "exec" if isinstance(tree, ast.Module) else "eval", dont_inherit=True)
