"""Summaries whose kind follows from the tensor."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterable
from typing import Any

from evergraph import ops
from evergraph.graph import GraphKeys, Tensor, dtypes, get_collection
from evergraph.ops.summaries import histogram, scalar

Summarizer = Callable[[Any], Tensor]


def summarize_tensor(tensor: Any, tag: str | None = None) -> Tensor:
    """A scalar summary of a scalar, and a histogram of anything else."""
    summary = scalar if tensor.shape.ndims == 0 else histogram
    return summary(tag or f"{tensor.op.name}_summary", tensor)


def summarize_activation(op: Tensor) -> Tensor:
    """A histogram of a tensor. For a rectifier, the share of saturated units is summarized too."""

    def share(label: str, compare: Any, limit: float) -> None:
        saturated = ops.cast(compare(op, ops.cast(limit, op.dtype)), dtypes.float32, name="ToFloat")
        scalar(f"{op.op.name}/{label}", ops.reduce_mean(saturated))

    if op.op.type in ("Relu", "Softplus", "Relu6"):
        share("zeros", ops.less, 1e-10)
    if op.op.type == "Relu6":
        share("sixes", ops.greater, 6.0)
    return histogram(f"{op.op.name}/activation", op)


def summarize_tensors(tensors: Iterable[Any], summarizer: Summarizer = summarize_tensor) -> list[Tensor]:
    """A summary of each tensor."""
    return [summarizer(tensor) for tensor in tensors]


def summarize_collection(
    collection: str, name_filter: str | None = None, summarizer: Summarizer = summarize_tensor
) -> list[Tensor]:
    """A summary of each tensor of a collection whose name matches `name_filter`."""
    return [
        summarizer(each) for each in get_collection(collection) if re.match(name_filter or "", each.op.name)
    ]


def summarize_activations(
    name_filter: str | None = None, summarizer: Summarizer = summarize_activation
) -> list[Tensor]:
    """Summaries of the `ACTIVATIONS` collection."""
    return summarize_collection(GraphKeys.ACTIVATIONS, name_filter, summarizer)


summarize_variables = functools.partial(summarize_collection, GraphKeys.GLOBAL_VARIABLES)
summarize_weights = functools.partial(summarize_collection, GraphKeys.WEIGHTS)
summarize_biases = functools.partial(summarize_collection, GraphKeys.BIASES)
