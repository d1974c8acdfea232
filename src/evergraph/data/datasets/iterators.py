"""Iterators: one-shot, initializable, reinitializable, feedable and eager."""

from __future__ import annotations

import warnings
from typing import Any

from evergraph import errors
from evergraph.data.datasets import elements
from evergraph.data.datasets.elements import Described, Nest
from evergraph.data.datasets.positions import TrackableIterator
from evergraph.data.datasets.tracing import function_name
from evergraph.graph import (
    FunctionGraph,
    Graph,
    Operation,
    Tensor,
    TensorLike,
    add_to_collection,
    apply_op,
    convert_to_tensor,
    dtypes,
    get_default_graph,
    name_scope,
)
from evergraph.graph.walks import ancestors
from evergraph.ops.core import Effect
from evergraph.ops.core.definition import effects_of

_SUSPICIOUS_CALL_COUNT = 33


class IterableDataset(Described):
    """What iterators need of a dataset."""

    _variant_tensor: Tensor

    @property
    def _graph(self) -> Graph:
        return self._variant_tensor.owning_graph

    def _optimized(self) -> Tensor:
        """The variant for an iterator, with the options applied."""
        raise NotImplementedError

    def _over(self, variant: Tensor) -> IterableDataset:
        """The same dataset, given a copy of its ops."""
        raise NotImplementedError


class Iterator(Described, TrackableIterator):
    """A place in a dataset, kept by the session. Each run of `get_next()`'s result moves it on."""

    def __init__(
        self,
        iterator_resource: Tensor,
        initializer: Operation | None,
        output_types: Nest,
        output_shapes: Nest,
        output_classes: Nest,
    ) -> None:
        self._iterator_resource = iterator_resource
        self._initializer = initializer
        self.element_spec = elements.from_legacy(output_types, output_shapes, output_classes)
        self._string_handle = apply_op("IteratorToStringHandle", [iterator_resource])
        self._get_next_calls = 0
        add_to_collection("iterators", iterator_resource)

    @staticmethod
    def from_structure(
        output_types: Nest,
        output_shapes: Nest = None,
        shared_name: str | None = None,
        output_classes: Nest = None,
    ) -> Iterator:
        """An iterator that `make_initializer` can point at any dataset with such elements."""
        resource = _resource(elements.from_legacy(output_types, output_shapes, output_classes), shared_name)
        return Iterator(resource, None, output_types, output_shapes, output_classes)

    @staticmethod
    def from_string_handle(
        string_handle: TensorLike, output_types: Nest, output_shapes: Nest = None, output_classes: Nest = None
    ) -> Iterator:
        """Whichever iterator's `string_handle()` is fed in a run."""
        attrs = elements.output_attrs(elements.from_legacy(output_types, output_shapes, output_classes))
        resource = apply_op(
            "IteratorFromStringHandleV2", [convert_to_tensor(string_handle, dtypes.string)], **attrs
        )
        return Iterator(resource, None, output_types, output_shapes, output_classes)

    @property
    def initializer(self) -> Operation:
        if self._initializer is None:
            raise ValueError("Iterator does not have an initializer. Use make_initializer(dataset).")
        return self._initializer

    def make_initializer(self, dataset: IterableDataset, name: str | None = None) -> Operation:
        """An op that points this iterator at the start of `dataset`."""
        elements.assert_same_structure(self.element_spec, dataset.element_spec)
        for ours, theirs in zip(elements.flatten(self.element_spec), elements.flatten(dataset.element_spec)):
            if not ours.is_compatible_with(theirs):
                same_types = getattr(ours, "dtype", None) == getattr(theirs, "dtype", None)
                aspect = "classes" if type(ours) is not type(theirs) else "shapes" if same_types else "types"
                wanted, found = (getattr(side, f"output_{aspect}") for side in (self, dataset))
                raise TypeError(
                    f"Expected output {aspect} {wanted!r} but got dataset with output {aspect} {found!r}."
                )
        with name_scope(name, "make_initializer", [self._iterator_resource]) as scope:
            op: Operation = apply_op(
                "MakeIterator", [dataset._variant_tensor, self._iterator_resource], name=scope
            )
        return op

    def get_next(self, name: str | None = None) -> Nest:
        """Tensors for the next element. Running them after the last raises OutOfRangeError."""
        self._get_next_calls += 1
        if self._get_next_calls == _SUSPICIOUS_CALL_COUNT:
            warnings.warn(
                "Each `Iterator.get_next()` adds ops to the graph. Call it once, outside the loop.",
                stacklevel=2,
            )
        return _next_element(self._iterator_resource, self.element_spec, name)

    def string_handle(self, name: str | None = None) -> Tensor:
        """A string that names this iterator in one session."""
        if name is None:
            return self._string_handle
        return apply_op("IteratorToStringHandle", [self._iterator_resource], name=name)


