"""`tf.Session` and `tf.InteractiveSession`. Running is `BaseSession`'s work, in `runtime/session.py`."""

from __future__ import annotations

import contextlib
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from evergraph.graph import Graph
from evergraph.graph.stacks import defaults
from evergraph.platform.compat import as_text
from evergraph.runtime.devices import Placement
from evergraph.runtime.session import BaseSession

if TYPE_CHECKING:
    from evergraph.distribute.servers.placement import ClusterPlacement


def _cluster_placement() -> type[ClusterPlacement]:
    """gRPC loads only for a target that needs it."""
    from evergraph.distribute.servers.placement import ClusterPlacement

    return ClusterPlacement


class Session(BaseSession):
    """Runs the ops of one graph and holds its variables. Threads may share a session.

    Args:
        target: "" runs in this process. A "grpc://host:port" address runs on that server.
        graph: The graph to run, by default the default graph.
        config: A `ConfigProto`, for threads, devices and timeouts.
    """

    def _place(self, target: str, config: Any) -> Placement:
        return _cluster_placement()(target, config, self._store) if target else Placement(config)

    @staticmethod
    def reset(target: str, containers: Sequence[str] | None = None, config: Any = None) -> None:
        """Empty `containers`, or the default one, on each task of the cluster, and end its sessions."""
        text = as_text(target or "")
        _cluster_placement().reset(text, [as_text(name) for name in containers or ()], config)


class InteractiveSession(Session):
    """A session that is the default one, with its graph, from its making until it is closed."""

    def __init__(self, target: str = "", graph: Graph | None = None, config: Any = None) -> None:
        super().__init__(target, graph, config)
        if any(isinstance(other, InteractiveSession) for other in defaults.sessions):
            warnings.warn(
                "An interactive session is already active, and keeps its memory. Call its close().",
                stacklevel=2,
            )
        self._defaults = contextlib.ExitStack()
        self._defaults.enter_context(self.as_default())
        if graph is not None:
            self._defaults.enter_context(graph.as_default())

    def close(self) -> None:
        super().close()
        self._defaults.close()
