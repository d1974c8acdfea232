"""Printing during a run: `tf.Print` and `tf.print`. Also `timestamp`."""

from __future__ import annotations

import itertools
import pprint
import sys
import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from evergraph import errors
from evergraph.graph import (
    IndexedSlices,
    Operation,
    SparseTensor,
    Tensor,
    TensorLike,
    apply_op,
    dtypes,
    is_tensor,
    nest,
)
from evergraph.ops.control_flow.excerpts import edge_elements, leading_elements
from evergraph.ops.core import (
    PURE,
    UNDEFINED,
    Effect,
    KernelContext,
    Value,
    define_op,
    no_outputs,
    require,
    same_shape,
    scalar_shape,
)
from evergraph.platform import logging

_LOG_STREAMS = {"log(info)": "info", "log(warning)": "warning", "log(error)": "error"}


def _print_gradient(op: Operation, grad: Any) -> list[Any]:
    return [grad] + [None] * (len(op.inputs) - 1)


@define_op("Print", shape=same_shape, gradient=_print_gradient, effects=Effect.PRINTS, keeps_slices=True)
def _print_kernel(
    input: Value,
    data: list[np.ndarray],
    *,
    message: str,
    first_n: int,
    summarize: int,
    context: KernelContext,
) -> Value:
    if first_n < 0 or next(context.state(itertools.count)) < first_n:
        shown = "".join(f"[{leading_elements(np.asarray(item), summarize)}]" for item in data)
        print(message + shown, file=sys.stderr, flush=True)
    return input


def Print(
    input_: TensorLike,
    data: Sequence[TensorLike],
    message: str | None = None,
    first_n: int | None = None,
    summarize: int | None = None,
    name: str | None = None,
) -> Tensor:
    """`input_` unchanged. Computing it prints `data` to standard error, the `first_n` times."""
    return apply_op("Print", [input_, data], name=name, message=message, first_n=first_n, summarize=summarize)


@define_op("StringFormat", shape=scalar_shape, gradient=UNDEFINED, effects=PURE)
def _string_format_kernel(
    inputs: list[np.ndarray], *, template: str, placeholder: str, summarize: int
) -> np.ndarray:
    first, *rest = template.split(placeholder)
    require(
        len(rest) == len(inputs), "The template has {} placeholders for {} inputs", len(rest), len(inputs)
    )
    shown = (edge_elements(np.asarray(item), summarize) + text for item, text in zip(inputs, rest))
    return np.array((first + "".join(shown)).encode(), object)


@define_op("PrintV2", shape=no_outputs, gradient=None, effects=Effect.PRINTS)
def _print_v2_kernel(input: bytes, *, output_stream: str, end: str) -> None:
    if output_stream.startswith("file://"):
        with open(output_stream.removeprefix("file://"), "ab") as file:
            file.write(input + end.encode())
    elif output_stream in ("stdout", "stderr"):
        print(input.decode(errors="replace"), end=end, file=getattr(sys, output_stream), flush=True)
    elif output_stream in _LOG_STREAMS:
        getattr(logging, _LOG_STREAMS[output_stream])("%s", input.decode(errors="replace"))
    else:
        raise errors.InvalidArgumentError.of(f"Unknown output stream: {output_stream}")


def print_op(
    *inputs: Any,
    output_stream: Any = "stderr",
    summarize: int = 3,
    sep: str = " ",
    end: str = "\n",
    name: str | None = None,
    **unknown: Any,
) -> Operation:
    """An op that prints `inputs`: tensors, Python values, or nests of them."""
    if unknown:
        raise ValueError(f"Unrecognized keyword arguments for tf.print: {unknown}")
    stream = _stream_name(output_stream)
    if (
        len(inputs) == 1
        and isinstance(inputs[0], Tensor)
        and inputs[0].dtype is dtypes.string
        and inputs[0].rank == 0
    ):
        text = inputs[0]
    else:
        # The placeholder must not occur in the text around it.
        hole = "{}"
        while hole in repr(inputs) + sep:
            hole = f"{{{hole}}}"
        tensors: list[TensorLike] = []
        template = sep.join(_template(value, hole, tensors) for value in inputs)
        text = apply_op(
            "StringFormat",
            [tensors],
            name=name and name + "_format",
            template=template,
            placeholder=hole,
            summarize=summarize,
        )
    return apply_op("PrintV2", [text], name=name, output_stream=stream, end=end)


def _template(value: Any, hole: str, tensors: list[TensorLike]) -> str:
    """`value` as text with a hole for each tensor. The tensors are appended to `tensors`."""

    def stand_in(leaf: Any) -> Any:
        if isinstance(leaf, SparseTensor | IndexedSlices):
            parts = {"indices": leaf.indices, "values": leaf.values, "shape": leaf.dense_shape}
            tensors.extend(part for part in parts.values() if part is not None)
            fields = ", ".join(f"{key}={hole}" for key, part in parts.items() if part is not None)
            return f"{type(leaf).__name__}({fields})"
        if is_tensor(leaf):
            tensors.append(leaf)
            return hole
        return leaf

    if isinstance(value, str):
        return value
    return pprint.pformat(nest.map_structure(stand_in, value)).replace(repr(hole), hole)


def _stream_name(stream: Any) -> str:
    names = {sys.stdout: "stdout", sys.stderr: "stderr", sys.__stdout__: "stdout", sys.__stderr__: "stderr"}
    names |= {getattr(logging, level): name for name, level in _LOG_STREAMS.items()} | {
        logging.warn: "log(warning)"
    }
    if stream in names:
        return names[stream]
    if isinstance(stream, str) and (stream in names.values() or stream.startswith("file://")):
        return stream
    raise ValueError(
        f"Unsupported output stream {stream!r}. Use sys.stdout, sys.stderr, tf.logging.info, warning or "
        "error, or 'file://' and a path."
    )


@define_op("Timestamp", shape=scalar_shape, gradient=None, effects=Effect.READS)
def _timestamp_kernel() -> np.ndarray:
    return np.array(time.time())


def timestamp(name: str | None = None) -> Tensor:
    """The seconds since 1970 at the moment when the op runs."""
    return apply_op("Timestamp", [], name=name)
