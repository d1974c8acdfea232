"""Session targets. The package that serves a scheme registers it here, as the runtime knows no clusters."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from evergraph import errors

# For each scheme, a function that loads a Placement class with `(target, config, store)` and `reset`.
SCHEMES: dict[str, Callable[[], Any]] = {}


def placement_class(target: str) -> Any:
    scheme, separator, _ = target.partition("://")
    if not separator or scheme not in SCHEMES:
        raise errors.NotFoundError.of(
            f"No session factory registered for the target {target!r}. "
            "Give '' for this process, or 'grpc://host:port' for a tf.train.Server."
        )
    return SCHEMES[scheme]()
