"""`tf.keras.optimizers.Optimizer`: the base of optimizers that keep their settings and step in variables."""

from __future__ import annotations

import functools
import inspect
import numbers
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np

from evergraph import ops
from evergraph.autodiff import GradientTape, gradients
from evergraph.graph import (
    DType,
    IndexedSlices,
    Tensor,
    TensorLike,
    Trackable,
    VariableLike,
    apply_op,
    control_dependencies,
    dtypes,
    executing_eagerly,
    init_scope,
    is_tensor,
    name_scope,
    nest,
)
from evergraph.graph.replicas import current_stance
from evergraph.keras import initializers
from evergraph.keras.backend import session, settings
from evergraph.keras.engine.base_layer import default_layer_name
from evergraph.keras.optimizers import schedules
from evergraph.keras.optimizers.schedules import LearningRateSchedule
from evergraph.keras.utils.wrapping import in_graph_of
from evergraph.platform import logging
from evergraph.training.optimizers import refusals
from evergraph.training.optimizers.base import summed_by_index
from evergraph.training.slots import primary_name
from evergraph.variables import VariableAggregation, VariableSynchronization, VariableV2

Pairs = Sequence[tuple[Any, Any]]
# What `_prepare` works out once for all the variables of one device and dtype.
ApplyState = dict[tuple[str, DType], dict[str, Any]]


def _default_name(cls: type) -> str:
    name = default_layer_name(cls.__name__)
    earlier = settings.get_uid(name) - 1
    return f"{name}_{earlier}" if earlier else name


@functools.lru_cache(maxsize=64)
def _takes_state(method: Callable[..., object]) -> bool:
    return "apply_state" in inspect.signature(method).parameters


def clipped(optimizer: object, grad: Any) -> Any:
    """`grad` within the optimizer's `clipnorm` and `clipvalue`. The norm is that of this gradient alone."""
    if grad is not None and hasattr(optimizer, "clipnorm"):
        grad = ops.clip_by_norm(grad, optimizer.clipnorm)
    if grad is not None and hasattr(optimizer, "clipvalue"):
        grad = ops.clip_by_value(grad, -optimizer.clipvalue, optimizer.clipvalue)
    return grad


def clip_settings(optimizer: object) -> dict[str, Any]:
    return {key: getattr(optimizer, key) for key in ("clipnorm", "clipvalue") if hasattr(optimizer, key)}


def checked_keywords(kwargs: Mapping[str, object], *others: str) -> dict[str, object]:
    """The clipping settings among `kwargs`, which may have only those and `others`."""
    for key, value in kwargs.items():
        if key not in ("clipnorm", "clipvalue", *others):
            raise TypeError(f"Unexpected keyword argument passed to optimizer: {key}")
        if isinstance(value, numbers.Real) and value < 0:
            raise ValueError(f"Expected {key} >= 0, received: {value}")
    return {key: value for key, value in kwargs.items() if key not in others}


def differentiated(optimizer: object, loss: Tensor, params: Sequence[Any]) -> list[Any]:
    """The clipped gradients, of which none may be missing."""
    grads = gradients(loss, params)
    if missing := [variable for grad, variable in zip(grads, params) if grad is None]:
        raise ValueError(
            f"Variable {missing[0]} has `None` for gradient: the loss does not use it, or only through an op "
            "that has no gradient, such as argmax or round."
        )
    return [clipped(optimizer, grad) for grad in grads]


def load_state(optimizer: Any, values: Sequence[np.ndarray]) -> None:
    """Give the optimizer's weights new values. If one does not fit, none changes."""
    weights, name = optimizer.weights, type(optimizer).__name__
    if len(weights) != len(values):
        raise ValueError(
            f"You called `set_weights(weights)` on optimizer {name} with a weight list of length "
            f"{len(values)}, but the optimizer was expecting {len(weights)} weights. "
            "Its first step makes them."
        )
    for weight, value in zip(weights, values):
        if not weight.shape.is_compatible_with(np.shape(value)):
            raise ValueError(
                f"Optimizer weight shape {weight.shape} not compatible with provided weight shape "
                f"{np.shape(value)}, for {weight.name}."
            )
    session.batch_set_value(list(zip(weights, values)))


