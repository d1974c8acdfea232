"""Finding the few places in a program's source that may use an array as NumPy no longer allows.

No descriptor can stand in for `array[index]` without slowing every array down, so these are rewritten as
they are loaded. A file without any is loaded as it is.
"""

from __future__ import annotations

import ast
import builtins
import functools
import re
from collections.abc import Iterator

_HELPER = "_array_of_the_day"
_GIVING_FLOATS = {"around", "ceil", "fix", "float", "floor", "rint", "round", "sqrt", "trunc"}
_PASSING_ON = {"abs", "divide", "max", "maximum", "min", "minimum", "range", "xrange"}
_FOR_AN_AXIS = re.compile(r"\b(slice\(|a?range\(|newaxis|Ellipsis)|\.\.\.")
_COMPILERS = re.compile("jit|vectorize")


def _called(node: ast.Call) -> str:
    """Translated Python 2 passes some names as text."""
    if isinstance(node.func, ast.Call) and node.func.args:
        return str(getattr(node.func.args[-1], "value", ""))
    return getattr(node.func, "attr", None) or getattr(node.func, "id", "")


def _is_suspect(node: ast.AST | None, names: set[str]) -> bool:
    """Whether a value may be a float, or a list with an index for each axis."""
    match node:
        case ast.Constant(float()) | ast.BinOp(op=ast.Div()):
            return True
        case ast.Name(name) | ast.Attribute(attr=name):
            return name in names
        case ast.Call(args=parts):
            if _called(node) not in _PASSING_ON:
                return _called(node) in _GIVING_FLOATS
        case ast.List() | ast.ListComp(ast.Call(ast.Name("slice"))):
            return bool(_FOR_AN_AXIS.search(ast.unparse(node)))
        case ast.Subscript(value):
            parts = [value]
        case ast.BinOp() | ast.UnaryOp() | ast.Tuple() | ast.Slice() | ast.IfExp():
            parts = list(ast.iter_child_nodes(node))  # type: ignore[arg-type]
        case _:
            return False
    return any(_is_suspect(part, names) for part in parts)


def _suspect_names(nodes: list[ast.AST], known: set[str]) -> set[str]:
    names = set(known)
    assignments = [node for node in nodes if isinstance(node, ast.Assign | ast.AugAssign)]
    for node in sorted(assignments, key=lambda node: node.lineno):
        if _is_suspect(node.value, names) or isinstance(getattr(node, "op", None), ast.Div):
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                parts = getattr(target, "elts", [target])
                names.update(getattr(part, "id", None) or getattr(part, "attr", "") for part in parts)
    return names


def own_nodes(scope: ast.AST) -> Iterator[ast.AST]:
    pending = list(ast.iter_child_nodes(scope))
    while pending:
        yield (node := pending.pop())
        if not isinstance(node, ast.FunctionDef | ast.Lambda):
            pending += ast.iter_child_nodes(node)


def _is_for_a_byte(factor: ast.expr) -> bool:
    match factor:
        case ast.Constant(int(number)):
            return number in (256, 65536)
        case ast.BinOp(ast.Constant(256), ast.Mult() | ast.Pow(), ast.Constant(int())):
            return True
    return False


def _places(scope: ast.AST, outer: set[str]) -> Iterator[tuple[ast.AST, str]]:
    """Each node, with the field for the array. Keras and Numba read the bytecode of what is skipped."""
    nodes = list(own_nodes(scope))
    names = _suspect_names(nodes, outer)
    for node in nodes:
        match node:
            case ast.FunctionDef(decorator_list=decorators):
                if not any(_COMPILERS.search(ast.unparse(each)) for each in decorators):
                    yield from _places(node, names)
            case ast.Subscript(_, ast.List(items)):
                if not all(isinstance(item, ast.Constant) for item in items):
                    yield node, "value"
            case ast.Subscript(_, index) if _is_suspect(index, names):
                yield node, "value"
            case ast.Call(ast.Attribute(_, "reshape") as method, sizes):
                if any(_is_suspect(size, names) for size in sizes) and ast.unparse(method.value) not in (
                    "tf",
                    "K",
                ):
                    yield method, "value"
            case ast.Compare(_, [ast.Eq() | ast.NotEq()], [ast.List([])]):
                yield node, "left"
            # Bytes are joined into wider numbers this way, as in `red + 256 * green`.
            case ast.BinOp(ast.Name() | ast.Subscript(), ast.Mult(), factor) if _is_for_a_byte(factor):
                yield node, "left"
            case ast.BinOp(factor, ast.Mult(), ast.Name() | ast.Subscript()) if _is_for_a_byte(factor):
                yield node, "right"


def are_on() -> bool:
    return hasattr(builtins, _HELPER)


def is_needed(tree: ast.Module) -> bool:
    return next(_places(tree, set()), None) is not None


def rewritten(tree: ast.Module) -> ast.Module:
    """The same tree, changed in place."""
    for node, field in list(_places(tree, set())) if are_on() else ():
        array = getattr(node, field)
        helper = ast.copy_location(ast.Name(_HELPER, ast.Load()), array)
        setattr(node, field, ast.copy_location(ast.Call(helper, [array], []), array))
    return tree


@functools.cache
def _view() -> type:
    from evergraph.legacy.shims.indexing import OldArray

    return OldArray


def _of_the_day(value: object) -> object:
    is_array = any(kind.__name__ == "ndarray" for kind in type(value).__mro__)
    return _view()(value) if is_array else value


def install() -> None:
    setattr(builtins, _HELPER, _of_the_day)
