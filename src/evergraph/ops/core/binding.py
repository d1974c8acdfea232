"""Binding a kernel to one op: its attributes, and the forms that its annotations ask for."""

from __future__ import annotations

import functools
import inspect
import typing
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
import torch

from evergraph.graph import DType, dtypes
from evergraph.graph.signatures import Argument, signature_of
from evergraph.ops.core.adapters import WIDER, adapted
from evergraph.ops.core.context import KernelContext
from evergraph.ops.core.definition import DEFINITIONS
from evergraph.ops.core.effects import Memory
from evergraph.ops.core.values import Form, Ints, natural_form, torch_dtype

# For each argument, None for one tensor or the length of a list.
Grouping = tuple[int | None, ...]


class Bindable(Protocol):
    """An operation, or a plan's copy of one."""

    type: str
    attrs: dict[str, Any]
    inputs: list[Any]
    outputs: list[Any]


class Kernel(NamedTuple):
    """A function of an op's inputs alone, with the form of each input and output."""

    function: Callable[..., Any]
    inputs: tuple[Form, ...]
    outputs: tuple[Form, ...]
    input_groups: Grouping
    output_groups: Grouping

    def __call__(self, values: Sequence[Any]) -> list[Any]:
        """Run on a flat list of inputs, giving a flat list of outputs."""
        return self.flattened(self.function(*regroup(values, self.input_groups)))

    def flattened(self, results: Any) -> list[Any]:
        """What `function` has returned, as a flat list of outputs."""
        if len(self.output_groups) <= 1:
            results = [results]
        groups = zip(results, self.output_groups)
        return [item for result, count in groups for item in ([result] if count is None else result)]


def regroup(flat: Sequence[Any], grouping: Grouping) -> list[Any]:
    items = iter(flat)
    return [next(items) if count is None else [next(items) for _ in range(count)] for count in grouping]


class _Annotations(NamedTuple):
    positional: list[Any]
    keywords: dict[str, Any]
    result: Any
    takes_all_attrs: bool = False


_UNANNOTATED = inspect.Parameter.empty


@functools.cache
def _annotations(function: Callable[..., Any]) -> _Annotations:
    inner = function.func if isinstance(function, functools.partial) else function
    if not (inspect.isfunction(inner) or inspect.ismethod(inner)):
        return _Annotations([], {}, _UNANNOTATED)
    signature = inspect.signature(function, eval_str=True)
    parameters = signature.parameters.values()
    positional = [p.annotation for p in parameters if p.kind <= p.VAR_POSITIONAL]
    keywords = {p.name: p.annotation for p in parameters if p.kind is p.KEYWORD_ONLY}
    takes_all_attrs = any(p.kind is p.VAR_KEYWORD for p in parameters)
    return _Annotations(positional, keywords, signature.return_annotation, takes_all_attrs)


def _form(annotation: Any, argument: Argument, dtype: DType, default: Form) -> Form:
    natural = natural_form(dtype)
    if argument.is_ref:
        return Form.CELL
    if natural is Form.OBJECT:
        return natural
    if argument.is_list:
        annotation = next(iter(typing.get_args(annotation)), annotation)
    if annotation is _UNANNOTATED:
        return default
    if annotation in (int, float, bool, bytes):
        return Form.SCALAR
    if annotation is np.ndarray or typing.get_origin(annotation) is np.ndarray:
        return Form.ARRAY
    return Form.TENSOR if annotation is torch.Tensor else Form.INTS if annotation == Ints else natural


def _forms(
    annotations: Sequence[Any], arguments: Sequence[Argument], groups: list[Any], default: Form
) -> tuple[Form, ...]:
    # The last annotation also covers what `*args` or `tuple[x, ...]` stands for.
    padded = [*annotations, *[annotations[-1] if annotations else _UNANNOTATED] * len(arguments)]
    return tuple(
        _form(annotation, argument, dtype, default)
        for annotation, argument, group in zip(padded, arguments, groups)
        for dtype in (group if argument.is_list else [group])
    )


class _Layout(NamedTuple):
    inputs: tuple[Form, ...]
    outputs: tuple[Form, ...]
    # Whether a string or a narrow type meets code that is written for torch tensors.
    widens: bool
    adapts: bool


