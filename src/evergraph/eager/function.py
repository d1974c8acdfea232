"""`tf.function` and its older spellings: Python functions that are traced once for each kind of call."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np

from evergraph import ops
from evergraph.eager.concrete import (
    ConcreteFunction,
    as_tensors,
    fitted,
    flat,
    repacked,
    with_known_initial_value,
)
from evergraph.eager.inlining import call_inline, seen_as
from evergraph.graph import (
    FunctionGraph,
    Tensor,
    convert_to_tensor,
    executing_eagerly,
    get_default_graph,
    name_scope,
    nest,
)
from evergraph.graph.specs import TensorSpec
from evergraph.ops.control_flow.autograph import converted
from evergraph.ops.control_flow.ordering import after, current_order, in_program_order
from evergraph.variables import variable_creator_scope

Arguments = tuple[tuple[Any, ...], dict[str, Any]]


def _key_of(leaf: Any) -> Hashable:
    return (type(leaf), leaf) if isinstance(leaf, Hashable) else _Identity(leaf)


def _specs(arguments: Arguments) -> list[Any]:
    return [TensorSpec(x.shape, x.dtype) if isinstance(x, Tensor) else x for x in flat(arguments)]


def _containers(value: Any) -> Hashable:
    """The types of a nest's containers. A function may treat a list otherwise than a tuple."""
    if isinstance(value, dict):
        return type(value), frozenset((key, _containers(item)) for key, item in value.items())
    return (type(value), *map(_containers, value)) if isinstance(value, list | tuple) else None


def _kind_of(arguments: Arguments) -> Hashable:
    return (_containers(arguments), *nest.yield_flat_paths(arguments), *map(_key_of, _specs(arguments)))


class _Identity:
    """Stands for an unhashable argument, and keeps it alive so that its id is not used again."""

    def __init__(self, item: Any) -> None:
        self._item = item

    def __hash__(self) -> int:
        return id(self._item)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Identity) and other._item is self._item


