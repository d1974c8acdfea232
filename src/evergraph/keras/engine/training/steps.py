"""One step of training, testing or predicting, as a function from a batch to a list of arrays.

In a graph, a step runs the tensors that the model already has. Under eager execution or a strategy, it
calls the model anew, once for each kind of batch and each replica.
"""

from __future__ import annotations

import contextlib
import functools
import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import Any, Literal

import numpy as np

from evergraph import ops
from evergraph.autodiff import GradientTape
from evergraph.distribute.values import local_results, regroup
from evergraph.eager.function import Function
from evergraph.graph import (
    DType,
    SparseTensor,
    SparseTensorValue,
    Tensor,
    TensorSpec,
    as_dims,
    convert_to_tensor,
    dtypes,
    executing_eagerly,
    is_tensor,
    name_scope,
    nest,
)
from evergraph.keras.backend import session, settings
from evergraph.keras.backend.function import function, sparse_parts
from evergraph.keras.engine.calls import Added, recording, takes_keyword
from evergraph.keras.engine.ownership import trainable_as
from evergraph.keras.engine.training.data import Batch, shape_of
from evergraph.keras.engine.training.objective import Objective, Output
from evergraph.platform import logging

Mode = Literal["train", "test", "predict"]
Step = Callable[[Batch], list[Any]]


def _single_optimizer(model: Any) -> Any:
    if hasattr(model, "_joint_optimizer"):
        return model._joint_optimizer()
    if isinstance(model.optimizer, list):
        raise ValueError("The `optimizer` in `compile` should be a single optimizer.")
    return model.optimizer


def _reported(model: Any, results: Mapping[Any, Tensor]) -> list[Tensor]:
    """In the order of `metrics_names`. A layer may also have called a metric without adding its result."""
    return [results[each] if each in results else each.result() for each in model._reported_metrics()]


class GraphLoss:
    """The loss and the metrics of a model's own output tensors."""

    def __init__(self, model: Any, objective: Objective) -> None:
        self._model, self._objective = model, objective
        self.targets = [self._target(output) for output in objective.outputs]
        self.fed_targets = [x for x, output in zip(self.targets, objective.outputs) if output.is_fed]
        self._results = objective.update_metrics(model.outputs, self.targets, None)
        self.add_loss(weighted=any(output.sample_weight_mode for output in objective.outputs))

    def _target(self, output: Output) -> Any:
        if output.target is not None:
            return output.target
        is_sparse = isinstance(self._model.outputs[output.position], SparseTensor)
        make = ops.sparse.placeholder if is_sparse else ops.placeholder
        dims = [None] * len(output.dims) if output.dims else None
        return make(output.target_dtype, dims, f"{output.name}_target")

    def add_loss(self, weighted: bool, given: Sequence[Tensor | None] = ()) -> None:
        """Weights that are not fed are 1, so the weighted loss serves for all batches once it exists."""
        model, objective = self._model, self._objective
        self.is_weighted = weighted
        self.weights = [_default_weights(x) if weighted and x.is_fed else None for x in objective.outputs]
        self.fed_weights = [each for each in self.weights if each is not None]
        self.weights = list(given) or self.weights  # an estimator's come from its input function
        self._results |= objective.update_metrics(model.outputs, self.targets, self.weights)
        self.total, means = objective.total_loss(
            model.outputs,
            self.targets,
            self.weights,
            lambda: model.get_losses_for(None) + model.get_losses_for(model.inputs),
        )
        self._results |= means

    def function(self, mode: Mode) -> Any:
        model = self._model
        inputs = [*model._feed_inputs, *self.fed_targets, *self.fed_weights]
        results = [self.total, *_reported(model, model._metric_results_for(model.inputs) | self._results)]
        with name_scope("training" if mode == "train" else "evaluation"):
            if mode == "train":
                inputs.append(settings.learning_phase())
                # A GAN freezes its discriminator after compiling it, and that one must go on training.
                with trainable_as(model._compiled_trainable_state):
                    weights = model._collected_trainable_weights
                    updates = list(_single_optimizer(model).get_updates(loss=self.total, params=weights))
                    updates += model.get_updates_for(None) + model.get_updates_for(model.inputs)
            else:
                updates = model._state_updates_for(model.inputs)
            return function(inputs, results, updates, f"{mode}_function", **model._function_kwargs)


def _default_weights(output: Output) -> Tensor:
    one = ops.constant(np.ones([1] * output.weight_rank), settings.floatx())
    return ops.placeholder_with_default(one, [None] * output.weight_rank, f"{output.name}_sample_weights")