@functools.lru_cache(maxsize=4096)
def _layout(
    op_type: str, on_host: bool, groups: tuple[Grouping, Grouping], *types: tuple[DType, ...]
) -> _Layout:
    definition, signature = DEFINITIONS[op_type], signature_of(op_type)
    assert signature
    hints = _annotations(definition.host if on_host else definition.kernel)
    default = Form.ARRAY if on_host else Form.TENSOR
    results = [hints.result]
    if len(signature.outputs) > 1 and typing.get_args(hints.result):
        results = [hint for hint in typing.get_args(hints.result) if hint is not ...]
    inputs = _forms(hints.positional, signature.inputs, regroup(types[0], groups[0]), default)
    outputs = _forms(results, signature.outputs, regroup(types[1], groups[1]), default)
    in_torch = {dtype for dtype, form in zip(types[0] + types[1], inputs + outputs) if form is Form.TENSOR}
    takes_tensors = not hints.positional or not {torch.Tensor, list[torch.Tensor], _UNANNOTATED}.isdisjoint(
        hints.positional + results
    )
    has_handle = Form.CELL in inputs or Form.OBJECT in inputs
    keeps = definition.exact or definition.memory is Memory.SHARED or has_handle or not takes_tensors
    widens = not keeps and not in_torch.isdisjoint(WIDER)
    return _Layout(inputs, outputs, widens, widens or dtypes.string in in_torch or dtypes.string in types[1])


def _keywords(
    function: Callable[..., Any], op: Bindable, context: KernelContext, widens: bool
) -> dict[str, Any]:
    hints = _annotations(function)
    bound = dict(op.attrs) if hints.takes_all_attrs else {}
    for name, annotation in hints.keywords.items():
        if name in op.attrs:
            value = op.attrs[name]
            if annotation is torch.dtype:
                pooled = dtypes.int64 if value is dtypes.string else value
                value = torch_dtype(WIDER.get(pooled, pooled) if widens else pooled)
            bound[name] = value
        elif name in ("context", "device", "on_gpu"):
            bound[name] = context if name == "context" else getattr(context, name)
    return bound


def bind(op: Bindable, context: KernelContext, on_host: bool = False) -> Kernel:
    """The kernel of `op`, or its NumPy kernel, ready to be called with the inputs."""
    definition, signature = DEFINITIONS[op.type], signature_of(op.type)
    function = definition.host if on_host else definition.kernel
    assert signature and function
    ins, outs = (
        tuple(argument.count_in(op.attrs) if argument.is_list else None for argument in arguments)
        for arguments in (signature.inputs, signature.outputs)
    )
    types = [tuple(item.dtype.base_dtype for item in items) for items in (op.inputs, op.outputs)]
    layout = _layout(op.type, on_host, (ins, outs), *types)
    if keywords := _keywords(function, op, context, layout.widens):
        function = functools.partial(function, **keywords)
    kernel = Kernel(function, layout.inputs, layout.outputs, ins, outs)
    if not layout.adapts:
        return kernel
    function, inputs, outputs = adapted(
        kernel.__call__, kernel.inputs, kernel.outputs, types[0], types[1], layout.widens
    )
    return Kernel(function, inputs, outputs, (len(inputs),), (len(outputs),))


def host_inputs(op: Bindable) -> set[int]:
    """The positions of the inputs that the op's kernel takes on the CPU, wherever it runs."""
    definition, signature = DEFINITIONS.get(op.type), signature_of(op.type)
    if not (definition and definition.host_inputs and signature):
        return set()
    counts = [argument.count_in(op.attrs) if argument.is_list else 1 for argument in signature.inputs]
    groups = regroup(range(len(op.inputs)), tuple(counts))
    return {position for argument in definition.host_inputs for position in groups[argument]}


def prefers_host(op: Bindable) -> bool:
    """Whether to use the op's NumPy kernel when its inputs are on the host."""
    kinds = (output.dtype for output in op.outputs)
    return DEFINITIONS[op.type].host is not None and all(
        dtype.is_integer or dtype.is_bool or dtype is dtypes.string for dtype in kinds
    )
