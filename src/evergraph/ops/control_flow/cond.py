"""`cond`, and its forms that choose while the graph is built if they can."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from evergraph import ops
from evergraph.graph import (
    GraphKeys,
    Operation,
    Tensor,
    TensorLike,
    add_to_collection,
    executing_eagerly,
    get_default_graph,
    is_tensor,
    name_scope,
    nest,
    static_value,
)
from evergraph.ops.control_flow.contexts import CondContext, building_in, place
from evergraph.ops.control_flow.dependencies import with_dependencies
from evergraph.ops.control_flow.ordering import current_order, ordered_cond
from evergraph.ops.control_flow.primitives import merge, switch
from evergraph.ops.control_flow.structures import (
    check_same_structure,
    components,
    convert_leaf,
    rebuild,
)
from evergraph.ops.core import known_value

Branch = Callable[[], Any]


def cond(
    pred: TensorLike,
    true_fn: Branch | None = None,
    false_fn: Branch | None = None,
    strict: bool = False,
    name: str | None = None,
    fn1: Branch | None = None,
    fn2: Branch | None = None,
) -> Any:
    """The result of `true_fn` if `pred` holds in a run, and of `false_fn` if not.

    Both functions are called once, now. Only the ops that they add are conditional. A result of one
    element is unwrapped from its list or tuple, unless `strict`.

    Args:
        pred: A scalar bool tensor.
        true_fn, false_fn: They take nothing, and give the same structure and dtypes.
        fn1, fn2: Their older names.
    """
    functions = (
        _branch_function("true_fn", true_fn, "fn1", fn1),
        _branch_function("false_fn", false_fn, "fn2", fn2),
    )
    if executing_eagerly():
        return _unwrapped(functions[0]() if pred else functions[1](), strict)
    if order := current_order():
        return _unwrapped(ordered_cond(order, pred, functions, name), strict)
    with name_scope(name, "cond", [pred]):
        if isinstance(pred, bool):
            raise TypeError("pred must not be a Python bool. Use a Python `if`, or tf.constant(pred).")
        contexts = _branch_contexts(pred)
        if_true, if_false = (_build_branch(context, fn, strict) for context, fn in zip(contexts, functions))
        check_same_structure(if_true, if_false, "The results of true_fn and false_fn")
        merged = [_merge_results(*pair) for pair in zip(nest.flatten(if_false), nest.flatten(if_true))]
        if not merged:
            raise ValueError("true_fn and false_fn must return at least one result.")
        if contexts[0].outer is None:
            for context in contexts:
                add_to_collection(GraphKeys.COND_CONTEXT, context)
        return nest.pack_sequence_as(if_true, merged)


def _branch_function(name: str, function: Branch | None, old_name: str, old: Branch | None) -> Branch:
    if function is not None and old is not None:
        raise TypeError(f"cond(): {name} and {old_name} may not be set simultaneously.")
    function = old if function is None else function
    if function is None:
        raise TypeError(f"cond(): {name} argument required")
    if not callable(function):
        raise TypeError(f"{name} must be callable, but is {function!r}. Wrap it: `lambda: value`.")
    return function


def _branch_contexts(pred: TensorLike) -> list[CondContext]:
    graph = get_default_graph()
    if_false, if_true = switch(pred, pred)
    pivots = {1: ops.identity(if_true, name="switch_t"), 0: ops.identity(if_false, name="switch_f")}
    pred = ops.identity(pred, name="pred_id")
    graph.prevent_fetching(if_true.op)
    graph.prevent_fetching(pred.op)
    outer = graph.control_flow_context
    contexts = []
    for branch, pivot in pivots.items():
        name = graph.unique_name("cond_text")
        contexts.append(CondContext(name=name, outer=outer, pred=pred, branch=branch, pivot=pivot))
        place(pivot.op, contexts[-1])
    return contexts


def _build_branch(context: CondContext, function: Branch, strict: bool) -> Any:
    def bring_in(value: Any) -> Any:
        if isinstance(value, Operation):
            return with_dependencies([value], context.pivot)
        leaf = convert_leaf(value)
        return rebuild(leaf, map(context.capture, components(leaf)))

    with building_in(context):
        result = function()
        if result is None:
            raise ValueError(f"{('false_fn', 'true_fn')[context.branch]} must have a return value.")
        result = nest.map_structure(bring_in, result)
    return _unwrapped(result, strict)


def _unwrapped(result: Any, strict: bool) -> Any:
    if not strict and isinstance(result, list | tuple) and len(result) == 1:
        return result[0]
    return result


def _merge_results(if_false: Any, if_true: Any) -> Any:
    if if_false.dtype.base_dtype != if_true.dtype.base_dtype:
        raise ValueError(
            "Outputs of true_fn and false_fn must have the same type: "
            f"{if_true.dtype.name}, {if_false.dtype.name}"
        )
    return merge([if_false, if_true])[0]


def smart_constant_value(pred: Any) -> Any:
    """The truth of `pred` if it is known while the graph is built, and otherwise None."""
    if isinstance(pred, Tensor):
        value = static_value(pred)
        return known_value(pred) if value is None else value
    if is_tensor(pred):
        return None
    if pred in (0, 1):
        return bool(pred)
    raise TypeError(f"`pred` must be a Tensor, or a Python bool, or 1 or 0. Found instead: {pred!r}")


def smart_cond(
    pred: Any, true_fn: Branch | None = None, false_fn: Branch | None = None, name: str | None = None
) -> Any:
    """Like `cond`, but builds only one branch if `pred` is known already."""
    if not callable(true_fn) or not callable(false_fn):
        raise TypeError(f"`true_fn` and `false_fn` must be callable, but are {true_fn!r} and {false_fn!r}.")
    known = smart_constant_value(pred)
    if known is None:
        return cond(pred, true_fn, false_fn, name=name)
    return true_fn() if known else false_fn()
