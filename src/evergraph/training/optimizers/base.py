"""Optimizer: what all optimizers share, and the methods that subclasses fill in."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from evergraph import ops
from evergraph.autodiff import GradientTape, gradients
from evergraph.graph import (
    GraphKeys,
    IndexedSlices,
    Operation,
    Tensor,
    TensorLike,
    Trackable,
    VariableLike,
    colocate_with,
    control_dependencies,
    convert_to_tensor_or_indexed_slices,
    dtypes,
    executing_eagerly,
    get_collection,
    get_collection_ref,
    get_default_graph,
    init_scope,
    name_scope,
    nest,
)
from evergraph.graph.replicas import current_stance, loss_convention, replica_count
from evergraph.graph.scopes import graph_outside_functions
from evergraph.platform.overrides import ChecksOverrides
from evergraph.platform.patches import patchable
from evergraph.training import slots
from evergraph.training.optimizers import refusals
from evergraph.variables import ResourceVariable, Variable

_gradients = patchable("python.ops.gradients", gradients)


def summed_by_index(values: TensorLike, indices: TensorLike) -> tuple[Tensor, Tensor]:
    """The rows of a sparse gradient with repeated indices added up, and the distinct indices."""
    distinct, positions = ops.unique(indices)
    return ops.unsorted_segment_sum(values, positions, ops.shape(distinct)[0]), distinct


class UpdateSteps:
    """What a subclass of `Optimizer` supplies."""

    def _create_slots(self, var_list: Sequence[Any]) -> None:
        """Make the state that the updates need."""

    def _prepare(self) -> None:
        """Make the tensors that all the updates share."""

    def _updated_together(self, pairs: Sequence[tuple[Any, Any]]) -> bool:
        """Update all the variables now, in one call, if that is possible."""
        return False

    def _apply_dense(self, grad: Tensor, var: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} has no _apply_dense")

    def _resource_apply_dense(self, grad: Tensor, handle: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} has no _resource_apply_dense")

    def _apply_sparse(self, grad: IndexedSlices, var: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} has no _apply_sparse")

    def _resource_apply_sparse(self, grad: Tensor, handle: Any, indices: Tensor) -> Any:
        raise NotImplementedError(f"{type(self).__name__} has no _resource_apply_sparse")


class Optimizer(Trackable, ChecksOverrides, UpdateSteps):
    """Turns gradients into updates.

    A subclass makes its state in `_create_slots` and one variable's update in `_apply_dense` and
    `_apply_sparse`, or in their `_resource_` forms.
    """

    GATE_NONE, GATE_OP, GATE_GRAPH = 0, 1, 2

    # The last loss if it gave no gradients, so that `apply_gradients` can say where they stop.
    _barren_loss: Any = None

    def __init__(self, use_locking: bool, name: str) -> None:
        if not name:
            raise ValueError("Must specify the optimizer name")
        self._use_locking = use_locking
        self._name = name
        self._slots: dict[str, dict[Any, Any]] = {}
        self._non_slot_dict: dict[tuple[str, Any], Any] = {}

    def get_name(self) -> str:
        return self._name

    def minimize(
        self,
        loss: Any,
        global_step: Any = None,
        var_list: Any = None,
        gate_gradients: int = GATE_OP,
        aggregation_method: Any = None,
        colocate_gradients_with_ops: bool = False,
        name: str | None = None,
        grad_loss: TensorLike = None,
    ) -> Operation:
        """One step down the gradient of `loss`: `compute_gradients`, then `apply_gradients`."""
        pairs = self.compute_gradients(
            loss,
            var_list=var_list,
            gate_gradients=gate_gradients,
            aggregation_method=aggregation_method,
            colocate_gradients_with_ops=colocate_gradients_with_ops,
            grad_loss=grad_loss,
        )
        if all(grad is None for grad, _ in pairs):
            raise refusals.no_gradients([variable for _, variable in pairs], loss)
        return self.apply_gradients(pairs, global_step=global_step, name=name)

    def compute_gradients(
        self,
        loss: Any,
        var_list: Any = None,
        gate_gradients: int = GATE_OP,
        aggregation_method: Any = None,
        colocate_gradients_with_ops: bool = False,
        grad_loss: TensorLike = None,
    ) -> list[tuple[Any, Any]]:
        """A (gradient, variable) pair for each of `var_list`, by default the trainable variables."""
        if gate_gradients not in (self.GATE_NONE, self.GATE_OP, self.GATE_GRAPH):
            raise ValueError(
                f"gate_gradients must be one of GATE_NONE, GATE_OP and GATE_GRAPH, not {gate_gradients}"
            )
        if callable(loss):
            return _gradients_of_call(lambda: _share_of(loss()), var_list, grad_loss)
        if executing_eagerly():
            raise RuntimeError(
                "`loss` passed to Optimizer.compute_gradients should be a function when eager execution is "
                "enabled. Pass `lambda: ...` that computes it."
            )
        self._assert_valid_dtypes([loss] if grad_loss is None else [loss, grad_loss])
        if var_list is None:
            keys = GraphKeys.TRAINABLE_VARIABLES, GraphKeys.TRAINABLE_RESOURCE_VARIABLES
            var_list = [get_collection(key) for key in keys]
        variables = nest.flatten(var_list)
        if not variables:
            raise refusals.no_variables("No variables to optimize.")
        for variable in variables:
            if not isinstance(variable, (VariableLike, Tensor)):
                raise NotImplementedError(f"Trying to optimize unsupported type {variable!r}")
        grads = _gradients(
            _share_of(loss),
            variables,
            grad_ys=grad_loss,
            gate_gradients=gate_gradients == self.GATE_OP,
            aggregation_method=aggregation_method,
            colocate_gradients_with_ops=colocate_gradients_with_ops,
        )
        self._barren_loss = loss if all(grad is None for grad in grads) else None
        if gate_gradients == self.GATE_GRAPH:
            grads = ops.tuple(grads)
        self._assert_valid_dtypes([v for grad, v in zip(grads, variables) if grad is not None])
        return list(zip(grads, variables))

    def apply_gradients(
        self, grads_and_vars: Iterable[tuple[Any, Any]], global_step: Any = None, name: str | None = None
    ) -> Operation:
        """An op that updates each variable whose gradient is not None, and then counts `global_step` up."""
        given = list(grads_and_vars)
        if not given:
            raise refusals.no_variables("No variables provided.")
        pairs = [(convert_to_tensor_or_indexed_slices(grad), v) for grad, v in given if grad is not None]
        if not pairs:
            raise refusals.no_gradients([variable for _, variable in given], self._barren_loss)
        stance = current_stance()
        if stance.strategy is None:
            return _registered(self._apply(pairs, global_step, name))
        if stance.replica is None:
            raise RuntimeError(
                "Use `_distributed_apply()` instead of `apply_gradients()` in a cross-replica context, "
                "or call it inside strategy.experimental_run_v2."
            )
        return stance.replica.merge_call(self._distributed_apply, (pairs, global_step, name))

    def _apply(self, pairs: Sequence[tuple[Any, Any]], global_step: Any, name: str | None) -> Any:
        for _, variable in pairs:
            if not isinstance(variable, VariableLike) and not variable.dtype._is_ref_dtype:
                raise NotImplementedError(f"Trying to update a Tensor {variable!r}, which is not a variable")
        with init_scope():
            self._create_slots([variable for _, variable in pairs])
        with name_scope(name, self._name) as scope:
            self._prepare()
            updates = []
            for grad, variable in () if self._updated_together(pairs) else pairs:
                with name_scope("update_" + slots.primary_name(variable)), colocate_with(variable):
                    updates.append(self._constrained_update(grad, variable))
            if global_step is None:
                step = self._finish(updates, scope)
            else:
                with control_dependencies([self._finish(updates, "update")]), colocate_with(global_step):
                    step = _counted_up(global_step, scope)
        return step

    def _distributed_apply(
        self, distribution: Any, grads_and_vars: Any, global_step: Any = None, name: str | None = None
    ) -> Any:
        """Add up the replicas' gradients, and give every copy of a variable the same update."""

        def update(copy: Any, grad: Any) -> Any:
            with name_scope("update_" + slots.primary_name(copy)):
                return self._constrained_update(grad, copy)

        extended, variables = distribution.extended, [variable for _, variable in grads_and_vars]
        grads = extended.batch_reduce_to("SUM", grads_and_vars)
        with init_scope():
            self._create_slots(variables)
        with name_scope(name, self._name) as scope:
            self._prepare()
            updates = nest.flatten(
                [extended.update(v, update, (g,), group=False) for g, v in zip(grads, variables)]
            )
            homes = extended.non_slot_devices(variables)
            last = extended.update_non_slot(homes, self._finish, (updates, "update"), group=False)
            if global_step is None:
                return _registered(ops.group(last, name=scope))
            with control_dependencies(nest.flatten(last)):
                count = extended.update(global_step, ops.assign_add, (1,))
        step = _registered(count)
        return count if hasattr(count, "values") else step  # Each replica gets its copy of the new count.

    def _constrained_update(self, grad: Any, variable: Any) -> Any:
        constraint = getattr(variable, "constraint", None)
        is_resource = isinstance(variable, ResourceVariable)
        if isinstance(grad, IndexedSlices):
            if constraint is not None:
                raise RuntimeError("Cannot use a constraint function on a sparse variable.")
            if is_resource:
                return self._resource_apply_sparse_duplicate_indices(grad.values, variable, grad.indices)
            return self._apply_sparse_duplicate_indices(grad, variable)
        update = (
            self._resource_apply_dense(grad, variable) if is_resource else self._apply_dense(grad, variable)
        )
        if constraint is None:
            return update
        with control_dependencies([update]):
            return variable.assign(constraint(variable))

    # State

    def get_slot(self, var: Any, name: str) -> Any:
        """The slot `name` of `var`, or None if it has not been made."""
        if (whole := getattr(var, "_distributed_container", None)) is None:
            return self._slots.get(name, {}).get(var)
        slot = self.get_slot(whole, name)
        return slot.values[whole.values.index(var)] if hasattr(slot, "values") else slot

    def get_slot_names(self) -> list[str]:
        return sorted(self._slots)

    def variables(self) -> list[Any]:
        """This optimizer's state in the default graph, sorted by name."""
        state = [
            *self._non_slot_dict.values(),
            *(v for named in self._slots.values() for v in named.values()),
        ]
        return sorted((v for v in state if v.graph is graph_outside_functions()), key=lambda v: v.name)

    def _slot_dict(self, slot_name: str) -> dict[Any, Any]:
        return self._slots.setdefault(slot_name, {})

    def _slot(self, var: Any, slot_name: str, create: Any, *arguments: Any) -> Any:
        named = self._slot_dict(slot_name)
        if var not in named:
            named[var] = create(var, *arguments)
        return named[var]

    def _zeros_slot(self, var: Any, slot_name: str, op_name: str) -> Any:
        return self._slot(var, slot_name, slots.create_zeros_slot, op_name)

    def _get_or_make_slot(self, var: Any, val: Tensor, slot_name: str, op_name: str) -> Any:
        return self._slot(var, slot_name, slots.create_slot, val, op_name)

    def _get_or_make_slot_with_initializer(
        self, var: Any, initializer: Any, shape: Any, dtype: Any, slot_name: str, op_name: str
    ) -> Any:
        return self._slot(
            var, slot_name, slots.create_slot_with_initializer, initializer, shape, dtype, op_name
        )

    def _create_non_slot_variable(self, initial_value: Any, name: str, colocate_with: Any) -> Any:
        """State that belongs to no one variable, made once for each graph."""
        key = name, colocate_with.graph
        if key not in self._non_slot_dict:
            is_resource = isinstance(colocate_with, ResourceVariable)
            with get_default_graph().colocate_with(colocate_with):
                self._non_slot_dict[key] = Variable(initial_value, False, name=name, use_resource=is_resource)
        return self._non_slot_dict[key]

    def _get_non_slot_variable(self, name: str, graph: Any = None) -> Any:
        return self._non_slot_dict.get((name, graph or graph_outside_functions()))

    def _non_slot_variables(self) -> Iterable[Any]:
        return self._non_slot_dict.values()

    def _trackable_children(self) -> dict[str, Any]:
        graph = graph_outside_functions()
        own = {name: variable for (name, home), variable in self._non_slot_dict.items() if home is graph}
        return dict(sorted(own.items()))

    def _trackable_slots(self) -> Iterable[tuple[Any, str, Any]]:
        return [(var, name, slot) for name, named in self._slots.items() for var, slot in named.items()]

    # What subclasses override

    def _valid_dtypes(self) -> set[Any]:
        return {dtypes.float16, dtypes.bfloat16, dtypes.float32, dtypes.float64}

    def _assert_valid_dtypes(self, tensors: Iterable[Any]) -> None:
        for tensor in tensors:
            if tensor.dtype.base_dtype not in self._valid_dtypes():
                expected = sorted(dtype.name for dtype in self._valid_dtypes())
                raise ValueError(
                    f"Invalid type {tensor.dtype.base_dtype!r} for {getattr(tensor, 'name', tensor)}, "
                    f"expected: {expected}."
                )

    def _call_if_callable(self, param: Any) -> Any:
        return param() if callable(param) else param

    def _apply_sparse_duplicate_indices(self, grad: IndexedSlices, var: Any) -> Any:
        return self._apply_sparse(
            IndexedSlices(*summed_by_index(grad.values, grad.indices), grad.dense_shape), var
        )

    def _resource_apply_sparse_duplicate_indices(self, grad: Tensor, handle: Any, indices: Tensor) -> Any:
        values, distinct = summed_by_index(grad, indices)
        return self._resource_apply_sparse(values, handle, distinct)

    def _finish(self, update_ops: Sequence[Any], name_scope: str) -> Any:
        return ops.group(*update_ops, name=name_scope)


