"""Rewriting a Python function so that its `if`, loops, `and`, `or` and `not` also work on tensors.

The rewritten code calls `tensor_statements`, which keeps Python's meaning for all other values.
"""

from __future__ import annotations

import ast
import copy
import functools
import inspect
import itertools
import sysconfig
import types
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from evergraph.ops.control_flow import tensor_statements
from evergraph.ops.control_flow.jump_flags import JumpFlags

_STATEMENTS, _CONVERT = "_evergraph_statements", "_evergraph_convert"
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_NO_SOURCE = ast.Module([], [])
T = TypeVar("T")
_LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))


def _own_nodes(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """The nodes and their descendants, without the insides of nested scopes."""
    for node in nodes:
        yield node
        if not isinstance(node, _SCOPES + _COMPREHENSIONS):
            yield from _own_nodes(ast.iter_child_nodes(node))


def _contains(nodes: Iterable[ast.AST], *kinds: type) -> bool:
    return any(isinstance(node, kinds) for node in _own_nodes(nodes))


def _assigned(nodes: Iterable[ast.AST]) -> set[str]:
    names = set()
    for node in _own_nodes(nodes):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.add(node.name)
    return names


def _mentioned(nodes: Iterable[ast.AST]) -> set[str]:
    return {name.id for node in nodes for name in ast.walk(node) if isinstance(name, ast.Name)}


def _filled(template: str, origin: ast.AST, **parts: Any) -> Any:
    """Parse statements, with each of `parts` in place of the name that is its key."""

    class Filler(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> Any:
            return parts.get(node.id, node)

        def visit_Expr(self, node: ast.Expr) -> Any:
            part = parts.get(getattr(node.value, "id", ""))
            return part if isinstance(part, list) else self.generic_visit(node)

    tree = ast.parse(template)
    for node in ast.walk(tree):
        ast.copy_location(node, origin)
    return Filler().visit(tree).body


class _Rewriter(ast.NodeTransformer):
    """Statements go through `block`, which knows what follows them; expressions go through `visit`."""

    def __init__(self) -> None:
        self._numbers = itertools.count()
        self._jumps = JumpFlags()
        self._receiver: str | None = None

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        # Moving their statements into nested functions would change what these mean.
        if not _contains(node.body, ast.Global, ast.Nonlocal, ast.Yield, ast.YieldFrom):
            outer, self._receiver = self._receiver, node.args.args[0].arg if node.args.args else None
            self._jumps.generic_visit(node)
            node.body = self.block(node.body, set(), is_tail=True)
            self._receiver = outer
        return node

    def block(self, statements: Sequence[Any], later: set[str], is_tail: bool) -> list[ast.stmt]:
        """`later` holds the names used after the block. `is_tail` says that the function ends with it."""
        result: list[ast.stmt] = []
        for position, node in enumerate(statements):
            rest = statements[position + 1 :]
            live = later | _mentioned(rest)
            returns = _contains([node], ast.Return)
            movable = not _contains([node], ast.Break, ast.Continue)
            if isinstance(node, ast.If) and movable and returns and is_tail:
                return result + self._returning_if(node, rest)
            if isinstance(node, ast.If) and movable and not returns:
                result += self._assigning_if(node, live)
            elif isinstance(node, ast.While) and movable and not (returns or node.orelse):
                result += self._loop(node, live)
            elif isinstance(node, ast.For) and movable and not (returns or node.orelse):
                result += self._each(node, live)
            elif isinstance(node, ast.With):
                node.body = self.block(node.body, live, is_tail and not rest)
                result.append(node)
            elif isinstance(node, ast.If | ast.For | ast.While | ast.Try):
                live |= _mentioned([node])
                node.body, node.orelse = (self.block(part, live, False) for part in (node.body, node.orelse))
                result.append(node)
            else:
                result.append(self.visit(node))
        return result

    def _function(
        self, origin: ast.AST, names: list[str], body: list[ast.stmt]
    ) -> tuple[str, list[ast.stmt]]:
        name = f"_evergraph_block_{next(self._numbers)}"
        return name, _filled(f"def {name}({', '.join(names)}):\n BODY\n pass", origin, BODY=body)

    def _call(
        self, node: ast.stmt, template: str, names: list[str], *bodies: list[ast.stmt], **parts: Any
    ) -> list[ast.stmt]:
        """A function of `names` for each body, and a statement that passes them on with the names' values."""
        functions, definitions = zip(*(self._function(node, names, body) for body in bodies))
        arguments = f"{', '.join(functions)}, {_STATEMENTS}.values_of({names}, locals())"
        return [*itertools.chain(*definitions), *_filled(template.format(arguments), node, **parts)]

    def _returning_if(self, node: ast.If, rest: Sequence[ast.stmt]) -> list[ast.stmt]:
        names = sorted(_assigned([node, *rest]))
        bodies = [self.block([*part, *copy.deepcopy(rest)], set(), True) for part in (node.body, node.orelse)]
        template = f"return {_STATEMENTS}.branch(TEST, {{}})"
        return self._call(node, template, names, *bodies, TEST=self.visit(node.test))

    def _assigning_if(self, node: ast.If, live: set[str]) -> list[ast.stmt]:
        names, sides = sorted(_assigned([*node.body, *node.orelse])), (node.body, node.orelse)
        results = [name for name in names if name in live]
        in_both = _assigned(node.body) & _assigned(node.orelse)
        # A name that only one side sets has a value on the other only if it had one before.
        partial = {
            position: names.index(name) for position, name in enumerate(results) if name not in in_both
        }
        listed = f"[{', '.join(results)}]"
        bodies = [self.block(part, live, False) + _filled(f"return {listed}", node) for part in sides]
        layout = f"{len(results)}, dict({list(partial.items())})"
        template = f"{listed} = {_STATEMENTS}.assign_by_branch(TEST, {{}}, {layout})"
        return self._call(node, template, names, *bodies, TEST=self.visit(node.test))

    def _loop(self, node: ast.While, live: set[str]) -> list[ast.stmt]:
        names = sorted(_assigned(node.body))
        listed = f"[{', '.join(names)}]"
        body = self.block(node.body, live | _mentioned([node]), False) + _filled(f"return {listed}", node)
        test = _filled("return TEST", node, TEST=self.visit(node.test))
        return self._call(node, f"{listed} = {_STATEMENTS}.loop({{}})", names, test, body)

    def _each(self, node: ast.For, live: set[str]) -> list[ast.stmt]:
        stop = self._jumps.stops.get(node)
        names = sorted(_assigned(node.body) | (_assigned([node.target]) & live))
        listed, item = f"[{', '.join(names)}]", "_evergraph_item"
        start = ast.copy_location(ast.Assign([node.target], ast.Name(item, ast.Load())), node)
        body = self.block(node.body, live | _mentioned([node]), False) + _filled(f"return {listed}", node)
        function, definition = self._function(node, [item, *names], [start, *body])
        flag = names.index(stop) if stop in names else None
        arguments = f"{function}, {_STATEMENTS}.values_of({names}, locals()), {flag}"
        call = f"{listed} = {_STATEMENTS}.each(ITEMS, {arguments})"
        return definition + _filled(call, node, ITEMS=self.visit(node.iter))

    def _expression(self, template: str, node: ast.AST, **parts: ast.AST) -> ast.AST:
        found: ast.AST = _filled(template, node, **parts)[0].value
        return found

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        self.generic_visit(node)
        template = f"{_STATEMENTS}.branch(TEST, lambda: YES, lambda: NO, [])"
        return self._expression(template, node, TEST=node.test, YES=node.body, NO=node.orelse)

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.AST:
        template = f"{_STATEMENTS}.{'both' if isinstance(node.op, ast.And) else 'either'}(A, lambda: B)"
        values = map(self.visit, node.values)
        return functools.reduce(lambda a, b: self._expression(template, node, A=a, B=b), values)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        self.generic_visit(node)
        is_not = isinstance(node.op, ast.Not)
        return self._expression(f"{_STATEMENTS}.negation(A)", node, A=node.operand) if is_not else node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if getattr(node.func, "id", None) == "super" and not node.args and self._receiver:
            # In a block's function, the first argument is no longer the method's.
            return self._expression(f"super(__class__, {self._receiver})", node)
        node.func = self._expression(f"{_CONVERT}(A)", node, A=node.func)  # type: ignore[assignment]
        return node


@functools.lru_cache(maxsize=16)
def _functions_in(source: str | ast.Module) -> list[ast.AST]:
    tree = ast.parse(source) if isinstance(source, str) else source
    return [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.Lambda)]


def _definition(code: types.CodeType, tree: ast.Module | None) -> ast.FunctionDef | ast.Lambda | None:
    try:
        functions = _functions_in(tree or "".join(inspect.findsource(code)[0]))
    except (OSError, SyntaxError):
        return None
    spans = [(line, column) for line, _, column, end in code.co_positions() if column is not None and end]
    found: ast.FunctionDef | ast.Lambda | None = None
    for node in functions:
        if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
            if min([node.lineno, *(part.lineno for part in node.decorator_list)]) == code.co_firstlineno:
                return node
        elif (
            isinstance(node, ast.Lambda) and code.co_name == "<lambda>" and node.lineno == code.co_firstlineno
        ):
            # Several may share a line. The walk comes to the innermost one around the code last.
            start, end = (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset)
            found = node if spans and all(start < span < end for span in spans[:-1] or spans) else found
    return found


def _is_mangled(node: ast.AST) -> bool:
    """Such an attribute would get another name outside its class."""
    return isinstance(node, ast.Attribute) and node.attr.startswith("__") and not node.attr.endswith("__")


@functools.lru_cache(maxsize=1024)
def _rewritten(code: types.CodeType, filename: str, tree: ast.Module | None) -> types.CodeType | None:
    """Equal code objects can come from different files, so the name is part of the key."""
    node = copy.deepcopy(_definition(code, tree))
    if node is None or any(map(_is_mangled, ast.walk(node))):
        return None
    # The function object has the values of defaults, annotations and decorators already.
    node.args.defaults, node.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
    if isinstance(node, ast.FunctionDef):
        node.decorator_list, node.name = [], f"converted_{node.name}"
    node = _Rewriter().visit(node)
    inner = [node if isinstance(node, ast.FunctionDef) else ast.Expr(node)]
    free = ", ".join((*code.co_freevars, _STATEMENTS, _CONVERT))
    module = ast.Module(_filled(f"def closure({free}):\n BODY", node, BODY=inner), [])
    compiled = compile(ast.fix_missing_locations(module), filename, "exec")
    for _ in ("closure", "function"):
        compiled = [constant for constant in compiled.co_consts if isinstance(constant, types.CodeType)][-1]
    return compiled.replace(co_name=code.co_name, co_qualname=code.co_qualname)


def _converted_callee(function: Any) -> Any:
    if function is range or function is len or function is int or function is float:
        return functools.partial(tensor_statements.builtin, function)
    code = getattr(function, "__code__", None)
    in_library = code is not None and code.co_filename.startswith(_LIBRARIES)
    return function if in_library or isinstance(function, type) else converted(function)


def converted(function: Callable[..., Any]) -> Callable[..., Any]:
    """`function` with control flow that works on tensors, as is that of the user's functions that it calls.

    One whose source cannot be found comes back as it is.
    """
    if isinstance(function, functools.partial):
        return functools.partial(_converted_callee(function.func), *function.args, **function.keywords)
    if inspect.ismethod(function):
        return types.MethodType(converted(function.__func__), function.__self__)
    if not inspect.isfunction(function):
        call = getattr(type(function), "__call__", None)  # noqa: B004
        return types.MethodType(_converted_callee(call), function) if inspect.isfunction(call) else function
    original = function.__code__
    is_ours = (
        function.__globals__.get("__name__", "").startswith("evergraph.") or _CONVERT in original.co_freevars
    )
    # Python 2 code was not compiled from its file, but from a translation.
    builtins = getattr(function, "__builtins__")  # noqa: B009 (mypy's cache loses this attribute)
    trees = builtins.get("__translated__")
    tree = None if trees is None else trees.get(original.co_filename, _NO_SOURCE)
    code = None if is_ours else _rewritten(original, original.co_filename, tree)
    if code is None:
        return function
    cells = dict(zip(original.co_freevars, function.__closure__ or ()))
    cells |= {_STATEMENTS: types.CellType(tensor_statements), _CONVERT: types.CellType(_converted_callee)}
    closure = tuple(cells[name] for name in code.co_freevars)
    result = types.FunctionType(code, function.__globals__, function.__name__, function.__defaults__, closure)
    result.__kwdefaults__ = function.__kwdefaults__
    return result


def to_graph(
    entity: Callable[..., T],
    recursive: bool = True,
    arg_values: object = None,
    arg_types: object = None,
    experimental_optional_features: None = None,
) -> Callable[..., T]:
    if not recursive or experimental_optional_features or isinstance(entity, type):
        raise NotImplementedError(
            "evergraph's to_graph converts only functions, recursively, with no options."
        )
    return converted(entity)


def do_not_convert(func: Callable[..., T] | None = None) -> Callable[..., object]:
    """A decorator, with or without a call, under which `if` and loops stay Python's own."""
    if func is None:
        return do_not_convert

    # evergraph's own functions are never converted, and so neither is what they call.
    @functools.wraps(func)
    def unconverted(*args: object, **kwargs: object) -> T:
        return func(*args, **kwargs)

    return unconverted
