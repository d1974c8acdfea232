"""What all summaries share: their tags, their collections, and merging them."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from evergraph import errors
from evergraph.graph import (
    GraphKeys,
    Tensor,
    TensorLike,
    apply_op,
    executing_eagerly,
    get_collection,
    name_scope,
)
from evergraph.ops.core import PURE, define_op, require, scalar_shape

Keys = Iterable[str] | None


def messages() -> Any:
    """The module of summary messages, which is loaded at first use."""
    from tensorboard.compat.proto import summary_pb2

    return summary_pb2


def serialized(values: Iterable[Any]) -> np.ndarray:
    """A kernel's result: the `Summary` of these values, each a message or a dict of its fields."""
    return np.array(messages().Summary(value=values).SerializeToString(), object)


def _as_scope_name(name: str) -> str:
    return re.sub(r"[^-/\w.]", "_", name).lstrip("/")


@contextlib.contextmanager
def summary_scope(
    name: str | None,
    family: str | None = None,
    default_name: str | None = None,
    values: list[TensorLike] | None = None,
) -> Iterator[tuple[str, str]]:
    """Open a summary's own name scope, and give its tag and that scope."""
    # A family comes first in the tag, whatever scopes are open: TensorBoard groups by that part.
    prefix = "" if family is None else _as_scope_name(family) + "/"
    with name_scope(None if name is None else prefix + _as_scope_name(name), default_name, values) as scope:
        yield prefix + scope.rstrip("/"), scope


def collect(val: Tensor, collections: Keys, default_collections: Iterable[str]) -> None:
    val.owning_graph.add_to_collections(default_collections if collections is None else collections, val)


def summarize(
    name: str,
    family: str | None,
    collections: Keys,
    value: TensorLike,
    build: Callable[[str, str], Tensor],
) -> Tensor:
    """Call `build(tag, op_name)` in the summary's own scope, and collect its result."""
    with summary_scope(name, family, values=[value]) as (tag, scope):
        summary = build(tag, scope)
    if not executing_eagerly():
        collect(summary, collections, [GraphKeys.SUMMARIES])
    return summary


@define_op("MergeSummary", shape=scalar_shape, gradient=None, effects=PURE)
def _merge_kernel(inputs: list[np.ndarray]) -> np.ndarray:
    from google.protobuf.message import DecodeError

    # Joined messages parse as one message with all their values.
    joined = b"".join(item for array in inputs for item in np.asarray(array, object).flat)
    try:
        merged = messages().Summary.FromString(joined)
    except DecodeError:
        raise errors.InvalidArgumentError.of("Could not parse one of the summary inputs") from None
    tags = set()
    for value in merged.value:
        require(not value.tag or value.tag not in tags, "Duplicate tag {} found in summary inputs", value.tag)
        tags.add(value.tag)
    return np.array(joined, object)


def merge(inputs: Sequence[TensorLike], collections: Keys = None, name: str | None = None) -> Tensor:
    """One summary with the values of all `inputs`, whose tags must differ."""
    name = name and _as_scope_name(name)
    with name_scope(name, "Merge", inputs):
        merged = apply_op("MergeSummary", [inputs], name)
    merged.owning_graph.add_to_collections(collections or [], merged)
    return merged


def merge_all(
    key: str = GraphKeys.SUMMARIES, scope: str | None = None, name: str | None = None
) -> Tensor | None:
    """Merge the summaries in a collection. None if there are none.

    Args:
        key: The collection.
        scope: A regular expression for the start of their names.
    """
    if executing_eagerly():
        raise RuntimeError(
            "Merging tf.summary.* ops is not compatible with eager execution. Use tf.contrib.summary."
        )
    summaries = get_collection(key, scope)
    return merge(summaries, name=name) if summaries else None