class Function:
    """Eagerly, a call runs a trace that is kept by the tensors' types and the other arguments' values.

    While a graph is being built, the function adds its ops to that graph. Either way its stateful ops run
    in the order of its code.
    """

    runs_eagerly = False  # for all functions at once

    def __init__(
        self,
        python_function: Callable[..., Any],
        input_signature: Sequence[Any] | None = None,
        autograph: bool = True,
        creates_once: bool = True,
    ) -> None:
        if input_signature is not None and not (
            isinstance(input_signature, list | tuple)
            and all(isinstance(spec, TensorSpec) for spec in nest.flatten(input_signature))
        ):
            raise TypeError(f"Invalid input_signature {input_signature!r}: it must be a list of TensorSpecs.")
        functools.update_wrapper(self, python_function, updated=())
        self.python_function = python_function
        self.input_signature = None if input_signature is None else tuple(input_signature)
        self._name = getattr(python_function, "__name__", "function").strip("<>_") or "function"
        self._autograph, self._creates_once = autograph, creates_once
        self._signature = inspect.signature(python_function)
        self._traces: dict[Hashable, ConcreteFunction] = {}
        self._was_called = self._made_variables = False

    def __get__(self, instance: Any, owner: type | None = None) -> Function:
        """As a method, it has traces and a first call for each object."""
        if instance is None:
            return self
        bound = vars(instance).setdefault("_self_functions", {})
        if self not in bound:
            method = self.python_function.__get__(instance, owner)
            bound[self] = Function(method, self.input_signature, self._autograph, self._creates_once)
        return bound[self]

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if Function.runs_eagerly and executing_eagerly():
            return self.python_function(*args, **kwargs)
        arguments = self._normalized(args, kwargs)
        if not executing_eagerly():
            return self._inline(arguments)
        tensors = [leaf for leaf in flat(arguments) if isinstance(leaf, Tensor)]
        return self._trace_for(arguments, tensors).run(tensors)

    def get_concrete_function(self, *args: Any, **kwargs: Any) -> ConcreteFunction:
        """The trace for these arguments, among which a `TensorSpec` stands for a tensor."""
        if self.input_signature is not None:
            args, kwargs = self.input_signature, {}
        bound = self._signature.bind(*args, **kwargs)
        for name, value in bound.arguments.items():
            if isinstance(value, TensorSpec) and value.name is None:
                bound.arguments[name] = TensorSpec.from_spec(value, name)
        return self._trace_for(self._normalized(bound.args, bound.kwargs), ())

    def _normalized(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Arguments:
        bound = self._signature.bind(*args, **kwargs)
        bound.apply_defaults()
        args, kwargs, specs = bound.args, bound.kwargs, self.input_signature
        if specs is not None and not any(isinstance(leaf, TensorSpec) for leaf in flat(args)):
            values = nest.flatten_up_to(specs, args[: len(specs)], check_types=False)
            args = (*nest.pack_sequence_as(specs, fitted(values, nest.flatten(specs))), *args[len(specs) :])
        leaves = [convert_to_tensor(x) if isinstance(x, np.ndarray) else x for x in flat((args, kwargs))]
        return repacked((args, kwargs), leaves)

    def _as_declared(self, arguments: Arguments) -> Arguments:
        (args, kwargs), specs = arguments, self.input_signature or ()
        return (*specs, *args[len(specs) :]), kwargs

    def _trace_for(self, arguments: Arguments, tensors: Sequence[Tensor]) -> ConcreteFunction:
        if tensors:
            arguments = self._as_declared(arguments)
        leaves, key = _specs(arguments), _kind_of(arguments)
        if key not in self._traces:

            def body(*args: Any, **kwargs: Any) -> Any:
                with get_default_graph().collections_of_a_function():
                    return self._call(tensors, *args, **kwargs)

            self._made_variables = False
            trace = ConcreteFunction(body, arguments, leaves, FunctionGraph(self._name))
            if self._made_variables and self._creates_once:
                # Code that runs only until its variables exist must not run in every call.
                trace = ConcreteFunction(body, arguments, leaves, FunctionGraph(self._name))
            self._traces[key] = trace
        return self._traces[key]

    def _inline(self, arguments: Arguments) -> Any:
        key = (self, _kind_of(self._as_declared(arguments)))

        def call() -> Any:
            (args, kwargs), specs = arguments, self.input_signature or ()
            with seen_as(specs, args[: len(specs)]) as declared:
                args = (*declared, *args[len(specs) :])
                return as_tensors(call_inline(key, self._name, lambda: self._call((), *args, **kwargs)))

        if current_order() is not None:
            return call()
        self._made_variables = False
        with name_scope(self._name), in_program_order() as order:
            result = call()
            if not (self._made_variables and self._creates_once):
                if result is None:
                    return ops.group(*filter(None, [order.last]))
                return repacked(result, [None if x is None else after(order, x) for x in flat(result)])
        return self._inline(arguments)  # without the code that runs only until the variables exist

    def _call(self, known: Sequence[Tensor], /, *args: Any, **kwargs: Any) -> Any:
        def create(make: Callable[..., Any], **keywords: Any) -> Any:
            if self._was_called and self._creates_once:
                raise ValueError(
                    "tf.function-decorated function tried to create variables on non-first call. "
                    f"Make {self._name} keep its variables, and create them only if it has none yet."
                )
            self._made_variables = True
            return with_known_initial_value(make, known, **keywords)

        with variable_creator_scope(create):
            result = (converted(self.python_function) if self._autograph else self.python_function)(
                *args, **kwargs
            )
        self._was_called = True
        return result


def run_functions_eagerly(run_eagerly: bool) -> None:
    """With True, an eager call of a `tf.function` runs its Python code, where a debugger can follow."""
    Function.runs_eagerly = run_eagerly


def _decorator(creates_once: bool, func: Any, input_signature: Any, autograph: bool) -> Any:
    make = functools.partial(
        Function, input_signature=input_signature, autograph=autograph, creates_once=creates_once
    )
    return make if func is None else make(func)


def function(
    func: Callable[..., Any] | None = None,
    input_signature: Sequence[Any] | None = None,
    autograph: bool = True,
    experimental_autograph_options: Any = None,
    experimental_relax_shapes: bool = False,
    experimental_compile: bool | None = None,
) -> Any:
    """Make `func` a `Function`. It may create variables in its first call only."""
    return _decorator(True, func, input_signature, autograph)


def defun(
    func: Callable[..., Any] | None = None,
    input_signature: Sequence[Any] | None = None,
    autograph: bool = True,
    experimental_autograph_options: Any = None,
    experimental_relax_shapes: bool = False,
) -> Any:
    """Like `function`, but each trace may create variables."""
    return _decorator(False, func, input_signature, autograph)
