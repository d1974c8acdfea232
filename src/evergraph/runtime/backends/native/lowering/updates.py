"""Reading and writing variables. An optimizer's update is one loop, with the end of its gradient in it."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any

from evergraph.graph.signatures import signature_of
from evergraph.ops.core import Element
from evergraph.ops.updates.formulas import FORMULAS
from evergraph.runtime.backends.native.builder import Declined
from evergraph.runtime.backends.native.lowering.gathering import as_table, checked_rows
from evergraph.runtime.backends.native.lowering.registry import Lowering, lowers
from evergraph.runtime.backends.native.routines.loops import How
from evergraph.runtime.backends.native.steps import Store
from evergraph.runtime.backends.native.variables import Variable
from evergraph.runtime.backends.native.views import View

_PREFIXES = ("Apply", "SparseApply", "ResourceApply", "ResourceSparseApply")


def _buffer(variable: Any) -> View:
    if not isinstance(variable, Variable):
        raise Declined
    return variable.view()


@lowers("ReadVariableOp")
def _read(c: Lowering, variable: Any) -> View:
    view = _buffer(variable)
    c.b.require(view.dtype == c.dtype())
    return view


def _signed(c: Lowering, value: View) -> tuple[View, How | None]:
    """What to store for an op that adds, subtracts or replaces, and how."""
    if "Sub" in c.node.type:
        return c.b.map(_negated, value), "sum"
    return value, "sum" if "Add" in c.node.type else None


def _negated(x: Element) -> Element:
    return -x


@lowers(*(f"Assign{how}{kind}" for how in ("", "Add", "Sub") for kind in ("", "VariableOp")))
def _assign(c: Lowering, variable: Any, value: Any) -> Any:
    target, value = _buffer(variable), c.b.view(value)
    c.b.require(target.dtype == value.dtype)
    c.variables.write(Store(target, *_signed(c, value.broadcast(c.b.same_sizes(target.sizes, value.sizes)))))
    return variable


@lowers(*(f"{kind}Scatter{how}" for how in ("Update", "Add", "Sub") for kind in ("", "Resource")))
def _scatter(c: Lowering, variable: Any, indices: Any, updates: Any) -> Any:
    b = c.b
    target, indices, updates = _buffer(variable), b.view(indices), b.view(updates)
    b.require(target.rank > 0 and target.dtype == updates.dtype)
    b.require(variable not in (indices.buffer.variable, updates.buffer.variable))
    sizes = indices.sizes + target.sizes[1:]
    if updates.rank:
        b.same_sizes(updates.sizes, sizes)
    values, how = _signed(c, as_table(b, updates.broadcast(sizes), 0, indices.rank))
    rows = checked_rows(b, indices, target.sizes[0])
    c.variables.write(Store(as_table(b, target)._replace(sizes=values.sizes), values, how), rows=rows)
    return variable


@functools.cache
def _output(formula: Callable[..., Any], names: tuple[str, ...], index: int) -> Callable[..., Element]:
    """One of an update's results, as a formula of operands with those names."""
    return lambda *operands: formula(**dict(zip(names, operands)))[index]


@lowers(*(prefix + name for name in FORMULAS for prefix in _PREFIXES))
def _update(c: Lowering, *values: Any) -> Any:
    b, signature = c.b, signature_of(c.node.type)
    assert signature
    rule = FORMULAS[c.node.type.partition("Apply")[2]]
    given = {
        "grad" if argument.name == "delta" else argument.name: x
        for argument, x in zip(signature.inputs, values)
    }
    indices = given.pop("indices", None)
    if rule.assumes:
        b.require(b.fixed(given.pop(rule.assumes[0])).tolist() == rule.assumes[1])
    state = {name: c.floats(_buffer(x)) for name, x in given.items() if isinstance(x, Variable)}
    operands = {
        name: c.floats(x, None if name == "grad" else 0) for name, x in given.items() if name not in state
    }
    targets, grad, rows = list(state.values()), operands["grad"], None
    b.require(len({(x.sizes, x.dtype) for x in targets}) == 1 and grad.dtype == targets[0].dtype)
    b.require(all(x.buffer.variable not in given.values() for x in operands.values() if x.buffer.variable))
    if indices is None:
        b.same_sizes(grad.sizes, targets[0].sizes)
    else:
        indices = b.view(indices)
        b.require(indices.rank == 1 and targets[0].rank > 0)
        b.same_sizes(grad.sizes, indices.sizes + targets[0].sizes[1:])
        rows = checked_rows(b, indices, targets[0].sizes[0])
        operands["grad"] = as_table(b, grad.broadcast(indices.sizes + targets[0].sizes[1:]))
        state = {name: b.rows_of(as_table(b, x), rows) for name, x in state.items()}
        targets = [as_table(b, x)._replace(sizes=operands["grad"].sizes) for x in targets]
    if rule.prepare:
        names = tuple(inspect.signature(rule.prepare).parameters)
        operands["rate"] = b.map(rule.prepare, *(operands.pop(name) for name in names))
    operands |= state
    options = {name: c.attrs[name] for name in inspect.signature(rule.formula).parameters if name in c.attrs}
    formulas = (_output(rule.formula, (*operands, *options), index) for index in range(len(targets)))
    results = [b.map(formula, *operands.values(), options=tuple(options.values())) for formula in formulas]
    c.variables.write(
        *(Store(x, result.broadcast(x.sizes)) for x, result in zip(targets, results)), rows=rows
    )
    return values[0]
