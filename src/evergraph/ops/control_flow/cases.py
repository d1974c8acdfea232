"""Choosing among several branches: `case` and `switch_case`."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from evergraph import ops
from evergraph.graph import (
    Operation,
    Tensor,
    constant,
    control_dependencies,
    dtypes,
    executing_eagerly,
    name_scope,
    nest,
    static_value,
)
from evergraph.ops.control_flow.assertions import Assert
from evergraph.ops.control_flow.cond import Branch, cond
from evergraph.ops.control_flow.structures import convert_leaf


def case(
    pred_fn_pairs: Any,
    default: Branch | None = None,
    exclusive: bool = False,
    strict: bool = False,
    name: str | None = "case",
) -> Any:
    """The result of the first function whose predicate holds, or else of `default`.

    A run fails if none holds and there is no `default`, or if `exclusive` and several hold.
    """
    return _case_helper(cond, pred_fn_pairs, default, exclusive, name, strict=strict)


def _case_helper(
    cond_fn: Callable[..., Any],
    pred_fn_pairs: Any,
    default: Branch | None,
    exclusive: bool,
    name: str | None,
    allow_python_preds: bool = False,
    **cond_kwargs: Any,
) -> Any:
    """`case`, made of any function like `cond`. Libraries pass one that decides early where it can."""
    pairs = _checked_pairs(pred_fn_pairs, allow_python_preds)
    if default is not None and not callable(default):
        raise TypeError(f"default must be callable, but is {default!r}.")
    with name_scope(name, "case", [pred for pred, _ in pairs]):
        if default is None:
            *pairs, last = pairs
            default = partial(_last_resort, [pred for pred, _ in pairs], *last)
        choose = _chain(pairs, default, partial(cond_fn, **cond_kwargs))
        if not exclusive or not pairs:
            return choose()
        names = ", ".join(getattr(pred, "label", str(pred)) for pred, _ in pairs)
        message = f"Input error: exclusive=True: more than 1 conditions ({names}) evaluated as True:"
        with control_dependencies([_assert_at_most([pred for pred, _ in pairs], 1, message)]):
            return choose()


def _checked_pairs(given: Any, allow_python_preds: bool) -> list[tuple[Tensor, Branch]]:
    if isinstance(given, Mapping):
        is_ordered = isinstance(given, OrderedDict)
        given = list(given.items()) if is_ordered else sorted(given.items(), key=lambda pair: pair[0].name)
    if not isinstance(given, list | tuple):
        raise TypeError(f"pred_fn_pairs must be a list, tuple, or dict, not {given!r}")
    if not given:
        raise ValueError("tf.case needs at least one (predicate, function) pair.")
    for pair in given:
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise TypeError(f"Each entry in pred_fn_pairs must be a 2-tuple, not {pair!r}")
        is_python = allow_python_preds and isinstance(pair[0], bool)
        if not (is_python or (isinstance(pair[0], Tensor) and pair[0].dtype.is_bool)):
            raise TypeError(f"pred must be Tensor of type bool, got: {pair[0]!r}")
        if not callable(pair[1]):
            raise TypeError(f"fn for pred {pair[0]!r} must be callable.")
    return list(given)


def _chain(pairs: Sequence[tuple[Tensor, Branch]], otherwise: Branch, choose: Callable[..., Any]) -> Branch:
    for pred, function in reversed(pairs):
        otherwise = partial(choose, pred, function, otherwise)
    return otherwise


def _last_resort(others: list[Tensor], pred: Tensor, function: Branch) -> Any:
    """Without a default, the last branch takes its place, and checks that its own predicate holds."""
    none_held = (
        "Input error: None of conditions evaluated as True:",
        ops.stack([*others, pred], name="preds_c"),
    )
    checks = (
        [_assert_at_most(others, 0, "Implementation error: an earlier condition holds:")] if others else []
    )
    with control_dependencies([*checks, Assert(pred, none_held)]):
        return function()


def _assert_at_most(preds: list[Tensor], limit: int, message: str) -> Operation:
    stacked = ops.stack(preds, name="preds_c")
    count = ops.reduce_sum(ops.cast(stacked, dtypes.int32), name="num_true_conds")
    return Assert(count <= constant(limit, name="n_true_conds"), [message, stacked], summarize=len(preds))


def switch_case(
    branch_index: Tensor, branch_fns: Any, default: Branch | None = None, name: str | None = "switch_case"
) -> Any:
    """The result of function number `branch_index`; out of range, of `default` or else the last function."""
    if not isinstance(branch_index, Tensor) or not branch_index.dtype.is_integer:
        raise TypeError(f"branch_index must be an integer Tensor, got {branch_index!r}")
    functions = _in_order(branch_fns) + ([] if default is None else [default])
    for function in functions:
        if not callable(function):
            raise TypeError(f"Each branch must be callable, but one is {function!r}.")
    if executing_eagerly():
        index = int(static_value(branch_index))
        return functions[index if 0 <= index < len(functions) else -1]()
    layouts = []

    def branch(function: Branch) -> Any:
        result = function()
        converted = nest.map_structure(lambda v: v if isinstance(v, Operation) else convert_leaf(v), result)
        layouts.append([getattr(value, "dtype", dtypes.bool).base_dtype for value in nest.flatten(converted)])
        if layouts[-1] != layouts[0]:
            raise TypeError(
                "The branches of tf.switch_case must have the same number, type, and overall structure of "
                f"return values, but one gives {layouts[0]} and another {layouts[-1]}."
            )
        return converted

    with name_scope(name, "case", [branch_index]), name_scope("indexed_case"):
        pairs = [(ops.equal(branch_index, i), partial(branch, fn)) for i, fn in enumerate(functions[:-1])]
        result = _chain(pairs, partial(branch, functions[-1]), partial(cond, strict=True))()
        return nest.map_structure(lambda v: ops.identity(v) if isinstance(v, Tensor) else v, result)


def _in_order(branch_fns: Any) -> list[Branch]:
    if not branch_fns:
        raise ValueError("Must provide at least one item in branch_fns")
    entries: list[Any] = list(branch_fns.items() if isinstance(branch_fns, Mapping) else branch_fns)
    if all(map(callable, entries)):
        return entries
    if not all(
        isinstance(entry, tuple) and len(entry) == 2 and isinstance(entry[0], int) for entry in entries
    ):
        raise TypeError(
            f"branch_fns must hold functions, or pairs whose key must be a Python `int`: {entries!r}"
        )
    keys = sorted(key for key, _ in entries)
    if keys != list(range(len(entries))):
        raise ValueError(
            f"branch indices must form contiguous range of [0 to {len(entries)}) but found {keys}"
        )
    return [dict(entries)[key] for key in keys]