def graph_step(model: Any, mode: Mode) -> Step:
    """It looks its function up at each step, since callbacks change and replace those."""

    def step(batch: Batch) -> list[Any]:
        if mode == "predict":
            return model._make_execution_function(mode)(batch.x)
        model._expect_weights_of(batch)
        weights = batch.sample_weights or [None] * len(model._graph_loss.fed_weights)
        phase = [True] if mode == "train" else []
        return model._make_execution_function(mode)([*batch.x, *batch.y, *weights, *phase])

    return step


# Steps that call the model


def _called(model: Any, x: list[Any], training: bool) -> tuple[list[Any], Added]:
    keywords = {"training": training} if takes_keyword(model, "training") else {}
    with recording() as added, settings.learning_phase_scope(int(training)):
        return nest.flatten(model(model._packed_inputs(x), **keywords)), added


def _replica_step(model: Any, mode: Mode, batch: Batch) -> tuple[list[Any], list[Any]]:
    """The results, and the updates that a graph must run too."""
    if mode == "predict":
        predictions, added = _called(model, batch.x, False)
        return predictions, [op for layer, op in added.updates if layer.stateful]
    objective = model._compiled_objective
    weights = batch.sample_weights or [None] * len(batch.y)
    with GradientTape() if mode == "train" else contextlib.nullcontext() as tape:
        predictions, added = _called(model, batch.x, mode == "train")
        total, results = objective.total_loss(
            predictions, batch.y, weights, lambda: added.losses + model._callable_penalties()
        )
        scaled = getattr(model.optimizer, "get_scaled_loss", lambda loss: loss)(total)
    updates = [op for layer, op in added.updates if mode == "train" or layer.stateful]
    if mode == "train":
        updates += _minimize(model, scaled, tape)
    for each in (None, weights):
        results |= objective.update_metrics(predictions, batch.y, each)
    return [total, *_reported(model, added.metrics | results)], updates


def _minimize(model: Any, loss: Tensor, tape: Any) -> list[Any]:
    optimizer, weights = _single_optimizer(model), model._unique_trainable_weights
    if not weights:
        logging.warning("The list of trainable weights is empty: the model was frozen before `compile`.")
        return []
    unscaled = getattr(optimizer, "get_unscaled_gradients", None)
    if not hasattr(optimizer, "apply_gradients") or not (model._is_eager_program or unscaled):
        return list(optimizer.get_updates(loss=loss, params=weights))
    gradients = tape.gradient(loss, weights)
    return [optimizer.apply_gradients(list(zip(unscaled(gradients) if unscaled else gradients, weights)))]


