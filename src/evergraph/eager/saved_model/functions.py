"""What a loaded SavedModel is made of: objects, and functions that add its stored ops to a graph."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any

from evergraph.eager.concrete import ConcreteFunction, fitted, flat, repacked
from evergraph.graph import (
    FunctionGraph,
    Operation,
    Tensor,
    TensorShape,
    executing_eagerly,
    get_default_graph,
    nest,
)
from evergraph.graph.recording import report_read
from evergraph.graph.saveables import AutoTrackable
from evergraph.graph.specs import TensorSpec
from evergraph.ops import group
from evergraph.ops.control_flow.ordering import after, current_order
from evergraph.variables import ResourceVariable

# The positional and the keyword arguments of a call.
Arguments = tuple[Sequence[Any], dict[str, Any]]


class LoadedObject(AutoTrackable):
    """It has the saved object's attributes, and can be called if that one's `__call__` was saved."""

    variables: list[ResourceVariable]

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if "__call__" not in vars(self):
            raise TypeError("This object was saved without a __call__. Call one of the model's `signatures`.")
        return vars(self)["__call__"](*args, **kwargs)


class StoredTrace:
    """One stored graph as a function of tensors. Its ops are imported at its first call, not before."""

    def __init__(
        self,
        name: str,
        build: Callable[[list[Tensor]], tuple[list[Tensor], list[Operation]]],
        captures: Callable[[], list[Tensor]],
        arguments: Arguments,
        results: Any,
        variables: Sequence[ResourceVariable],
    ) -> None:
        """`build` takes a tensor for each spec in `arguments`, and then those from `captures`. It returns one
        for each spec in `results`, and the ops that must run besides.
        """
        self.name, self._build, self._captures, self.variables = name, build, captures, tuple(variables)
        self.structured_input_signature, self.structured_outputs = arguments, results
        self.trainable_variables = tuple(variable for variable in variables if variable.trainable)
        self._specs = [leaf for leaf in flat(arguments) if isinstance(leaf, TensorSpec)]

    @property
    def output_shapes(self) -> Any:
        return nest.map_structure(lambda x: getattr(x, "shape", TensorShape(None)), self.structured_outputs)

    @property
    def output_dtypes(self) -> Any:
        return nest.map_structure(lambda x: getattr(x, "dtype", None), self.structured_outputs)

    @property
    def graph(self) -> FunctionGraph:
        return self._traced.graph

    @property
    def inputs(self) -> list[Tensor]:
        return self._traced.inputs

    @property
    def outputs(self) -> list[Tensor]:
        return self._traced.outputs

    def _add_ops(self, *tensors: Tensor) -> Any:
        for variable in self.variables:
            report_read(variable)
        graph, order = get_default_graph(), current_order()
        inputs = [graph.adopt(x) if order is None else after(order, x) for x in (*tensors, *self._captures())]
        # The stored ops have their own order, so the call as a whole takes its place in a function's.
        with graph.surroundings.changed(program_order=None):
            results, effects = self._build(inputs)
            done = group(*results, *effects, *filter(None, [order and order.last]))
        if order is not None:
            order.last = done
        elif not results:
            return done
        remaining, leaves = iter(results), flat(self.structured_outputs)
        return repacked(
            self.structured_outputs, [next(remaining) if isinstance(x, TensorSpec) else None for x in leaves]
        )

    @functools.cached_property
    def _traced(self) -> ConcreteFunction:
        return ConcreteFunction(self._add_ops, (self._specs, {}), self._specs, FunctionGraph("loaded"))

    def run(self, values: Sequence[object]) -> Any:
        tensors = fitted(values, self._specs)
        return self._traced.run(tensors) if executing_eagerly() else self._add_ops(*tensors)

    def __call__(self, *args: object, **kwargs: object) -> Any:
        """Run on one tensor for each input, by position or by its name."""
        names = [spec.name for spec in self._specs]
        if len(args) > len(names) or kwargs.keys() != set(names[len(args) :]):
            raise TypeError(
                f"Expected the arguments {names} for {self.name}, got {len(args)} and {[*kwargs]}."
            )
        return self.run([*args, *(kwargs[name] for name in names[len(args) :] if name)])


class StoredFunction:
    """A `tf.function` without its Python code: a call must fit one of the traces that were saved."""

    def __init__(
        self, signature: Callable[[], inspect.Signature], traces: Sequence[Callable[[], StoredTrace]]
    ) -> None:
        self._signature, self._traces = functools.cache(signature), traces

    @property
    def concrete_functions(self) -> list[StoredTrace]:
        return [trace() for trace in self._traces]

    def _by_name(self, args: Sequence[Any], kwargs: dict[str, Any]) -> dict[str, Any]:
        bound = self._signature().bind(*args, **kwargs)
        bound.apply_defaults()
        return dict(bound.arguments)

    def _tensors_for(self, trace: StoredTrace, given: dict[str, Any]) -> list[Tensor] | None:
        stored = self._by_name(*trace.structured_input_signature)
        found = {}
        try:
            for wanted, value in zip(
                nest.flatten(stored), nest.flatten_up_to(stored, given, check_types=False)
            ):
                if isinstance(wanted, TensorSpec):
                    (found[id(wanted)],) = fitted([value], [wanted])
                elif not isinstance(value, str | int | float | None) or value != wanted:
                    return None
        except (TypeError, ValueError):
            return None
        return [found[id(leaf)] for leaf in flat(trace.structured_input_signature) if id(leaf) in found]

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        given = self._by_name(args, kwargs)
        for trace in self.concrete_functions:
            if (tensors := self._tensors_for(trace, given)) is not None:
                return trace.run(tensors)
        options = "".join(f"\n  {trace.structured_input_signature}" for trace in self.concrete_functions)
        raise ValueError(
            f"Could not find matching function to call loaded from the SavedModel. Got {given}, and it was "
            f"saved for these arguments:{options}"
        )
