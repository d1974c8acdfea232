"""`to_onnx`: naming the inputs and outputs, converting, checking and writing."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from evergraph.graph import Dims, Graph, Tensor, merge_dims
from evergraph.runtime import feeding, fetching
from evergraph.runtime.session import BaseSession

try:
    import onnx

    from evergraph.runtime.backends.onnx import checking, storing, variables
except ModuleNotFoundError as error:
    if error.name not in ("onnx", "onnxruntime"):
        raise
    message = f"Converting to ONNX needs {error.name}. Install evergraph with its extra: evergraph[onnx]."
    raise ModuleNotFoundError(message, name=error.name) from None

from evergraph.runtime.backends.onnx.translation import NEXT, Input, translate

# The keys of a model's `metadata_props` that hold the result of its check.
LARGEST_DIFFERENCE, UNCOMPARED = "largest_difference", "uncompared_outputs"
# That which lists the inputs that were variables.
STATES = "state_inputs"


def _tensor(graph: Graph, given: Any) -> Tensor:
    if isinstance(given, str) and ":" not in given:
        given += ":0"
    try:
        return graph.as_graph_element(given, allow_operation=False)
    except KeyError as error:
        raise ValueError(error.args[0]) from None


def _by_name(graph: Graph, given: Any) -> dict[str, Tensor]:
    """A flat dict's keys are names. Any other nest gives its tensors' own."""
    if isinstance(given, Mapping) and len(fetching.flatten(given, [])) == len(given):
        return {str(name): _tensor(graph, fetching.flatten(each, [])[0]) for name, each in given.items()}
    return {tensor.name: tensor for tensor in (_tensor(graph, each) for each in fetching.flatten(given, []))}


def _by_input(
    graph: Graph, inputs: Mapping[str, Tensor], given: Mapping[Any, Any] | None
) -> dict[Tensor, Any]:
    return {
        inputs[key] if isinstance(key, str) and key in inputs else _tensor(graph, key): value
        for key, value in (given or {}).items()
    }


def _input_dims(
    name: str, tensor: Tensor, shape: Sequence[int | None] | None, sample: np.ndarray | None
) -> Dims:
    dims = tensor.dims
    try:
        if shape is not None:
            dims = merge_dims(dims, tuple(None if size is None or size < 0 else int(size) for size in shape))
        if sample is not None:
            merge_dims(dims, sample.shape)
    except ValueError as error:
        raise ValueError(f"The shapes given for the input {name} do not fit: {error}") from None
    return (None,) * sample.ndim if dims is None and sample is not None else dims


def to_onnx(
    session: BaseSession,
    inputs: Any,
    outputs: Any,
    path: str | os.PathLike[str] | None,
    fixed: Mapping[Any, Any] | None,
    shapes: Mapping[Any, Sequence[int | None]] | None,
    samples: Mapping[Any, Any] | None,
    check: bool,
    overwrite: bool,
) -> onnx.ModelProto:
    session._check_usable()
    target = None if path is None else Path(path)
    if target is not None:
        storing.check_target(target, overwrite)
    graph = session.graph
    named, wanted = _by_name(graph, inputs), _by_name(graph, outputs)
    constants, sizes, examples = (_by_input(graph, named, each) for each in (fixed, shapes, samples))
    constants, examples = (
        {feeding.resolve(graph, tensor): feeding.fed_array(tensor, value) for tensor, value in each.items()}
        for each in (constants, examples)
    )
    fed = {
        name: Input(feeding.resolve(graph, x), _input_dims(name, x, sizes.get(x), examples.get(x)))
        for name, x in named.items()
        if x not in constants
    }
    tensors = [each.tensor for each in fed.values()]
    if strays := [tensor.name for tensor in (*sizes, *examples) if tensor not in tensors]:
        raise ValueError(
            f"A shape or a sample was given for {', '.join(strays)}, which is not an open input."
        )
    if len(set(tensors)) < len(tensors) or not wanted:
        raise ValueError("Each input must be given once, and there must be an output.")
    # Inputs and outputs share one set of names.
    for name in [name for name in wanted if name in fed and fed[name].tensor is not wanted[name]]:
        wanted = {f"{key}_output" if key == name else key: tensor for key, tensor in wanted.items()}

    onnx_graph, weights, random, states, written = translate(session._store, fed, wanted, constants)

    def original(feeds: checking.Arrays) -> checking.Arrays:
        with variables.restoring(written):
            results = session.run(wanted, {**constants, **{x: feeds[name] for name, (x, _) in fed.items()}})
            after = {name + NEXT: variables.array_in(cell).copy() for name, cell in states.items()}
        return {
            name: np.asarray(x, wanted[name].dtype.base_dtype.numpy) for name, x in results.items()
        } | after

    is_split = storing.is_too_large(onnx_graph, weights)
    if is_split and target is None:
        raise ValueError("The weights are over 2 GB, and so need a file of their own. Give a path.")
    if is_split and target is not None:
        storing.check_target(storing.weights_path(target), overwrite)
    with storing.staged(target, overwrite) if target else contextlib.nullcontext() as draft:
        model = storing.model_of(
            onnx_graph, weights, storing.weights_path(draft) if draft and is_split else None
        )
        if states:
            model.metadata_props.add(key=STATES, value=", ".join(states))
        if check:
            if draft and is_split:
                draft.write_bytes(model.SerializeToString())
            given = {name: examples[x] for name, (x, _) in fed.items() if x in examples}
            given |= {name: variables.array_in(cell).copy() for name, cell in states.items()}
            result = checking.Comparison(
                checking.load(str(draft) if is_split else model.SerializeToString()), original, random
            ).run(fed, given)
            model.metadata_props.add(key=LARGEST_DIFFERENCE, value=f"{result.largest_difference:.3g}")
            if result.uncompared:
                model.metadata_props.add(key=UNCOMPARED, value=", ".join(result.uncompared))
        if draft:
            draft.write_bytes(model.SerializeToString())
    return model
