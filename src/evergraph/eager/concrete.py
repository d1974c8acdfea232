"""A function that has been traced for one kind of arguments."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Sequence
from typing import Any

from evergraph.eager.execution import EAGER
from evergraph.eager.plans import EagerPlan
from evergraph.eager.replay import Replay
from evergraph.graph import (
    FunctionGraph,
    Operation,
    Tensor,
    convert_to_tensor,
    get_default_graph,
    nest,
)
from evergraph.graph.recording import listening, report_read, variables_read
from evergraph.graph.shapes import TensorShape
from evergraph.graph.specs import TensorSpec
from evergraph.ops.control_flow.ordering import after, current_order, in_program_order
from evergraph.ops.core.context import Store
from evergraph.variables import variable_creator_scope
from evergraph.variables.store import EagerVariableStore


def flat(structure: Any) -> list[Any]:
    return nest.flatten(structure, expand_composites=True)


def repacked(structure: Any, leaves: Sequence[Any]) -> Any:
    return nest.pack_sequence_as(structure, leaves, expand_composites=True)


def as_tensors(result: Any) -> Any:
    """What a traced function returned, with a tensor for each value and None for each op."""
    leaves = flat(result)
    try:
        return repacked(
            result, [None if isinstance(x, Operation | None) else convert_to_tensor(x) for x in leaves]
        )
    except TypeError as error:
        raise TypeError(
            f"Python functions must return zero or more Tensors, but one gave {result!r}: {error}"
        ) from None


class ConcreteFunction:
    """The graph of one call. `leaves` fill `arguments`, with an input for each `TensorSpec` among them.

    If it `prunes`, a call runs only what its results need, as a session does.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        arguments: Any,
        leaves: list[Any],
        graph: FunctionGraph,
        prunes: bool = False,
    ) -> None:
        self.name, self.graph = graph.name, graph
        self._specs = [leaf for leaf in leaves if isinstance(leaf, TensorSpec)]
        with graph.as_default(), variables_read() as read, contextlib.ExitStack() as blocks:
            order = None if prunes else blocks.enter_context(in_program_order())
            leaves = [self._input_for(x) if isinstance(x, TensorSpec) else x for x in leaves]
            args, kwargs = repacked(arguments, leaves)
            result = function(*args, **kwargs)
            self.structured_outputs = as_tensors(result)
            graph.outputs = [graph.adopt(x) for x in flat(self.structured_outputs) if x is not None]
        wanted = flat(result) if order is None else [order.last]
        graph.effects = [op for op in wanted if isinstance(op, Operation)]
        graph.variables = tuple(read)
        self.inputs, self.outputs = [*graph.inputs, *graph.captures.values()], graph.outputs
        self.captured_inputs = list(graph.captures)
        self._planned: tuple[int, EagerPlan] | None = None

    def _input_for(self, spec: TensorSpec) -> Tensor:
        tensor = self.graph.add_input(spec.dtype, None)
        tensor.set_shape(spec.shape)
        return tensor

    @property
    def output_shapes(self) -> Any:
        return nest.map_structure(lambda x: getattr(x, "shape", TensorShape(None)), self.structured_outputs)

    @property
    def output_dtypes(self) -> Any:
        return nest.map_structure(lambda x: getattr(x, "dtype", None), self.structured_outputs)

    @property
    def _plan(self) -> EagerPlan:
        """Made anew after `tf.set_random_seed`, which restarts a function's random streams too."""
        if self._planned is None or self._planned[0] != EAGER.times_seeded:
            self._planned = (
                EAGER.times_seeded,
                EagerPlan(Store(), self.outputs, self.graph.effects, self.inputs),
            )
        return self._planned[1]

    @functools.cached_property
    def _replay(self) -> Replay:
        return Replay(self.outputs, self.graph.effects)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Run on one tensor for each input. A keyword names an input's `TensorSpec`."""
        specs = self._specs
        given = [*args, *(kwargs.pop(spec.name) for spec in specs[len(args) :] if spec.name in kwargs)]
        if kwargs or len(given) != len(specs):
            raise TypeError(
                f"Expected the arguments {specs} for {self.name}, got {len(given)} and {list(kwargs)}."
            )
        return self.run(fitted(given, specs))

    def run(self, tensors: Sequence[Tensor]) -> Any:
        for variable in self.graph.variables:
            report_read(variable)
        graph, given = get_default_graph(), [*tensors, *self.captured_inputs]
        graph.deferred_restores.before_using(given)
        if graph is EAGER and not any(recorder.is_watching(given) for recorder in listening.recorders):
            results: list[Any] = self._plan.run([*map(EAGER.adopt, given)])
        elif graph is EAGER or current_order():
            results = self._replay(graph, dict(zip(self.inputs, given)))
        else:
            with in_program_order() as order:
                results = [after(order, x) for x in self._replay(graph, dict(zip(self.inputs, given)))]
        remaining = iter(results)
        leaves = [None if x is None else next(remaining) for x in flat(self.structured_outputs)]
        return repacked(self.structured_outputs, leaves)


def fitted(values: Sequence[Any], specs: Sequence[TensorSpec]) -> list[Tensor]:
    """`values` as tensors, each of which must fit its spec."""
    tensors = [convert_to_tensor(value, preferred_dtype=spec.dtype) for value, spec in zip(values, specs)]
    if not all(spec.is_compatible_with(tensor) for spec, tensor in zip(specs, tensors)):
        found = [TensorSpec(tensor.shape, tensor.dtype) for tensor in tensors]
        raise ValueError(f"Python inputs incompatible with input_signature: {found} for {list(specs)}.")
    return tensors


def with_known_initial_value(make: Callable[..., Any], known: Sequence[Tensor], **keywords: Any) -> Any:
    """A creator that computes an initial value which the trace built, from its `known` inputs."""
    value = keywords["initial_value"]
    if isinstance(value, Tensor) and isinstance(graph := value.owning_graph, FunctionGraph):
        fed = {inner: outer for outer, inner in graph.captures.items()} | dict(zip(graph.inputs, known))
        with graph.outer.as_default():
            (keywords["initial_value"],) = Replay([value], [])(graph.outer, fed)
    if "use_resource" in keywords:
        keywords["use_resource"] = True
    return make(**keywords)


def wrap_function(
    fn: Callable[..., Any], signature: Sequence[Any], name: str | None = None
) -> ConcreteFunction:
    """Trace graph-building code once, with variables and collections of its own.

    Ops that it neither returns nor needs for a result never run.
    """
    graph = FunctionGraph(name or getattr(fn, "__name__", "wrapped"))
    graph._collections = {}

    def create(make: Callable[..., Any], **keywords: Any) -> Any:
        variable = with_known_initial_value(make, (), **keywords)
        keys = keywords.get("collections") or ["variables"]
        graph.add_to_collections([*keys, "trainable_variables"] if variable.trainable else keys, variable)
        return variable

    with variable_creator_scope(create), EagerVariableStore().as_default():
        return ConcreteFunction(fn, (signature, {}), flat(signature), graph, prunes=True)