class CallingStep:
    """Builds a function for each kind of batch. Sizes that have differed between batches stay open."""

    def __init__(self, model: Any, mode: Mode) -> None:
        self._model, self._mode, self._strategy = model, mode, model._distribution_strategy
        self._devices = self._strategy.extended.worker_devices if self._strategy else ("",)
        self._functions: dict[Hashable, tuple[list[TensorSpec], Callable[[list[Any]], list[Any]]]] = {}

    def __call__(self, batch: Batch) -> list[Any]:
        model = self._model
        if batch.is_symbolic:
            values = batch.values()
            computed = iter(session.batch_get_value([each for each in values if is_tensor(each)]))
            batch = batch.replaced([next(computed) if is_tensor(each) else each for each in values])
        if self._mode == "predict":
            batch = Batch(batch.x, [], None)
        rows = math.ceil(batch.size / len(self._devices))
        cuts = [slice(index * rows, (index + 1) * rows) for index in range(len(self._devices))]
        shares = [self._typed(share) for share in (map(batch.rows, cuts) if cuts[1:] else [batch])]
        arrays = [part for share in shares for value in share.values() for part in _parts(value)]
        if model.run_eagerly:
            results = self._on_replicas(shares, *map(convert_to_tensor, arrays))[0]
        else:
            results = self._function_for(shares, arrays)(arrays)
        return [np.asarray(x)[()] if isinstance(x, Tensor) else _sparse_value(x) for x in results]

    def _typed(self, batch: Batch) -> Batch:
        model, weight_type = self._model, dtypes.as_dtype(settings.floatx())
        x = [
            _as_type(a, like.dtype, isinstance(like, SparseTensor)) for a, like in zip(batch.x, model.inputs)
        ]
        y = []
        for array, output in zip(batch.y, model._compiled_objective.outputs if batch.y else ()):
            keeps_type = model._keeps_integer_targets and getattr(array, "dtype", np.dtype("f")).kind != "f"
            y.append(_as_type(array, None if keeps_type else output.target_dtype))
        weights = batch.sample_weights and [_as_type(each, weight_type) for each in batch.sample_weights]
        return Batch(x, y, weights)

    def _function_for(
        self, shares: list[Batch], arrays: list[np.ndarray]
    ) -> Callable[[list[Any]], list[Any]]:
        weighted = tuple(each is None for each in shares[0].sample_weights or ())
        key = (weighted, *((_type_of(array), array.ndim) for array in arrays))
        specs, run = self._functions.get(key, ([], None))
        if run is None or not all(map(_fits, specs, arrays)):
            specs = [_widened(spec, array) for spec, array in zip(specs or self._declared(shares), arrays)]
            self._functions[key] = specs, (run := self._built(shares, specs))
        return run

    def _declared(self, shares: list[Batch]) -> list[TensorSpec]:
        """The model's own input shapes, and open ones for the rest."""
        specs = []
        for share in shares:
            for position, value in enumerate(share.values()):
                if isinstance(value, SparseTensorValue):
                    rank = len(value.dense_shape)
                    sizes: list[Any] = [[None, rank], [None], [rank]]
                    specs += [TensorSpec(dims, _type_of(part)) for dims, part in zip(sizes, value)]
                elif value is not None:
                    dims = as_dims(self._model.inputs[position].shape) if position < len(share.x) else None
                    is_usable = dims is not None and len(dims) == value.ndim
                    specs.append(TensorSpec(dims if is_usable else [None] * value.ndim, _type_of(value)))
        return specs

    def _built(self, shares: list[Batch], specs: list[TensorSpec]) -> Callable[[list[Any]], list[Any]]:
        if executing_eagerly():
            body = Function(lambda *x: self._on_replicas(shares, *x)[0], autograph=False, creates_once=False)
            trace = body.get_concrete_function(*specs)
            return lambda arrays: trace.run(list(map(convert_to_tensor, arrays)))
        placeholders = [ops.placeholder(spec.dtype, spec.shape) for spec in specs]
        results, updates = self._on_replicas(shares, *placeholders)
        return function(placeholders, results, updates, **self._model._function_kwargs)

    def _on_replicas(self, shares: list[Batch], *tensors: Tensor) -> tuple[list[Any], list[Any]]:
        model, strategy, remaining = self._model, self._strategy, iter(tensors)
        batches = [share.replaced([_tensor_for(x, remaining) for x in share.values()]) for share in shares]
        step = functools.partial(_replica_step, model, self._mode)
        with trainable_as(model._compiled_trainable_state):
            if strategy is None:
                return step(batches[0])
            with strategy.scope():
                outcomes: dict[int, tuple[list[Any], list[Any]]] = {}

                def replica(index: int) -> None:
                    outcomes[index] = step(batches[index])

                strategy.experimental_run_v2(replica, (regroup(self._devices, range(len(batches))),))
                results, updates = zip(*(outcomes[index] for index in range(len(batches))))
                if self._mode == "predict":
                    merged = [ops.concat(parts, 0) for parts in zip(*results)]
                else:
                    loss = strategy.reduce("SUM", regroup(self._devices, [each[0] for each in results]))
                    merged = [loss, *results[0][1:]]
                return merged, [op for each in nest.flatten(updates) for op in local_results(each)]


def _type_of(array: np.ndarray) -> DType:
    return dtypes.string if array.dtype.kind in "OSU" else dtypes.as_dtype(array.dtype)


def _as_type(array: Any, dtype: DType | None, is_sparse: bool = False) -> Any:
    if hasattr(array, "tocoo"):
        array = SparseTensorValue(*sparse_parts(array)) if is_sparse else array.toarray()
    if isinstance(array, SparseTensorValue):
        indices, shape = (np.asarray(part, np.int64) for part in (array.indices, array.dense_shape))
        return SparseTensorValue(indices, _as_type(array.values, dtype), shape)
    return None if array is None else np.asarray(array, dtype.numpy if dtype else None)


def _parts(value: Any) -> Sequence[np.ndarray]:
    return value if isinstance(value, SparseTensorValue) else () if value is None else (value,)


def _tensor_for(value: Any, tensors: Iterator[Tensor]) -> Any:
    if isinstance(value, SparseTensorValue):
        return SparseTensor(next(tensors), next(tensors), next(tensors))
    return None if value is None else next(tensors)


def _sparse_value(result: Any) -> Any:
    if isinstance(result, SparseTensor):
        return SparseTensorValue(*map(np.asarray, result._components()))
    return result


def _fits(spec: TensorSpec, array: np.ndarray) -> bool:
    return all(size is None or size == found for size, found in zip(as_dims(spec.shape) or (), array.shape))


def _widened(spec: TensorSpec, array: np.ndarray) -> TensorSpec:
    sizes: Sequence[int | None] = as_dims(spec.shape) or ()
    return TensorSpec(
        [size if size == found else None for size, found in zip(sizes, shape_of(array))], spec.dtype
    )
