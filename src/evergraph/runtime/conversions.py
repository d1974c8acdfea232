"""Classes of users' own that `Session.run` can fetch and feed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

FetchFunction = Callable[[Any], tuple[Sequence[Any], Callable[[list[Any]], Any]]]
FeedFunction = Callable[[Any, Any], Iterable[tuple[Any, Any]]]


class Conversion(NamedTuple):
    fetch: FetchFunction
    feed: FeedFunction | None
    partial_feed: Callable[[Any], Iterable[Any]] | None


CONVERSIONS: dict[type, Conversion] = {}


def register_session_run_conversion_functions(
    tensor_type: type,
    fetch_function: FetchFunction,
    feed_function: FeedFunction | None = None,
    feed_function_for_partial_run: Callable[[Any], Iterable[Any]] | None = None,
) -> None:
    """`fetch_function(x)` gives the tensors to fetch, and a function that makes the result of their values.

    `feed_function(x, value)` gives pairs of a tensor and its value, and the last function just those tensors.
    """
    if any(issubclass(known, tensor_type) for known in CONVERSIONS):
        raise ValueError(f"{tensor_type} has already been registered so ignore it.")
    CONVERSIONS[tensor_type] = Conversion(fetch_function, feed_function, feed_function_for_partial_run)


def conversion_for(value: object) -> Conversion | None:
    return next((CONVERSIONS[kind] for kind in type(value).__mro__ if kind in CONVERSIONS), None)
