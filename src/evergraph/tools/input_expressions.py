"""`saved_model_cli`'s input expressions, which are worked out from their syntax and never executed."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

_FUNCTIONS = """arange array asarray concatenate empty expand_dims eye full identity linspace ones repeat
    reshape stack tile zeros
    random.normal random.rand random.randint random.randn random.random random.uniform"""
_VALUES = "bool_ e float16 float32 float64 inf int8 int16 int32 int64 nan pi uint8 uint16"
_NAMES: dict[str, object] = {
    **{f"np.{name}": operator.attrgetter(name)(np) for name in (*_FUNCTIONS.split(), *_VALUES.split())},
    **{prefix + kind.__name__: kind for kind in (bool, float, int) for prefix in ("", "np.")},
    "list": list,
    "range": range,
}
_METHODS = ("astype", "reshape", "tolist", "transpose")
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
}


def _value(node: ast.expr) -> Any:
    match node:
        case ast.Constant(value):
            return value
        case ast.List(items):
            return list(map(_value, items))
        case ast.Tuple(items):
            return tuple(map(_value, items))
        case ast.Dict(keys, values) if None not in keys:
            return {_value(key): _value(value) for key, value in zip(keys, values) if key}
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_value(left), _value(right))
        case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_value(operand))
        case ast.Name() | ast.Attribute() if ast.unparse(node) in _NAMES:
            return _NAMES[ast.unparse(node)]
        case ast.Call(function, arguments, keywords):
            return _callee(function)(
                *map(_value, arguments), **{str(x.arg): _value(x.value) for x in keywords}
            )
    raise ValueError(
        f"`{ast.unparse(node)}` is not allowed in an input's expression, which takes literals, arithmetic "
        "and NumPy's functions that make arrays. Save the value with np.save, and give it in --inputs."
    )


def _callee(node: ast.expr) -> Any:
    if isinstance(node, ast.Attribute) and node.attr in _METHODS and ast.unparse(node) not in _NAMES:
        return getattr(np.asarray(_value(node.value)), node.attr)
    return _value(node)


def evaluate(text: str) -> Any:
    """The value of an expression such as `np.ones((1, 3)) * 2`. Raises ValueError for any other code."""
    try:
        return _value(ast.parse(text.strip(), mode="eval").body)
    except (SyntaxError, TypeError, ArithmeticError, RecursionError, MemoryError) as error:
        raise ValueError(f"Cannot work out the expression {text!r}: {error}") from None