def _gradients_of_call(loss: Any, var_list: Any, grad_loss: TensorLike) -> list[tuple[Any, Any]]:
    """The pairs for a loss that is a function, by default for the trainable variables that it reads."""
    with GradientTape() as tape:
        tape.watch(() if var_list is None else var_list)
        value = loss()
    if var_list is None and not tape.watched_variables():
        var_list = get_collection(GraphKeys.TRAINABLE_VARIABLES)  # A tape does not see reference variables.
        return list(zip(gradients(value, var_list, grad_loss), var_list)) if var_list else []
    variables = nest.flatten(tape.watched_variables() if var_list is None else var_list)
    if executing_eagerly():
        return list(zip(tape.gradient(value, variables, grad_loss), variables))
    return list(zip(gradients(value, variables, grad_loss), variables))


def _share_of(loss: Any) -> Any:
    """This replica's part of the loss whose gradient the replicas' gradients add up to."""
    return loss * (1.0 / replica_count()) if replica_count() > 1 and loss_convention().averages else loss


def _registered(step: Any) -> Operation:
    if executing_eagerly():
        return step
    step = getattr(step, "op", step)
    if get_default_graph().building_function:
        return step
    if step not in (train_ops := get_collection_ref(GraphKeys.TRAIN_OP)):
        train_ops.append(step)
    return step


def _counted_up(global_step: Any, name: str) -> Any:
    if isinstance(global_step, ResourceVariable):
        return global_step.assign_add(1, name=name, read_value=False)
    return ops.assign_add(global_step, 1, name=name)


def var_key(var: Any) -> Hashable:
    """What TensorFlow's optimizers file a variable's slots under."""
    return (var.op.graph, var.op.name) if hasattr(var, "op") else id(var)
