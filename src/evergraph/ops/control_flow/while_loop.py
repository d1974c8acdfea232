"""`while_loop`."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from typing import Any

from evergraph import ops
from evergraph.graph import (
    Dims,
    GraphKeys,
    IndexedSlices,
    SparseTensor,
    Tensor,
    TensorLike,
    TensorShape,
    add_to_collection,
    apply_op,
    as_dims,
    constant,
    convert_to_tensor,
    get_default_graph,
    name_scope,
    nest,
    static_value,
)
from evergraph.graph.composites import RaggedLike
from evergraph.graph.specs import TypeSpec
from evergraph.ops.control_flow.contexts import LoopVariable, WhileContext, building_in, is_ref
from evergraph.ops.control_flow.ordering import current_order, ordered_loop
from evergraph.ops.control_flow.structures import (
    all_components,
    check_same_structure,
    components,
    convert_leaf,
    rebuild_all,
)
from evergraph.ops.control_flow.tensor_array import TensorArray


def while_loop(
    cond: Callable[..., TensorLike],
    body: Callable[..., Any],
    loop_vars: Sequence[Any],
    shape_invariants: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    name: str | None = None,
    maximum_iterations: TensorLike = None,
    return_same_structure: bool = False,
) -> Any:
    """Repeat `loop_vars = body(*loop_vars)` while `cond(*loop_vars)` holds, and return the last values.

    Both functions are called once, now. A variable keeps its static shape unless `shape_invariants`
    gives a looser one. A single variable is returned bare, unless `return_same_structure`.
    """
    for label, function in (("cond", cond), ("body", body)):
        if not callable(function):
            raise TypeError(f"{label} must be callable, but is {function!r}.")
    if not isinstance(parallel_iterations, int) or parallel_iterations < 1:
        raise TypeError(f"parallel_iterations must be a positive integer, not {parallel_iterations!r}.")
    if order := current_order():
        options = {"back_prop": back_prop, "name": name, "maximum_iterations": maximum_iterations}
        result = ordered_loop(order, cond, body, loop_vars, shape_invariants, **options)
        return result[0] if len(result) == 1 and not return_same_structure else result
    with name_scope(name, "while", nest.flatten(loop_vars)):
        if not loop_vars:
            raise ValueError("No loop variables provided")
        graph = get_default_graph()
        limit = None if maximum_iterations is None else _limit(maximum_iterations)
        if graph.executes_eagerly:
            return _run_now(cond, body, loop_vars, limit)
        counter = [] if limit is None else [constant(0, limit.dtype.base_dtype, name="iteration_counter")]
        loop = WhileContext(
            name=graph.unique_name("while_context"),
            outer=graph.control_flow_context,
            parallel_iterations=parallel_iterations,
            back_prop=back_prop,
            swap_memory=swap_memory,
            maximum_iterations=limit,
        )
        if loop.outer is None:
            add_to_collection(GraphKeys.WHILE_CONTEXT, loop)
        result = _build(
            loop, cond, body, counter, nest.map_structure(convert_leaf, loop_vars), shape_invariants
        )
    is_bare = len(all_components(result)) == 1 if limit is None else len(result) == 1
    if is_bare and not return_same_structure:
        return nest.flatten(result)[0] if limit is None else result[0]
    return result


def _run_now(
    cond: Callable[..., TensorLike], body: Callable[..., Any], values: Any, limit: Tensor | None
) -> Any:
    is_single, is_bare = len(values) == 1, False
    for _ in itertools.count() if limit is None else range(int(static_value(limit))):
        if not cond(*values):
            break
        result = body(*values)
        is_bare = is_single and not isinstance(result, list | tuple)
        result = (result,) if is_bare else result
        check_same_structure(list(values), list(result), "The loop variables and the results of the body")
        values = result
    values = nest.map_structure(convert_leaf, values)
    return values[0] if is_bare else values


def _limit(maximum_iterations: TensorLike) -> Tensor:
    limit = convert_to_tensor(maximum_iterations, name="maximum_iterations")
    if limit.rank != 0:
        raise ValueError(f"maximum_iterations must be a scalar, saw shape: {limit.shape}")
    return limit


def _build(
    loop: WhileContext,
    cond: Callable[..., TensorLike],
    body: Callable[..., Any],
    counter: list[Tensor],
    start: Any,
    shape_invariants: Any,
) -> Any:
    """Add the loop's ops. `counter` is empty, or holds the hidden variable that counts up to the limit."""
    hidden = len(counter)
    initial = counter + all_components(start)

    def keep_going(values: list[Tensor]) -> TensorLike:
        within_limit = [values[0] < loop.maximum_iterations] if counter else []
        wanted = cond(*rebuild_all(start, values[hidden:]))
        return ops.logical_and(within_limit[0], wanted) if counter else wanted

    variables, current = open_loop(
        loop, initial, [()] * hidden + _invariants(start, shape_invariants), keep_going
    )
    with building_in(loop):
        counted = [current[0] + 1] if counter else []
        result = body(*rebuild_all(start, current[hidden:]))
        if not nest.is_sequence(result):
            result = [result]
        check_same_structure(list(start), list(result), "The loop variables and the results of the body")
        result = nest.map_structure(convert_leaf, result)
    for variable, first, following in zip(variables, initial, counted + all_components(result)):
        _check_invariant(first, variable.merged, following)
        loop.carry(variable, following)
    return rebuild_all(result, [loop.leave(variable) for variable in variables][hidden:])


