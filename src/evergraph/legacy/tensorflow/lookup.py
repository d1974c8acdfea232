"""Finding the table's row for a piece of source code. Names are given in full, from `tensorflow`."""

from __future__ import annotations

import ast
import math
import re

from evergraph.legacy.tensorflow import table
from evergraph.legacy.tensorflow.rows import Call, Name

_NAMES = {row.name: row for row in table.NAMES}
_CALLS = {row.name: row for row in table.CALLS}


def prefixes(name: str) -> list[str]:
    """`tf.a` and `tf.a.b`, for `tensorflow.a.b`."""
    parts = re.sub(r"^tensorflow\b", "tf", name).split(".")
    return [".".join(parts[:count]) for count in range(2, len(parts) + 1)]


def removed_name(name: str) -> Name | None:
    """The row for `name`, or for the module or class that it is in."""
    parts = prefixes(name.replace(".app.flags.", ".flags."))
    return next((_NAMES[part] for part in parts if part in _NAMES), None)


def _literal(node: ast.expr) -> object:
    if isinstance(node, ast.List | ast.Tuple):
        return [_literal(each) for each in node.elts]
    if isinstance(node, ast.Attribute) and node.attr == "inf":
        return math.inf
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError):
        return object()


def literal_arguments(call: ast.Call) -> list[object]:
    return [] if any(isinstance(each, ast.Starred) for each in call.args) else list(map(_literal, call.args))


def old_call(name: str, call: ast.Call) -> Call | None:
    """The row for a call that is plainly in an old form."""
    row = _CALLS.get(re.sub(r"^tensorflow\b", "tf", name))
    keywords = {each.arg: each.value for each in call.keywords if each.arg}
    return row if row and row.is_plainly_old(literal_arguments(call), keywords) else None


def has_old_form(name: str) -> bool:
    """Whether a function of that name, in any module, once took other arguments."""
    last = f".{name.rpartition('.')[2]}"
    return any(row.name.endswith(last) for rows in (table.CALLS, table.CHANGES) for row in rows)