def _resource(specs: Nest, shared_name: str | None) -> Tensor:
    return apply_op(
        "IteratorV2", [], container="", shared_name=shared_name or "", **elements.output_attrs(specs)
    )


def _next_element(resource: Tensor, specs: Nest, name: str | None = None) -> Nest:
    return elements.decode(
        specs, apply_op("IteratorGetNext", [resource], name=name, **elements.output_attrs(specs))
    )


def _over(dataset: IterableDataset, resource: Tensor, initializer: Operation | None) -> Iterator:
    return Iterator(
        resource, initializer, dataset.output_types, dataset.output_shapes, dataset.output_classes
    )


def _require_default_graph(dataset: IterableDataset) -> None:
    graph = get_default_graph()
    if dataset._graph is not graph and not graph.building_function:
        raise ValueError(
            "The graph of the iterator is different from the graph that the dataset was created in. "
            "With an Estimator, build the whole dataset inside the input_fn."
        )


def initializable(dataset: IterableDataset, shared_name: str | None) -> Iterator:
    _require_default_graph(dataset)
    variant = dataset._optimized()
    resource = _resource(dataset.element_spec, shared_name)
    return _over(dataset, resource, apply_op("MakeIterator", [variant, resource]))


def captures_reference(variant: Tensor) -> bool:
    """Whether a function in the dataset uses a reference variable, or a value made from one."""
    if variant.is_eager:
        return False
    functions = (f for op in ancestors([variant]) for f in op.attrs.values() if isinstance(f, FunctionGraph))
    captured = [t for function in functions for t in function.captures if not t.is_eager]
    return any(tensor.dtype._is_ref_dtype for op in ancestors(captured) for tensor in op.outputs)


def _holds_state(op: Operation) -> bool:
    """Whether TensorFlow refuses to copy the op into a function. It does copy datasets, and checks."""
    if effects_of(op.type) == Effect.CHECKS or any(
        t.dtype is dtypes.variant for t in (*op.inputs, *op.outputs)
    ):
        return False
    return bool(op.op_def and op.op_def.is_stateful)


def _copy_into(graph: FunctionGraph, variant: Tensor) -> Tensor:
    copies: dict[Operation, Operation] = {}
    for op in ancestors([variant]):
        if _holds_state(op) or op.type == "Placeholder":
            raise ValueError(
                "Failed to create a one-shot iterator for a dataset. It does not support datasets that "
                "capture stateful objects or placeholders, and this one needs "
                f"'{op.name}' ({op.type}). Use `Dataset.make_initializable_iterator()`."
            )
        copies[op] = Operation(graph, op.type, op.name, [], dict(op.attrs), [out.dtype for out in op.outputs])
        copies[op].origin = op.origin
    # The edges come second, since a loop's Merge is older than one of its inputs.
    for op, copy in copies.items():
        copy.inputs = [copies[source.op].outputs[source.value_index] for source in op.inputs]
        copy.control_inputs = [copies[awaited] for awaited in op.control_inputs]
        for old, new in zip(op.outputs, copy.outputs):
            new.dims = old.dims
        graph.unique_name(op.name)
        graph.insert(copy)
    return copies[variant.op].outputs[variant.value_index]


def one_shot(dataset: IterableDataset) -> Iterator:
    _require_default_graph(dataset)
    factory = FunctionGraph(function_name("make_dataset"))
    with factory.as_default():
        factory.outputs = [dataset._over(_copy_into(factory, dataset._variant_tensor))._optimized()]
    resource = apply_op(
        "OneShotIterator", [], dataset_factory=factory, **elements.output_attrs(dataset.element_spec)
    )
    return _over(dataset, resource, None)


class EagerIterator(Described, TrackableIterator):
    """A Python iterator over a dataset's elements."""

    def __init__(self, dataset: IterableDataset) -> None:
        self.element_spec = dataset.element_spec
        self._iterator_resource = _resource(self.element_spec, None)
        apply_op("MakeIterator", [dataset._optimized(), self._iterator_resource])

    def get_next(self, name: str | None = None) -> Nest:
        return _next_element(self._iterator_resource, self.element_spec, name)

    def __iter__(self) -> EagerIterator:
        return self

    def __next__(self) -> Any:
        try:
            return self.get_next()
        except errors.OutOfRangeError:
            raise StopIteration from None

    next = __next__