def open_loop(
    loop: WhileContext,
    initial: Sequence[Tensor],
    invariants: Sequence[Dims],
    keep_going: Callable[[list[Tensor]], TensorLike],
) -> tuple[list[LoopVariable], list[Tensor]]:
    """Build a loop up to the start of its body. Returns its variables and the body's view of them."""
    merged = loop.enter_variables(initial, invariants)
    loop.pivot_for_pred = merged[0]
    with building_in(loop):
        loop.pivot = apply_op("LoopCond", [convert_to_tensor(keep_going(merged))])
        variables = [loop.switch_variable(tensor) for tensor in merged]
        current = [
            apply_op("RefIdentity" if is_ref(v.current) else "Identity", [v.current]) for v in variables
        ]
    loop.pivot_for_body = current[0]
    return variables, current


def _invariants(start: Any, shape_invariants: Any) -> list[Dims]:
    """The shape that each component of the loop variables keeps through all iterations."""
    leaves = nest.flatten(start)
    if shape_invariants is not None:
        nest.assert_same_structure(start, shape_invariants, check_types=False)
    given = [None] * len(leaves) if shape_invariants is None else nest.flatten(shape_invariants)
    invariants = [dims for pair in zip(leaves, given) for dims in _leaf_invariants(*pair)]
    for tensor, dims in zip(all_components(start), invariants):
        if not _fits(tensor.dims, dims):
            raise ValueError(
                f"The shape invariant specified for {tensor.name} is not compatible with the initial shape "
                f"of the loop variable: it enters with {tensor.shape}, which must fit {TensorShape(dims)}."
            )
    return invariants


def _leaf_invariants(leaf: Any, invariant: Any) -> list[Dims]:
    parts = components(leaf)
    if isinstance(invariant, TypeSpec) and not isinstance(leaf, TensorArray):
        spec: Any = invariant
        if leaf.dtype.base_dtype != spec.dtype or not isinstance(leaf, spec.value_type):
            raise TypeError(f"TypeSpec {invariant!r} is not compatible with the loop variable {leaf!r}")
        if isinstance(leaf, SparseTensor):
            invariant = [spec.shape.ndims]
    if isinstance(leaf, RaggedLike):
        values, splits, *inner = (part.dims for part in parts)
        if invariant is not None:
            shape = TensorShape(getattr(invariant, "shape", invariant)).with_rank(leaf.shape.ndims)
            values, splits = as_dims(shape[len(inner) + 1 :]), as_dims([shape[0] + 1])
        return [values and (None, *values[1:]), splits, *[(None,)] * len(inner)]
    if invariant is None and isinstance(leaf, SparseTensor):
        invariant = leaf.dense_shape.shape
    if invariant is None or isinstance(leaf, TensorArray):
        return [part.dims for part in parts]
    dims = as_dims(getattr(invariant, "shape", invariant))
    if isinstance(leaf, SparseTensor):
        # The invariant of a sparse tensor is the shape of its `dense_shape`.
        if dims is not None and len(dims) != 1:
            raise ValueError(
                f"Expected a shape with 1 dimension, [rank], for a SparseTensor, not {invariant}."
            )
        rank = None if dims is None else dims[0]
        return [(None, rank), (None,), (rank,)]
    if isinstance(leaf, IndexedSlices):
        return [dims, (dims[0] if dims else None,), *(part.dims for part in parts[2:])]
    return [dims]


def _fits(dims: Dims, invariant: Dims) -> bool:
    if invariant is None:
        return True
    if dims is None or len(dims) != len(invariant):
        return False
    return all(kept in (None, size) for size, kept in zip(dims, invariant))


def _check_invariant(first: Tensor, merged: Tensor, following: Tensor) -> None:
    if not _fits(following.dims, merged.dims):
        raise ValueError(
            f"Input tensor '{first.name}' enters the loop with shape {merged.shape}, but has shape "
            f"{following.shape} after one iteration. If its shape is meant to change, give tf.while_loop a "
            "looser one in `shape_invariants`; if not, call set_shape on the body's result."
        )
