"""`keras.backend.function`: a part of the graph as a Python function from arrays to arrays."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from evergraph import ops
from evergraph.eager.execution import EAGER
from evergraph.eager.plans import EagerPlan
from evergraph.eager.tensor import EagerTensor
from evergraph.graph import (
    FunctionGraph,
    Operation,
    Tensor,
    VariableLike,
    control_dependencies,
    convert_to_tensor,
    is_tensor,
    nest,
)
from evergraph.graph.composites import CompositeTensor
from evergraph.graph.scopes import graph_outside_functions
from evergraph.graph.walks import ancestors
from evergraph.keras.backend.session import get_session
from evergraph.keras.backend.tensors import sparse_parts
from evergraph.keras.engine.node import symbolic_graph
from evergraph.ops.core.context import Store
from evergraph.ops.core.values import Form
from evergraph.runtime import feeding, fetching
from evergraph.session import Session

if TYPE_CHECKING:
    from tensorboard.compat.proto.config_pb2 import RunMetadata, RunOptions

Update = Operation | Tensor | VariableLike | tuple[Any, Any] | None
Feeds = dict[Tensor, Any]
_PLAIN_VALUES = (np.ndarray, int, bool, float, type(None))


def _components(structure: Any) -> list[Any]:
    return nest.flatten(structure, expand_composites=True)


class _ExecutionFunction:
    """Takes nested values apart for `_run`, and gives its results the structure of the outputs."""

    def __init__(self, inputs: Any, outputs: Any, updates: Sequence[Update] | None, name: str | None) -> None:
        if not isinstance(updates or (), list | tuple):
            raise TypeError("`updates` in a Keras backend function should be a list or tuple.")
        self.name = name
        self._input_structure, self._output_structure = inputs, outputs
        self._whole_inputs, self.inputs = nest.flatten(inputs), _components(inputs)
        self.outputs = [ops.identity(x) if isinstance(x, VariableLike) else x for x in _components(outputs)]
        with control_dependencies(self.outputs[:1]):
            writes = [ops.assign(*each) if isinstance(each, tuple) else each for each in updates or ()]
            self.updates_op = ops.group(*(each for each in writes if each is not None))
        self._is_flat = type(outputs) is list and all(isinstance(x, Tensor) for x in outputs)

    def __call__(self, inputs: Any) -> Any:
        """Run on a value for each input. An input whose value is None, or left off the end, is not fed."""
        feeds: Feeds = {}
        for tensor, value in zip(self._whole_inputs, self._one_for_each_input(inputs)):
            if value is None:
                continue
            if isinstance(tensor, CompositeTensor):
                parts = sparse_parts(value) if hasattr(value, "tocoo") else _components(value)
                feeds.update(zip(_components(tensor), parts, strict=True))
            elif not isinstance(tensor, int):  # as the learning phase is, once it has been set
                feeds[tensor] = value.toarray() if hasattr(value, "tocoo") else value
        results = self._run(feeds)
        return results if self._is_flat else self._structured(results)

    def _one_for_each_input(self, values: Any) -> Sequence[Any]:
        """The values need not be nested as the inputs are. If they are, each may be a nested list."""
        if type(values) is list and all(type(x) in _PLAIN_VALUES for x in values):
            return values
        if nest.is_nested(self._input_structure):
            with contextlib.suppress(TypeError, ValueError):
                return nest.flatten_up_to(self._input_structure, values, check_types=False)
        elif isinstance(self._input_structure, CompositeTensor) and not isinstance(values, list):
            return [values]
        return nest.flatten(values)

    def _structured(self, results: list[Any]) -> Any:
        remaining = iter(results)
        if not any(isinstance(x, CompositeTensor) for x in nest.flatten(self._output_structure)):
            return nest.pack_sequence_as(self._output_structure, results)
        return nest.map_structure(
            lambda x: fetching.rebuild(x, remaining) if isinstance(x, CompositeTensor) else next(remaining),
            self._output_structure,
        )

    def _run(self, feeds: Feeds) -> list[Any]:
        raise NotImplementedError


class GraphExecutionFunction(_ExecutionFunction):
    """Runs in Keras's session.

    Each call also feeds `feed_dict` and computes `fetches`, whose values go to the `fetch_callbacks`.
    All three may be changed between calls.
    """

    def __init__(
        self,
        inputs: Any,
        outputs: Any,
        updates: Sequence[Update] | None = None,
        name: str | None = None,
        **session_kwargs: Any,
    ) -> None:
        if unknown := sorted(session_kwargs.keys() - {"feed_dict", "fetches", "options", "run_metadata"}):
            raise ValueError(f'Invalid argument "{unknown[0]}" passed to K.function with TensorFlow backend')
        super().__init__(inputs, outputs, updates, name)
        self.feed_dict: Mapping[Tensor, Any] | None = session_kwargs.get("feed_dict")
        fetches = session_kwargs.get("fetches", [])
        self.fetches = [ops.identity(x) for x in (fetches if isinstance(fetches, list) else [fetches])]
        self.fetch_callbacks: dict[Tensor, Callable[[Any], object]] = {}
        self.run_options: RunOptions | None = session_kwargs.get("options")
        self.run_metadata: RunMetadata | None = session_kwargs.get("run_metadata")
        self.session_kwargs: dict[str, Any] = {}

    def _run(self, feeds: Feeds) -> list[Any]:
        session = get_session([self.updates_op])
        if self.feed_dict:
            feeds.update(self.feed_dict)
        for value in feeds.values():
            if isinstance(value, Tensor | VariableLike):
                feeds = _with_tensors_computed(session, feeds)
                break
        fetches = [*self.outputs, *self.fetches, self.updates_op]
        results = session.run(fetches, feeds, self.run_options, self.run_metadata)
        count = len(self.outputs)
        for fetch, value in zip(self.fetches, results[count:]):
            if fetch in self.fetch_callbacks:
                self.fetch_callbacks[fetch](value)
        return results[:count]


def _with_tensors_computed(session: Session, feeds: Feeds) -> Feeds:
    """`feeds` with an array in place of each tensor, from one run.

    The other outputs of their ops are fed too, so that the function takes no second element from an iterator.
    """
    arrays = {key: value for key, value in feeds.items() if not is_tensor(value)}
    sources = {key: value for key, value in feeds.items() if is_tensor(value) and value is not key}
    siblings = [
        output
        for source in sources.values()
        if isinstance(source, Tensor) and len(source.op.outputs) > 1
        for output in source.op.outputs
        if output.dtype.is_numpy_compatible and session.graph.is_feedable(output)
    ]
    values = session.run([*siblings, *sources.values()], arrays)
    return dict(zip([*siblings, *sources], values)) | arrays


class EagerExecutionFunction(_ExecutionFunction):
    """Runs a part of the side graph that holds Keras's placeholders while executing eagerly."""

    def __init__(
        self, inputs: Any, outputs: Any, updates: Sequence[Update] | None = None, name: str | None = None
    ) -> None:
        graph = symbolic_graph()
        with graph.as_default():
            super().__init__(inputs, outputs, updates, name)
            self.outputs = [graph.adopt(convert_to_tensor(x)) for x in self.outputs]
        needed = ancestors([self.updates_op, *self.outputs])
        captures = graph.captures if isinstance(graph, FunctionGraph) else {}
        outer = {inner.op: tensor for tensor, inner in captures.items()}
        self._captured = {op.outputs[0]: EAGER.adopt(outer[op]) for op in needed if op in outer}
        self._plans: dict[tuple[Tensor, ...], EagerPlan] = {}
        self._store, self._times_seeded = Store(), EAGER.times_seeded

    def _plan(self, fed: tuple[Tensor, ...]) -> EagerPlan:
        if self._times_seeded != EAGER.times_seeded:  # which restarts the random streams
            self._plans, self._store, self._times_seeded = {}, Store(), EAGER.times_seeded
        if fed not in self._plans:
            self._plans[fed] = EagerPlan(
                self._store, self.outputs, [self.updates_op], [*fed, *self._captured]
            )
        return self._plans[fed]

    def _run(self, feeds: Feeds) -> list[Any]:
        EAGER.deferred_restores.before_using(self._captured.values())
        plan = self._plan(tuple(feeds))
        given = [EagerTensor(feeding.fed_array(x, value), Form.ARRAY, x.dtype) for x, value in feeds.items()]
        return plan.fetch([*given, *self._captured.values()])


def function(
    inputs: Any, outputs: Any, updates: Sequence[Update] | None = None, name: str | None = None, **kwargs: Any
) -> GraphExecutionFunction | EagerExecutionFunction:
    """A function from values for `inputs` to those of `outputs`, which also runs the `updates`.

    An update is an op or a pair of a variable and its next value. In a graph, `kwargs` may be those of
    `Session.run`.
    """
    if not graph_outside_functions().executes_eagerly:
        return GraphExecutionFunction(inputs, outputs, updates, name, **kwargs)
    if kwargs:
        raise ValueError(
            f"Session keyword arguments are not supported during eager execution: {sorted(kwargs)}"
        )
    return EagerExecutionFunction(inputs, outputs, updates, name)