class Optimizer(Trackable):
    """A subclass names its settings with `_set_hyper`, makes its state in `_create_slots`, and updates one
    variable in `_resource_apply_dense` and `_resource_apply_sparse`. Each setting is also an attribute.
    """

    _use_locking = True

    def __init__(self, name: str | None, **kwargs: Any) -> None:
        vars(self).update(checked_keywords(kwargs, "lr", "decay"))
        self._name = name or _default_name(type(self))
        self._initial_decay = kwargs.get("decay", 0.0)
        self._hyper: dict[str, Any] = {}
        self._slots: dict[str, dict[Any, Any]] = {}
        self._own_weights: dict[str, Any] = {}
        self._weights: list[Any] = []
        self._iterations: Any = None

    # Steps

    def minimize(
        self, loss: Callable[[], Any], var_list: Any, grad_loss: TensorLike = None, name: str | None = None
    ) -> Any:
        """One step down the gradient of `loss()`. `var_list` may be a function, called after `loss`."""
        return self.apply_gradients(self._compute_gradients(loss, var_list, grad_loss), name)

    def _compute_gradients(
        self, loss: Callable[[], Any], var_list: Any, grad_loss: TensorLike = None
    ) -> Pairs:
        with GradientTape() as tape:
            tape.watch(() if callable(var_list) else var_list)
            value = loss()
        variables = nest.flatten(self._call_if_callable(var_list))
        with name_scope(f"{self._name}/gradients"):
            grads = [clipped(self, grad) for grad in tape.gradient(value, variables, grad_loss)]
        return list(zip(grads, variables))

    def get_gradients(self, loss: Tensor, params: Any) -> list[Any]:
        with in_graph_of(loss), name_scope(f"{self._name}/gradients", values=[loss]):
            return differentiated(self, loss, nest.flatten(params))

    def get_updates(self, loss: Tensor, params: Any) -> list[Any]:
        return [self.apply_gradients(zip(self.get_gradients(loss, params), nest.flatten(params)))]

    def apply_gradients(self, grads_and_vars: Iterable[tuple[Any, Any]], name: str | None = None) -> Any:
        """Update each variable whose gradient is not None, and count `iterations` up. Nothing is clipped."""
        given = list(grads_and_vars)
        pairs = [(grad, variable) for grad, variable in given if grad is not None]
        if given and not pairs:
            raise refusals.no_gradients([variable for _, variable in given], None)
        if unused := [variable.name for grad, variable in given if grad is None]:
            logging.warning("Gradients do not exist for variables %s when minimizing the loss.", unused)
        variables = [variable for _, variable in pairs]
        if tensors := [each for each in variables if isinstance(each, Tensor)]:
            raise NotImplementedError(f"Trying to update a Tensor, {tensors[0]}: only variables are trained.")
        self._assert_valid_dtypes(variables)
        with in_graph_of([getattr(grad, "values", grad) for grad, _ in pairs]), name_scope(self._name):
            with init_scope():
                _ = self.iterations
                self._create_hypers()
                self._create_slots(variables)
            state = self._prepare(variables)
            if (replica := current_stance().replica) is None:
                return self._step(None, pairs, name, state)
            # The replicas' states are equal, and the first one's serves.
            return replica.merge_call(
                lambda strategy, all_pairs: self._step(strategy, all_pairs, name, state), (pairs,)
            )

    def _step(self, strategy: Any, pairs: Pairs, name: str | None, state: ApplyState) -> Any:
        grads = (
            [grad for grad, _ in pairs]
            if strategy is None
            else strategy.extended.batch_reduce_to("SUM", pairs)
        )
        update, updates = functools.partial(self._update, state=state), []
        with name_scope(name or self._name):
            for grad, (_, variable) in zip(grads, pairs):
                with name_scope("update_" + primary_name(variable)):
                    if strategy is None:
                        updates.append(update(variable, grad))
                    else:
                        updates.append(strategy.extended.update(variable, update, (grad,), group=False))
            with control_dependencies(nest.flatten(updates)):
                count = self._iterations.assign_add(1)
        return count if executing_eagerly() else count.op

    def _update(self, variable: Any, grad: Any, state: ApplyState) -> Any:
        is_sparse = isinstance(grad, IndexedSlices)
        rule = self._resource_apply_sparse if is_sparse else self._resource_apply_dense
        extra = {"apply_state": state} if _takes_state(getattr(rule, "__func__", rule)) else {}
        if is_sparse:
            if variable.constraint is not None:
                raise RuntimeError("Cannot use a constraint function on a sparse variable.")
            return self._resource_apply_sparse_duplicate_indices(grad.values, variable, grad.indices, **extra)
        update = self._resource_apply_dense(grad, variable, **extra)
        if variable.constraint is None:
            return update
        with control_dependencies([update]):
            return variable.assign(variable.constraint(variable))

    def _with_loss_scale(self, loss_scale: Any) -> Optimizer:
        from evergraph.keras.optimizers.loss_scale import LossScaleOptimizer  # a subclass of this one

        return LossScaleOptimizer(self, loss_scale)

    def _valid_dtypes(self) -> set[DType]:
        return {dtypes.float16, dtypes.bfloat16, dtypes.float32, dtypes.float64}

    def _assert_valid_dtypes(self, tensors: Iterable[Any]) -> None:
        valid = self._valid_dtypes()
        for tensor in tensors:
            if tensor.dtype.base_dtype not in valid:
                raise ValueError(f"Invalid type {tensor.dtype!r} for {tensor.name}, expected one of {valid}.")

    # Settings

    def _set_hyper(self, name: str, value: Any) -> None:
        if isinstance(self._hyper.get(name), VariableLike) and not callable(value):
            session.set_value(self._hyper[name], value)
        else:
            self._hyper[name] = value

    def _create_hypers(self) -> None:
        for name, value in sorted(self._hyper.items()):
            if not (is_tensor(value) or callable(value)):
                self._hyper[name] = self._scalar(name, "float32", value)

    def _get_hyper(self, name: str, dtype: Any = None) -> Any:
        self._create_hypers()
        if isinstance(self._hyper[name], LearningRateSchedule):
            return self._hyper[name]
        value = self._call_if_callable(self._hyper[name])
        return value if dtype is None else ops.cast(value, dtype)

    def __getattr__(self, name: str) -> Any:
        if (setting := "learning_rate" if name == "lr" else name) in vars(self).get("_hyper", ()):
            return self._get_hyper(setting)
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def __setattr__(self, name: str, value: Any) -> None:
        name = "learning_rate" if name == "lr" else name
        if name in vars(self).get("_hyper", ()):
            self._set_hyper(name, value)
        else:
            super().__setattr__(name, value)

    def _decayed_lr(self, var_dtype: DType) -> Tensor:
        rate = self._get_hyper("learning_rate", var_dtype)
        if isinstance(rate, LearningRateSchedule):
            rate = ops.cast(rate(ops.cast(self.iterations, var_dtype)), var_dtype)
        if not self._initial_decay:
            return rate
        return rate / (1.0 + self._get_hyper("decay", var_dtype) * ops.cast(self.iterations, var_dtype))

    def _serialize_hyperparameter(self, hyperparameter_name: str) -> Any:
        if isinstance(value := self._hyper[hyperparameter_name], LearningRateSchedule):
            return schedules.serialize(value)
        return session.get_value(self._call_if_callable(value))

    def get_config(self) -> dict[str, Any]:
        return {"name": self._name} | clip_settings(self)

    @classmethod
    def from_config(cls, config: Mapping[str, Any], custom_objects: Any = None) -> Self:
        given = {"learning_rate" if key == "lr" else key: value for key, value in config.items()}
        if isinstance(given.get("learning_rate"), dict):
            given["learning_rate"] = schedules.deserialize(given["learning_rate"], custom_objects)
        return cls(**given)

    # State

    def _variable(self, name: str, shape: Any, dtype: Any, initializer: Any, **options: Any) -> Any:
        if isinstance(initializer, str) or callable(initializer):
            make = initializers.get(initializer)
            variable = VariableV2(lambda: make(shape, dtype=dtype), name=name, dtype=dtype, **options)
        else:
            variable = VariableV2(initializer, name=name, dtype=dtype, **options)
        session.track_variable(variable)
        return variable

    def add_weight(
        self,
        name: str,
        shape: Any,
        dtype: Any = None,
        initializer: Any = "zeros",
        trainable: bool | None = None,
        synchronization: VariableSynchronization = VariableSynchronization.AUTO,
        aggregation: VariableAggregation = VariableAggregation.NONE,
    ) -> Any:
        """A variable that checkpoints save with this optimizer."""
        options = {"trainable": trainable, "synchronization": synchronization, "aggregation": aggregation}
        with init_scope():
            weight = self._variable(name, shape, dtype or "float32", initializer, **options)
        self._own_weights[name] = weight
        return weight

    def _scalar(self, name: str, dtype: str, value: Any) -> Any:
        return self.add_weight(
            name, [], dtype, value, False, aggregation=VariableAggregation.ONLY_FIRST_REPLICA
        )

    @property
    def iterations(self) -> Any:
        """The count of steps. Another variable, such as the global step, can be put here before the first."""
        if self._iterations is None:
            self.iterations = self._scalar("iter", "int64", "zeros")
        return self._iterations

    @iterations.setter
    def iterations(self, variable: Any) -> None:
        if self._iterations is not None:
            raise RuntimeError(
                "Cannot set `iterations` to a new Variable after the weights have been created"
            )
        self._iterations = variable
        self._weights.append(variable)

    def add_slot(self, var: Any, slot_name: str, initializer: Any = "zeros") -> Any:
        slots = self._slots.setdefault(slot_name, {})
        if var not in slots:
            name = f"{primary_name(var)}/{slot_name}"
            slots[var] = self._variable(name, var.shape, var.dtype.base_dtype, initializer, trainable=False)
            self._weights.append(slots[var])
        return slots[var]

    def get_slot(self, var: Any, slot_name: str) -> Any:
        if (whole := getattr(var, "_distributed_container", None)) is None:
            return self._slots[slot_name][var]
        return self._slots[slot_name][whole].values[whole.values.index(var)]

    def get_slot_names(self) -> list[str]:
        return list(self._slots)

    def variables(self) -> list[Any]:
        """`iterations` and the slots, in the order of their making."""
        return self._weights

    weights = property(variables)

    def get_weights(self) -> list[Any]:
        return session.batch_get_value(self.weights)

    def set_weights(self, weights: Sequence[Any]) -> None:
        load_state(self, weights)

    def _trackable_children(self) -> Mapping[str, Any]:
        return self._own_weights | {
            name: each for name, each in self._hyper.items() if isinstance(each, VariableLike | Trackable)
        }

    def _track_trackable(self, trackable: Any, name: str, overwrite: bool = False) -> Any:
        self._own_weights[name] = trackable
        return trackable

    def _trackable_slots(self) -> Iterable[tuple[Any, str, Any]]:
        return [
            (variable, name, slots[variable]) for name, slots in self._slots.items() for variable in slots
        ]

    # What subclasses override or call

    def _create_slots(self, var_list: Sequence[Any]) -> None:
        """Call `add_slot` for what each variable needs."""

    def _prepare(self, var_list: Sequence[Any]) -> ApplyState:
        state: ApplyState = {}
        for variable in var_list:
            for device in getattr(variable, "devices", None) or [variable.device]:
                if (key := (device, variable.dtype.base_dtype)) not in state:
                    state[key] = self._fallback_apply_state(*key)
        return state

    def _fallback_apply_state(self, var_device: str, var_dtype: DType) -> dict[str, Any]:
        state: ApplyState = {(var_device, var_dtype): {}}
        self._prepare_local(var_device, var_dtype, state)
        return state[var_device, var_dtype]

    def _prepare_local(self, var_device: str, var_dtype: DType, apply_state: ApplyState) -> None:
        if "learning_rate" in self._hyper:
            apply_state[var_device, var_dtype]["lr_t"] = ops.identity(self._decayed_lr(var_dtype))

    def _resource_apply_dense(self, grad: Tensor, handle: Any, apply_state: Any = None) -> Any:
        raise NotImplementedError(f"{type(self).__name__} does not define _resource_apply_dense")

    def _resource_apply_sparse(
        self, grad: Tensor, handle: Any, indices: Tensor, apply_state: Any = None
    ) -> Any:
        raise NotImplementedError(f"{type(self).__name__} does not define _resource_apply_sparse")

    def _resource_apply_sparse_duplicate_indices(
        self, grad: Tensor, handle: Any, indices: Tensor, **kwargs: Any
    ) -> Any:
        rows, distinct = summed_by_index(grad, indices)
        return self._resource_apply_sparse(rows, handle, distinct, **kwargs)

    def _resource_scatter_add(self, x: Any, i: Tensor, v: Tensor) -> Any:
        with control_dependencies([apply_op("ResourceScatterAdd", [x.handle, i, v])]):
            return x.value()

    def _resource_scatter_update(self, x: Any, i: Tensor, v: Tensor) -> Any:
        return ops.scatter_update(x, i, v)

    def _call_if_callable(self, param: Any) -> Any:
        return param() if callable(param) else param
