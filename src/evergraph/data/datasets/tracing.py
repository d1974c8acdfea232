"""Turning the Python functions that transformations take into graphs."""

from __future__ import annotations

import itertools
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from evergraph import errors
from evergraph.data.datasets import elements
from evergraph.data.datasets.elements import Nest
from evergraph.graph import FunctionGraph, Operation, Tensor, TypeSpec, as_dims, dtypes
from evergraph.ops.control_flow.autograph import converted
from evergraph.ops.control_flow.contexts import WhileContext
from evergraph.ops.core import Effect
from evergraph.ops.core.definition import effects_of

_MUST_RUN = Effect.WRITES | Effect.WAITS | Effect.CALLS | Effect.PRINTS | Effect.CHECKS
_numbers = itertools.count()


@dataclass
class Traced:
    graph: FunctionGraph
    output_spec: Nest

    @property
    def captured(self) -> list[Tensor]:
        return list(self.graph.captures)

    def returns(self, spec: TypeSpec) -> bool:
        return isinstance(self.output_spec, TypeSpec) and spec.is_compatible_with(self.output_spec)


def function_name(*words: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "_", "_".join((*words, str(next(_numbers)))))


def trace(function: Callable[..., Any], input_spec: Nest, caller: str, by_row: bool = False) -> Traced:
    """Call `function` on a stand-in for an element. A plain tuple is passed as several arguments."""
    try:
        return _trace(function, input_spec, caller, by_row)
    except errors.OperatorNotAllowedInGraphError:
        pass
    return _trace(converted(function), input_spec, caller, by_row)


def _trace(function: Callable[..., Any], input_spec: Nest, caller: str, by_row: bool) -> Traced:
    graph = FunctionGraph(function_name(caller, getattr(function, "__name__", "function")))
    with graph.as_default(), graph.collections_of_a_function():
        inputs = [
            graph.add_input(spec.dtype, as_dims(spec.shape)) for spec in elements.encoded_specs(input_spec)
        ]
        element = elements.decode(input_spec, inputs)
        result = function(*element) if type(element) is tuple else function(element)
        try:
            result = elements.normalized(tuple(result) if isinstance(result, list) else result)
        except (TypeError, ValueError) as error:
            raise TypeError(
                f"Unsupported return value from function passed to {caller}(): {result}."
            ) from error
        graph.outputs = [graph.adopt(tensor) for tensor in elements.encode(result, by_row)]
    keep_effects(graph)
    _warn_of_graph_seed(graph, caller)
    return Traced(graph, elements.specs_of(result))


def _warn_of_graph_seed(graph: FunctionGraph, caller: str) -> None:
    if graph.seed and graph.seed == graph.outer.seed and (origin := graph.seed_used_at):
        # Programs filter TensorFlow's warning by its first words.
        message = (
            f"Seed {graph.seed} from outer graph reaches a random op in the function of {caller}(), so each "
            "new iterator repeats its numbers. If that is meant, give the op a seed= of its own."
        )
        warnings.warn_explicit(message, UserWarning, origin.file, origin.line)


def _in_loop(op: Operation) -> bool:
    context = op.control_flow_context
    while context is not None and not isinstance(context, WhileContext):
        context = context.outer
    return context is not None


def keep_effects(graph: FunctionGraph) -> None:
    """Make a function's stateful ops run though nothing uses them, and in order for each resource."""
    latest: dict[Tensor, Operation] = {}
    for op in graph.get_operations():
        effects = effects_of(op.type)
        if op.op_def and op.op_def.is_stateful and effects & (_MUST_RUN | Effect.READS):
            if effects & _MUST_RUN and not _in_loop(op):
                graph.effects.append(op)
            for tensor in op.inputs if op.control_flow_context is None else ():
                if tensor.dtype is dtypes.resource and tensor.op.captured is not None:
                    op.add_control_inputs([latest[tensor]] if tensor in latest else [])
                    latest[tensor] = op


def trace_fold(
    function: Callable[..., Any], state_spec: Nest, element_spec: Nest, caller: str, also_emits: bool = False
) -> tuple[Traced, Nest]:
    """Trace `function(state, element)` with ever looser shapes for the state, until they hold.

    Returns the function and the state's spec. With `also_emits`, it gives a pair of the state and an output.
    """
    while True:
        traced = trace(function, (state_spec, element_spec), caller)
        new_spec = traced.output_spec
        if also_emits:
            if not (isinstance(new_spec, tuple) and len(new_spec) == 2):
                raise TypeError(
                    "The scan function must return a pair comprising the new state and the output value."
                )
            new_spec = new_spec[0]
        old, new = elements.flatten(state_spec), elements.flatten(new_spec)
        if len(old) != len(new) and caller == "Dataset.reduce":
            raise errors.InvalidArgumentError.of(
                f"The function of {caller}() gives {len(new)} components for a state of {len(old)}."
            )
        try:
            loosened = [
                before.most_specific_compatible_type(after) for before, after in zip(old, new, strict=True)
            ]
        except ValueError:
            raise TypeError(
                f"The element types for the new state must match the initial state. Expected {state_spec}; "
                f"got {new_spec}."
            ) from None
        if loosened == old:
            return traced, state_spec
        state_spec = elements.pack_sequence_as(state_spec, loosened)
